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

// Tick is the number of this tick.
func (r *Room) Tick() int64 { return r.tick }

// SetSimulates says whether the game's step function is at work. It runs once a tick, so it cannot
// make up for the batches of an idle client, and none are expected.
func (r *Room) SetSimulates(simulates bool) { r.simulates = simulates }

// Simulated reports whether the room runs on a fake clock, as under package nettest.
func (r *Room) Simulated() bool {
	_, simulated := r.game.Clock.(*clock.Machine)
	return simulated
}
