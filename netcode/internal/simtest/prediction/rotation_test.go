package prediction

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

// tumbled is a turn at 3 radians a second about a slanted axis.
func tumbled(t time.Duration) netcode.Rotation {
	sin, cos := math.Sincos(3 * t.Seconds() / 2)
	return netcode.Rotation{X: sin * 2 / 7, Y: sin * 3 / 7, Z: sin * 6 / 7, W: cos}
}

func TestARotationTurnsTheShortWayWhateverItsSign(t *testing.T) {
	r := newRig(t, game{}, netcode.Link{Lag: 50 * ms, Loss: 0.05}, 1)
	r.me.FrameRate = 144
	id, e := r.room.Spawn(thing{})
	r.tick = func() {
		q := tumbled(r.room.Time())
		if e.Timer++; e.Timer%3 == 0 {
			q = netcode.Rotation{X: -q.X, Y: -q.Y, Z: -q.Z, W: -q.W}
		}
		e.Tilt = q
	}
	r.Run(time.Second)
	worst := 0.0
	r.me.OnFrame = func(f frame) {
		a, b := f.Get(id).Tilt, tumbled(f.Time)
		if length := math.Sqrt(a.X*a.X + a.Y*a.Y + a.Z*a.Z + a.W*a.W); math.Abs(length-1) > 1e-9 {
			t.Fatalf("its length is %v", length)
		}
		worst = max(worst, 2*math.Acos(min(math.Abs(a.X*b.X+a.Y*b.Y+a.Z*b.Z+a.W*b.W), 1))*180/math.Pi)
	}
	if r.Run(10 * time.Second); worst == 0 || worst > 0.25 {
		t.Errorf("it was up to %.2f° off", worst)
	}
}

func TestARotationTakesUnder32Bits(t *testing.T) {
	const entities, seconds = 100, 3
	bits := func(turn func(e *thing, i int, at time.Duration)) float64 {
		r := newRig(t, game{}, usual, 1)
		for range entities {
			r.room.Spawn(thing{})
		}
		r.tick = func() {
			for id, e := range r.room.All() {
				turn(e, int(id), r.room.Time())
			}
		}
		r.Run(time.Second)
		before := r.me.Stats().Totals.BytesIn
		r.Run(seconds * time.Second)
		return float64(r.me.Stats().Totals.BytesIn-before) * 8 / (entities * seconds * netcode.TickRate)
	}
	resting := bits(func(*thing, int, time.Duration) {})
	tumbling := bits(func(e *thing, i int, at time.Duration) {
		e.Tilt = tumbled(at*time.Duration(1+i%3) + time.Duration(i)*time.Second)
	})
	if t.Logf("%.1f bits in each snapshot, at 3 to 9 radians a second", tumbling-resting); tumbling-resting > 32 {
		t.Error("that is too many")
	}
}
