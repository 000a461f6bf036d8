package udp

import (
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// hostBuffer is asked of the system each way, for a tick's burst to hundreds
	// of clients and for their input during a flood.
	hostBuffer = 4 << 20
	// describeEvery keeps a flood of searches away from the rooms.
	describeEvery = 100 * time.Millisecond
)

var errShutdown = &wire.Refusal{Code: wire.CodeShutdown, Text: "the host is shutting down"}

// Listener is a host's UDP port.
type Listener struct {
	addr     netip.AddrPort
	socket   *socket
	lobby    link.Lobby
	describe func() []byte
	lock     *lock // nil without a password

	// Owned by handle.
	jar         cookieJar
	answer      control // to a search
	answerStale time.Duration

	mu     sync.Mutex
	conns  map[uint32]*conn
	closed bool
}

// Listen binds addr and brings to lobby each client that passes the handshake.
// describe gives the answer to a search, of which 400 bytes are sent. It and
// lobby are called on the goroutine that reads the socket.
func Listen(addr string, lobby link.Lobby, describe func() []byte, cfg Config) (*Listener, error) {
	local, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, err
	}
	p, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	// Smaller buffers still work.
	_ = p.SetReadBuffer(hostBuffer)
	_ = p.SetWriteBuffer(hostBuffer)
	bound := localAddr(p)
	return listenOn(hostPort(p), bound, lobby, describe, cfg), nil
}

func listenOn(p port, addr netip.AddrPort, lobby link.Lobby, describe func() []byte, cfg Config) *Listener {
	l := &Listener{
		addr: addr, socket: newSocket(p, cfg), lobby: lobby, describe: describe,
		answer: control{kind: kindAnswer}, conns: map[uint32]*conn{},
	}
	random(l.answer.host[:])
	if cfg.Password != "" {
		l.lock = newLock(cfg.Password)
	}
	l.socket.serve(l.handle)
	return l
}

func localAddr(p *net.UDPConn) netip.AddrPort {
	return unmap(p.LocalAddr().(*net.UDPAddr).AddrPort())
}

// Addr is the address that the listener has bound.
func (l *Listener) Addr() netip.AddrPort { return l.addr }

// Close ends the links that are still open, waits at most link.Linger for the
// last messages of all, and frees the port. A Receiver must not call it.
func (l *Listener) Close() error {
	l.mu.Lock()
	l.closed = true
	var conns []*conn
	for _, c := range l.conns {
		c.end(net.ErrClosed)
		conns = append(conns, c)
	}
	l.mu.Unlock()
	for _, c := range conns {
		<-c.done
	}
	return l.socket.close()
}

func (l *Listener) handle(b []byte, from netip.AddrPort) {
	if id, ok := dataID(b); ok {
		l.mu.Lock()
		c := l.conns[id]
		l.mu.Unlock()
		if c != nil && c.cameFrom(from) {
			c.receive(id, b)
		}
	} else if request, ok := parseControl(b); ok && request.isRequest() {
		l.socket.send(l.reply(request, from), from)
	}
}

func (l *Listener) reply(request control, from netip.AddrPort) []byte {
	now := clock.Real{}.Now()
	l.jar.age(now)
	a := attempt{from, request.nonce}
	echo := func(reply control) []byte {
		reply.nonce = request.nonce
		return reply.marshal()
	}
	switch {
	case request.kind == kindSearch:
		if now >= l.answerStale {
			l.answer.text, l.answerStale = l.describe(), now+describeEvery
		}
		return echo(l.answer)
	case request.version != wire.Version:
		return echo(refuse(&wire.Refusal{
			Code: wire.CodeVersion,
			Text: fmt.Sprintf("the host speaks version %d of the protocol and you speak version %d: update the older one",
				wire.Version, request.version),
		}))
	case request.kind == kindJoin && l.jar.good(a, request.cookie):
		return l.jar.verdict(a, func() []byte { return echo(l.admit(request, from)) })
	}
	challenge := control{kind: kindChallenge, cookie: l.jar.bake(a)}
	if l.lock != nil {
		challenge.key = l.lock.public
	}
	return echo(challenge)
}

// admit judges a join from an address that has shown its cookie.
func (l *Listener) admit(join control, from netip.AddrPort) control {
	var secret []byte
	if l.lock != nil {
		err := l.lobby.TryPassword(from.Addr(), func() (right bool) {
			secret, right = l.lock.check(&join)
			return right
		})
		if err != nil {
			return refuse(err)
		}
	}
	c, id := l.add()
	if c == nil {
		return refuse(errShutdown)
	}
	receiver, err := l.lobby.Accept(c, link.Origin{Addr: from.Addr(), Transport: link.UDP, Trusted: true})
	if err != nil {
		c.settle(nil, nil)
		c.Close()
		return refuse(err)
	}
	reply := control{kind: kindAdmit}
	le.PutUint32(reply.id[:], id)
	to := route{socket: l.socket, to: from, id: id}
	if l.lock != nil {
		to.seal = vouch(secret, &join, &reply)
	}
	c.settle(receiver, &to)
	return reply
}

// add returns a new conn under an unguessable id, or nil after Close.
func (l *Listener) add() (c *conn, id uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, 0
	}
	for id == 0 || l.conns[id] != nil {
		id = uint32(randomNonce())
	}
	l.conns[id] = newConn(wire.MaxCommand, func() {}, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.conns, id)
	})
	return l.conns[id], id
}
