package lobby

import (
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// A client may send messageBurst messages at once, then one each messageEvery.
// Ours keeps to half of that, so that a link that bunches them does no harm.
const (
	messageBurst = 2 * wire.CommandBurst
	messageEvery = wire.CommandEvery / 2
)

var tooManyMessages = wire.Refuse(wire.CodeProtocol, "too many messages: the limit is %d a second", time.Second/messageEvery)

// connection is one client's link. It is the link.Receiver that transports call.
type connection struct {
	lobby  *Lobby
	link   link.Link
	origin link.Origin
	prefix netip.Prefix
	opened time.Duration

	ended  atomic.Bool
	seated atomic.Pointer[room.Connection] // the way to its room; nil until it has a seat

	reading  sync.Mutex // a transport may deliver on several goroutines
	greeted  bool
	messages clock.Allowance

	// Guarded by the lobby's lock.
	address     *address     // what its prefix uses of the host
	application *application // nil before the hello
	seat        *seat
}

// Datagram implements link.Receiver.
func (c *connection) Datagram(b []byte) {
	if seated := c.seated.Load(); seated != nil && !c.ended.Load() {
		seated.Packet(b)
	}
}

// Message implements link.Receiver.
func (c *connection) Message(b []byte) {
	if c.ended.Load() {
		return
	}
	m, why := c.parse(b)
	switch seated := c.seated.Load(); {
	case why != nil:
	case m.Hello != nil:
		why = c.lobby.admit(c, m.Hello)
	case m.Command == nil: // a later client's message, which this host does not know
	case seated == nil:
		why = c.lobby.holdCommand(c, m.Command)
	case !seated.Command(m.Command):
		why = tooManyMessages
	}
	if why != nil {
		c.end(why)
	}
}

// parse returns a message, or the reason to end the connection.
func (c *connection) parse(b []byte) (wire.Message, *wire.Refusal) {
	c.reading.Lock()
	defer c.reading.Unlock()
	switch {
	case len(b) > wire.MaxCommand:
		return wire.Message{}, wire.Refuse(wire.CodeProtocol, "a message of %d bytes is over the limit of %d", len(b), wire.MaxCommand)
	case !c.messages.Take(c.lobby.Clock.Now()):
		return wire.Message{}, tooManyMessages
	}
	m, err := wire.ParseMessage(b)
	switch {
	case err != nil:
		return m, wire.Refuse(wire.CodeProtocol, "%v", err)
	case m.Bye != nil:
		return m, &wire.Refusal{Code: wire.CodeQuit}
	case c.greeted == (m.Hello != nil):
		return m, wire.Refuse(wire.CodeProtocol, "a hello must come first, and once")
	}
	c.greeted = true
	return m, nil
}

// Closed implements link.Receiver.
func (c *connection) Closed(err error) {
	why, _ := errors.AsType[*wire.Refusal](err)
	c.end(why)
}

// end tells the client why, if there is a reason, and closes the link. Only the first call
// counts. It waits for nothing, so a tick may call it, and so may the holder of the lobby's lock.
func (c *connection) end(why *wire.Refusal) {
	if c.ended.Swap(true) {
		return
	}
	c.settle()
	c.lobby.notify(func() { c.lobby.connectionEnded(c, why) })
	if why != nil && why.Code != wire.CodeQuit {
		c.link.SendMessage(wire.Message{Bye: c.farewell(why)}.Marshal())
	}
	c.link.Close()
}

func (l *Lobby) connectionEnded(c *connection, why *wire.Refusal) {
	l.removeConnection(c)
	if why != nil && !routine[why.Code] {
		l.countRefusal(c.origin.Addr, why)
	}
	if c.seat != nil && c.seat.conn == c {
		c.seat.conn, c.seat.waitingSince = nil, l.Clock.Now()
		if !room.Resumable(why) {
			c.seat.leaving = true
		}
		c.seated.Load().Ended(why)
	}
}

// routine marks the ends of a connection that are no refusal.
var routine = map[wire.Code]bool{wire.CodeQuit: true, wire.CodeShutdown: true, wire.CodeReplaced: true, wire.CodeEnded: true}
