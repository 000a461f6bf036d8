package physics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/hindsight/physics"
)

const width, height = 700, 450

var (
	ball = physics.Spec{Size: 16, Elasticity: 0.6, Friction: 0.4}
	box  = physics.Spec{Square: true, Size: 16, Elasticity: 0.1, Friction: 1}
)

func newWorld(t testing.TB) *physics.World {
	t.Helper()
	w, err := physics.NewWorld(physics.Vec{}, physics.Vec{X: width, Y: height}, physics.Vec{Y: 320})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func add(t testing.TB, w *physics.World, spec physics.Spec, x, y float64) *physics.Body {
	t.Helper()
	b, err := w.Add(spec, physics.Vec{X: x, Y: y})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func run(w *physics.World, steps int) {
	for range steps {
		w.Step()
	}
}

func TestABodyFallsAtGravityAndRestsOnTheFloor(t *testing.T) {
	w := newWorld(t)
	b := add(t, w, box, 100, 100)
	run(w, 60)
	if fallen := b.Position().Y - 100; math.Abs(fallen-160) > 3 {
		t.Errorf("it fell %.1f px in a second, want 160", fallen)
	}
	run(w, 240)
	if y := b.Position().Y; math.Abs(y-(height-16)) > 1 {
		t.Errorf("it rests at y = %.1f, want %d", y, height-16)
	}
}

func TestABallBouncesByItsElasticity(t *testing.T) {
	w := newWorld(t)
	const floor, drop = height - 16, 300
	b := add(t, w, ball, 100, floor-drop)
	run(w, 90)
	highest := 0.0
	for range 90 {
		w.Step()
		highest = max(highest, floor-b.Position().Y)
	}
	if want := drop * 0.6 * 0.6; math.Abs(highest-want) > 10 {
		t.Errorf("it rose %.0f px, want %.0f", highest, want)
	}
}

func TestAHeldBodyFollowsTheHandAndFliesOnWhenReleased(t *testing.T) {
	w := newWorld(t)
	b := add(t, w, ball, 100, 400)
	hold := b.Hold(physics.Vec{X: 10})
	hold.MoveTo(physics.Vec{X: 100, Y: 100})
	run(w, 60)
	if at := hold.Position(); math.Hypot(at.X-100, at.Y-100) > 1 {
		t.Fatalf("the held point is at %v, want 100, 100", at)
	}
	for i := range 20 {
		hold.MoveTo(physics.Vec{X: 100 + 8*float64(i), Y: 100})
		w.Step()
	}
	hold.Release()
	hold.Release()
	from := b.Position().X
	run(w, 10)
	if step := (b.Position().X - from) / 10; math.Abs(step-8) > 1.5 {
		t.Errorf("it flies %.1f px a step, want the hand's 8", step)
	}
}

func TestABodyInATugOfWarSettlesBetweenTheHands(t *testing.T) {
	w := newWorld(t)
	b := add(t, w, ball, 210, 200)
	b.Hold(physics.Vec{}).MoveTo(physics.Vec{X: 200, Y: 200})
	b.Hold(physics.Vec{}).MoveTo(physics.Vec{X: 500, Y: 200})
	run(w, 180)
	for range 60 {
		w.Step()
		if at := b.Position(); math.Hypot(at.X-350, at.Y-200) > 10 {
			t.Fatalf("it is at %v, want near 350, 200", at)
		}
	}
}

// abuse does to a pile all that the API allows, with the worst values.
func abuse(t *testing.T, seed uint64) {
	t.Helper()
	dice, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t)
	values := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300, -1e6, 1e6, 0, 0, 1e-300, 350, -40, 5000}
	value := func() float64 { return values[dice.IntN(len(values))] }
	var bodies []*physics.Body
	for range 20 {
		bodies = append(bodies, add(t, w, ball, 0, 0), add(t, w, box, 0, 0))
	}
	holds := make([]*physics.Hold, 8)
	for step := range 600 {
		for range 10 {
			body, v, i := bodies[dice.IntN(len(bodies))], physics.Vec{X: value(), Y: value()}, dice.IntN(len(holds))
			switch action := dice.IntN(20); {
			case action == 0:
				body.Place(v, value())
			case action < 12:
				body.Push(v)
			case holds[i] == nil:
				holds[i] = body.Hold(v)
			case action == 12:
				holds[i].Release()
				holds[i] = nil
			default:
				holds[i].MoveTo(v)
			}
		}
		w.Step()
		for _, b := range bodies {
			if at := b.Position(); !(at.X >= 0 && at.X <= width && at.Y >= 0 && at.Y <= height) || math.IsNaN(b.Angle()) {
				t.Fatalf("step %d: a body is at %v, turned by %v", step, at, b.Angle())
			}
		}
	}
}

func TestNoAbuseGetsABodyOutOrMakesItNaN(t *testing.T) {
	// In parallel, so that the race detector sees worlds being made side by side.
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			abuse(t, seed)
		})
	}
}

func TestBadFiguresAreRefusedByName(t *testing.T) {
	nan := math.NaN()
	for want, spec := range map[string]physics.Spec{
		"size 0":         {},
		"size NaN":       {Size: nan},
		"size 300":       {Size: 300},
		"elasticity 2":   {Size: 5, Elasticity: 2},
		"friction -1":    {Size: 5, Friction: -1},
		"elasticity NaN": {Size: 5, Elasticity: nan},
	} {
		if _, err := newWorld(t).Add(spec, physics.Vec{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error about %s", spec, err, want)
		}
	}
	if _, err := newWorld(t).Add(ball, physics.Vec{X: nan}); err == nil {
		t.Error("a body was added at NaN")
	}
	corner := physics.Vec{X: 9, Y: 9}
	for _, args := range [][3]physics.Vec{{}, {corner}, {{X: nan}, corner}, {{}, corner, {Y: nan}}} {
		if _, err := physics.NewWorld(args[0], args[1], args[2]); err == nil {
			t.Errorf("a world was made of %v", args)
		}
	}
}
