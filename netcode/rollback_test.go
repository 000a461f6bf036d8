package netcode

import (
	"testing"

	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// rollbacks returns a function that gives a client a snapshot in which all of 200 entities differ
// from its prediction, 16 inputs back. The game's step only adds velocities.
func rollbacks(t testing.TB) func() {
	type mote struct {
		Origin
		X, Y, VX, VY float64
		Turn         float64 `net:"angle"`
		Kind, Health int
	}
	type stick struct{ X, Y float64 }
	const entities, depth = 200, 16
	game, err := Game[mote, stick]{
		Predict: func(_, _ *mote) bool { return true },
		Step: func(w *World[mote, stick]) {
			for _, e := range w.All() {
				e.X, e.Y = e.X+e.VX, e.Y+e.VY
			}
		},
	}.compile()
	if err != nil {
		t.Fatal(err)
	}
	fields, input := game.entity.Fields, make([]int32, wire.InputFields+2)
	buffer := timeline.NewBuffer(timeline.FieldsOf(fields))
	forecaster := newForecaster(&boundGame[mote, stick]{contract: game, bound: game.entity, boundInput: game.input})
	predictor := predict.New(forecaster, fields, buffer, func(int64) []int32 { return input })

	var number int64
	var e mote
	roll := func() {
		number++
		s, _ := buffer.Open(number, number, 0)
		s.Grow(entities)
		for slot := range entities {
			e = mote{X: float64(slot), Y: float64(number % 2), VX: 1.5, VY: -0.25, Health: 100}
			row := s.Put(slot)
			row[snapshot.Generation] = 1
			game.entity.Load(row[snapshot.Fields:], &e)
		}
		predictor.Advance(number + depth)
		predictor.Reconcile(predict.Confirmation{Snapshot: s, Whole: true, Applied: number, Avatar: 1}, number+depth)
		if stats := predictor.Stats; stats.Rollbacks != number-1 || stats.Depth != depth {
			t.Fatalf("after %d snapshots: %+v", number, stats)
		}
	}
	for range 300 { // until every ring is full
		roll()
	}
	return roll
}

func TestARollbackDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(20, rollbacks(t)); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkRollback(b *testing.B) {
	roll := rollbacks(b)
	b.ReportAllocs()
	for b.Loop() {
		roll()
	}
}
