package timeline

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/blend"
	"example.com/hindsight/netcode/internal/snapshot"
)

// Drawing is a way to make a view from snapshots. See netcode.Drawing.
type Drawing int

// The ways to draw.
const (
	Interpolated Drawing = iota
	Extrapolated
	Newest
)

// maxExtrapolation is how far Extrapolated guesses ahead before it gives up.
const maxExtrapolation = 500 * time.Millisecond

// Moment is what a frame is to show.
type Moment struct {
	Render time.Duration
	Now    time.Duration // for Extrapolated
	// Elapsed is the real time since the last frame, and Jumped says that the render
	// time moved on by much more.
	Elapsed time.Duration
	Jumped  bool
}

// Seek moves the buffer to a moment, which must not be earlier than the last. It
// reports whether there is a world to draw by then.
func (b *Buffer) Seek(m Moment) bool {
	if b.newest == nil {
		return false
	}
	// Where the last frame guessed, a new snapshot may have moved the entity's path. Start from
	// where it was drawn, and let Draw fade the difference.
	anchor := b.drawnAt
	if m.Jumped {
		anchor = m.Render
	}
	b.settle(anchor)
	for slot := range b.tracks {
		if t := &b.tracks[slot]; t.guessed {
			generation, _ := b.interpolate(b.values, slot, anchor)
			clear(t.offset)
			for i := range t.offset {
				b.Fields.AddGap(t.offset, i, b.values, t.drawn)
			}
			t.guessed, t.fading = false, generation == t.generation
		}
	}
	b.settle(m.Render)
	b.drawnAt = m.Render
	return b.started
}

// Draw fills view with the moment that Seek was last given.
func (b *Buffer) Draw(view *View, m Moment, way Drawing) {
	view.reset(len(b.Fields), len(b.tracks))
	for slot := range b.tracks {
		var generation int32
		if way == Interpolated {
			generation = b.drawSmoothly(view.next(), slot, m)
		} else {
			generation = b.Sample(view.next(), slot, m, way)
		}
		if generation != 0 {
			view.Slots, view.Generations = append(view.Slots, slot), append(view.Generations, generation)
		}
	}
}

func (b *Buffer) drawSmoothly(out []float64, slot int, m Moment) int32 {
	t := &b.tracks[slot]
	generation, guessed := b.interpolate(out, slot, m.Render)
	t.fading = t.fading && generation == t.generation && b.Fields.Fade(out, t.offset, m.Elapsed)
	t.generation, t.guessed = generation, guessed
	if guessed {
		t.drawn = append(t.drawn[:0], out...)
		t.offset = slices.Grow(t.offset[:0], len(out))[:len(out)]
	}
	return generation
}

// Sample sets out to one slot as a way of drawing has it, with nothing faded, and
// returns its generation. If that is 0, there is no entity.
func (b *Buffer) Sample(out []float64, slot int, m Moment, way Drawing) int32 {
	if slot >= len(b.tracks) {
		return 0
	}
	if way == Interpolated {
		generation, _ := b.interpolate(out, slot, m.Render)
		return generation
	}
	last, before := b.tracks[slot].last, b.tracks[slot].before
	for _, s := range b.ahead {
		if row := s.Row(slot); row != nil {
			last, before = sample{markOf(s), row}, last
		}
	}
	if last.row == nil {
		return 0
	}
	var by time.Duration
	if way == Extrapolated {
		by = min(m.Now-last.Time, maxExtrapolation)
	}
	b.extrapolate(out, before, last, by)
	return last.row[snapshot.Generation]
}

// interpolate sets out to a slot at time t, and says whether it had to guess.
func (b *Buffer) interpolate(out []float64, slot int, t time.Duration) (generation int32, guessed bool) {
	last := &b.tracks[slot].last
	if last.row == nil || last.row[snapshot.Generation] == 0 {
		return 0, false
	}
	generation = last.row[snapshot.Generation]
	for _, s := range b.ahead {
		next := s.Row(slot)
		if next == nil {
			continue
		}
		if next[snapshot.Generation] != generation {
			next = last.row // it jumps or goes at that snapshot's time, and waits until then
		}
		b.Fields.Mix(out, last.row, next, max(blend.Fraction(t, last.Time, s.Time()), 0))
		return generation, false
	}
	b.extrapolate(out, b.tracks[slot].before, *last, min(t-last.Time, CarryOn))
	return generation, true
}

// extrapolate follows the line from before through last for a further time.
func (b *Buffer) extrapolate(out []float64, before, last sample, by time.Duration) {
	if before.row == nil || before.row[snapshot.Generation] != last.row[snapshot.Generation] {
		before = last
	}
	b.Fields.Mix(out, last.row, before.row, -blend.Fraction(max(by, 0), 0, last.Time-before.Time))
}
