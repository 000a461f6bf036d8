package relay

import (
	"context"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"

	"example.com/hindsight/netcode/hub/internal/limit"
)

const (
	// maxStreams bounds the TCP connections to the relay. Those from one address are
	// enough for a host without UDP whose every player is relayed.
	maxStreams           = 8192
	maxStreamsPerAddress = 2 * maxPerHost
	// StreamBuffer replaces the megabytes of stale snapshots that the system would hold
	// for a stalled TCP connection.
	StreamBuffer = 64 << 10
)

// Share returns a listener for the HTTP server that shares inner with the relay. A
// connection that starts as STUN does goes to the relay, and looks closed to the server.
// Until its first byte, it is under the server's limits and time-outs.
func (r *Relay) Share(inner net.Listener) net.Listener { return sharedListener{inner, r.streams} }

type sharedListener struct {
	net.Listener
	streams *streams
}

func (l sharedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &sniffer{Conn: conn, streams: l.streams}, nil
}

// sniffer is a connection whose protocol is told by its first byte.
type sniffer struct {
	net.Conn
	streams             *streams
	sniffed, handedOver atomic.Bool
}

func (s *sniffer) Read(b []byte) (int, error) {
	if s.handedOver.Load() {
		return 0, io.EOF
	}
	n, err := s.Conn.Read(b)
	// A STUN request starts with 0, HTTP with a letter, and TLS with 22.
	if n == 0 || s.sniffed.Swap(true) || b[0] != 0 {
		return n, err
	}
	s.handedOver.Store(true)
	s.streams.add(s.Conn, append([]byte(nil), b[:n]...))
	return 0, io.EOF
}

func (s *sniffer) Close() error {
	if s.handedOver.Load() {
		return nil
	}
	return s.Conn.Close()
}

// streams is the listener from which pion takes TCP connections.
type streams struct {
	count    limit.Count
	accepted chan net.Conn
	// grace is how long a connection may last without an allocation. deadlines holds the timers
	// that see to it, by the far end's address.
	grace     time.Duration
	deadlines sync.Map
	ctx       context.Context
	cancel    context.CancelFunc
}

func newStreams() *streams {
	s := &streams{count: limit.Count{Total: maxStreams, PerAddress: maxStreamsPerAddress}, accepted: make(chan net.Conn), grace: ticketLifetime}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// add takes over a connection, of which the bytes in first have been read.
func (s *streams) add(conn net.Conn, first []byte) {
	from, _ := netip.ParseAddrPort(conn.RemoteAddr().String()) // those without one share a limit
	addr := from.Addr().Unmap()
	if !s.count.Take(addr) {
		_ = conn.Close()
		return
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(StreamBuffer) // a larger one still works
	}
	stop := context.AfterFunc(s.ctx, func() { _ = conn.Close() })
	deadline := time.AfterFunc(s.grace, func() { _ = conn.Close() })
	s.deadlines.Store(conn.RemoteAddr().String(), deadline)
	release := sync.OnceFunc(func() {
		stop()
		deadline.Stop()
		s.deadlines.CompareAndDelete(conn.RemoteAddr().String(), deadline)
		s.count.Release(addr)
	})
	select {
	case s.accepted <- &stream{conn, first, release}:
	case <-s.ctx.Done():
	}
}

// events keeps a connection open while it has an allocation.
func (s *streams) events() turn.EventHandler {
	return turn.EventHandler{
		OnAllocationCreated: func(from, _ net.Addr, _, _, _ string, _ net.Addr, _ int) {
			if deadline, ok := s.deadlines.Load(from.String()); ok {
				deadline.(*time.Timer).Stop()
			}
		},
		OnAllocationDeleted: func(from, _ net.Addr, _, _, _ string) {
			if deadline, ok := s.deadlines.Load(from.String()); ok {
				deadline.(*time.Timer).Reset(s.grace)
			}
		},
	}
}

func (s *streams) Accept() (net.Conn, error) {
	select {
	case conn := <-s.accepted:
		return conn, nil
	case <-s.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (s *streams) Close() error {
	s.cancel()
	return nil
}

func (s *streams) Addr() net.Addr { return new(net.TCPAddr) }

// stream is a TCP connection that ends when it has been idle or stalled for idleLimit.
type stream struct {
	net.Conn
	unread  []byte
	release func()
}

func (s *stream) Read(b []byte) (int, error) {
	if len(s.unread) > 0 {
		n := copy(b, s.unread)
		s.unread = s.unread[n:]
		return n, nil
	}
	_ = s.SetReadDeadline(time.Now().Add(idleLimit)) // if it is closed, Read says so
	return s.Conn.Read(b)
}

func (s *stream) Write(b []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(idleLimit))
	n, err := s.Conn.Write(b)
	if err != nil {
		_ = s.Conn.Close() // half a message may have left
	}
	return n, err
}

func (s *stream) Close() error {
	s.release()
	return s.Conn.Close()
}
