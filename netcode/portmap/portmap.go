// Package portmap asks a home router to forward a host's port, by NAT-PMP or UPnP
// IGD, so that players on the internet can reach it. IPv4 only.
//
//	go portmap.Forward(ctx, addr, func(outside netip.AddrPort, err error) {
//		if err != nil {
//			log.Print("LAN only: ", err)
//			return
//		}
//		log.Print("friends can join ", outside)
//	})
//
// A program that waits for Forward to return before it exits leaves no port open.
package portmap

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"
)

// The errors of [Forward].
var (
	ErrNoRouter  = errors.New("no router answered by UPnP or NAT-PMP")
	ErrRefused   = errors.New("the router refused to forward the port")
	ErrTaken     = errors.New("the router forwards that port to another machine")
	ErrBehindNAT = errors.New("the router has no public address")
)

const (
	// lease is short, so that a host that crashes leaves no port open for long, and a
	// router that restarts is soon asked again. It is renewed halfway.
	lease = 2 * time.Minute
	// minRenewal keeps a router that grants next to no time from being flooded.
	minRenewal = 5 * time.Second
	// retryAfter is the wait after a failure.
	retryAfter = time.Minute
	// searches is how often a silent LAN is asked before that counts as a failure. A search
	// is a burst of multicast, which Wi-Fi does not resend.
	searches = 3
)

// Forward has the router forward UDP and TCP to local, from the same port number on the
// outside unless the router picks another. If local's address is unspecified, it is this machine's towards the
// router. Forward renews the lease until ctx ends, then gives the ports back and
// returns, which takes a few seconds if the router has stopped answering.
//
// report is called on Forward's goroutine with the first outcome, and again whenever
// that changes: after a failure Forward tries again each minute.
func Forward(ctx context.Context, local netip.AddrPort, report func(outside netip.AddrPort, err error)) {
	addr := local.Addr().Unmap()
	if addr.IsUnspecified() {
		addr = netip.Addr{}
	}
	f := forwarder{port: local.Port(), finders: []finder{
		func(context.Context) []router { return findNATPMP(addr) }, // first, since it answers at once
		func(ctx context.Context) []router { return findUPnP(ctx, addr) },
	}}
	if addr.IsLoopback() || addr.Is6() {
		f.finders = nil // no router could forward there
	}
	f.run(ctx, report)
}

// finder returns the routers that may speak one protocol.
type finder func(context.Context) []router

// forwarder keeps one port forwarded.
type forwarder struct {
	port    uint16
	finders []finder
	held    *mapping // nil while nothing is forwarded
}

func (f *forwarder) run(ctx context.Context, report func(netip.AddrPort, error)) {
	defer f.release()
	var lastAddr netip.AddrPort
	var lastErr error
	for {
		err := f.refresh(ctx)
		for n := 1; n < searches && errors.Is(err, ErrNoRouter) && ctx.Err() == nil; n++ {
			err = f.refresh(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		outside, wait := netip.AddrPort{}, retryAfter
		if err == nil {
			outside, wait = f.held.outside, max(time.Until(f.held.expires)/2, minRenewal)
		}
		if outside != lastAddr || !errors.Is(err, lastErr) {
			lastAddr, lastErr = outside, err
			report(outside, err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// refresh renews the mapping, or else tries each router in turn. Of their errors it
// returns the first that says more than [ErrNoRouter].
func (f *forwarder) refresh(ctx context.Context) error {
	if f.held != nil {
		// A renewal may be lost, or the router busy. The mapping then stands until its lease is over.
		err := f.held.request()
		silent := errors.Is(err, ErrNoRouter) || errors.Is(err, errSilent)
		if err == nil || silent && time.Now().Before(f.held.expires) {
			return nil
		}
	}
	f.release()
	var failure error
	for _, find := range f.finders {
		for _, r := range find(ctx) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			f.held = &mapping{router: r, port: f.port, outside: netip.AddrPortFrom(netip.Addr{}, f.port)}
			err := f.held.request()
			if err == nil {
				return nil
			}
			if errors.Is(err, errSilent) {
				err = ErrRefused
			}
			if f.release(); !errors.Is(err, ErrNoRouter) {
				failure = cmp.Or(failure, err)
			}
		}
	}
	return cmp.Or(failure, ErrNoRouter)
}

func (f *forwarder) release() {
	if f.held != nil {
		f.held.release()
		f.held = nil
	}
}
