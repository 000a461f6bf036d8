package udp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"syscall"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
)

// joinWithin is how long Serve waits for a client to pass the handshake.
const joinWithin = 10 * time.Second

// DialOver is Dialer over any connection that carries one packet in each Read and
// Write, such as a path that ICE has found. Each link calls open once, with a context
// that ends if the link is closed, and closes what it returns. An error of open is
// what the link ends with. A connection with a method HostKey() handshake.PublicKey
// pins that key, unless the credentials pin one already.
func DialOver(open func(context.Context) (net.Conn, error), cfg Config) link.Dialer {
	return dialer(cfg, func(ctx context.Context, d *dial) error {
		c, err := open(ctx)
		if err != nil {
			return err
		}
		if vouched, ok := c.(interface{ HostKey() handshake.PublicKey }); ok {
			credentials := cfg.Credentials
			credentials.HostKey = cmp.Or(credentials.HostKey, vouched.HostKey())
			d.client = handshake.NewClient(credentials)
		}
		socket := d.addCandidate(newQueuedPort(&connPort{Conn: c}), netip.AddrPort{})
		go func() {
			<-socket.ended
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
	l := newListener(newQueuedPort(&connPort{Conn: c, remote: netip.AddrPortFrom(from.Addr, 0)}), lobby, cfg)
	l.origin = from
	l.socket.serve(l.handle)
	defer l.Close() // c may be closed already
	for idle := time.Tick(joinWithin); ; {
		select {
		case <-l.socket.ended:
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

// connPort is a port with one far end.
type connPort struct {
	net.Conn
	remote netip.AddrPort
	buffer [readSize]byte
}

func (p *connPort) read(deliver func([]byte, path)) error {
	n, err := p.Read(p.buffer[:])
	if err == nil {
		deliver(p.buffer[:n], path{remote: p.remote})
		return nil
	}
	if _, passing := errors.AsType[syscall.Errno](err); passing || errors.Is(err, io.ErrShortBuffer) {
		return err
	}
	return fmt.Errorf("%w: %w", net.ErrClosed, err) // each library has its own word for closed
}

func (p *connPort) write(packets []packet) (sent int) {
	for _, packet := range packets {
		n, _ := p.Write(packet.bytes) // an error is a lost packet
		sent += n
	}
	return sent
}
