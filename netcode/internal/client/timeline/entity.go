package timeline

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/blend"
	"example.com/hindsight/netcode/internal/snapshot"
)

// Slots is the number of slots that the scene on show has had, as of the last Seek.
func (b *Buffer) Slots() int {
	slots := len(b.tracks)
	for _, s := range b.ahead {
		slots = max(slots, s.Slots())
	}
	return slots
}

// Latest returns the newest row of a slot in the scene on show, as of the last Seek, or nil if
// that has no entity.
func (b *Buffer) Latest(slot int) (row []int32) {
	if slot < 0 {
		return nil
	}
	for _, s := range slices.Backward(b.ahead) {
		if row = s.Row(slot); row != nil {
			break
		}
	}
	if row == nil && slot < len(b.tracks) {
		row = b.tracks[slot].last.row
	}
	if row == nil || row[snapshot.Generation] == 0 {
		return nil
	}
	return row
}

// At sets out to a slot at any time t of an epoch, and returns its generation, or 0 if it had no
// entity. Before the oldest snapshot that is kept it takes that one.
func (b *Buffer) At(out []float64, epoch uint8, slot int, t time.Duration) int32 {
	if slot < 0 {
		return 0
	}
	var from, to *snapshot.Snapshot
	passed := false // a snapshot from t or earlier
	for seq := b.newest.Seq; seq > b.newest.Seq-snapshot.Window; seq-- {
		s := b.History.At(seq)
		if s == nil || s.Epoch != epoch {
			continue
		}
		passed = s.Time() <= t
		if s.Row(slot) != nil {
			if from, to = s, from; passed {
				break
			}
		}
	}
	row, next := from.Row(slot), to.Row(slot)
	if row == nil || passed && from.Time() > t {
		return 0
	}
	if next == nil || next[snapshot.Generation] != row[snapshot.Generation] {
		next, to = row, from
	}
	b.Fields.Mix(out, row, next, max(blend.Fraction(t, from.Time(), to.Time()), 0))
	return row[snapshot.Generation]
}
