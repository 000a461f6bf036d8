package netcode

import (
	"fmt"
	"time"

	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// Emit sends an event to every player and spectator. Each gets it once and in order, in the
// frame that shows this tick. For a player who is away it waits; see [Rules.Missed] for the
// bound. Emit panics if the event is too large, or not of a type in [Game.Events].
func (r *Room[E, I]) Emit(event any) { r.core.SendAll(r.message(event)) }

// EmitTo is [Room.Emit] for one player.
func (r *Room[E, I]) EmitTo(p *Player[I], event any) { p.seat.Send(r.message(event)) }

// EmitAt is [Room.Emit] for those who can see a place now: the players and spectators to whom
// an entity like place would be visible. Pass an entity of the room, or make one up, such as
// &Thing{X: x, Y: y}. Nothing of the event reaches the others.
func (r *Room[E, I]) EmitAt(place *E, event any) {
	message := r.message(event)
	for p := range r.everyone {
		if r.sees(p, place) {
			p.seat.Send(message)
		}
	}
}

// Publish sends a value that states how things stand, such as a score. It arrives like an event,
// but only the latest of each type counts: a newer one replaces one that has not left yet, and
// those who join or come back get the current ones.
func (r *Room[E, I]) Publish(value any) { r.core.Publish(r.encode(value)) }

// Perishable is an event that is worthless when late, such as a spark or a sound. It is sent after
// all other messages, and dropped for a player who is away or whose link has no room for it within
// its Lifetime. Such drops are not counted in [Frame.EventsDropped]. A Lifetime of zero makes it
// an ordinary event.
type Perishable interface {
	Lifetime() time.Duration
}

func lifetimeOf(event any) time.Duration {
	if perishable, ok := event.(Perishable); ok {
		return perishable.Lifetime()
	}
	return 0
}

func (r *Room[E, I]) message(event any) *stream.Message {
	return r.core.Event(r.encode(event), lifetimeOf(event))
}

func (r *Room[E, I]) encode(event any) wire.Payload {
	payload, err := r.game.events.Encode(event, wire.MaxEvent)
	if err != nil {
		panic(fmt.Errorf("netcode: cannot send the event: %w", err))
	}
	return payload
}
