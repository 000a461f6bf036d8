package udp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
)

// joinWithin is how long Serve waits for a client to pass the handshake.
const joinWithin = 10 * time.Second

// DialOver is Dialer over any connection that carries one packet in each Read and
// Write, such as a path that ICE has found. Each link calls open once, with a context
// that ends if the link is closed, and closes what it returns. An error of open is
// what the link ends with. open also returns the key that the host must have, or zero. A
// pin in the credentials outweighs it.
func DialOver(open func(context.Context) (net.Conn, handshake.PublicKey, error), cfg Config) link.Dialer {
	return dialer(cfg, func(ctx context.Context, d *dial) error {
		c, hostKey, err := open(ctx)
		if err != nil {
			return err
		}
		credentials := cfg.Credentials
		credentials.HostKey = cmp.Or(credentials.HostKey, hostKey)
		d.client = handshake.NewClient(credentials)
		s := socket.Over(c, netip.AddrPort{}, cfg.socketOptions())
		d.addCandidate(s, netip.AddrPort{})
		go func() {
			<-s.Ended()
			d.conn.end(errPathClosed)
		}()
		return nil
	})
}

var errPathClosed = errors.New("the path to the other end has closed")

// Serve is the host's end of DialOver. It brings the client at the far end of c to
// lobby, as coming from the given origin. It closes c and returns when that client
// has gone, has not come within 10 s, or c has been closed.
func Serve(c net.Conn, lobby link.Lobby, from link.Origin, cfg Config) {
	l := newListener(socket.Over(c, netip.AddrPortFrom(from.Addr, 0), cfg.socketOptions()), lobby, cfg.Host)
	l.origin = from
	l.serve()
	defer l.Close() // c may be closed already
	for idle := time.Tick(joinWithin); ; {
		select {
		case <-l.socket.Ended():
			return
		case <-l.released:
			// A refusal must be repeated for as long as the client may have missed it.
			time.Sleep(link.Linger)
		case <-idle:
		}
		if l.connections() == 0 {
			return
		}
	}
}

func (l *Listener) connections() int {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.conns)
}
