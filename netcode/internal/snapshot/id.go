package snapshot

import "example.com/hindsight/netcode/internal/wire"

// A generation is uses<<lifeBits | life. uses counts the entities that had the slot before this
// one. life, from 1 to 255, changes when the entity teleports.
//
// An id is uses<<slotBits | slot+1, so no two entities of a room ever have the same. A client
// keeps the spawns that it predicts in slots from wire.MaxEntities on, under negative ids.
const (
	lifeBits, lifeMask = 8, 1<<8 - 1
	slotBits, slotMask = 15, 1<<15 - 1

	// MaxUses is how many entities one slot serves, so that each id fits an int32.
	MaxUses = 1 << (31 - slotBits)
)

// ID returns the id of the entity of that generation in a slot, or 0 if the slot is empty.
func ID(slot int, generation int32) int32 {
	uses := generation >> lifeBits << slotBits
	switch {
	case generation == 0:
		return 0
	case slot >= wire.MaxEntities:
		return -(uses | int32(slot-wire.MaxEntities))
	default:
		return uses | int32(slot+1)
	}
}

// Slot returns the slot of the entity with that id. It is -1 for the id 0.
func Slot(id int32) int {
	if id < 0 {
		return wire.MaxEntities + int(-id&slotMask)
	}
	return int(id&slotMask) - 1
}

// FirstGeneration is the generation that an entity with that id begins with.
func FirstGeneration(id int32) int32 { return max(id, -id)>>slotBits<<lifeBits | 1 }

// Successor returns the generation of the next entity in a slot whose last was of that one, or 0
// for a new slot. ok is false if the slot has served MaxUses.
func Successor(generation int32) (next int32, ok bool) {
	if generation == 0 {
		return 1, true
	}
	uses := generation>>lifeBits + 1
	return uses<<lifeBits | 1, uses < MaxUses
}

// ValidGeneration reports whether an entity can have that generation.
func ValidGeneration(generation int32) bool {
	return generation > 0 && generation&lifeMask != 0 && generation>>lifeBits < MaxUses
}

// Teleported returns an entity's generation after a teleport.
func Teleported(generation int32) int32 {
	return generation&^lifeMask | ((generation&lifeMask)%lifeMask + 1)
}

// HasTeleported reports whether two generations are different lives of one entity.
func HasTeleported(then, now int32) bool {
	return now != 0 && now != then && now>>lifeBits == then>>lifeBits
}
