package netcode

import (
	"cmp"

	"example.com/hindsight/netcode/internal/snapshot"
)

// ID names an entity, and never another while the room lasts, through [Room.Reset] too. Zero
// names none. Keep one anywhere, also in a field of an entity or an input: it travels, and finds
// nothing once its entity is gone.
//
// A room has 2³⁰ of them. A spawn that a client has only predicted has a negative one; see
// [World.Spawn].
type ID int32

// slot is the entity's row in the table of the world, by which lists of entities are ordered.
func (id ID) slot() int { return snapshot.Slot(int32(id)) }

func (id ID) compareSlots(other ID) int { return cmp.Compare(id.slot(), other.slot()) }
