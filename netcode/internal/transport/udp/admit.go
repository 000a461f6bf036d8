package udp

import (
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxRequests bounds the requests that wait for an answer: half a second of joins.
	// Further ones are dropped, and their clients repeat them.
	maxRequests = 1024
	// describeEvery keeps a flood of searches away from the rooms.
	describeEvery = 100 * time.Millisecond
)

var errShutdown = &wire.Refusal{Code: wire.CodeShutdown, Text: "the host is shutting down"}

// request is a packet of a handshake or a search, on its way to answerRequests.
type request struct {
	handshake.Packet
	from socket.Path
}

// answerRequests runs on a goroutine of its own until the socket closes. The key exchanges
// of a join take half a millisecond, so a crowd of joins would hold up the players' input.
func (l *Listener) answerRequests() {
	for {
		select {
		case r := <-l.requests:
			l.socket.Send(l.reply(&r.Packet, r.from), r.from)
		case <-l.socket.Ended():
			return
		}
	}
}

func (l *Listener) reply(request *handshake.Packet, from socket.Path) []byte {
	now := clock.Real{}.Now()
	l.jar.age(now)
	a := attempt{from.Remote, request.Nonce}
	switch {
	case request.Kind == handshake.Search:
		if now >= l.answerStale && l.describe != nil {
			l.answer.Text, l.answerStale = l.describe(), now+describeEvery
		}
		l.answer.Nonce = request.Nonce
		return l.answer.Marshal()
	case request.Version != wire.Version:
		// The address is not verified yet, so the lobby does not hear of it.
		why := wire.RefuseVersion(wire.Version, int(request.Version))
		l.socket.Warn("refused a player of another version", "from", from.Remote.Addr(), "reason", why.Text)
		return request.Refused(why).Marshal()
	case request.Kind == handshake.Join && l.jar.valid(a, request.Cookie):
		return l.jar.reply(a, func() []byte { return l.admit(request, from).Marshal() })
	}
	return l.host.Challenge(request, l.jar.issue(a)).Marshal()
}

// admit judges a join from an address that has shown its cookie.
func (l *Listener) admit(join *handshake.Packet, from socket.Path) handshake.Packet {
	origin := l.origin
	origin.Addr, origin.Trusted = from.Remote.Addr(), true
	var c *conn
	var receiver link.Receiver
	s := &session{socket: l.socket, path: from}
	reply, cipher, err := l.host.Admit(join, handshake.Gate{
		TryPassword: func(right func() bool) error { return l.lobby.TryPassword(origin, right) },
		Accept: func() (uint32, error) {
			if c, s.id = l.add(); c == nil {
				return 0, errShutdown
			}
			accepted, err := l.lobby.Accept(c, origin)
			if err == nil {
				receiver = accepted
			}
			return s.id, err
		},
	})
	if err != nil {
		if c != nil {
			c.settle(receiver, nil)
			c.end(err)
		}
		return join.Refused(err)
	}
	s.cipher = cipher
	c.settle(receiver, s)
	return reply
}

// Refuse returns the handler of a socket that has no game. It tells why to each client
// that knocks.
func Refuse(s *socket.Socket, why *wire.Refusal) socket.Handler {
	return func(b []byte, from socket.Path) bool {
		request, ok := handshake.Parse(b)
		if ok && request.Kind == handshake.Knock {
			s.Send(request.Refused(why).Marshal(), from)
		}
		return ok
	}
}
