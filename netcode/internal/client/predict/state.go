// Package predict runs the predicted part of a world ahead of the host, on a client.
//
// A Predictor keeps the predicted entities as they were after each input. For each frame its
// owner calls Advance, which steps through the new inputs; Reconcile if a snapshot has come,
// which runs the steps again from there if the host disagrees; and Draw, which puts the result
// in the interpolated picture. It knows entities as rows of integers, laid out as in a snapshot.
package predict

import (
	"slices"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// SpawnsPerInput is how many spawns of one tick can be matched with the host's.
	SpawnsPerInput = 64
	// provisionalIDs is how many ids there are for predicted spawns. It lasts for more inputs
	// than are kept.
	provisionalIDs = 2 * kept * SpawnsPerInput
	serialMask     = 1<<30 - 1
)

// Serial names the spawn that is number ordinal, from 0, of an input's tick. Both ends arrive at
// the same one. It is 0 for a spawn that cannot be matched.
func Serial(input int64, ordinal int) int32 {
	if ordinal >= SpawnsPerInput {
		return 0
	}
	return int32((input*SpawnsPerInput + int64(ordinal)) & serialMask)
}

// ProvisionalID is the id of a predicted spawn until the host's own arrives. It lies above
// all ids of the host, and stays the same through rollbacks.
func ProvisionalID(serial int32) uint16 {
	return uint16(wire.MaxEntities + 1 + uint32(serial)%provisionalIDs)
}

// State is some entities at one tick.
type State struct {
	IDs   []uint16 // ascending
	rows  []int32
	width int
}

// Row returns the row of the entity IDs[i].
func (s *State) Row(i int) []int32 { return s.rows[i*s.width:][:s.width] }

// Find returns the row of the entity with that id, or nil.
func (s *State) Find(id uint16) []int32 {
	if i, found := slices.BinarySearch(s.IDs, id); found {
		return s.Row(i)
	}
	return nil
}

// Put returns the row of the entity with that id for the caller to fill, adding it if need be.
func (s *State) Put(id uint16) []int32 {
	i, found := len(s.IDs), false
	if i > 0 && s.IDs[i-1] >= id {
		i, found = slices.BinarySearch(s.IDs, id)
	}
	if !found {
		s.IDs = slices.Insert(s.IDs, i, id)
		s.rows = slices.Grow(s.rows, s.width)[:len(s.rows)+s.width]
		copy(s.rows[(i+1)*s.width:], s.rows[i*s.width:])
	}
	return s.Row(i)
}

func (s *State) reset(width int) { s.IDs, s.rows, s.width = s.IDs[:0], s.rows[:0], width }

func (s *State) copyFrom(other *State) {
	s.IDs, s.rows, s.width = append(s.IDs[:0], other.IDs...), append(s.rows[:0], other.rows...), other.width
}
