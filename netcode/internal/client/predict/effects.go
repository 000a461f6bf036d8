package predict

import (
	"math"
	"reflect"
	"slices"
)

const (
	// effectSlack is by how many steps an effect may come later than predicted, in a rollback or
	// on the host, and still be the same one. It may come any number earlier, since the host's
	// world goes on while inputs are late.
	effectSlack = 12
	// effectPatience is for how many inputs an effect waits for the host's copy.
	effectPatience = 1024
	// maxEffects bounds the effects that are remembered. Beyond it they are left to the host.
	maxEffects = 1024
)

// Subject names the entity that an effect is about, alike at both ends. The id of a player's spawn
// may be provisional, so that goes by a hash of its origin, which is negative.
func Subject(id, by, serial int32) int32 {
	if serial == 0 {
		return id
	}
	return (serial + by*0x3779b9) | math.MinInt32
}

// effects remembers which of the steps' events the game has been given, so that it has each once:
// from the first run of a step, from a rollback or from the host, whichever comes first.
type effects struct {
	given   []effect
	waiting []any // for the next frame
	now     int64 // counts predicted inputs
}

type effect struct {
	kind     reflect.Type
	subject  int32
	ofAvatar bool  // the subject was the player's avatar
	step     int64 // see Tick.Step
	given    int64 // effects.now at the time

	predicted bool  // the present prediction has it
	tick      int64 // of the host's copy, or 0 until that has come
}

// nearest returns the effect that e may repeat and that is closest in time, among those that are
// free, or nil. An input may act on another avatar than was predicted, so all avatars count as one.
func (s *effects) nearest(e *effect, free func(*effect) bool) (best *effect) {
	least := int64(math.MaxInt64)
	for i := range s.given {
		g := &s.given[i]
		apart := max(g.step-e.step, e.step-g.step)
		alike := g.kind == e.kind && (g.subject == e.subject || g.ofAvatar && e.ofAvatar)
		if alike && apart < least && (g.tick != 0 || e.step <= g.step+effectSlack) && free(g) {
			best, least = g, apart
		}
	}
	return best
}

func (s *effects) predict(subject, avatar int32, step int64, event any) {
	e := effect{kind: reflect.TypeOf(event), subject: subject, ofAvatar: subject == avatar, step: step, given: s.now, predicted: true}
	switch same := s.nearest(&e, func(g *effect) bool { return !g.predicted }); {
	case same != nil:
		same.step, same.predicted = step, true
	case len(s.given) < maxEffects:
		s.given, s.waiting = append(s.given, e), append(s.waiting, event)
	}
}

func (s *effects) rewind() {
	for i := range s.given {
		s.given[i].predicted = false
	}
}

// expire forgets the effects that cannot come again, once the host's state after that step and
// tick is the start of all prediction, and those whose copies are long overdue.
func (s *effects) expire(step, tick int64) {
	s.given = slices.DeleteFunc(s.given, func(e effect) bool {
		return e.tick != 0 && e.tick <= tick && (e.step <= step || !e.predicted) || s.now-e.given > effectPatience
	})
}

// Predicted takes the host's copy of a step's event, and reports whether the game has had it.
func (p *Predictor) Predicted(subject int32, step, tick int64, event any) bool {
	s := &p.effects
	e := effect{kind: reflect.TypeOf(event), subject: subject, ofAvatar: subject == p.avatar, step: step, given: s.now, tick: tick}
	if same := s.nearest(&e, func(g *effect) bool { return g.tick == 0 }); same != nil {
		same.tick = tick
		return true
	}
	if p.running && tick > p.confirmedTick && len(s.given) < maxEffects {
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
