package netcode

import (
	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/schema"
)

// stepper runs [Game.Move] and [Game.Step] on a room. It is the server's end of a [World].
type stepper[E, I any] struct {
	*Room[E, I]
	world World[E, I]
	// simulates says that the last call of Step used its World. While Step does not, as in a game
	// that has none, each Move is a step of its own, over one entity.
	simulates bool

	byAvatar map[ID]*Player[I] // in this step
	spawns   map[ID]int        // in this step, by avatar
	audit    *audit[E, I]      // nil but under nettest

	// Scratch.
	row          []int32
	values       []float64
	result, seen E
}

func newStepper[E, I any](r *Room[E, I]) *stepper[E, I] {
	width := len(r.game.entity.Fields)
	s := &stepper[E, I]{
		Room: r, simulates: r.game.step != nil, byAvatar: map[ID]*Player[I]{}, spawns: map[ID]int{},
		row: make([]int32, width), values: make([]float64, width),
	}
	s.world = World[E, I]{game: r.game, end: s}
	if r.core.Simulated() {
		s.audit = newAudit(s)
	}
	return s
}

// move takes a player's step by this tick's input, unless that is left for run.
func (s *stepper[E, I]) move(p *Player[I]) {
	avatar := s.Get(p.Avatar())
	if s.simulates || !p.moves || avatar == nil || s.game.move == nil {
		return
	}
	s.world.begin(s.setup)
	s.enter(p.Avatar(), avatar)
	s.game.move(avatar, p.input, s.setup)
	before, after := s.leave(&s.world.bodies[0], p.number())
	p.path.add(p.Avatar(), before, after, s.core.RenderTime(p.seat))
}

// run takes one step of the whole room.
func (s *stepper[E, I]) run() {
	if s.game.step == nil {
		return
	}
	w := &s.world
	if s.audit != nil {
		s.audit.run()
	} else {
		s.simulate(w)
	}
	s.simulates = w.used
	s.core.SetSimulates(s.simulates)

	for i := range w.sorted {
		s.leave(&w.bodies[i], s.number(&w.bodies[i]))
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

// simulate runs the game's functions on a world.
func (s *stepper[E, I]) simulate(w *World[E, I]) {
	w.begin(s.setup)
	for _, p := range s.players {
		if s.simulates && p.moves && !p.Away() {
			w.move(p.Avatar(), p.input)
		}
	}
	w.step()
}

// number returns the number of this step for an entity's dither. What is a player's own goes by
// that player's inputs, since the client cannot know in which tick each will be applied.
func (s *stepper[E, I]) number(b *body[E]) int64 {
	p := s.byAvatar[b.id]
	if origin := originOf(b.state); p == nil && origin != nil && origin.By != 0 {
		p = s.byAvatar[origin.By]
	}
	if p == nil {
		return s.core.Tick()
	}
	return p.number()
}

// number is that of the player's last input, or counts on from it while the zero I stands in.
func (p *Player[I]) number() int64 { return p.step + p.standIns }

// emit sends a step's event to those who may see the entity, with what each needs to tell whether
// it has predicted it.
func (s *stepper[E, I]) emit(about *body[E], event any) {
	payload := s.encode(event)
	for p := range s.everyone {
		if s.sees(p, about.state) {
			payload.Subject, payload.Input = about.subject(), p.step
			p.seat.Send(s.core.Event(payload, lifetimeOf(event)))
		}
	}
}

func (s *stepper[E, I]) fill() {
	clear(s.byAvatar)
	clear(s.spawns)
	for _, p := range s.players {
		if p.Avatar() != 0 && !p.Away() {
			s.byAvatar[p.Avatar()] = p
		}
	}
	for id, e := range s.All() {
		s.enter(id, e)
	}
}

func (s *stepper[E, I]) input(avatar ID) (input I, ok bool) {
	if p := s.byAvatar[avatar]; p != nil && p.moves {
		return p.input, true
	}
	return input, false
}

func (s *stepper[E, I]) plays(avatar ID) bool { return s.byAvatar[avatar] != nil }

func (s *stepper[E, I]) past(avatar, id ID) []float64 {
	p := s.byAvatar[avatar]
	if screen := s.core.Screen(p.seat, &p.shown); id <= 0 || ID(screen.Entity(s.values, id.slot())) != id {
		return nil
	}
	return s.values
}

func (s *stepper[E, I]) layout() *schema.Struct[E] { return s.game.entity }

func (s *stepper[E, I]) spawn(by ID) (e *E, id ID, serial int32) {
	id, e = s.Spawn(*new(E))
	if p := s.byAvatar[by]; p != nil {
		if p.fresh { // or else no client has predicted it, and the input's serials are taken
			serial = predict.Serial(p.step, s.spawns[by])
			s.spawns[by]++
		}
		s.SetOwner(id, p)
	}
	if s.audit != nil {
		s.audit.spawned = append(s.audit.spawned, spawned{id, serial})
	}
	return e, id, serial
}

func (s *stepper[E, I]) unpredicted(ID) (ID, *E) { return 0, nil }
