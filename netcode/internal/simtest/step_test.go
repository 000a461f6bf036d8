package simtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// A game for Game.Step: gunners walk and fire darts, and all else drifts.
type (
	sprite struct {
		netcode.Origin
		Kind         uint8
		X, Speed     float64
		Reload, Life int
		secret       float64
	}
	trigger struct{ Walk, Fire bool }
	bang    struct{}

	spriteRoom  = netcode.Room[sprite, trigger]
	spriteRules = netcode.Rules[sprite, trigger]
	spriteWorld = netcode.World[sprite, trigger]
	spriteFrame = netcode.Frame[sprite]
)

const (
	gunner = iota
	dart
	drifter

	dartLife = 40 // ticks
)

func stepSprites(w *spriteWorld) {
	for id, e := range w.All() {
		e.X += e.Speed
		if e.Kind == dart {
			if e.Life--; e.Life == 0 {
				w.Remove(id)
			}
		}
		input, ok := w.Input(id)
		if !ok {
			continue
		}
		if input.Walk {
			e.X += 2
		}
		if e.Reload = max(e.Reload-1, 0); input.Fire && e.Reload == 0 {
			e.Reload = 4
			w.Spawn(id, sprite{Kind: dart, X: e.X, Speed: 5, Life: dartLife})
			w.Emit(id, bang{})
		}
	}
}

var darts = netcode.Game[sprite, trigger]{
	Name: "darts", Events: []any{bang{}}, Step: stepSprites,
	Predict: func(avatar, e *sprite) bool { return e.Kind == drifter && math.Abs(e.X-avatar.X) < 150 },
}

// gallery is a room of darts, with its first player seated.
type gallery struct {
	*nettest.Network[sprite, trigger]
	room *spriteRoom
	me   *nettest.Player[sprite, trigger]
	tick func() // if set, is Rules.Tick
}

var distant = netcode.Link{Lag: 75 * ms, Jitter: 5 * ms, Loss: 0.05}

func newGallery(t nettest.T, game netcode.Game[sprite, trigger], link netcode.Link) *gallery {
	return newGalleryWith(t, game, link, netcode.ServerOptions{})
}

func newGalleryWith(t nettest.T, game netcode.Game[sprite, trigger], link netcode.Link, options netcode.ServerOptions) *gallery {
	g := &gallery{}
	g.Network = nettest.New(t, game, func(r *spriteRoom) spriteRules {
		g.room = r
		return spriteRules{
			Join: func(p *netcode.Player[trigger]) {
				id, _ := r.Spawn(sprite{})
				p.SetAvatar(id)
			},
			Tick: func() {
				if g.tick != nil {
					g.tick()
				}
			},
		}
	}, nettest.Options{Seed: 1, Server: options})
	g.me = g.Join(over(link))
	g.Run(3 * time.Second)
	return g
}

func (g *gallery) avatar() *sprite { return g.room.Get(g.me.Last.Own) }

// tap presses Fire for one frame.
func (g *gallery) tap() {
	g.me.Input.Fire = true
	g.Run(tick)
	g.me.Input.Fire = false
}

func dartsIn(f spriteFrame) []netcode.Entity[sprite] {
	return slices.DeleteFunc(slices.Clone(f.Entities), func(e netcode.Entity[sprite]) bool { return e.State.Kind != dart })
}

func TestAnAgreeingServerCausesNoRollback(t *testing.T) {
	g := newGallery(t, darts, netcode.Link{Lag: 75 * ms})
	before := g.me.Stats()
	g.me.Input.Walk = true
	g.Run(2 * tick)
	if x := g.me.Last.Get(g.me.Last.Own).X; x == 0 || g.avatar().X != 0 || !g.me.Last.Predicted {
		t.Errorf("two frames after the press the avatar is drawn at %v, and is at %v", x, g.avatar().X)
	}
	g.Run(2 * time.Second)
	after := g.me.Stats()
	if after.Prediction.Rollbacks != before.Prediction.Rollbacks || after.Totals.Predictions < before.Totals.Predictions+100 {
		t.Errorf("from %+v to %+v", before.Prediction, after.Prediction)
	}
}

