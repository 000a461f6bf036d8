package predict

import (
	"slices"

	"example.com/hindsight/netcode/internal/snapshot"
)

// State is some entities at one tick.
type State struct {
	Slots  []int // ascending
	fields int
	// For each entity, its row as in a snapshot, then its memory for schema.Struct.Round.
	columns []int32
}

func (s *State) width() int { return snapshot.Fields + 2*s.fields }

// Row returns the row of the entity in Slots[i].
func (s *State) Row(i int) []int32 { return s.columns[i*s.width():][:snapshot.Fields+s.fields] }

// Memory returns what rounding remembers of the entity in Slots[i].
func (s *State) Memory(i int) []int32 { return s.columns[(i+1)*s.width()-s.fields:][:s.fields] }

// ID returns the id of the entity in Slots[i].
func (s *State) ID(i int) int32 { return snapshot.ID(s.Slots[i], s.Row(i)[snapshot.Generation]) }

// Put returns the index of a slot, which it adds if need be. The caller fills its row and memory.
func (s *State) Put(slot int) int {
	i, found := len(s.Slots), false
	if i > 0 && s.Slots[i-1] >= slot {
		i, found = s.index(slot)
	}
	if width := s.width(); !found {
		s.Slots = slices.Insert(s.Slots, i, slot)
		s.columns = slices.Grow(s.columns, width)[:len(s.columns)+width]
		copy(s.columns[(i+1)*width:], s.columns[i*width:])
	}
	return i
}

// CopyFrom makes s the same as other.
func (s *State) CopyFrom(other *State) {
	s.Slots, s.columns, s.fields = append(s.Slots[:0], other.Slots...), append(s.columns[:0], other.columns...), other.fields
}

func (s *State) index(slot int) (int, bool) { return slices.BinarySearch(s.Slots, slot) }

// find returns the row of the entity in a slot, or nil.
func (s *State) find(slot int) []int32 {
	if i, found := s.index(slot); found {
		return s.Row(i)
	}
	return nil
}

func (s *State) equal(other *State) bool {
	return slices.Equal(s.Slots, other.Slots) && slices.Equal(s.columns, other.columns)
}

func (s *State) reset(fields int) { s.Slots, s.columns, s.fields = s.Slots[:0], s.columns[:0], fields }
