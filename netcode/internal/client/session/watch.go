package session

import (
	"math"
	"slices"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// Pick makes Watch follow the entity that is nearest to (x, y) in the last frame. An own
// avatar that is a pointer is passed over, since it is always the nearest.
func (v *View) Pick(x, y float64) {
	v.Watch = diagnose.Watch{}
	if p := &v.picture; p.Drawn {
		v.Watch.Pick(p.Scene(), v.welcome.Entity, x, y, v.pointer())
	}
}

// pointer returns the own avatar if it is where two neighbouring fields of a recent input
// put it, and else 0.
func (v *View) pointer() uint16 {
	s, entity, input := v.feed, v.welcome.Entity, v.welcome.Input
	x, y, ok := diagnose.PlaceFields(entity)
	if s == nil || !ok || s.latest.Avatar == 0 || wire.InputFields+len(input) != s.inputs.width {
		return 0
	}
	avatar := s.buffer.Newest().Row(int(s.latest.Avatar) - 1)
	if avatar == nil || avatar[snapshot.Fields+x] == 0 || avatar[snapshot.Fields+y] == 0 {
		return 0 // any idle input is zero
	}
	for row := range slices.Chunk(s.inputs.rows, s.inputs.width) {
		equal := func(of, field int) bool {
			steps := float64(row[wire.InputFields+of]) / input[of].Scale * entity[field].Scale
			return math.Abs(steps-float64(avatar[snapshot.Fields+field])) <= 1
		}
		for i := 0; i+1 < len(input); i++ {
			if equal(i, x) && equal(i+1, y) {
				return s.latest.Avatar
			}
		}
	}
	return 0
}
