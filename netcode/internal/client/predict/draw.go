package predict

import (
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// takeOver is the time in which an entity passes from interpolated to predicted. It is short,
// since the player is about to touch it.
const takeOver = 150 * time.Millisecond

// track is how one predicted entity is drawn. It lasts until the interpolated picture has let
// go of the entity too, so that one that has ended does not come back from the past.
type track struct {
	wanted bool      // the game wants it predicted; if not, it is on its way out
	weight float64   // from 0, drawn as interpolated, to 1, drawn as predicted
	offset []float64 // what is left to fade of past corrections
	inUse  bool      // in this frame
}

func (p *Predictor) newTrack(id uint16) *track {
	if len(p.unused) == 0 {
		p.unused = append(p.unused, &track{offset: make([]float64, len(p.schema))})
	}
	t := p.unused[len(p.unused)-1]
	p.unused = p.unused[:len(p.unused)-1]
	clear(t.offset)
	*t = track{wanted: true, offset: t.offset}
	p.tracks[id] = t
	return t
}

// adoptTrack gives the track of a predicted spawn, if there is one, to the host's entity.
func (p *Predictor) adoptTrack(id, provisional uint16) *track {
	t := p.tracks[provisional]
	if t != nil {
		delete(p.tracks, provisional)
		p.tracks[id] = t
	}
	return t
}

func (p *Predictor) dropTrack(id uint16) {
	p.unused = append(p.unused, p.tracks[id])
	delete(p.tracks, id)
}

// Frame is the moment to draw.
type Frame struct {
	timeline.Moment
	// Pending is the input that is not made yet, and Along how far its tick has come, from 0 to 1.
	Pending []int32
	Along   float64
	// Lead is how far the prediction is ahead of the render time.
	Lead time.Duration
}

// Draw puts the predicted entities in view, the interpolated picture, and appends their ids to
// ahead. They are part of the way through the pending input, so they answer in the very next
// frame and move evenly at any frame rate.
func (p *Predictor) Draw(view *timeline.View, ahead []uint16, frame Frame) []uint16 {
	head := p.state(p.head)
	p.step(&p.tip, p.head+1, frame.Pending, preview)
	p.view.Clear(p.buffer.Fields, len(view.Slots)+len(head.IDs))
	for i, j := 0, 0; i < len(view.Slots) || j < len(head.IDs); {
		if j == len(head.IDs) || i < len(view.Slots) && view.Slots[i]+1 < int(head.IDs[j]) {
			if !p.ended(uint16(view.Slots[i]+1), view.Row(i)) {
				copy(p.view.Add(view.Slots[i]), view.Row(i))
			}
			i++
			continue
		}
		id := head.IDs[j]
		var past []float64
		if i < len(view.Slots) && view.Slots[i]+1 == int(id) {
			past = view.Row(i)
			i++
		}
		if p.drawEntity(id, head.Row(j), past, &frame) {
			ahead = append(ahead, id)
		}
		j++
	}
	*view, p.view = p.view, *view

	for id, t := range p.tracks {
		if !t.inUse && p.state(p.confirmed).Find(id) == nil {
			p.dropTrack(id)
		}
		t.inUse = false
	}
	return ahead
}

// ended reports whether an entity of the interpolated picture has been seen to end already.
func (p *Predictor) ended(id uint16, values []float64) bool {
	if t := p.tracks[id]; t != nil {
		t.inUse = true
		if t.weight >= 0.5 {
			return true
		}
	}
	return p.hasOrigin && p.avatar != 0 && values[p.by-snapshot.Fields] == float64(p.avatar)
}

// drawEntity adds an entity to the new view, between its interpolated values, which may be nil,
// and its predicted row. It reports whether the prediction had a part in that.
func (p *Predictor) drawEntity(id uint16, row []int32, past []float64, frame *Frame) bool {
	fields, t := p.buffer.Fields, p.tracks[id]
	if t == nil {
		t = p.newTrack(id)
	}
	t.inUse = true
	if !t.wanted || t.weight < 1 {
		p.shift(t, id, row, past, frame)
	}
	if t.weight == 0 {
		if past != nil {
			copy(p.view.Add(int(id)-1), past)
		}
		return false
	}

	out, next := p.view.Add(int(id)-1), p.tip.Find(id)
	if next == nil || next[snapshot.Generation] != row[snapshot.Generation] {
		next = row
	}
	fields.Mix(out, row, next, frame.Along)
	fields.Fade(out, t.offset, frame.Elapsed)
	if t.weight < 1 && past != nil {
		fields.Blend(out, past, 1-t.weight)
	}
	return true
}

// shift moves a track's weight towards where the game wants it.
func (p *Predictor) shift(t *track, id uint16, row []int32, past []float64, frame *Frame) {
	switch {
	case past == nil || id > wire.MaxEntities: // there is nothing to pass from or to
		t.weight = 0
		if t.wanted {
			t.weight = 1
		}
	case p.buffer.Sample(p.values, int(id)-1, frame.Moment, timeline.Interpolated) != row[snapshot.Generation]:
		t.weight = 0 // a teleport lies between the two, and is not drawn by halves
	case t.wanted:
		t.weight = min(t.weight+float64(frame.Elapsed)/float64(takeOver), 1)
	default:
		// It has to lose its lead. Over twice that time it goes at half speed, and never backwards.
		t.weight = max(t.weight-float64(frame.Elapsed)/float64(max(2*frame.Lead, takeOver)), 0)
	}
}
