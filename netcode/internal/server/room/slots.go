package room

import (
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// quarantine is how long a freed slot stays empty, so that an id from a player's
// screen, which is in the past, does not name a newcomer.
const quarantine = 2 * time.Second

// Slots hands out a room's entity slots, and keeps them dense. The zero value has
// none in use.
type Slots struct {
	generation []uint8 // see snapshot.Generation, but kept while a slot is free
	used       []bool
	free       []freed // oldest first

	// Since the last snapshot:
	taken     []bool // by slot
	lastSteps []int  // slots
}

type freed struct {
	slot int
	at   time.Duration
}

// Take returns a free slot, or false if the world is full. A slot that is new is
// the next after all earlier ones.
func (s *Slots) Take(now time.Duration) (int, bool) {
	slot, full := len(s.used), len(s.used) == wire.MaxEntities
	switch {
	case len(s.free) > 0 && (full || now-s.free[0].at >= quarantine):
		slot, s.free = s.free[0].slot, s.free[1:]
	case full:
		return 0, false
	default:
		s.generation, s.used, s.taken = append(s.generation, 0), append(s.used, false), append(s.taken, false)
	}
	s.used[slot], s.taken[slot] = true, true
	s.Teleport(slot)
	return slot, true
}

// Free gives back a slot that is in use.
func (s *Slots) Free(slot int, now time.Duration) {
	s.used[slot] = false
	s.free = append(s.free, freed{slot, now})
}

// KeepLastStep has the next snapshot hold the entity of a slot that is being freed, if no
// snapshot has shown it as it is.
func (s *Slots) KeepLastStep(slot int) { s.lastSteps = append(s.lastSteps, slot) }

// Teleport cuts the entity in slot off from its past.
func (s *Slots) Teleport(slot int) { s.generation[slot] = s.generation[slot]%255 + 1 }
