package predict

import "time"

// track is how one predicted entity is drawn. It outlasts the entity, so that one that has been
// seen to end does not come back when the interpolated picture gets to it.
type track struct {
	wanted bool      // the game wants it predicted; if not, it is being handed back
	weight float64   // from 0, drawn as interpolated, to 1, drawn as predicted
	ahead  []bool    // by field: the last frame took it from the prediction
	offset []float64 // what is left to fade of past corrections

	origin     origin
	generation int32         // as last drawn, or 0
	absent     time.Duration // from both the prediction and the interpolated picture
}

func (p *Predictor) newTrack(slot int) *track {
	if len(p.spare) == 0 {
		p.spare = append(p.spare, &track{ahead: make([]bool, len(p.Fields)), offset: make([]float64, len(p.Fields))})
	}
	t := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	clear(t.ahead)
	clear(t.offset)
	*t = track{wanted: true, ahead: t.ahead, offset: t.offset}
	p.tracks[slot] = t
	return t
}

// trackOf returns the track of the host's entity in a slot, or nil. If the entity was predicted
// as a spawn, it takes over that spawn's track.
func (p *Predictor) trackOf(slot int, o origin) *track {
	if o.serial > 0 {
		if t := p.tracks[o.provisionalSlot()]; t != nil && t.origin == o {
			delete(p.tracks, o.provisionalSlot())
			p.tracks[slot], t.generation = t, 0
		}
	}
	return p.tracks[slot]
}

func (p *Predictor) dropTrack(slot int) {
	if t := p.tracks[slot]; t != nil {
		p.spare = append(p.spare, t)
		delete(p.tracks, slot)
	}
}

// showsAny reports whether the prediction still has a part in how any entity is drawn.
func (p *Predictor) showsAny() bool {
	for _, t := range p.tracks {
		if t.weight > 0 {
			return true
		}
	}
	return false
}
