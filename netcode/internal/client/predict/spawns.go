package predict

import (
	"math"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// SpawnsPerInput is how many spawns of one tick can be matched with the host's.
const SpawnsPerInput = 64

// Serial names the spawn that is number ordinal, from 0, of a player's step. Both ends arrive at
// the same one. It is 0 for a spawn that cannot be matched. Until the host's entity arrives, the
// client's has minus its serial as its id.
func Serial(step int64, ordinal int) int32 {
	if ordinal >= SpawnsPerInput {
		return 0
	}
	return int32((step*SpawnsPerInput + int64(ordinal)) & math.MaxInt32)
}

// origin is netcode.Origin.
type origin struct{ by, serial int32 }

// provisionalSlot is where the entity was kept before the host confirmed it.
func (o origin) provisionalSlot() int { return snapshot.Slot(-o.serial) }

// originOf returns the origin in an entity's fields, or zero if the game has none.
func originOf[N int32 | float64](p *Predictor, fields []N) origin {
	if !p.hasOrigin {
		return origin{}
	}
	return origin{int32(fields[p.by]), int32(fields[p.serial])}
}

func (p *Predictor) origin(row []int32) origin { return originOf(p, row[snapshot.Fields:]) }

// own reports whether an entity is the player's avatar, or was spawned by it.
func (p *Predictor) own(slot int, row []int32) bool {
	return p.avatar != 0 && (slot == snapshot.Slot(p.avatar) || p.origin(row).by == p.avatar)
}

// counterpart returns the index in s of the entity that has this slot and row in another state.
// ok is false if there is none, or it has teleported between the two.
func (p *Predictor) counterpart(s *State, slot int, row []int32) (i int, ok bool) {
	if i, ok = s.index(slot); ok {
		// After a change of avatar, the same input spawns another entity in the same provisional slot.
		reborn := slot >= wire.MaxEntities && p.origin(s.Row(i)) != p.origin(row)
		return i, s.Row(i)[snapshot.Generation] == row[snapshot.Generation] && !reborn
	}
	if o := p.origin(row); o.serial > 0 {
		i, ok = s.index(o.provisionalSlot())
		return i, ok && p.origin(s.Row(i)) == o
	}
	return 0, false
}
