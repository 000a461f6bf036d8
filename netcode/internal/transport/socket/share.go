package socket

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

// Forwarder sees a packet on the goroutine that reads the socket, and may change its bytes.
// One that it takes is sent to the address returned, if that is valid, together with the
// others of its batch.
type Forwarder = func(b []byte, from netip.AddrPort) (to netip.AddrPort, taken bool)

// Share returns a connection for other protocols on the same port, such as STUN and DTLS.
func (s *Socket) Share() *Share { return s.ShareForwarding(nil) }

// ShareForwarding is Share for a relay. The connection reads only what forward leaves.
func (s *Socket) ShareForwarding(forward Forwarder) *Share {
	share := &Share{
		socket: s, forward: forward, packets: make(chan *sharedPacket, maxShared), closed: make(chan struct{}),
		locals: map[netip.AddrPort]netip.Addr{}, deadlineMoved: make(chan struct{}),
	}
	s.sharing.Lock()
	defer s.sharing.Unlock()
	s.shares = append(s.shares, share)
	return share
}

// passOn gives the shares a packet that the handler has not taken.
func (s *Socket) passOn(b []byte, from Path) {
	s.sharing.RLock()
	defer s.sharing.RUnlock()
	for _, share := range s.shares {
		if share.forward != nil && share.forwarded(b, from) {
			continue
		}
		p := sharedPackets.Get().(*sharedPacket)
		p.bytes, p.from = append(p.bytes[:0], b...), from
		select {
		case share.packets <- p:
		default:
			sharedPackets.Put(p)
		}
	}
}

type sharedPacket struct {
	bytes []byte
	from  Path
}

var sharedPackets = sync.Pool{New: func() any { return new(sharedPacket) }}

// Share is a net.PacketConn that reads each packet which the socket's handler leaves, as
// does every other share. What it writes leaves from the address at which the far end last
// reached it, and passes the simulator and the meter. Addresses are *net.UDPAddr.
type Share struct {
	socket  *Socket
	forward Forwarder // or nil
	packets chan *sharedPacket
	closed  chan struct{}

	mu            sync.Mutex
	locals        map[netip.AddrPort]netip.Addr // by remote address
	deadline      time.Time                     // of reads
	deadlineMoved chan struct{}                 // closed and replaced when it does
}

// ReadFrom implements net.PacketConn.
func (s *Share) ReadFrom(b []byte) (int, net.Addr, error) {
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
			n, from := copy(b, p.bytes), net.UDPAddrFromAddrPort(p.from.Remote)
			sharedPackets.Put(p)
			return n, from, nil
		case <-moved:
		case <-expired:
			return 0, nil, os.ErrDeadlineExceeded
		case <-s.closed:
			return 0, nil, net.ErrClosed
		case <-s.socket.ended:
			return 0, nil, net.ErrClosed
		}
	}
}

func (s *Share) forwarded(b []byte, from Path) bool {
	to, taken := s.forward(b, from.Remote)
	if taken && to.IsValid() {
		s.remember(from)
		s.socket.queueUntilRead(b, s.pathTo(to))
	}
	return taken
}

func (s *Share) pathTo(remote netip.AddrPort) Path {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Path{remote, s.locals[remote]}
}

func (s *Share) remember(from Path) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.locals) == maxRemotes {
		clear(s.locals)
	}
	s.locals[from.Remote] = from.Local
}

// WriteTo implements net.PacketConn.
func (s *Share) WriteTo(b []byte, to net.Addr) (int, error) {
	n, err := s.Queue(b, to)
	s.Flush()
	return n, err
}

// Queue is WriteTo, but the packet waits for the socket's next flush, whoever calls it.
func (s *Share) Queue(b []byte, to net.Addr) (int, error) {
	remote := AddrPort(to)
	if !remote.IsValid() {
		return 0, net.InvalidAddrError("not a UDP address")
	}
	select {
	case <-s.closed:
		return 0, net.ErrClosed
	default:
	}
	s.socket.Queue(b, s.pathTo(remote))
	return len(b), nil
}

// Flush implements link.Flusher.
func (s *Share) Flush() { s.socket.Flush() }

// Close leaves the port open.
func (s *Share) Close() error {
	s.socket.sharing.Lock()
	defer s.socket.sharing.Unlock()
	i := slices.Index(s.socket.shares, s)
	if i < 0 {
		return net.ErrClosed
	}
	s.socket.shares = slices.Delete(s.socket.shares, i, i+1)
	close(s.closed)
	return nil
}

// LocalAddr implements net.PacketConn.
func (s *Share) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(s.socket.addr) }

// SetReadDeadline implements net.PacketConn.
func (s *Share) SetReadDeadline(t time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.deadlineMoved)
	s.deadline, s.deadlineMoved = t, make(chan struct{})
	return nil
}

// SetDeadline implements net.PacketConn.
func (s *Share) SetDeadline(t time.Time) error { return s.SetReadDeadline(t) }

// SetWriteDeadline implements net.PacketConn.
func (s *Share) SetWriteDeadline(time.Time) error { return nil }