func TestACorrectionIsSmoothedAndNamed(t *testing.T) {
	g := newGallery(t, darts, netcode.Link{Lag: 75 * ms})
	g.avatar().Speed = 1 // only a field that the step has changed is predicted
	g.Run(tick)
	g.avatar().X, g.avatar().Speed = 0, 0
	g.Run(2 * time.Second)
	last, longest := 0.0, 0.0
	g.me.OnFrame = func(f spriteFrame) {
		x := f.Get(f.Own).X
		last, longest = x, max(longest, math.Abs(x-last))
	}
	g.avatar().X += 30
	g.Run(2 * time.Second)
	if last != 30 || longest > 6 {
		t.Errorf("it came to %v in steps of up to %v", last, longest)
	}
	p := g.me.Stats().Prediction
	if p.Field != "X" || p.Miss != 30 || p.Entity != int32(g.me.Last.Own) || p.Depth < 9 || p.Depth > 13 || p.Entities != 1 || p.Places[0].X != 30 {
		t.Errorf("%+v", p)
	}
}

func TestAPredictedSpawnBecomesTheServers(t *testing.T) {
	g := newGallery(t, darts, netcode.Link{Lag: 75 * ms})
	var seen []netcode.Entity[sprite]
	g.me.OnFrame = func(f spriteFrame) { seen = append(seen, dartsIn(f)...) }
	g.tap()
	g.Run(2 * time.Second)
	if len(seen) < dartLife-1 || len(seen) > dartLife+1 {
		t.Fatalf("a dart that lives %d ticks was drawn %d times", dartLife, len(seen))
	}
	first, last := seen[0], seen[len(seen)-1]
	if first.ID >= 0 || last.ID <= 0 || first.State.Origin != last.State.Origin {
		t.Errorf("it began as %+v and ended as %+v", first, last)
	}
	for i := 1; i < len(seen)-1; i++ {
		if step := seen[i].State.X - seen[i-1].State.X; math.Abs(step-5) > 0.3 {
			t.Errorf("it moved by %v in frame %d", step, i)
		}
	}
	if p := g.me.Stats().Prediction; p.Matched != 1 || p.Withdrawn != 0 {
		t.Errorf("%+v", p)
	}
}

func TestASpawnThatTheServerLacksIsWithdrawn(t *testing.T) {
	g := newGallery(t, darts, distant)
	g.avatar().Reload = 1000
	g.tap()
	g.Run(2 * tick)
	if len(dartsIn(g.me.Last)) != 1 {
		t.Fatal("no dart was predicted")
	}
	g.Run(200 * ms)
	if left := dartsIn(g.me.Last); len(left) != 0 {
		t.Errorf("%+v is still drawn", left)
	}
}

func TestEffectsHappenOnceDespiteRollbacks(t *testing.T) {
	for name, link := range map[string]netcode.Link{"near": {}, "distant": distant, "awful": {Lag: 150 * ms, Jitter: 40 * ms, Loss: 0.2}} {
		t.Run(name, func(t *testing.T) {
			g := newGallery(t, darts, link)
			other := g.Join(over(distant))
			unpredicted := g.Join(netcode.ClientOptions{Settings: netcode.Settings{NoPrediction: true}})
			g.Run(2 * time.Second)
			fired := map[netcode.Origin]bool{}
			g.tick = func() {
				g.avatar().X++ // so that each snapshot disagrees
				for _, e := range g.room.All() {
					if e.Kind == dart {
						fired[e.Origin] = true
					}
				}
			}
			g.me.Input.Fire = true
			g.Run(3 * tick)
			if len(g.me.Events) != 1 {
				t.Errorf("%d bangs right after the press", len(g.me.Events))
			}
			unpredicted.Input.Fire = true
			g.Run(3 * time.Second)
			g.me.Input.Fire, unpredicted.Input.Fire = false, false
			g.Run(3 * time.Second)
			for _, p := range []*nettest.Player[sprite, trigger]{g.me, other, unpredicted} {
				if len(p.Events) != len(fired) {
					t.Errorf("player %d heard %d of %d shots", p.Last.Player, len(p.Events), len(fired))
				}
			}
			if n := g.me.Stats().Prediction.Rollbacks; n < 100 {
				t.Errorf("only %d rollbacks", n)
			}
		})
	}
}

