package room

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// quarantine is how long a freed slot stays empty. A client shows its entity for up to that
// long, and cannot show a newcomer in the same slot ahead of it.
const quarantine = 2 * time.Second

// Slots hands out a room's entity slots, and keeps them dense. The zero value has
// none in use.
type Slots struct {
	// generation is that of each slot's latest entity. It is kept while a slot is free, and
	// through a reset, so that no id is given twice.
	generation []int32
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

// Take returns a free slot, or false if the world is full. A slot whose ids are used up is
// never free again.
func (s *Slots) Take(now time.Duration) (int, bool) {
	for {
		slot, full := len(s.used), len(s.used) == wire.MaxEntities
		switch {
		case len(s.free) > 0 && (full || now-s.free[0].at >= quarantine):
			slot, s.free = s.free[0].slot, s.free[1:]
		case full:
			return 0, false
		default:
			s.used, s.taken = append(s.used, false), append(s.taken, false)
		}
		if slot == len(s.generation) {
			s.generation = append(s.generation, 0)
		}
		if next, ok := snapshot.Successor(s.generation[slot]); ok {
			s.generation[slot], s.used[slot], s.taken[slot] = next, true, true
			return slot, true
		}
	}
}

// ID returns the id of the latest entity in a slot that has been taken.
func (s *Slots) ID(slot int) int32 { return snapshot.ID(slot, s.generation[slot]) }

// Free gives back a slot that is in use.
func (s *Slots) Free(slot int, now time.Duration) {
	s.used[slot] = false
	s.free = append(s.free, freed{slot, now})
}

// KeepLastStep has the next snapshot hold the entity of a slot that is being freed, if no
// snapshot has shown it as it is.
func (s *Slots) KeepLastStep(slot int) { s.lastSteps = append(s.lastSteps, slot) }

// Teleport cuts the entity in slot off from its past.
func (s *Slots) Teleport(slot int) { s.generation[slot] = snapshot.Teleported(s.generation[slot]) }

// restore takes the slots of a checkpoint. If time has gone back, clients have seen entities that it
// lacks, so the ids that those may have had are passed over.
func (s *Slots) restore(c *checkpoint.Checkpoint, rewound bool) {
	const lostSpawns = 1024 // in new slots
	s.generation = slices.Clone(c.Generations)
	for _, inUse := range c.Slots {
		for slot := len(s.used); slot <= inUse; slot++ {
			s.used, s.taken = append(s.used, slot == inUse), append(s.taken, false)
			if slot < inUse {
				s.free = append(s.free, freed{slot: slot})
			}
		}
	}
	if !rewound {
		return
	}
	s.generation = append(s.generation, make([]int32, min(lostSpawns, wire.MaxEntities-len(s.generation)))...)
	for slot, generation := range s.generation {
		if next, ok := snapshot.Successor(generation); ok && (slot >= len(s.used) || !s.used[slot]) {
			s.generation[slot] = next
		}
	}
}

// reset frees all slots at once.
func (s *Slots) reset() { *s = Slots{generation: s.generation} }
