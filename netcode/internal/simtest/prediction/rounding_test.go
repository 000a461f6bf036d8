package prediction

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

func TestSmallChangesAddUpWithNoCorrection(t *testing.T) {
	change := func(e *thing) { e.Mana, e.X, e.V = e.Mana+0.1/60, e.X+e.V/60, e.V*0.99 }
	for name, g := range map[string]game{
		"Move": {Move: func(e *thing, _ keys, _ any) { change(e) }},
		"Step": each(func(_ *world, _ netcode.ID, e *thing) { change(e) }),
	} {
		r := newRig(t, g, usual, 1)
		r.me.FrameRate = 20
		e := r.body()
		if g.Step != nil {
			_, e = r.room.Spawn(thing{}) // a ball, which goes by the host's ticks
		}
		e.Mana, e.V = 0, 100
		r.Run(time.Second)
		before := r.me.Stats().Totals
		r.Run(119 * time.Second)
		after := r.me.Stats().Totals
		if math.Abs(e.Mana-12) > 0.02 || e.V != 0 || math.Abs(e.X-100.0/60/0.01) > 0.3 {
			t.Errorf("%s: after 120 s it is %+v", name, *e)
		}
		if after.Corrections != before.Corrections || after.Predictions < before.Predictions+7000 {
			t.Errorf("%s: %d corrections in %d predictions", name, after.Corrections-before.Corrections, after.Predictions-before.Predictions)
		}
	}
}

func TestLateInputsDoNotUpsetTheDither(t *testing.T) {
	late := 0
	r := newRig(t, each(func(w *world, id netcode.ID, e *thing) {
		if input, ok := w.Input(id); ok {
			e.V += (float64(input.Walk)*2.6 - e.V) * 0.07
			e.X, e.Mana = e.X+e.V/3, e.Mana+0.001
		} else if w.Late(id) {
			late++
		}
	}), netcode.Link{Lag: 75 * ms, Jitter: 30 * ms, Loss: 0.2}, 1)
	r.Run(2 * time.Second)
	before, lateBefore := r.me.Stats().Totals.Corrections, late
	for i := range 40 {
		r.me.Input.Walk = int8(i%3 - 1)
		r.Run(900 * ms)
	}
	if n := r.me.Stats().Totals.Corrections - before; n != 0 || late == lateBefore {
		t.Errorf("%d corrections, with %d late inputs", n, late-lateBefore)
	}
}

func TestAFieldThatIsSetBetweenTwoStepsDoesNotFlicker(t *testing.T) {
	const wall = 33.3
	r := newRig(t, each(func(_ *world, _ netcode.ID, e *thing) { e.X = min(e.X+1, wall) }), usual, 1)
	r.tick = func() {
		if x := r.body().X; x != math.Round(wall*256)/256 {
			t.Fatalf("it is at %v", x)
		}
	}
	if r.Run(5 * time.Second); r.me.Stats().Totals.Corrections != 0 {
		t.Errorf("%+v", r.me.Stats().Prediction)
	}
}

func TestAStepThatLeavesItsWorldAloneLetsAClientIdle(t *testing.T) {
	r := newRig(t, game{
		Move: func(e *thing, k keys, _ any) { e.X += float64(k.Walk) },
		Step: func(w *world) {
			if w.Setup() != nil {
				w.Get(1)
			}
		},
	}, usual, 1)
	bytes := func() int64 {
		r.Run(2 * time.Second)
		before := r.me.Stats().Totals.BytesOut
		r.Run(2 * time.Second)
		return r.me.Stats().Totals.BytesOut - before
	}
	idle := bytes()
	r.room.Reset(bang{})
	if busy := bytes(); idle > busy/2 {
		t.Errorf("%d bytes while Step did nothing, and %d while it did", idle, busy)
	}
}
