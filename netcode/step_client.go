package netcode

import (
	"fmt"
	"slices"

	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// forecaster runs [Game.Move] and [Game.Step] for package predict, which knows only rows of
// integers. It is a client's end of a [World].
type forecaster[E, I any] struct {
	*boundGame[E, I]
	world     World[E, I]
	simulates bool // see stepper.simulates

	// Of this step:
	from   *predict.State
	tick   *predict.Tick
	given  I
	spawns int

	a, b E // scratch
}

func newForecaster[E, I any](game *boundGame[E, I]) *forecaster[E, I] {
	f := &forecaster[E, I]{boundGame: game, simulates: game.step != nil}
	f.world = World[E, I]{game: game.contract, end: f}
	return f
}

func (f *forecaster[E, I]) Origin() (by, serial int, ok bool) { return originFields(f.bound) }

// originFields finds the fields of an entity's Origin by setting it and seeing what changes.
func originFields[E any](entity *schema.Struct[E]) (by, serial int, ok bool) {
	var e E
	origin := originOf(&e)
	if origin == nil {
		return 0, 0, false
	}
	zero, row := make([]int32, len(entity.Fields)), make([]int32, len(entity.Fields))
	entity.Load(zero, &e)
	*origin = Origin{By: 1, Serial: 2}
	entity.Load(row, &e)
	for i := range row {
		row[i] -= zero[i]
	}
	by, serial = slices.Index(row, 1), slices.Index(row, 2)
	return by, serial, by >= 0 && serial >= 0
}

func (f *forecaster[E, I]) store(e *E, row []int32) *E {
	*e = *new(E)
	f.bound.Store(e, row[snapshot.Fields:])
	return e
}

// survive turns a panic in one of the game's functions into the end of the client. See
// boundGame.panicked.
func (f *forecaster[E, I]) survive(function *string) {
	if cause := recover(); cause != nil {
		f.panicked = refusal(wire.CodeProtocol, fmt.Sprint(*function, " panicked on what the host sent: ", cause))
	}
}

func (f *forecaster[E, I]) MovesOnly() bool { return !f.simulates }

func (f *forecaster[E, I]) Predicts(avatar, entity []int32) bool {
	if f.predict == nil || !f.simulates {
		return false
	}
	function := "Game.Predict"
	defer f.survive(&function)
	return f.predict(f.store(&f.a, avatar), f.store(&f.b, entity))
}

func (f *forecaster[E, I]) Step(to, from *predict.State, tick *predict.Tick) {
	function := "Game.Move"
	defer f.survive(&function)
	f.from, f.tick, f.spawns, f.given = from, tick, 0, *new(I)
	f.boundInput.Store(&f.given, tick.Input)
	w, avatar := &f.world, ID(tick.Avatar)
	w.begin(tick.Setup)
	w.use()
	w.move(avatar, f.given)
	function = "Game.Step"
	w.step()
	f.simulates = w.used

	for _, e := range w.emitted {
		tick.Emit(w.find(e.about).subject(), e.event)
	}
	for i, b := range w.bodies {
		if b.removed {
			continue
		}
		at := to.Put(b.id.slot())
		row, memory := to.Row(at), to.Memory(at)
		if i < w.sorted {
			number, before := tick.Tick, from.Row(i)
			if owns(avatar, b.id, b.state) {
				number = tick.Step // see stepper.number
			}
			copy(row, before) // for the fields that only the host's version of the game has
			copy(memory, from.Memory(i))
			f.bound.Round(row[snapshot.Fields:], memory, before[snapshot.Fields:], b.state, number)
		} else {
			clear(row)
			clear(memory)
			row[snapshot.Generation] = snapshot.FirstGeneration(int32(b.id))
			f.bound.Load(row[snapshot.Fields:], b.state)
		}
		if b.teleported {
			row[snapshot.Generation] = snapshot.Teleported(row[snapshot.Generation])
		}
	}
}

func (f *forecaster[E, I]) fill() {
	for i := range f.from.Slots {
		e := f.world.blank()
		f.bound.Store(e, f.from.Row(i)[snapshot.Fields:])
		f.world.add(ID(f.from.ID(i)), e)
	}
}

func (f *forecaster[E, I]) input(avatar ID) (input I, ok bool) {
	if !f.plays(avatar) {
		return input, false
	}
	return f.given, true
}

func (f *forecaster[E, I]) plays(avatar ID) bool { return avatar != 0 && avatar == ID(f.tick.Avatar) }

func (f *forecaster[E, I]) past(_, id ID) []float64 { return f.tick.Past(int32(id)) }

func (f *forecaster[E, I]) layout() *schema.Struct[E] { return f.bound }

func (f *forecaster[E, I]) spawn(by ID) (e *E, id ID, serial int32) {
	if f.plays(by) {
		serial = predict.Serial(f.tick.Step, f.spawns)
		f.spawns++
	}
	return f.world.blank(), ID(-serial), serial
}

func (f *forecaster[E, I]) unpredicted(after ID) (ID, *E) {
	id, row := f.tick.Unpredicted(int32(after))
	if id == 0 {
		return 0, nil
	}
	return ID(id), f.store(&f.a, row)
}
