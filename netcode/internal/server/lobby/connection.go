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

type connectionState uint8

const (
	greeting connectionState = iota // its hello has not come
	knocking                        // it waits for this heir to take over
	checking                        // Admit is deciding
	queued                          // the seat that its account had before is being given up
	seated
	gone
)

// overdue is why a connection ends that is still in a state at its deadline.
var overdue = map[connectionState]*wire.Refusal{
	greeting: wire.Refuse(wire.CodeTimeout, "no hello came within %v", helloTimeout),
	knocking: standingBy,
	checking: wire.Refuse(wire.CodeBusy, "the host could not check your login in time; try again later"),
	queued:   wire.Refuse(wire.CodeBusy, "your last room has not let go of your seat yet; try again later"),
}

// connection is one client's link. It is the link.Receiver that transports call.
type connection struct {
	lobby  *Lobby
	link   link.Link
	origin link.Origin
	prefix netip.Prefix
	opened time.Duration

	ended  atomic.Bool                     // end has been called; the state follows by an event
	toRoom atomic.Pointer[room.Connection] // nil until it is seated

	reading  sync.Mutex // a transport may deliver on several goroutines
	greeted  bool
	messages clock.Allowance

	// Guarded by the lobby's lock.
	state    connectionState
	deadline time.Duration
	address  *address   // what its prefix uses of the host
	hello    wire.Hello // without the password and the join data, and with the room and name that Admit gave
	joinData string     // while knocking
	login    Login
	declined int // times that a room has handed it back
	seat     *seat
}

// Datagram implements link.Receiver.
func (c *connection) Datagram(b []byte) {
	if toRoom := c.toRoom.Load(); toRoom != nil && !c.ended.Load() {
		toRoom.Packet(b)
	}
}

// Message implements link.Receiver.
func (c *connection) Message(b []byte) {
	if c.ended.Load() {
		return
	}
	m, why := c.parse(b)
	switch toRoom := c.toRoom.Load(); {
	case why != nil:
	case m.Hello != nil:
		why = c.lobby.admit(c, m.Hello)
	case m.Command == nil && m.Ack == nil && m.Standing == nil: // a later client's message, which this host does not know
	case toRoom == nil:
		why = wire.Refuse(wire.CodeProtocol, "a message came before the welcome")
	case m.Command != nil && !toRoom.Command(m.Command), m.Ack != nil && !toRoom.Ack(m.Ack), m.Standing != nil && !toRoom.Standing(m.Standing):
		why = tooManyMessages
	}
	c.endIf(why)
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
	case !c.greeted && wire.IsOffer(b): // a transport that could answer would have taken it
		return wire.Message{}, wire.Refuse(wire.CodeNoWebRTC, "the host has no WebRTC")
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
	c.lobby.post(connectionEnded{c, why})
	if why != nil && why.Code != wire.CodeQuit {
		c.link.SendMessage(wire.Message{Bye: c.farewell(why)}.Marshal())
	}
	c.link.Close()
}

// endIf ends the connection if it has been refused.
func (c *connection) endIf(why *wire.Refusal) {
	if why != nil {
		c.end(why)
	}
}

// settle ends the pool's reservation, now that the connection has a seat or will get none.
func (c *connection) settle() {
	if p := c.origin.Placement; p != nil {
		p.Settle()
	}
}

// farewell returns what the client is told of why. See link.Placement.MoveOn.
func (c *connection) farewell(why *wire.Refusal) *wire.Refusal {
	if p := c.origin.Placement; p != nil && p.MoveOn && why.Code == wire.CodeEnded && c.lobby.closing.Load() != nil {
		return &wire.Refusal{Code: wire.CodeDraining, Text: why.Text}
	}
	return why
}
