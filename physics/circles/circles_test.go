package circles_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"example.com/hindsight/physics/circles"
)

type (
	circle  = circles.Circle[int]
	contact = circles.Contact[int]
)

const dt = 1.0 / 60

// fill makes a world of the given circles, numbered in their Data.
func fill(t testing.TB, width, height float64, all ...circle) (*circles.World[int], []*circle) {
	t.Helper()
	w, err := circles.NewWorld[int](width, height)
	if err != nil {
		t.Fatal(err)
	}
	added := make([]*circle, len(all))
	for i, c := range all {
		c.Data = i
		if added[i], err = w.Add(c); err != nil {
			t.Fatal(err)
		}
	}
	return w, added
}

func crowd(t testing.TB, seed uint64, n int) (*circles.World[int], []*circle) {
	t.Helper()
	dice, scale := rand.New(rand.NewPCG(seed, 0)), math.Sqrt(float64(n)/100)
	all := make([]circle, n)
	for i := range all {
		all[i] = circle{
			X: dice.Float64() * 700 * scale, Y: dice.Float64() * 450 * scale,
			VX: dice.NormFloat64() * 40, VY: dice.NormFloat64() * 40, Radius: 8 + 5*dice.Float64(),
		}
	}
	return fill(t, 700*scale, 450*scale, all...)
}

func TestAContactGivesPairPointNormalAndDepth(t *testing.T) {
	w, c := fill(t, 200, 200, circle{X: 100, Y: 100, Radius: 10, VX: 5}, circle{X: 109, Y: 112, Radius: 7})
	got := w.Step(0)
	if len(got) != 1 || got[0].A != c[0] || got[0].B != c[1] {
		t.Fatalf("got %+v, want the one pair", got)
	}
	g := got[0]
	for name, v := range map[string][2]float64{
		"X": {g.X, 105.4}, "Y": {g.Y, 107.2}, "NX": {g.NX, 0.6}, "NY": {g.NY, 0.8}, "Depth": {g.Depth, 2}, "Speed": {g.Speed, 3},
	} {
		if math.Abs(v[0]-v[1]) > 1e-9 {
			t.Errorf("%s is %v, want %v", name, v[0], v[1])
		}
	}
}

func TestTheEventIsRaisedOnceForEachMeeting(t *testing.T) {
	w, c := fill(t, 200, 200, circle{X: 50, Y: 50, Radius: 10, Driven: true}, circle{Y: 50, Radius: 10, Driven: true})
	meetings := 0
	w.OnMeet = func(contact) { meetings++ }
	for i, step := range []struct {
		x    float64
		want int
	}{{100, 0}, {65, 1}, {60, 1}, {50, 1}, {100, 1}, {65, 2}} {
		c[1].X = step.x
		if w.Step(dt); meetings != step.want {
			t.Fatalf("after step %d: %d meetings, want %d", i, meetings, step.want)
		}
	}
	if w.Remove(c[1]); len(w.Step(dt)) != 0 {
		t.Error("a removed circle still touches")
	}
}

func TestTheGridFindsExactlyThePairsThatOverlap(t *testing.T) {
	for seed := range uint64(200) {
		dice := rand.New(rand.NewPCG(seed, 0))
		width, height := 60+dice.Float64()*400, 60+dice.Float64()*400
		all, want := make([]circle, dice.IntN(80)), map[[2]int]bool{}
		for i := range all {
			// Driven, so that they stay where they are put, some of them outside.
			a := circle{X: dice.Float64()*(width+100) - 50, Y: dice.Float64()*(height+100) - 50, Radius: 1 + dice.Float64()*28, Driven: true}
			all[i] = a
			for j, b := range all[:i] {
				if math.Hypot(a.X-b.X, a.Y-b.Y) < a.Radius+b.Radius {
					want[[2]int{j, i}] = true
				}
			}
		}
		w, _ := fill(t, width, height, all...)
		for _, c := range w.Step(dt) {
			pair := [2]int{c.A.Data, c.B.Data}
			if !want[pair] {
				t.Fatalf("seed %d: %v was reported twice, or does not overlap", seed, pair)
			}
			delete(want, pair)
		}
		if len(want) > 0 {
			t.Fatalf("seed %d: missed %v", seed, want)
		}
	}
}

func TestACrowdKeepsItsEnergyAndStaysInside(t *testing.T) {
	w, all := crowd(t, 1, 100)
	energy := func() (sum float64) {
		for _, c := range all {
			sum += c.Radius * c.Radius * (c.VX*c.VX + c.VY*c.VY)
		}
		return sum
	}
	before, contacts := energy(), 0
	for range 3600 {
		contacts += len(w.Step(dt))
		for _, c := range all {
			if !(c.X >= c.Radius && c.X <= 700-c.Radius && c.Y >= c.Radius && c.Y <= 450-c.Radius) {
				t.Fatalf("%+v is outside", *c)
			}
		}
	}
	if ratio := energy() / before; contacts < 1000 || math.Abs(ratio-1) > 1e-9 {
		t.Errorf("after %d contacts the energy is %v of what it was", contacts, ratio)
	}
}

func TestADrivenCircleHitsAndIsNotMoved(t *testing.T) {
	for speed, want := range map[float64]float64{100: 200, 5000: circles.MaxSpeed} {
		w, c := fill(t, 200, 200, circle{X: 50, Y: 50, VX: speed, Radius: 10, Driven: true}, circle{X: 65, Y: 50, Radius: 10})
		w.Step(dt)
		if c[0].X != 50 || c[0].VX != speed || c[1].X != 70 || c[1].VX != want {
			t.Errorf("got %+v and %+v; want the second at 70, going at %v", *c[0], *c[1], want)
		}
	}
}

func TestCirclesOnOneSpotComeApart(t *testing.T) {
	w, c := fill(t, 200, 200, circle{X: 50, Y: 50, Radius: 10}, circle{X: 50, Y: 50, Radius: 10})
	w.Step(dt)
	if gap := math.Hypot(c[0].X-c[1].X, c[0].Y-c[1].Y); gap != 20 {
		t.Errorf("they are %v apart, want 20", gap)
	}
}

func TestBadFiguresAreRefused(t *testing.T) {
	for _, side := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if _, err := circles.NewWorld[int](side, 100); err == nil {
			t.Errorf("a world %v wide was made", side)
		}
	}
	w, _ := fill(t, 100, 100)
	for _, c := range []circle{{}, {Radius: math.NaN()}, {Radius: 51}, {Radius: 1, X: math.NaN()}, {Radius: 1, VY: math.Inf(-1)}} {
		if _, err := w.Add(c); err == nil {
			t.Errorf("%+v was added", c)
		}
	}
	if len(w.Step(dt)) != 0 {
		t.Error("an empty world has contacts")
	}
}

func BenchmarkStep(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w, _ := crowd(b, 1, n)
			w.OnMeet = func(contact) {}
			w.Step(dt)
			b.ReportAllocs()
			for b.Loop() {
				w.Step(dt)
			}
		})
	}
}
