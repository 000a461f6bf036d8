package room

import (
	"bytes"
	"slices"

	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/wire"
)

// Reset begins an epoch with no entities and nothing published.
func (r *Room) Reset(setup wire.Payload) {
	r.epoch++
	r.Slots, r.published = Slots{}, nil
	r.scene = *r.stamp(setup)
	r.sendAll(wire.Message{Scene: &r.scene})
}

// Emit sends an event to all who are connected.
func (r *Room) Emit(event wire.Payload) { r.sendAll(wire.Message{Event: r.stamp(event)}) }

// Event returns an event of this tick as a message, for Seat.Send.
func (r *Room) Event(event wire.Payload) []byte { return wire.Message{Event: r.stamp(event)}.Marshal() }

// Publish emits an event, and keeps the latest of its type for those who come later.
func (r *Room) Publish(event wire.Payload) {
	r.published = slices.DeleteFunc(r.published, func(p wire.Payload) bool { return p.Type == event.Type })
	r.published = append(r.published, *r.stamp(event))
	r.Emit(event)
}

func (r *Room) stamp(p wire.Payload) *wire.Payload {
	p.Epoch, p.Tick = r.epoch, r.tick
	return &p
}

func (r *Room) sendAll(m wire.Message) {
	b := m.Marshal()
	for _, seat := range r.seats {
		seat.Send(b)
	}
}

// Send sends a reliable message, if the seat is connected.
func (s *Seat) Send(message []byte) {
	switch {
	case s.Away() || s.gone:
	case s.held != nil:
		s.held = append(s.held, message)
	case !s.stream.Send(message, bytes.HasPrefix(message, []byte(`{"scene":`))):
		s.gone = true
		s.conn.End(wire.Refuse(wire.CodeProtocol, "over %d MB of events are waiting for this connection", replicate.MaxOutbox>>20))
	}
}
