package simtest

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type speck struct {
	netcode.Origin
	X, Y, VX, VY float64
	Turn         float64 `net:"angle"`
	Kind, Health int
}

// rollbacks returns a player, and a function that gives it a snapshot in which all of 200 entities
// differ from its prediction, 16 inputs back. The game's step only adds velocities.
func rollbacks(t testing.TB) (p *nettest.Player[speck, keys], next func()) {
	const entities = 200
	specks := netcode.Game[speck, keys]{
		Predict: func(_, _ *speck) bool { return true },
		Step: func(w *netcode.World[speck, keys]) {
			for _, e := range w.All() {
				e.X, e.Y = e.X+e.VX, e.Y+e.VY
			}
		},
	}
	n := nettest.New(t, specks, func(r *netcode.Room[speck, keys]) netcode.Rules[speck, keys] {
		for i := range entities {
			r.Spawn(speck{X: float64(i), VX: 1.5, VY: -0.25, Health: 100})
		}
		return netcode.Rules[speck, keys]{
			Join: func(p *seat) { p.SetAvatar(1) },
			Tick: func() {
				for _, e := range r.All() {
					e.Y++
				}
			},
		}
	}, nettest.Options{})
	p = n.Join(over(netcode.Link{Lag: 120 * ms}))
	n.Run(7 * time.Second) // until every ring is full
	p.FrameRate = 0
	return p, func() { n.Run(tick) }
}

func TestARollbackDoesNotAllocate(t *testing.T) {
	p, next := rollbacks(t)
	before := p.Stats().Prediction.Rollbacks
	const runs = 20
	with := testing.AllocsPerRun(runs, func() { next(); p.Frame() })
	after := p.Stats().Prediction
	if without := testing.AllocsPerRun(runs, next); with > without || after.Rollbacks < before+runs || after.Entities != 200 {
		t.Errorf("%v allocations in a tick with a frame, and %v without; %+v", with, without, after)
	}
}

// BenchmarkRollback reports the time of a rollback, as the client measures it.
func BenchmarkRollback(b *testing.B) {
	p, next := rollbacks(b)
	var total time.Duration
	var ticks int
	for b.Loop() {
		next()
		p.Frame()
		last := p.Stats().Prediction
		total, ticks = total+last.Cost, ticks+last.Depth
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
	b.ReportMetric(float64(ticks)/float64(b.N), "ticks/op")
}
