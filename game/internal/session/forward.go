package session

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"

	"example.com/hindsight/netcode/portmap"
)

// forwarding is a server's use of the home router. The zero value has not asked.
type forwarding struct {
	once    sync.Once
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Forward asks the home router to forward the server's port until [Server.Close].
// It does not wait, and only its first call counts. report is called on another
// goroutine with the way in from the internet, or with an error that is fit to show
// to the player, and again when that changes.
func (s *Server) Forward(report func(Invitation, error)) {
	f := &s.forwarding
	f.once.Do(func() {
		var ctx context.Context
		ctx, f.cancel = context.WithCancel(context.Background())
		f.running.Go(func() {
			portmap.Forward(ctx, s.addr, func(outside netip.AddrPort, err error) {
				if err != nil {
					report(Invitation{}, explainForward(s.addr, err))
				} else {
					report(invite(outside, s.options.TLS.on()), nil)
				}
			})
		})
	})
}

// stop gives the ports back.
func (f *forwarding) stop() {
	f.once.Do(func() { f.cancel = func() {} })
	f.cancel()
	f.running.Wait()
}

// explainForward adds the way out to one of portmap's errors.
func explainForward(local netip.AddrPort, err error) error {
	byHand := fmt.Sprintf("or forward UDP and TCP port %d to this machine by hand", local.Port())
	switch addr := local.Addr().Unmap(); {
	case addr.IsLoopback(), addr.Is6() && !addr.IsUnspecified():
		return fmt.Errorf("a router cannot forward to %s: leave the address out of -listen", addr)
	case errors.Is(err, portmap.ErrTaken):
		return fmt.Errorf("%w: pick another, as with -listen :%d", err, local.Port()%65535+1)
	case errors.Is(err, portmap.ErrBehindNAT):
		return fmt.Errorf("%w, so it is behind another NAT or offline: invite through a hub with -via, or let a friend host", err)
	case errors.Is(err, portmap.ErrRefused):
		return fmt.Errorf("%w: allow that for this machine in its settings, %s", err, byHand)
	}
	return fmt.Errorf("%w: turn one on in its settings, %s", err, byHand)
}
