package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Connection takes what arrives on one link. Once the machine has moved on to
// another, it ignores everything.
type Connection struct {
	machine *Machine
	link    link.Link
	opened  time.Duration
}

// Playback returns the connection through which a passive machine takes a recording.
func (m *Machine) Playback() *Connection {
	m.connection = &Connection{machine: m, link: link.Nowhere{}}
	return m.connection
}

// SkipTo tells a passive machine that the recording goes on at a keyframe. The messages
// that it has been given since the welcome are from before that.
func (c *Connection) SkipTo(k *record.Keyframe) {
	if s := c.machine.stream; s != nil {
		s.seq, s.tick, s.newest = k.Seq, k.Tick, k.Packet-1
		s.arrived = ^uint64(0) // a straggler from before must not count as one drop fewer
		c.machine.events.expedite()
	}
}

// Closed says that the link has ended by itself.
func (c *Connection) Closed(now time.Duration, err error) {
	if m := c.machine; m.connection == c {
		m.drop(now, err)
	}
}

// Datagram takes a part of a snapshot.
func (c *Connection) Datagram(now time.Duration, b []byte) {
	if m := c.machine; m.connection == c && m.stream != nil {
		m.Route = c.link.Route()
		m.receive(now, b)
	}
}

// Message takes a reliable message.
func (c *Connection) Message(now time.Duration, b []byte) {
	m := c.machine
	if m.connection != c {
		return
	}
	var message wire.Message
	var err error
	if m.stream != nil && wire.IsPiece(b) {
		m.stream.heard = now
		if b, err = m.stream.pieces.Add(b); b == nil && err == nil {
			return
		}
	}
	if err == nil {
		message, err = wire.ParseMessage(b)
	}
	switch {
	case err != nil:
	case message.Bye != nil:
		m.drop(now, message.Bye.Cleaned())
	case message.Welcome != nil:
		err = m.welcomed(now, message.Welcome)
	case m.stream == nil:
		err = errors.New("a message came before the welcome")
	default:
		m.record(now, record.Message, b)
		err = m.deliver(now, message, len(b))
	}
	if err != nil {
		m.drop(now, &wire.Refusal{Code: wire.CodeProtocol, Text: "the host broke the protocol: " + err.Error()})
	}
}

func (m *Machine) record(now time.Duration, kind record.Kind, b []byte) {
	if m.config.Recording != nil {
		m.config.Recording.Add(now, kind, b)
	}
}

// welcomed starts a new stream of snapshots.
func (m *Machine) welcomed(now time.Duration, w *wire.Welcome) error {
	if !w.Valid() || m.stream != nil && m.config.Dial != nil {
		return errors.New("its welcome makes no sense")
	}
	m.adopting = false
	if m.welcome != nil {
		m.Counts.Reconnects++
	}
	// Server time goes on, unless the host was restarted.
	if m.Clock.Forget(); w.TickRate.Time(w.Tick)+timeline.CarryOn < m.Clock.Render() && !w.Resumed {
		m.Clock = timeline.Clock{}
	}
	if m.welcome != nil && !slices.Equal(m.welcome.Entity, w.Entity) {
		m.picture = Picture{} // its rows no longer fit
	}
	m.events.expedite()
	if m.welcome == nil || !slices.Equal(m.welcome.Input, w.Input) {
		m.controls = newControls(len(w.Input))
	}
	m.controls.forgetTaps()
	m.welcome = w
	m.config.Hello.Token = w.Token
	m.config.Game.Bind(w.Entity, w.Input)
	m.stream = newStream(now, w, len(w.Input))
	m.Watch = diagnose.Watch{}
	m.config.Monitor.Welcomed(w)
	public := *w
	public.Token = "" // a recording is passed around, and must not resume the seat
	m.record(now, record.Message, wire.Message{Welcome: &public}.Marshal())
	if m.config.Dial != nil {
		m.flushCommands()
		m.sendInputs(now) // the host sends no snapshot before it has an input packet
	}
	return nil
}

// deliver takes a scene or an event. Messages and types that it does not know are
// those of a later host, and are passed over.
func (m *Machine) deliver(now time.Duration, message wire.Message, size int) error {
	if message.Flow != nil {
		m.setFlow(*message.Flow)
	}
	payload := message.Event
	if message.Scene != nil {
		payload = message.Scene
	}
	if payload == nil {
		return nil
	}
	value, err := m.config.Game.Decode(*payload)
	switch {
	case err != nil && !errors.Is(err, schema.ErrUnknownType):
		return err
	case !m.welcome.TickRate.Reaches(payload.Tick):
		return errors.New("an event has an impossible time")
	case message.Scene != nil:
		m.stream.setups.add(payload.Epoch, value)
	case value != nil && !m.wasPredicted(payload, value):
		m.events.add(payload, m.welcome.TickRate.Time(payload.Tick), value, size)
	}
	if m.events.full() {
		if m.isDrawing(now) && m.config.Dial != nil {
			return fmt.Errorf("it sent over %d MB of events at once", maxEventBytes>>20)
		}
		m.events.shed()
	}
	return nil
}
