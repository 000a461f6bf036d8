package udp

import (
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxLingering bounds the closed connections that wait for a last ack, which the
	// lobby has stopped counting. Past it, a new connection cuts their wait short.
	maxLingering = 64
)

// Listener is a host's UDP port.
type Listener struct {
	socket   *socket.Socket
	lobby    link.Lobby
	host     *handshake.Host
	describe func() []byte // nil for no description
	origin   link.Origin   // of every connection, but for the address

	requests  chan *request
	answering sync.WaitGroup

	// Owned by answerRequests.
	jar         cookieJar
	answer      handshake.Packet // to a search
	answerStale time.Duration

	mu        sync.RWMutex
	conns     map[uint32]*conn
	ids       map[*conn]uint32
	lingering map[*conn]struct{}
	closed    bool
	released  chan struct{} // has a value once a connection has been released
}

// Listen binds addr and brings to lobby each client that passes the handshake.
// describe gives the answer to a search, of which 400 bytes are sent. It and
// lobby are called on one goroutine of the listener's.
func Listen(addr string, lobby link.Lobby, describe func() []byte, cfg Config) (*Listener, error) {
	s, err := socket.Listen(addr, cfg.socketOptions())
	if err != nil {
		return nil, err
	}
	l := newListener(s, lobby, cfg.Host)
	l.describe = describe
	l.serve()
	return l, nil
}

// newListener returns a listener that is not served yet.
func newListener(s *socket.Socket, lobby link.Lobby, host *handshake.Host) *Listener {
	host.Prepare() // or the first join would hold up the others
	l := &Listener{
		socket: s, lobby: lobby, host: host,
		origin: link.Origin{Transport: link.UDP}, answer: handshake.Packet{Kind: handshake.Answer},
		conns: map[uint32]*conn{}, ids: map[*conn]uint32{}, lingering: map[*conn]struct{}{},
		released: make(chan struct{}, 1), requests: make(chan *request, maxRequests),
	}
	le.PutUint64(l.answer.Host[:], handshake.Random())
	return l
}

func (l *Listener) serve() {
	l.socket.Serve(l.handle)
	l.answering.Go(l.answerRequests)
}

// Addr is the address that the listener has bound.
func (l *Listener) Addr() netip.AddrPort { return l.socket.Addr() }

// Socket is the listener's, for other protocols to share. The listener closes it.
func (l *Listener) Socket() *socket.Socket { return l.socket }

// Close ends the links that are still open, waits at most link.Linger for the
// last messages of all, and frees the port. A Receiver must not call it.
func (l *Listener) Close() error {
	l.mu.Lock()
	l.closed = true
	conns := slices.Collect(maps.Values(l.conns))
	l.mu.Unlock()
	for _, c := range conns {
		c.end(net.ErrClosed)
	}
	for _, c := range conns {
		<-c.done
	}
	defer l.answering.Wait()
	return l.socket.Close()
}

// handle is the socket's Handler. It leaves STUN and DTLS to the socket's shares.
func (l *Listener) handle(b []byte, from socket.Path) bool {
	if id, ok := dataID(b); ok && !isSTUN(b) {
		l.receive(id, b, from)
		return true
	}
	if p, ok := handshake.Parse(b); ok && p.IsRequest() {
		select {
		case l.requests <- &request{p, from}:
		default:
		}
	}
	return handshake.HasMagic(b)
}

func (l *Listener) receive(id uint32, b []byte, from socket.Path) {
	l.mu.RLock()
	c := l.conns[id]
	l.mu.RUnlock()
	if c == nil || len(b) > wire.MaxPacket {
		return
	}
	if s := c.session.Load(); s != nil && s.path.Remote == from.Remote {
		c.receive(s, b)
	}
}

// add returns a new conn under an unguessable id, or nil after Close.
func (l *Listener) add() (c *conn, id uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, 0
	}
	for old := range l.lingering {
		if len(l.lingering) < maxLingering {
			break
		}
		old.stopLingering()
		delete(l.lingering, old)
	}
	for id == 0 || l.conns[id] != nil || mimicsSTUN(id) {
		id = uint32(handshake.Random())
	}
	c = newConn(l, wire.MaxCommand)
	l.conns[id], l.ids[c] = c, id
	return c, id
}

func (l *Listener) closing(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lingering[c] = struct{}{}
}

func (l *Listener) release(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, l.ids[c])
	delete(l.ids, c)
	delete(l.lingering, c)
	select {
	case l.released <- struct{}{}:
	default:
	}
}
