package vectors

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
)

// puck is the entity of a game that uses all of World. assets/webtest/pucks.js is its twin. No
// product is added to anything, so no processor rounds it differently.
type puck struct {
	netcode.Origin
	X, Y   float64 `net:"scale=4"`
	V      float64
	Turn   float64 `net:"angle"`
	Tag    int32   // the kind
	Timer  int32
	Tilt   netcode.Rotation
	Charge float64 `net:"owner"`
}

func (p puck) chip() chip { return chip{p.X, p.Y, p.Turn, p.Tag} }

const (
	striker = iota
	ball
	dart
	post
)

var pucks = netcode.Game[puck, stick]{
	Events: []any{table{}, bell{}},
	Move: func(p *puck, s stick, _ any) {
		p.X += float64(s.Walk) / 0.7
		p.Charge += 0.001
	},
	Predict: func(own, p *puck) bool { return p.Tag == ball && math.Abs(p.X-own.X) < 60 },
	Step: func(w *netcode.World[puck, stick]) {
		if on, _ := w.Setup().(table); on.Speed == 0 {
			return
		}
		for id, p := range w.All() {
			switch p.Tag {
			case striker:
				strike(w, id, p)
			case ball:
				p.X, p.Y, p.V, p.Turn = p.X+p.V, 10.1, p.V/1.02, p.Turn+p.V/8
				p.Tilt.X, p.Tilt.W = p.Tilt.X+p.Tilt.W/16, p.Tilt.W-p.Tilt.X/16
				if math.Abs(p.X) > 90 {
					p.X = 0
					w.Teleport(id)
				}
			case dart:
				fly(w, id, p)
			}
		}
	},
}

func strike(w *netcode.World[puck, stick], id netcode.ID, p *puck) {
	input, ok := w.Input(id)
	if w.Late(id) || !ok {
		return
	}
	if p.Timer = max(p.Timer-1, 0); input.Spin && p.Timer == 0 {
		p.Timer = 12
		w.Spawn(id, puck{Tag: dart, X: p.X, V: 4.3, Timer: 25})
		w.Emit(id, bell{1})
	}
	for _, other := range w.All() {
		if other.Tag == ball && math.Abs(other.X-p.X) < 5 {
			other.V = float64(input.Walk)
		}
	}
}

func fly(w *netcode.World[puck, stick], id netcode.ID, p *puck) {
	p.X += p.V
	for target, known := range w.Known() {
		if seen, ok := w.Seen(p.By, target); ok && known.Tag%2 == 1 && math.Abs(seen.X-p.X) < 3 {
			w.Emit(id, bell{2})
			w.Remove(id)
			return
		}
	}
	if p.Timer--; p.Timer == 0 {
		w.Remove(id)
	}
}

func TestVectorsOfAStep(t *testing.T) {
	world := &clock.Fake{Luck: 1}
	var room *netcode.Room[puck, stick]
	var cart netcode.ID
	reset := func(speed int) {
		room.Reset(table{Speed: speed})
		room.Spawn(puck{Tag: ball, X: -20, V: 3, Tilt: netcode.Rotation{W: 1}})
		room.Spawn(puck{Tag: post, X: 70, Tilt: netcode.Rotation{Y: 0.6, Z: 0.8}})
		cart, _ = room.Spawn(puck{X: 40, Charge: 500})
		for _, p := range room.Players() {
			id, _ := room.Spawn(puck{})
			p.SetAvatar(id)
		}
	}
	rules := func(r *netcode.Room[puck, stick]) netcode.Rules[puck, stick] {
		room = r
		n := 0
		return netcode.Rules[puck, stick]{
			Join: func(*netcode.Player[stick]) { reset(1) },
			Tick: func() {
				n++
				for _, p := range r.All() {
					switch {
					case p.Tag == post:
						p.X, p.Tilt.Y, p.Tilt.Z = float64(50+n%40), -p.Tilt.Y, -p.Tilt.Z
					case p.Tag == ball && n%70 == 0:
						p.V, p.Tilt = 2.5, netcode.Rotation{Y: 1, W: 0.5}
					}
				}
			},
		}
	}
	v := newTap(t, "a step, with all of its world", pucks, world, serve(t, pucks, rules, netcode.ServerOptions{Rate: 30}, &clock.Machine{World: world}))
	frames := 0
	play := func(ms int) {
		for range ms * 50 / 1000 {
			world.Advance(time.Second / 50)
			f := v.frame()
			v.takes("pucks")
			v.gives("pucks", append([]netcode.ID{}, f.Ahead...), digest(f.Entities, func(e netcode.Entity[puck]) []float64 {
				p := &e.State
				return []float64{float64(p.By), float64(p.Serial), p.V, p.Charge, p.Tilt.X, p.Tilt.Y, p.Tilt.Z, p.Tilt.W}
			}))
			if frames++; f.Player != 0 {
				v.input(stick{Walk: int8(frames/12%5 - 2), Spin: frames%7 == 0})
			}
		}
	}
	rough := netcode.Link{Lag: 50 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.1}
	v.tune(netcode.Settings{Link: rough})
	play(2500)
	room.Players()[0].Drive(cart)
	play(700)
	room.Remove(cart)
	play(500)
	v.tune(netcode.Settings{Link: netcode.Link{Loss: 1}})
	play(360)
	v.tune(netcode.Settings{Link: rough})
	play(700)
	v.tune(netcode.Settings{Link: rough, NoPrediction: true})
	play(700)
	v.tune(netcode.Settings{Link: rough})
	play(400)
	reset(0)
	play(500)
	if s := v.stats(); s.Prediction.Matched == 0 || s.Totals.Corrections == 0 {
		t.Errorf("the run has no matched spawn or no correction: %+v", s.Prediction)
	}
	checkVectors(t, "run-step", v.rows)
}
