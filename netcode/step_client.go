package netcode

import (
	"fmt"
	"slices"

	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// forecaster runs [Game.Step] for package rollback, which knows only rows of integers. It is a
// client's end of a [World].
type forecaster[E, I any] struct {
	*boundGame[E, I]
	world  World[E, I]
	tick   *predict.Tick
	spawns int // in this step
	a, b   E
	row    []int32
}

func newForecaster[E, I any](game *boundGame[E, I]) *forecaster[E, I] {
	f := &forecaster[E, I]{boundGame: game}
	f.world = World[E, I]{game: game.contract, end: f}
	return f
}

func (f *forecaster[E, I]) Origin() (by, serial int, ok bool) { return originColumns(f.bound) }

// originColumns finds the columns of an entity's Origin by setting it and seeing what changes.
func originColumns[E any](entity *schema.Struct[E]) (by, serial int, ok bool) {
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
	return snapshot.Fields + by, snapshot.Fields + serial, by >= 0 && serial >= 0
}

func (f *forecaster[E, I]) store(e *E, row []int32) *E {
	*e = *new(E)
	f.bound.Store(e, row[snapshot.Fields:])
	return e
}

// survive turns a panic in the game's function into the end of the client. See boundGame.panicked.
func (f *forecaster[E, I]) survive(function string) {
	if cause := recover(); cause != nil {
		f.panicked = refusal(wire.CodeProtocol, fmt.Sprint(function, " panicked on what the host sent: ", cause))
	}
}

func (f *forecaster[E, I]) Predicts(avatar, entity []int32) bool {
	defer f.survive("Game.Predict")
	return f.predict != nil && f.predict(f.store(&f.a, avatar), f.store(&f.b, entity))
}

func (f *forecaster[E, I]) Step(to, from *predict.State, tick *predict.Tick) {
	defer f.survive("Game.Step")
	f.tick, f.spawns = tick, 0
	f.boundInput.Store(&f.given, tick.Input)
	w, avatar := &f.world, ID(tick.Avatar)
	w.begin(tick.Setup)
	for i, id := range from.IDs {
		e := w.blank()
		f.bound.Store(e, from.Row(i)[snapshot.Fields:])
		if id == tick.Avatar && f.move != nil {
			f.move(e, f.given, tick.Setup)
			f.row = append(f.row[:0], from.Row(i)...)
			f.bound.Load(f.row[snapshot.Fields:], e)
			f.store(e, f.row) // rounded, as on the server
		}
		w.add(ID(id), e)
	}

	f.step(w)

	for _, e := range w.emitted {
		tick.Emit(subjectOf(avatar, w.find(e.about)), e.event)
	}
	for i, b := range w.bodies {
		if b.removed {
			continue
		}
		row := to.Put(uint16(b.id))
		row[snapshot.Generation] = 1
		if i < w.sorted {
			row[snapshot.Generation] = from.Row(i)[snapshot.Generation]
		}
		if b.teleported {
			row[snapshot.Generation] = row[snapshot.Generation]%255 + 1 // as the room counts
		}
		f.bound.Load(row[snapshot.Fields:], b.state)
	}
}

func (f *forecaster[E, I]) input(avatar ID) (input I, ok bool) {
	if !f.plays(avatar) {
		return input, false
	}
	return f.given, true
}

func (f *forecaster[E, I]) plays(avatar ID) bool { return avatar != 0 && avatar == ID(f.tick.Avatar) }

func (f *forecaster[E, I]) past(_, id ID) []float64 { return f.tick.Past(uint16(id)) }

func (f *forecaster[E, I]) spawn(by ID) (e *E, id ID, serial int32) {
	if f.plays(by) {
		serial = predict.Serial(f.tick.Number, f.spawns)
		f.spawns++
	}
	if serial != 0 {
		id = ID(predict.ProvisionalID(serial))
	}
	return f.world.blank(), id, serial
}

func (f *forecaster[E, I]) unpredicted(above ID) (ID, *E) {
	id, row := f.tick.Unpredicted(uint16(above))
	if id == 0 {
		return 0, nil
	}
	return ID(id), f.store(&f.a, row)
}
