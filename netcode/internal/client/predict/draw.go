package predict

import (
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
)

const (
	// takeOver is the time in which an entity passes from interpolated to predicted. It is short,
	// since the player is about to touch it.
	takeOver = 150 * time.Millisecond
	// trackGrace is how long the track of an entity that has ended is kept, beyond the time that
	// the interpolated picture needs to get to it.
	trackGrace = 500 * time.Millisecond
)

// Frame is the moment to draw.
type Frame struct {
	Epoch   uint8
	Elapsed time.Duration // since the last frame
	// Pending is the input that is not made yet, and Along how far its tick has come, from 0 to 1.
	Pending []int32
	Along   float64
	// Lead is how far the prediction is ahead of the render time.
	Lead time.Duration
}

// Draw puts the predicted entities in view, the interpolated picture, and appends their ids to
// ahead. They are part of the way through the pending input, so they answer in the very next
// frame and move evenly at any frame rate.
func (p *Predictor) Draw(view *timeline.View, ahead []int32, frame Frame) []int32 {
	if p.running && p.epoch == frame.Epoch {
		head := p.state(p.head)
		p.step(&p.tip, p.head+1, frame.Pending)
		p.hideEnded(view, head, &frame)
		for i, slot := range head.Slots {
			if p.drawEntity(view, slot, head.Row(i), &frame) {
				ahead = append(ahead, head.ID(i))
			}
		}
	}
	p.grid.Show(p.head)
	p.drawn, p.cut = p.head, false
	return ahead
}

// hideEnded takes the entities out of view that the player has seen end already.
func (p *Predictor) hideEnded(view *timeline.View, head *State, frame *Frame) {
	if p.hasOrigin {
		for i, slot := range view.Slots { // a short life may be over before any snapshot of it was reconciled
			if o := originOf(p, view.Row(i)); o.serial > 0 {
				p.trackOf(slot, o)
			}
		}
	}
	for slot, t := range p.tracks {
		if head.find(slot) != nil || t.weight > 0 && view.Remove(slot) {
			t.absent = 0
		} else if t.absent += frame.Elapsed; t.absent > frame.Lead+trackGrace {
			p.dropTrack(slot)
		}
	}
}

// drawEntity puts an entity in view, between its interpolated values and its predicted row. It
// reports whether the prediction had a part in that.
func (p *Predictor) drawEntity(view *timeline.View, slot int, row []int32, frame *Frame) bool {
	fields, t, generation := p.Buffer.Fields, p.tracks[slot], row[snapshot.Generation]
	if t == nil {
		t = p.newTrack(slot)
		t.wanted = !p.off
	}
	if t.generation != 0 && t.generation != generation {
		clear(t.offset) // a teleport is drawn at once
	}
	var past []float64 // nil unless the picture has this life of the entity
	i, shown := view.Index(slot)
	if shown && view.Generations[i] == generation {
		past = view.Row(i)
	}
	t.shift(past != nil, shown, p.cut, frame)
	if t.weight == 0 || t.weight < 1 && past == nil {
		t.generation = 0
		return false
	}

	next := p.tip.find(slot)
	if next == nil || next[snapshot.Generation] != generation {
		next = row
	}
	fields.Mix(p.values, row, next, frame.Along)
	p.pickFields(t, slot, past)
	fields.Fade(p.values, t.offset, frame.Elapsed)
	if t.weight < 1 {
		fields.Blend(p.values, past, 1-t.weight)
	}
	view.Put(slot, generation, p.values)
	t.generation, t.origin = generation, p.origin(row)
	return true
}

// pickFields replaces, in values, the fields that no step changes by their interpolated ones, if
// there are any. Where a field's source has changed since the last frame, the gap fades.
func (p *Predictor) pickFields(t *track, slot int, past []float64) {
	fields := p.Buffer.Fields
	for f, wasAhead := range t.ahead {
		t.ahead[f] = past == nil || p.stepped[f]
		switch confirmed := p.state(p.confirmed); {
		case past == nil || t.generation == 0 || t.ahead[f] == wasAhead:
		case wasAhead:
			fields.AddGap(t.offset, f, past, p.values)
		case confirmed.find(slot) != nil: // it has the field as it was before any step changed it
			fields.Mix(p.others, confirmed.find(slot), confirmed.find(slot), 0)
			fields.AddGap(t.offset, f, p.others, past)
		}
	}
	for f, ahead := range t.ahead {
		if !ahead {
			p.values[f] = past[f]
		}
	}
}

// shift moves the weight towards where the game wants it. shown says that the interpolated picture
// has the entity, and sameLife that no teleport lies between that and the prediction.
func (t *track) shift(sameLife, shown, cut bool, frame *Frame) {
	switch {
	case t.wanted && (cut || !shown && t.weight == 0): // there is no earlier picture to glide from
		t.weight = 1
	case !shown:
	case !sameLife: // the entity teleports once: with the prediction, if that has begun to show
		if t.weight > 0 {
			t.weight = 1
		}
	case t.wanted:
		t.weight = min(t.weight+float64(frame.Elapsed)/float64(takeOver), 1)
	default:
		// The entity is no longer predicted. Play it at half speed until the interpolated picture catches up.
		t.weight = max(t.weight-float64(frame.Elapsed)/float64(max(2*frame.Lead, takeOver)), 0)
	}
}
