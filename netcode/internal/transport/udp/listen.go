package udp

import (
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// hostBuffer is asked of the system each way, for a tick's burst to hundreds
	// of clients and for their input during a flood.
	hostBuffer = 4 << 20
	// describeEvery keeps a flood of searches away from the rooms.
	describeEvery = 100 * time.Millisecond
	// maxLingering bounds the closed connections that wait for a last ack, which the
	// lobby has stopped counting. Past it, a new connection cuts their wait short.
	maxLingering = 64
)

var errShutdown = &wire.Refusal{Code: wire.CodeShutdown, Text: "the host is shutting down"}

// Listener is a host's UDP port.
type Listener struct {
	addr     netip.AddrPort
	socket   *socket
	lobby    link.Lobby
	host     *handshake.Host
	describe func() []byte // nil for no description
	origin   link.Origin   // of every connection, but for the address

	// Owned by handle.
	jar         cookieJar
	answer      handshake.Packet // to a search
	answerStale time.Duration

	mu        sync.RWMutex
	conns     map[uint32]*conn
	ids       map[*conn]uint32
	lingering map[*conn]struct{}
	shares    []*share
	closed    bool
	released  chan struct{} // has a value once a connection has been released
}

// Listen binds addr and brings to lobby each client that passes the handshake.
// describe gives the answer to a search, of which 400 bytes are sent. It and
// lobby are called on the goroutine that reads the socket.
func Listen(addr string, lobby link.Lobby, describe func() []byte, cfg Config) (*Listener, error) {
	local, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, err
	}
	c, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	// Smaller buffers still work.
	_ = c.SetReadBuffer(hostBuffer)
	_ = c.SetWriteBuffer(hostBuffer)
	bound := localAddr(c)
	p, err := hostPort(c)
	if err != nil {
		return nil, err
	}
	l := newListener(p, lobby, cfg)
	l.addr, l.describe = bound, describe
	l.socket.serve(l.handle)
	return l, nil
}

// newListener returns a listener whose socket is not served yet.
func newListener(p port, lobby link.Lobby, cfg Config) *Listener {
	if cfg.Host == nil {
		cfg.Host, _ = handshake.NewHost(cfg.Password, nil) // only a key can be bad
	}
	cfg.Host.Prepare() // or the first join would hold up the socket
	l := &Listener{
		socket: newSocket(p, cfg), lobby: lobby, host: cfg.Host,
		origin: link.Origin{Transport: link.UDP}, answer: handshake.Packet{Kind: handshake.Answer},
		conns: map[uint32]*conn{}, ids: map[*conn]uint32{}, lingering: map[*conn]struct{}{},
		released: make(chan struct{}, 1),
	}
	le.PutUint64(l.answer.Host[:], handshake.Random())
	return l
}

func localAddr(c *net.UDPConn) netip.AddrPort {
	return unmap(c.LocalAddr().(*net.UDPAddr).AddrPort())
}

// Addr is the address that the listener has bound.
func (l *Listener) Addr() netip.AddrPort { return l.addr }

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
	return l.socket.close()
}

func (l *Listener) handle(b []byte, from path) {
	if id, ok := dataID(b); ok && !isSTUN(b) {
		l.mu.RLock()
		c := l.conns[id]
		l.mu.RUnlock()
		if c == nil || len(b) > wire.MaxPacket {
			return
		}
		if s := c.session.Load(); s != nil && s.path.remote == from.remote {
			c.receive(s, b)
		}
	} else if !handshake.HasMagic(b) {
		l.passOn(b, from)
	} else if request, ok := handshake.Parse(b); ok && request.IsRequest() {
		l.socket.send(l.reply(&request, from), from)
	}
}

func (l *Listener) reply(request *handshake.Packet, from path) []byte {
	now := clock.Real{}.Now()
	l.jar.age(now)
	a := attempt{from.remote, request.Nonce}
	switch {
	case request.Kind == handshake.Search:
		if now >= l.answerStale && l.describe != nil {
			l.answer.Text, l.answerStale = l.describe(), now+describeEvery
		}
		l.answer.Nonce = request.Nonce
		return l.answer.Marshal()
	case request.IsJoin() && request.Version == wire.Version && l.jar.valid(a, request.Cookie):
		return l.jar.reply(a, func() []byte { return l.admit(request, from).Marshal() })
	}
	return l.host.Challenge(request, l.jar.issue(a)).Marshal()
}

// admit judges a join from an address that has shown its cookie.
func (l *Listener) admit(join *handshake.Packet, from path) handshake.Packet {
	origin := l.origin
	origin.Addr, origin.Trusted = from.remote.Addr(), true
	var c *conn
	var receiver link.Receiver
	reply, cipher := l.host.Admit(join, handshake.Gate{
		TryPassword: func(right func() bool) error { return l.lobby.TryPassword(origin, right) },
		Accept: func() (id uint32, err error) {
			if c, id = l.add(); c == nil {
				return 0, errShutdown
			}
			accepted, err := l.lobby.Accept(c, origin)
			if err == nil {
				receiver = accepted
			}
			return id, err
		},
	})
	switch {
	case reply.Kind == handshake.Admit:
		c.settle(receiver, &session{socket: l.socket, path: from, id: le.Uint32(reply.ID[:]), cipher: cipher})
	case c != nil:
		c.settle(receiver, nil)
		c.end(reply.Refusal())
	}
	return reply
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
