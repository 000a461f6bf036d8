// Package snapshot holds recent states of a world, and codes one against those
// that the receiver already has. It knows nothing of any game.
package snapshot

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Snapshot is a world at one tick: a row of integers for each entity slot.
type Snapshot struct {
	Seq, Tick int64
	Epoch     uint8
	// Owners holds, by slot, the player who is sent the entity's private fields, or 0. Only a
	// host fills it, and only for a game that has such fields.
	Owners []uint16

	time  time.Duration
	width int
	rows  []int32
	known []bool
	rest  []rest // by slot; empty until Codec.NoteResting
}

// The columns of a row.
const (
	// Generation is 0 in an empty slot. Otherwise it changes whenever the entity
	// teleports or another takes the slot. Being state, not an event, it cannot be
	// lost with a snapshot.
	Generation = iota
	// Fields is the first of the game's fields.
	Fields
)

// Time is the snapshot's server time.
func (s *Snapshot) Time() time.Duration { return s.time }

// Slots is the number of rows, known or not.
func (s *Snapshot) Slots() int { return len(s.known) }

// Row returns a slot's row, or nil if the snapshot does not tell of that slot:
// its part was lost, or the host left it out. s may be nil.
func (s *Snapshot) Row(slot int) []int32 {
	if s == nil || slot >= len(s.known) || !s.known[slot] {
		return nil
	}
	return s.rows[slot*s.width:][:s.width]
}

// Grow makes room for at least the given number of slots.
func (s *Snapshot) Grow(slots int) {
	if had := len(s.known); slots > had {
		s.known = slices.Grow(s.known, slots-had)[:slots]
		s.rows = slices.Grow(s.rows, (slots-had)*s.width)[:slots*s.width]
		clear(s.known[had:])
	}
}

// Put marks a slot as known and returns its row, which the caller must fill.
func (s *Snapshot) Put(slot int) []int32 {
	s.known[slot] = true
	return s.Row(slot)
}

// Window is how many snapshots in a row a History keeps: a second's worth at the full rate.
const Window = 64

// History is the last Window snapshots, and the last landmarks. Their memory is reused.
type History struct {
	// Ticks turns ticks into times. Set it before the first snapshot.
	Ticks wire.Ticks

	width int
	ring  [places]Snapshot
}

// NewHistory returns an empty history of entities with that many fields.
func NewHistory(fields int) *History { return &History{width: Fields + fields} }

// At returns snapshot seq, or nil if it is not kept.
func (h *History) At(seq int64) *Snapshot {
	if s := &h.ring[place(seq)]; s.width != 0 && s.Seq == seq {
		return s
	}
	return nil
}

// HasAnchors reports whether the snapshots are kept on which snapshot seq depends, if its
// wire.Part has that period.
func (h *History) HasAnchors(seq int64, period uint8) bool {
	near, far := wire.Anchors(seq, int64(period))
	return period == 0 || h.At(seq-near) != nil && h.At(seq-far) != nil
}

// Begin adds a snapshot with no slots.
func (h *History) Begin(seq, tick int64, epoch uint8) *Snapshot {
	s := &h.ring[place(seq)]
	*s = Snapshot{Seq: seq, Tick: tick, Epoch: epoch, Owners: s.Owners[:0], time: h.Ticks.Time(tick), width: h.width, rows: s.rows[:0], known: s.known[:0], rest: s.rest[:0]}
	return s
}

// Turn is the short way, in steps, of a turn by the given steps.
func Turn(steps int32) int32 {
	return (steps+wire.AngleSteps/2)&(wire.AngleSteps-1) - wire.AngleSteps/2
}
