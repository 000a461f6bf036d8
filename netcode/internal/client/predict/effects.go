package predict

import (
	"reflect"
	"slices"
)

const (
	// effectSlack is by how many inputs an effect may move, in a rollback or on the host, and
	// still be the same one.
	effectSlack = 12
	// maxEffects bounds the effects that are remembered. Beyond it they are left to the host.
	maxEffects = 1024
)

// Subject names the entity that an effect is about, alike at both ends: by its serial if the
// player's own avatar spawned it, since its id may be provisional, and else by its id.
func Subject(id uint16, own bool, serial int32) int32 {
	if own && serial != 0 {
		return -serial
	}
	return int32(id)
}

// effects remembers which of a step's events the game has been given.
type effects struct {
	given   []effect
	waiting []any // for the next frame
}

type effect struct {
	kind      reflect.Type
	subject   int32
	input     int64
	predicted bool // the present prediction has it
	confirmed bool // the host's copy has come
}

// nearest returns the effect like e that is closest in time among those that are free, or nil.
func (s *effects) nearest(e effect, free func(*effect) bool) (best *effect) {
	least := int64(effectSlack + 1)
	for i := range s.given {
		g := &s.given[i]
		if apart := max(g.input-e.input, e.input-g.input); apart < least && g.kind == e.kind && g.subject == e.subject && free(g) {
			best, least = g, apart
		}
	}
	return best
}

func (s *effects) rewind() {
	for i := range s.given {
		s.given[i].predicted = false
	}
}

// expire forgets effects whose copies from the host are long overdue.
func (s *effects) expire(applied int64) {
	s.given = slices.DeleteFunc(s.given, func(e effect) bool {
		return e.input < applied-kept || e.confirmed && e.input < applied-effectSlack
	})
}

// Emit takes an event of this step. It is passed on unless an earlier run had it.
func (t *Tick) Emit(subject int32, event any) {
	if t.pass == preview {
		return
	}
	s, e := &t.effects, effect{kind: reflect.TypeOf(event), subject: subject, input: t.Number, predicted: true}
	// A new input does not repeat what a confirmed one did, but a rollback may find that it came later.
	same := s.nearest(e, func(g *effect) bool { return !g.predicted && (t.pass == again || g.input > t.confirmed) })
	switch {
	case same != nil:
		same.input, same.predicted = e.input, true
	case len(s.given) < maxEffects:
		s.given, s.waiting = append(s.given, e), append(s.waiting, event)
	}
}

// Predicted takes the host's copy of a step's event, and reports whether the game has had it.
func (p *Predictor) Predicted(subject int32, input int64, event any) bool {
	s, e := &p.effects, effect{kind: reflect.TypeOf(event), subject: subject, input: input, confirmed: true}
	if same := s.nearest(e, func(g *effect) bool { return !g.confirmed }); same != nil {
		same.confirmed = true
		return true
	}
	if p.valid && input > p.confirmed && len(s.given) < maxEffects {
		s.given = append(s.given, e) // it has outrun its snapshot, and may yet be predicted
	}
	return false
}

// TakeEvents returns the events that were predicted since the last call. The slice holds until
// the next step.
func (p *Predictor) TakeEvents() []any {
	events := p.effects.waiting
	p.effects.waiting = events[:0]
	return events
}
