package room

import "example.com/hindsight/netcode/internal/clock"

// This file has what a game's step function, netcode.Game.Step, needs of a room. Room.Step,
// which the clock calls to run ticks, is another thing.

// Applied is the number of the seat's last input that has been applied, or 0 while it is away.
func (s *Seat) Applied() int64 {
	if s.Away() {
		return 0
	}
	return s.inputs.applied
}

// SeenSlot is Seen for one slot. It sets out, and reports whether there was an entity.
func (r *Room) SeenSlot(out []float64, seat *Seat, slot int) bool {
	return r.fields.At(out, r.history, r.seq, r.epoch, slot, r.RenderTime(seat))
}

// Simulated reports whether the room runs on a fake clock, as under package nettest.
func (r *Room) Simulated() bool {
	_, simulated := r.game.Clock.(*clock.Machine)
	return simulated
}
