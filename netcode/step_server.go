package netcode

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/hindsight/netcode/internal/client/predict"
)

// stepper runs [Game.Step] on a room. It is the server's end of a [World].
type stepper[E, I any] struct {
	*Room[E, I]
	world    World[E, I]
	byAvatar map[ID]*Player[I]
	spawns   map[ID]int // in this step, by avatar
	before   []beforeStep[E]
	row      []int32
	values   []float64
	audit    *audit[E, I] // nil but under nettest
}

// beforeStep is an entity as the rules left it, and as the step is given it.
type beforeStep[E any] struct {
	state          *E
	exact, rounded E
}

func newStepper[E, I any](r *Room[E, I]) *stepper[E, I] {
	width := len(r.game.entity.Fields)
	s := &stepper[E, I]{Room: r, byAvatar: map[ID]*Player[I]{}, spawns: map[ID]int{}, row: make([]int32, width), values: make([]float64, width)}
	s.world = World[E, I]{game: r.game, end: s}
	if r.core.Simulated() {
		s.audit = &audit[E, I]{stepper: s}
		s.audit.copy = World[E, I]{game: r.game, end: s.audit}
	}
	return s
}

// run takes one step. A client starts from rounded values, so the server does too. A field that
// the step leaves alone then gets its exact value back, so that the rules' small changes add up.
func (s *stepper[E, I]) run() {
	clear(s.byAvatar)
	clear(s.spawns)
	for _, p := range s.players {
		if p.Avatar() != 0 && !p.Away() {
			s.byAvatar[p.Avatar()] = p
		}
	}
	w := &s.world
	w.begin(s.setup)
	s.before = s.before[:0]
	for id, e := range s.All() {
		exact := *e
		s.game.entity.Load(s.row, e)
		s.game.entity.Store(e, s.row)
		s.before = append(s.before, beforeStep[E]{e, exact, *e})
		w.add(id, e)
	}
	if s.audit != nil {
		s.audit.begin()
	}
	s.game.step(w)
	if s.audit != nil {
		s.audit.check()
	}
	for i := range s.before {
		b := &s.before[i]
		for field := range s.row {
			if s.game.entity.SameField(field, b.state, &b.rounded) {
				s.game.entity.CopyField(field, b.state, &b.exact)
			}
		}
	}

	for _, e := range w.emitted {
		s.emit(w.find(e.about), e.event)
	}
	for _, b := range w.bodies {
		if b.removed {
			s.remove(b.id) // with no last step, which a client would take for a living entity and predict
		} else if b.teleported {
			s.Teleport(b.id)
		}
	}
}

// emit sends a step's event to those who may see the entity, with what each needs to tell whether
// it has predicted it.
func (s *stepper[E, I]) emit(about *body[E], event any) {
	payload := s.encode(event)
	for _, group := range [...][]*Player[I]{s.players, s.spectators} {
		for _, p := range group {
			if s.sees(p, about.state) {
				payload.Subject, payload.Input = subjectOf(p.Avatar(), about), p.seat.Applied()
				p.seat.Send(s.core.Event(payload, lifetimeOf(event)))
			}
		}
	}
}

// subjectOf is predict.Subject for the player of an avatar.
func subjectOf[E any](avatar ID, b *body[E]) int32 {
	origin := *cmp.Or(originOf(b.state), &Origin{})
	return predict.Subject(uint16(b.id), avatar != 0 && origin.By == avatar, origin.Serial)
}

func (s *stepper[E, I]) input(avatar ID) (input I, ok bool) {
	if p := s.byAvatar[avatar]; p != nil && p.moves {
		return p.input, true
	}
	return input, false
}

func (s *stepper[E, I]) plays(avatar ID) bool { return s.byAvatar[avatar] != nil }

func (s *stepper[E, I]) past(avatar, id ID) []float64 {
	if !s.core.SeenSlot(s.values, s.byAvatar[avatar].seat, int(id)-1) {
		return nil
	}
	return s.values
}

func (s *stepper[E, I]) spawn(by ID) (e *E, id ID, serial int32) {
	id, e = s.Spawn(*new(E))
	if p := s.byAvatar[by]; p != nil {
		serial = predict.Serial(p.seat.Applied(), s.spawns[by])
		s.spawns[by]++
		s.SetOwner(id, p)
	}
	if s.audit != nil {
		s.audit.spawned = append(s.audit.spawned, spawned{id, serial})
	}
	return e, id, serial
}

func (s *stepper[E, I]) unpredicted(ID) (ID, *E) { return 0, nil }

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

func (a *audit[E, I]) begin() {
	a.copy.begin(a.setup)
	a.spawned = a.spawned[:0]
	for _, b := range a.world.bodies {
		e := a.copy.blank()
		a.game.entity.Load(a.row, b.state)
		a.game.entity.Store(e, a.row)
		a.copy.add(b.id, e)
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

func (a *audit[E, I]) check() {
	a.game.step(&a.copy)
	if len(a.spawned) > 0 {
		panic(fmt.Sprintf(notDeterministic, "a second run of one tick spawned fewer entities"))
	}
	entity := a.game.entity
	a.other = slices.Grow(a.other[:0], len(a.row))[:len(a.row)]
	for i, first := range a.world.bodies {
		second := a.copy.bodies[i]
		entity.Load(a.row, first.state)
		entity.Load(a.other, second.state)
		for f := range a.row {
			if field := &entity.Fields[f]; a.row[f] != a.other[f] {
				panic(fmt.Sprintf(notDeterministic, fmt.Sprintf("two runs of one tick left field %s of entity %d at %v and at %v",
					field.Name, first.id, float64(a.row[f])/field.Scale, float64(a.other[f])/field.Scale)))
			}
		}
		if first.removed != second.removed {
			panic(fmt.Sprintf(notDeterministic, fmt.Sprintf("only one of two runs of a tick removed entity %d", first.id)))
		}
	}
}
