package udp

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxShared bounds the packets that wait for a share's reader: a quarter of a
	// second of input from 64 browsers. Further ones are dropped.
	maxShared = 1024
	// maxRemotes bounds the addresses for which a share knows where to reply from.
	// Past it all are forgotten, and learnt again from their next packet.
	maxRemotes = 8192
)

// stunCookie is bytes 4 to 7 of every STUN message.
const stunCookie = "\x21\x12\xa4\x42"

// isSTUN tells a STUN response from a datagram, which starts with the same byte.
func isSTUN(b []byte) bool { return len(b) >= 20 && string(b[4:8]) == stunCookie }

// mimicsSTUN reports whether a connection id ends where STUN's cookie starts, and
// with the same byte. No connection gets such an id.
func mimicsSTUN(id uint32) bool { return byte(id>>24) == stunCookie[0] }

// Share returns a connection on the listener's port for other protocols, such as
// STUN and DTLS. It reads each packet that is not the game's, as does every other
// share. What it writes leaves from the address at which the far end last reached
// it, never blocks, and passes the simulator and the meter. Addresses are
// *net.UDPAddr. Closing it leaves the port open; closing the listener ends it.
func (l *Listener) Share() net.PacketConn { return l.ShareForwarding(nil) }

// ShareForwarding is Share for a relay. forward sees each packet first, on the goroutine
// that reads the socket, and may change its bytes. One that it takes is not read from the
// connection: it is sent to the address returned, if that is valid, together with the
// others of its batch.
func (l *Listener) ShareForwarding(forward func(b []byte, from netip.AddrPort) (to netip.AddrPort, taken bool)) net.PacketConn {
	s := &share{
		listener: l, forward: forward, packets: make(chan *sharedPacket, maxShared), closed: make(chan struct{}),
		locals: map[netip.AddrPort]netip.Addr{}, deadlineMoved: make(chan struct{}),
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shares = append(l.shares, s)
	return s
}

// passOn gives a packet that is not the game's to the shares.
func (l *Listener) passOn(b []byte, from path) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, s := range l.shares {
		if s.forward != nil && s.forwarded(b, from) {
			continue
		}
		p := sharedPackets.Get().(*sharedPacket)
		p.bytes, p.from = append(p.bytes[:0], b...), from
		select {
		case s.packets <- p:
		default:
			sharedPackets.Put(p)
		}
	}
}

type sharedPacket struct {
	bytes []byte
	from  path
}

var sharedPackets = sync.Pool{New: func() any { return new(sharedPacket) }}

// share is the net.PacketConn that Share returns.
type share struct {
	listener *Listener
	forward  func([]byte, netip.AddrPort) (netip.AddrPort, bool) // or nil
	packets  chan *sharedPacket
	closed   chan struct{}

	mu            sync.Mutex
	locals        map[netip.AddrPort]netip.Addr // by remote address
	deadline      time.Time                     // of reads
	deadlineMoved chan struct{}                 // closed and replaced when it does
}

func (s *share) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		s.mu.Lock()
		deadline, moved := s.deadline, s.deadlineMoved
		s.mu.Unlock()
		var expired <-chan time.Time
		if !deadline.IsZero() {
			expired = time.After(time.Until(deadline))
		}
		select {
		case p := <-s.packets:
			s.remember(p.from)
			n, from := copy(b, p.bytes), net.UDPAddrFromAddrPort(p.from.remote)
			sharedPackets.Put(p)
			return n, from, nil
		case <-moved:
		case <-expired:
			return 0, nil, os.ErrDeadlineExceeded
		case <-s.closed:
			return 0, nil, net.ErrClosed
		case <-s.listener.socket.ended:
			return 0, nil, net.ErrClosed
		}
	}
}

func (s *share) forwarded(b []byte, from path) bool {
	to, taken := s.forward(b, from.remote)
	if taken && to.IsValid() {
		s.remember(from)
		s.listener.socket.queueUntilRead(b, s.pathTo(to))
	}
	return taken
}

func (s *share) pathTo(remote netip.AddrPort) path {
	s.mu.Lock()
	defer s.mu.Unlock()
	return path{remote, s.locals[remote]}
}

func (s *share) remember(from path) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.locals) == maxRemotes {
		clear(s.locals)
	}
	s.locals[from.remote] = from.local
}

func (s *share) WriteTo(b []byte, to net.Addr) (int, error) {
	addr, ok := to.(*net.UDPAddr)
	if !ok || !addr.AddrPort().IsValid() {
		return 0, net.InvalidAddrError("not a UDP address")
	}
	select {
	case <-s.closed:
		return 0, net.ErrClosed
	default:
	}
	s.listener.socket.send(b, s.pathTo(unmap(addr.AddrPort())))
	return len(b), nil
}

func (s *share) Close() error {
	l := s.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.shares, s)
	if i < 0 {
		return net.ErrClosed
	}
	l.shares = slices.Delete(l.shares, i, i+1)
	close(s.closed)
	return nil
}

func (s *share) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(s.listener.addr) }

func (s *share) SetReadDeadline(t time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.deadlineMoved)
	s.deadline, s.deadlineMoved = t, make(chan struct{})
	return nil
}

func (s *share) SetDeadline(t time.Time) error    { return s.SetReadDeadline(t) }
func (s *share) SetWriteDeadline(time.Time) error { return nil }
