package netcode

import "example.com/hindsight/netcode/internal/schema"

// rounded is an entity of the room beside its form in whole steps. It is worked out again only
// when the entity has changed, so one that rests costs a comparison of its bytes.
type rounded[E any] struct {
	id     ID
	exact  E       // as the rules left it
	row    []int32 // the fields of exact
	memory []int32 // for schema.Struct.Round

	// given is exact with the values of row, as a step is given it, and whole says that the two
	// are the same. Both hold while current is true.
	given          E
	whole, current bool
	sent           *E // for the audit: row alone, or nil
}

// rounded returns the entity with that id in whole steps.
func (r *Room[E, I]) rounded(id ID, e *E) *rounded[E] {
	for len(r.roundings) <= id.slot() {
		r.roundings = append(r.roundings, nil)
	}
	c := r.roundings[id.slot()]
	if c == nil {
		fields := len(r.game.entity.Fields)
		c = &rounded[E]{row: make([]int32, fields), memory: make([]int32, fields)}
		r.roundings[id.slot()] = c
	}
	if c.id != id {
		clear(c.memory)
	} else if schema.Same(e, &c.exact) {
		return c
	}
	c.id, c.exact, c.current, c.sent = id, *e, false, nil
	r.game.entity.Load(c.row, e)
	return c
}

// enter rounds an entity and puts it in the world of a step. A client starts each step from
// whole steps, so the server must too.
func (s *stepper[E, I]) enter(id ID, e *E) {
	c := s.rounded(id, e)
	if !c.current {
		c.given = c.exact
		s.game.entity.Store(&c.given, c.row)
		c.whole, c.current = schema.Same(&c.given, &c.exact), true
	}
	if !c.whole {
		*e = c.given
	}
	s.world.add(id, e)
}

// leave rounds what the step with that number has made of an entity, as a client does, and
// returns its fields before and after. A field that the step has left alone gets its exact value
// back, so that the rules' small changes to it add up.
func (s *stepper[E, I]) leave(b *body[E], number int64) (before, after []int32) {
	c, e, entity := s.roundings[b.id.slot()], b.state, s.game.entity
	if schema.Same(e, &c.given) {
		if !c.whole {
			*e = c.exact
		}
		return c.row, c.row
	}
	s.result = *e
	entity.Round(s.row, c.memory, c.row, e, number)
	entity.Store(e, s.row)
	if !c.whole {
		for field := range s.row {
			if entity.SameField(field, &s.result, &c.given) {
				entity.CopyField(field, e, &c.exact)
			}
		}
	}
	return c.row, s.row
}