func TestAnEntityPassesBetweenPredictedAndInterpolatedWithoutAJump(t *testing.T) {
	g := newGallery(t, darts, distant)
	id, _ := g.room.Spawn(sprite{Kind: drifter, X: -400, Speed: 3})
	g.Run(500 * ms)
	last, ways := g.me.Last.Get(id).X, []bool{false}
	g.me.OnFrame = func(f spriteFrame) {
		x := f.Get(id).X
		if step := x - last; step < 0.5 || step > 10 { // its lead is some 50
			t.Errorf("it moved by %.1f at %.0f", step, x)
		}
		last, ways = x, append(ways, slices.Contains(f.Ahead, id))
	}
	g.Run(4 * time.Second)
	if ways = slices.Compact(ways); !slices.Equal(ways, []bool{false, true, false}) {
		t.Errorf("it was predicted: %v", ways)
	}
}

func TestMoveAndStepWorkTogether(t *testing.T) {
	both := darts
	both.Move = func(e *sprite, input trigger, _ any) {
		if input.Walk {
			e.X += 0.1
		}
	}
	g := newGallery(t, both, netcode.Link{Lag: 75 * ms})
	g.me.Input.Walk = true
	g.Run(time.Second)
	g.me.Input.Walk = false
	g.Run(time.Second)
	if x := g.me.Last.Get(g.me.Last.Own).X; x != g.avatar().X || x < 123 || g.me.Stats().Totals.Corrections != 0 {
		t.Errorf("drawn at %v, and at %v after %d corrections", x, g.avatar().X, g.me.Stats().Totals.Corrections)
	}
}

func TestPredictionSurvivesAnOutageAPauseAndAReset(t *testing.T) {
	g := newGallery(t, darts, distant)
	g.me.Input = trigger{Walk: true, Fire: true}
	for name, upset := range map[string]func(){
		"outage": func() {
			_ = g.me.Tune(netcode.Settings{Link: netcode.Link{Loss: 1}})
			g.Run(3 * time.Second)
			_ = g.me.Tune(netcode.Settings{Link: distant})
		},
		"pause": func() {
			g.me.FrameRate = 0
			g.Run(6 * time.Second)
			g.me.FrameRate = 60
		},
		"reset": func() {
			g.room.Reset(nil)
			id, _ := g.room.Spawn(sprite{})
			g.room.Players()[0].SetAvatar(id)
		},
	} {
		upset()
		g.Run(5 * time.Second)
		f := g.me.Last
		if lead := f.Get(f.Own).X - g.avatar().X; !f.Predicted || lead < 4 || lead > 30 || len(dartsIn(f)) != dartLife/4 {
			t.Errorf("after the %s the avatar leads by %v, with %d darts", name, lead, len(dartsIn(f)))
		}
	}
}

