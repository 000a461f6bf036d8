package room

import (
	"time"

	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// Reset begins an epoch with no entities and nothing published.
func (r *Room) Reset(setup wire.Payload) {
	r.epoch++
	r.Slots.reset()
	r.setup, r.published = setup, map[string]wire.Payload{}
	r.SendAll(r.source.Reset(r.epoch, setup))
}

// Event returns an event of this tick as a message. If lifetime is above 0, the event is dropped
// for a client that it cannot be sent to within that time.
func (r *Room) Event(event wire.Payload, lifetime time.Duration) *stream.Message {
	if lifetime <= 0 {
		return r.source.Event(event, 0)
	}
	return r.source.Event(event, max(r.game.Ticks.In(lifetime), 1))
}

// Publish sends a value, and keeps the latest of its type for those who come later.
func (r *Room) Publish(value wire.Payload) {
	r.published[value.Type] = value
	r.SendAll(r.source.Publish(value.Type, value))
}

// Source makes the room's messages.
func (r *Room) Source() *stream.Source { return r.source }

// Waits reports whether a value of state with that key has yet to leave for the seat's client.
func (s *Seat) Waits(key string) bool { return s.sender.Waits(key) }

// Backlog is about the bytes of messages that have yet to leave.
func (s *Seat) Backlog() int {
	bytes, _ := s.sender.Waiting()
	return bytes
}

// SendAll sends a message to every seat.
func (r *Room) SendAll(m *stream.Message) {
	for _, seat := range r.seats {
		seat.Send(m)
	}
}

// Send queues a message in the seat's stream, also while its player is away.
func (s *Seat) Send(m *stream.Message) {
	if !s.gone {
		s.sender.Send(m)
	}
}

// Request is a command that awaits its answer.
type Request struct {
	room   *Room
	seat   *Seat
	number int64
}

// Answer sends the rule's answer, which may be the zero Payload.
func (q Request) Answer(answer wire.Payload) { q.seat.Send(q.room.source.Answer(q.number, answer)) }

// Refuse sends the rule's reason for having no answer.
func (q Request) Refuse(reason string) { q.seat.Send(q.room.source.Refuse(q.number, reason)) }

// Unsupported says that the game has no rule for the request.
func (q Request) Unsupported() { q.seat.Send(q.room.source.Unsupported(q.number)) }

// sendMessages gives each connection what this tick has queued, as far as its bandwidth allows.
// Events thus share packets, and leave before the snapshot that shows them.
func (r *Room) sendMessages(now time.Duration) {
	for _, seat := range r.seats {
		if !seat.Away() && !seat.gone {
			seat.sender.Expire(r.tick)
			seat.stream.Pump(now)
		}
	}
}
