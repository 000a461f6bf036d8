package prediction

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

var seeds = flag.Uint64("seeds", 12, "how many random games to play")

const (
	speed     = 6 // of all that moves, in px a tick
	dartTicks = 30
)

// yard has carts that swing to and fro, and avatars that walk and throw darts. Each throw bangs
// with a number of its own.
var yard = game{
	Predict: func(own, e *thing) bool { return e.Kind == cart && math.Abs(e.X-own.X) < 200 },
	Step: func(w *world) {
		for id, e := range w.All() {
			if e.X += e.V; e.Kind == cart && e.X*e.V > 400*speed {
				e.V = -e.V
			}
			if e.Timer = max(e.Timer-1, 0); e.Kind == dart && e.Timer == 0 {
				w.Emit(id, bang{int(e.Serial)})
				w.Remove(id)
			}
			if input, ok := w.Input(id); ok && e.Kind == body {
				e.X = min(max(e.X+speed*float64(input.Walk), -400), 400)
			}
			if input, ok := w.Input(id); ok && input.Fire {
				w.Spawn(id, thing{Kind: dart, X: e.X, V: speed, Timer: dartTicks})
			}
		}
	},
}

// Avatars, owners, links and the setting for prediction change at random. Each time, entities pass
// between predicted and interpolated.
func TestNoEntityJumpsBlinksOrSoundsTwice(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			luck, g := rand.New(rand.NewPCG(seed, 1)), yard
			if seed%3 == 2 { // Move predicts the avatar, and the rules move the carts
				g = game{Move: func(e *thing, k keys, _ any) {
					if e.Kind == body {
						e.X += speed * float64(k.Walk)
					}
				}}
			}
			r := newRig(t, g, usual, seed)
			r.join(usual)
			var things []netcode.ID
			for i := range 4 {
				id, _ := r.room.Spawn(thing{Kind: cart, X: float64(200*i - 300), V: speed, Gold: 1})
				things = append(things, id)
			}
			things = append(things, r.seat().Body())
			r.tick = func() {
				for _, e := range r.room.All() {
					if g.Step == nil {
						e.X += e.V
					}
				}
			}
			r.Run(time.Second)

			judge := newJudge(t)
			r.me.OnFrame = func(f frame) {
				judge.take(f)
				r.me.Input.Fire = luck.IntN(20) == 0
			}
			for range 60 {
				settings, pick := r.me.Settings(), things[luck.IntN(len(things))]
				switch luck.IntN(6) {
				case 0:
					r.seat().SetAvatar(pick)
				case 1:
					r.seat().Drive(pick)
				case 2:
					r.room.SetOwner(pick, r.room.Players()[luck.IntN(2)])
				case 3:
					settings.Link = netcode.Link{Lag: time.Duration(40+luck.IntN(35)) * ms, Jitter: time.Duration(luck.IntN(10)) * ms, Loss: 0.1 * luck.Float64()}
				case 4:
					settings.NoPrediction = luck.IntN(3) == 0
				}
				_ = r.me.Tune(settings)
				r.me.Input.Walk = int8(luck.IntN(3) - 1)
				r.Run(time.Duration(30+luck.IntN(600)) * ms)
			}
			if t.Logf("%d handovers; the longest move was %.1f", judge.handovers, judge.longest); judge.handovers < 5 {
				t.Error("that proves nothing")
			}
		})
	}
}

// judge follows each entity from frame to frame.
type judge struct {
	t                 *testing.T
	frames, handovers int
	longest           float64
	last              map[any]sighting
	heard             map[bang]bool
}

type sighting struct {
	frame int
	by    netcode.ID
	x     float64
	ahead bool
}

func newJudge(t *testing.T) *judge {
	return &judge{t: t, last: map[any]sighting{}, heard: map[bang]bool{}}
}

// longestMove bounds an entity's move in a frame. The prediction leads by up to 20 ticks on these
// links. A wrong guess of the avatar can be off by twice that, of which a seventh fades in a frame.
const longestMove = speed * (1 + 2*20/7.0)

func (j *judge) take(f frame) {
	j.frames++
	for _, e := range f.Entities {
		var key any = e.ID
		if e.State.Serial != 0 {
			key = e.State.Serial
		}
		now := sighting{j.frames, e.State.By, e.State.X, slices.Contains(f.Ahead, e.ID)}
		if last, known := j.last[key]; known {
			move := math.Abs(now.x - last.x)
			if now.by != last.by {
				move = 0 // the host has given the throw to another avatar, so this is another dart
			}
			if j.longest = max(j.longest, move); last.frame != j.frames-1 || move > longestMove {
				j.t.Fatalf("frame %d: %+v was %+v, and is %+v", j.frames, e, last, now)
			}
			if last.ahead != now.ahead {
				j.handovers++
			}
		}
		j.last[key] = now
	}
	for _, event := range f.Events {
		if j.heard[event.Value.(bang)] {
			j.t.Fatalf("frame %d: %v again", j.frames, event.Value)
		}
		j.heard[event.Value.(bang)] = true
	}
}

func TestTakingACartAndLeavingItMovesItEvenly(t *testing.T) {
	r := newRig(t, game{Step: yard.Step}, usual, 1)
	id, _ := r.room.Spawn(thing{Kind: cart, X: -3000, V: speed})
	r.Run(time.Second)
	last := r.me.Last.Get(id).X
	r.me.OnFrame = func(f frame) {
		x := f.Get(id).X
		if move := x - last; move < speed/3 || move > 3*speed {
			t.Errorf("it moved by %.1f", move)
		}
		last = x
	}
	for _, avatar := range []netcode.ID{id, r.seat().Body()} {
		r.seat().SetAvatar(avatar)
		if r.Run(time.Second); r.me.Last.Own != avatar || !slices.Equal(r.me.Last.Ahead, []netcode.ID{avatar}) {
			t.Errorf("%+v", r.me.Last)
		}
	}
}

func TestAPredictedEventComesOnceAcrossAnOutage(t *testing.T) {
	for _, outage := range []time.Duration{350 * ms, 4 * time.Second} {
		r := newRig(t, yard, usual, 1)
		for wait := range time.Duration(60) {
			r.me.Events, r.me.Input.Fire = nil, true
			r.Run(tick)
			r.me.Input.Fire = false
			r.Run(3*tick + wait*10*ms)
			r.outage(outage)
			if r.Run(2*time.Second + outage); len(r.me.Events) != 1 {
				t.Errorf("an outage of %v, %v after the throw: %v", outage, wait*10*ms, r.me.Events)
			}
		}
	}
}
