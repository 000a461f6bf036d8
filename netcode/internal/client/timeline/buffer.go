package timeline

import (
	"time"

	"example.com/hindsight/netcode/internal/blend"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// Buffer holds a client's snapshots. Parts get lost and hosts leave entities out,
// so each entity has its own two samples to be drawn between: the last that the
// render time has passed, and the first that is still ahead.
type Buffer struct {
	History *snapshot.History
	Fields  blend.Fields

	newest *snapshot.Snapshot
	// unsettled marks the snapshots, by place in History, that the tracks do not have in full.
	unsettled [snapshot.Window]bool
	ahead     []*snapshot.Snapshot // of the settled time and in its epoch, ascending
	tracks    []track              // by slot
	passed    Mark                 // the latest snapshot settled
	started   bool
	drawnAt   time.Duration
	values    []float64 // scratch
}

// Mark identifies a snapshot that may no longer be kept.
type Mark struct {
	Seq   int64
	Time  time.Duration
	Epoch uint8
}

func markOf(s *snapshot.Snapshot) Mark { return Mark{s.Seq, s.Time(), s.Epoch} }

// track is one slot's past. It outlives the History, for an entity that is sent
// rarely.
type track struct {
	last, before sample

	// After an extrapolated frame, draw.go fades from what was drawn to the true path.
	guessed, fading bool
	generation      int32
	drawn, offset   []float64
}

// sample is a slot's row in one snapshot. A nil row means none.
type sample struct {
	Mark
	row []int32
}

// NewBuffer returns an empty buffer for entities with those fields.
func NewBuffer(fields []wire.Field) *Buffer {
	return &Buffer{History: snapshot.NewHistory(len(fields)), Fields: blend.Of(fields), values: make([]float64, len(fields))}
}

// Open returns the snapshot to decode a part into, or nil if it is too old to be
// kept or at odds with the others. first says that no part of it came before.
func (b *Buffer) Open(seq, tick int64, epoch uint8) (s *snapshot.Snapshot, first bool) {
	if b.newest != nil && seq <= b.newest.Seq-snapshot.Window {
		return nil, false
	}
	if s = b.History.At(seq); s == nil {
		if n := b.newest; n != nil && (seq > n.Seq) != (tick > n.Tick) {
			return nil, false
		}
		newest := b.newest == nil || seq > b.newest.Seq
		if newest && b.newest != nil {
			// While no frames are drawn, snapshots leave the window before they are settled.
			for old := b.newest.Seq - snapshot.Window + 1; old <= min(seq-snapshot.Window, b.newest.Seq); old++ {
				if leaving := b.History.At(old); leaving != nil {
					b.settleOne(leaving)
				}
			}
		}
		s, first = b.History.Begin(seq, tick, epoch), true
		if newest {
			b.newest = s
		}
	}
	b.unsettled[seq&(snapshot.Window-1)] = true
	return s, first
}

// Newest returns the latest snapshot, or nil.
func (b *Buffer) Newest() *snapshot.Snapshot { return b.newest }

// Passed returns the latest snapshot at or before the time last drawn, if any.
func (b *Buffer) Passed() (Mark, bool) { return b.passed, b.started }

// settle enters each snapshot up to time t in the tracks, and lists the rest.
func (b *Buffer) settle(t time.Duration) {
	b.ahead = b.ahead[:0]
	for seq := b.newest.Seq - snapshot.Window + 1; seq <= b.newest.Seq; seq++ {
		switch s := b.History.At(seq); {
		case s == nil:
		case s.Time() <= t:
			b.settleOne(s)
		case !b.started || s.Epoch == b.passed.Epoch:
			b.ahead = append(b.ahead, s)
		}
	}
}

func (b *Buffer) settleOne(s *snapshot.Snapshot) {
	place := s.Seq & (snapshot.Window - 1)
	if !b.unsettled[place] {
		return
	}
	b.unsettled[place] = false
	mark := markOf(s)
	if !b.started || mark.Seq > b.passed.Seq {
		if mark.Epoch != b.passed.Epoch {
			b.tracks = b.tracks[:0] // a new scene has no past
		}
		b.passed, b.started = mark, true
	}
	if mark.Epoch != b.passed.Epoch {
		return
	}
	if more := s.Slots() - len(b.tracks); more > 0 {
		b.tracks = append(b.tracks, make([]track, more)...)
	}
	for slot := range s.Slots() {
		t := &b.tracks[slot]
		if row := s.Row(slot); row != nil && (t.last.row == nil || mark.Seq > t.last.Seq) {
			t.last, t.before = sample{mark, append(t.before.row[:0], row...)}, t.last
		}
	}
}