func TestDartsAreDrawnOnceHoweverSnapshotsCome(t *testing.T) {
	long(t)
	for name, c := range map[string]struct {
		tickRate, crowd int
		options         netcode.ServerOptions
	}{
		"slow ticks":     {tickRate: 10},
		"fast ticks":     {tickRate: 128},
		"rare snapshots": {options: netcode.ServerOptions{Rate: 5}},
		"several parts":  {crowd: 700},
		"thinned":        {crowd: 300, options: netcode.ServerOptions{Budget: 16_000}},
	} {
		t.Run(name, func(t *testing.T) {
			game := darts
			game.TickRate = c.tickRate
			g, luck := newGalleryWith(t, game, distant, c.options), rand.New(rand.NewPCG(1, 1))
			for range c.crowd {
				g.room.Spawn(sprite{Kind: drifter, X: -50_000})
			}
			g.tick = func() {
				for _, e := range g.room.All() {
					if e.Kind == drifter {
						e.Speed = 100 * (luck.Float64() - 0.5)
					}
				}
			}
			g.Run(time.Second)
			frames, lastDrawn := 0, map[netcode.Origin]int{}
			g.me.OnFrame = func(f spriteFrame) {
				frames++
				for _, e := range dartsIn(f) {
					if last := lastDrawn[e.State.Origin]; last != 0 && last != frames-1 {
						t.Fatalf("%+v is in frame %d, and was last in frame %d", e, frames, last)
					}
					lastDrawn[e.State.Origin] = frames
				}
			}
			g.me.Input = trigger{Walk: true, Fire: true}
			g.Run(4 * time.Second)
			if p := g.me.Stats().Prediction; p.Matched < 8 || p.Withdrawn > 0 {
				t.Errorf("%+v", p)
			}
		})
	}
}

func TestAStepThatPanicsOnAClientEndsIt(t *testing.T) {
	game := darts
	game.Step = func(w *spriteWorld) {
		for id := range w.All() {
			if id < 0 {
				panic("no such id")
			}
		}
		stepSprites(w)
	}
	g := newGallery(t, game, distant)
	g.tap()
	g.Run(time.Second)
	if err := g.me.Err(); err == nil || !strings.Contains(err.Error(), "Game.Step panicked") {
		t.Errorf("the client has the error %v", err)
	}
}

// BenchmarkSeen asks where one of 1,000 entities was seen, in both ways.
func BenchmarkSeen(b *testing.B) {
	g := newGallery(b, darts, distant)
	for i := range 1000 {
		g.room.Spawn(sprite{Kind: drifter, X: float64(1000 + i), Speed: 1})
	}
	g.Run(time.Second)
	p := g.room.Players()[0]
	for name, ask := range map[string]func(){"One": func() { g.room.SeenOne(p, 500) }, "All": func() { g.room.Seen(p) }} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				ask()
			}
		})
	}
}

func TestSeenOneAgreesWithSeenAndDoesNotAllocate(t *testing.T) {
	g := newGallery(t, darts, distant)
	g.room.Spawn(sprite{Kind: drifter, X: -300, Speed: 3})
	g.me.Input = trigger{Walk: true, Fire: true}
	p, compared := g.room.Players()[0], 0
	g.tick = func() {
		all := spriteFrame{Entities: g.room.Seen(p)}
		for id := range netcode.ID(60) {
			one, ok := g.room.SeenOne(p, id)
			if want := all.Get(id); ok != (want != nil) || ok && one != *want {
				t.Fatalf("entity %d is %+v, %v; want %+v", id, one, ok, want)
			}
		}
		compared += len(all.Entities)
	}
	g.Run(3 * time.Second)
	if n := testing.AllocsPerRun(10, func() { g.room.SeenOne(p, 2) }); n != 0 || compared < 1000 {
		t.Errorf("%v allocations, %d comparisons", n, compared)
	}
}

// failure is a nettest.T that keeps what it is told.
type failure struct {
	*testing.T
	text string
}

func (f *failure) Fatalf(format string, args ...any) {
	f.text = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestNettestNamesTheFieldThatIsNotDeterministic(t *testing.T) {
	for field, spoil := range map[string]func(*sprite){
		"Speed": func(e *sprite) { e.Speed = rand.Float64() },
		"X":     func(e *sprite) { e.secret++; e.X = e.secret },
	} {
		spoilt, f, done := darts, &failure{T: t}, make(chan struct{})
		spoilt.Step = func(w *spriteWorld) {
			for _, e := range w.All() {
				spoil(e)
			}
		}
		go func() {
			defer close(done)
			newGallery(f, spoilt, netcode.Link{})
		}()
		<-done
		if !strings.Contains(f.text, "not deterministic") || !strings.Contains(f.text, "field "+field+" of entity 1") {
			t.Errorf("for %s the test failed with %q", field, f.text)
		}
	}
}
