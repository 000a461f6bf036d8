package netcode

import (
	"fmt"

	"example.com/hindsight/netcode/internal/schema"
)

// audit runs each step a second time, on nothing but the fields that are sent, and panics if the
// results differ. Each such difference would be a correction on a client.
type audit[E, I any] struct {
	*stepper[E, I]
	copy    World[E, I]
	spawned []spawned // by the first run, and not yet by the second
	other   []int32
}

type spawned struct {
	id     ID
	serial int32
}

const notDeterministic = "netcode: Game.Step is not deterministic: %s. It must depend on nothing but its World's sent " +
	"fields, inputs and set-up: not on unsent fields, outer variables, the time, chance or the order of a map"

func newAudit[E, I any](s *stepper[E, I]) *audit[E, I] {
	a := &audit[E, I]{stepper: s, other: make([]int32, len(s.row))}
	a.copy = World[E, I]{game: s.game, end: a}
	return a
}

func (a *audit[E, I]) fill() {
	for _, b := range a.world.bodies[:a.world.sorted] {
		c := a.roundings[b.id.slot()]
		if c.sent == nil {
			c.sent = new(E)
			a.game.entity.Store(c.sent, c.row)
		}
		a.copy.add(b.id, a.copy.keep(c.sent))
	}
}

func (a *audit[E, I]) spawn(ID) (e *E, id ID, serial int32) {
	if len(a.spawned) == 0 {
		panic(fmt.Sprintf(notDeterministic, "a second run of one tick spawned more entities"))
	}
	next := a.spawned[0]
	a.spawned = a.spawned[1:]
	return a.copy.blank(), next.id, next.serial
}

// run takes the room's step, and then checks it.
func (a *audit[E, I]) run() {
	if !a.cells.Rehearse(func() { a.simulate(&a.world) }, a.check) {
		panic(fmt.Sprintf(notDeterministic, "two runs of one tick changed the grid in different ways"))
	}
}

func (a *audit[E, I]) check() {
	if !a.world.filled && a.cells.Grid == nil {
		return
	}
	a.world.use()
	a.simulate(&a.copy)
	a.copy.use()
	if len(a.spawned) > 0 {
		panic(fmt.Sprintf(notDeterministic, "a second run of one tick spawned fewer entities"))
	}
	for i, first := range a.world.bodies {
		second := a.copy.bodies[i]
		if first.removed != second.removed {
			panic(fmt.Sprintf(notDeterministic, fmt.Sprintf("only one of two runs of a tick removed entity %d", first.id)))
		}
		if !schema.Same(first.state, second.state) {
			a.compare(first.id, first.state, second.state)
		}
	}
}

func (a *audit[E, I]) compare(id ID, first, second *E) {
	entity := a.game.entity
	entity.Load(a.row, first)
	entity.Load(a.other, second)
	for f := range a.row {
		if field := &entity.Fields[f]; a.row[f] != a.other[f] {
			panic(fmt.Sprintf(notDeterministic, fmt.Sprintf("two runs of one tick left field %s of entity %d at %v and at %v",
				field.Name, id, float64(a.row[f])/field.Scale, float64(a.other[f])/field.Scale)))
		}
	}
}
