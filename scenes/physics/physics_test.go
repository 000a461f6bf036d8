package physics

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/physics"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

// table is a room whose bodies a test may set up.
type table struct {
	*scenetest.Stage
	*bin
}

func newTable(t *testing.T, options scenetest.Options) *table {
	t.Helper()
	tb, s := &table{}, Scene()
	s.Start = func(room *scene.Room, config scene.Config) scene.Rules {
		tb.bin = newBin(room, config)
		return tb.rules()
	}
	tb.Stage = scenetest.New(t, s, options)
	return tb
}

// oneBall returns a table with a ball that never drops in again.
func oneBall(t *testing.T) *table {
	t.Helper()
	tb := newTable(t, scenetest.Options{Entities: 1})
	tb.AfterTick = func(*scene.Room) { tb.sinceDrop = 0 }
	return tb
}

func at(x, y float64, press bool) scene.Input {
	return scene.Input{Pointing: true, PointX: x, PointY: y, Press: press}
}

// seize has a player press on the first body, where it is drawn.
func (tb *table) seize(p *scenetest.Player) {
	p.OnFrame = func(frame scene.Frame) {
		body := frame.Entities[0].State
		p.Input, p.OnFrame = at(body.X, body.Y, true), nil
	}
	tb.Run(100 * time.Millisecond)
}

func TestAPressOnTheDrawnCentreOfAFastBodyGrabsIt(t *testing.T) {
	var presses, grabs, nearNow int
	for seed := range uint64(3) {
		tb := newTable(t, scenetest.Options{Seed: seed, Entities: 1})
		p := tb.Enter(scenetest.Link(200*time.Millisecond, 0.05))
		// The body goes round a circle at 300 px/s, whatever is done to it.
		held := false
		tb.AfterTick = func(room *scene.Room) {
			it, pointer := tb.items[0], tb.Shapes(scene.Pointer)
			sin, cos := math.Sincos(room.Time().Seconds() * 300 / 180)
			it.body.Place(physics.Vec{X: 350 + 180*cos, Y: 220 + 180*sin}, 0)
			it.show()
			if it.holds > 0 && !held {
				if grabs++; math.Hypot(pointer[0].X-it.shape.X, pointer[0].Y-it.shape.Y) < bodySize+slack {
					nearNow++
				}
			}
			held, tb.sinceDrop = it.holds > 0, 0
		}
		tb.Run(2 * time.Second)
		frames := 0
		p.OnFrame = func(frame scene.Frame) {
			body := frame.Entities[0].State
			if frames++; frames%17 == 0 {
				presses++
			}
			p.Input = at(body.X, body.Y, frames%17 == 0)
		}
		tb.Run(40 * time.Second)
		p.OnFrame = func(scene.Frame) { p.Input.Press = false }
		tb.Run(time.Second)
	}
	t.Logf("%d of %d presses grabbed; %d were on the body as it then was", grabs, presses, nearNow)
	if presses < 400 || grabs*100 < presses*99 || grabs > presses || nearNow > 0 {
		t.Error("want at least 99%, and all thanks to lag compensation")
	}
}

func TestABodyIsDraggedAndThrownInEveryonesSight(t *testing.T) {
	tb := oneBall(t)
	p, other := tb.Enter(netcode.Link{}), tb.Enter(netcode.Link{})
	tb.Run(1200 * time.Millisecond)
	tb.seize(p)
	p.Input = at(100, 100, true)
	tb.Run(2 * time.Second)
	kinds := map[scene.Kind]bool{}
	for _, e := range other.Last.Entities {
		if s := e.State; math.Hypot(s.X-100, s.Y-100) < 5 && s.Size > 0 {
			kinds[s.Kind] = true
		}
	}
	if !kinds[scene.Ball] || !kinds[scene.Grip] || !kinds[scene.Pointer] {
		t.Fatalf("the other player sees %+v", other.Last.Entities)
	}
	p.OnFrame = func(scene.Frame) {
		p.Input.PointX += 10
		p.Input.Press = p.Input.PointX < 220
	}
	tb.Run(450 * time.Millisecond)
	if x := tb.items[0].shape.X; x < 290 || len(tb.Shapes(scene.Grip)) > 0 {
		t.Errorf("let go at 220, it has flown to %v, with %d grips", x, len(tb.Shapes(scene.Grip)))
	}
}

func TestTwoPlayersTugAtOneBodyUntilOneIsGone(t *testing.T) {
	for name, vanish := range map[string]func(*scenetest.Player){
		"leaves":      func(p *scenetest.Player) { _ = p.Close() },
		"goes silent": func(p *scenetest.Player) { p.Freeze(time.Minute) },
	} {
		tb := oneBall(t)
		left, right := tb.Enter(netcode.Link{}), tb.Enter(netcode.Link{})
		tb.Run(1200 * time.Millisecond)
		tb.seize(left)
		tb.Run(time.Second)
		tb.seize(right)
		left.Input, right.Input = at(250, 200, true), at(450, 200, true)
		tb.Run(3 * time.Second)
		body := tb.items[0].shape
		if math.Abs(body.X-350) > 10 || len(tb.Shapes(scene.Grip)) != 2 {
			t.Fatalf("in the tug the body is %+v", *body)
		}
		vanish(left)
		tb.Run(time.Second)
		if math.Abs(body.X-450) > 5 || len(tb.Shapes(scene.Grip)) != 1 {
			t.Errorf("after one %s the body is %+v", name, *body)
		}
	}
}

func TestAPressOnEmptySpacePullsEverythingOnceAndRipplesForAll(t *testing.T) {
	tb := newTable(t, scenetest.Options{})
	p, other := tb.Enter(netcode.Link{}), tb.Enter(netcode.Link{})
	effects := scenetest.Collect[scene.Effect](other)
	distance := func() (mean float64) {
		for _, it := range tb.items {
			mean += math.Hypot(it.shape.X-350, it.shape.Y-100) / usualBodies
		}
		return mean
	}
	tb.Run(5 * time.Second)
	before := distance()
	p.Input = at(350, 100, true)
	tb.Run(400 * time.Millisecond)
	if nearer := before - distance(); nearer < 30 {
		t.Errorf("the bodies came %.0f px nearer", nearer)
	}
	// Still held, through an outage.
	for _, loss := range []float64{1, 0} {
		if err := p.Tune(netcode.Settings{Link: netcode.Link{Loss: loss}}); err != nil {
			t.Fatal(err)
		}
		tb.Run(time.Second)
	}
	want := scene.Effect{Kind: scene.Ripple, X: 350, Y: 100, Player: p.Last.Player, Strength: 1}
	if len(*effects) != 1 || (*effects)[0] != want {
		t.Errorf("got %+v, want %+v alone", *effects, want)
	}
}

func TestAFloodOfPressesIsCutDown(t *testing.T) {
	for players, most := range map[int]int{1: 51, 20: 330} {
		tb := newTable(t, scenetest.Options{Entities: 1})
		for range players {
			p := tb.Enter(netcode.Link{})
			p.OnFrame = func(scene.Frame) { p.Input = at(10, 10, !p.Input.Press) }
		}
		effects := scenetest.Collect[scene.Effect](tb.Enter(netcode.Link{}))
		tb.Run(5 * time.Second)
		if n := len(*effects); n > most || n < most*3/4 {
			t.Errorf("%d players made %d effects in 5 s, want nearly %d", players, n, most)
		}
	}
}

func TestABodyDropsInTwiceASecondAndIsNeverDrawnOnItsWayUp(t *testing.T) {
	tb := newTable(t, scenetest.Options{})
	p := tb.Enter(scenetest.Link(100*time.Millisecond, 0.1))
	tb.Run(3 * time.Second)
	if balls, boxes := len(tb.Shapes(scene.Ball)), len(tb.Shapes(scene.Box)); balls != 50 || boxes != 50 {
		t.Errorf("%d balls and %d boxes", balls, boxes)
	}
	last, drops := map[netcode.ID]float64{}, 0
	p.OnFrame = func(frame scene.Frame) {
		for _, e := range frame.Entities {
			if y := e.State.Y; last[e.ID]-y > 30 {
				if drops++; y > -bodySize {
					t.Errorf("a body leapt from %v to %v", last[e.ID], y)
				}
			}
			last[e.ID] = e.State.Y
		}
	}
	tb.Run(10 * time.Second)
	if drops < 19 || drops > 21 {
		t.Errorf("%d drops in 10 s, want 20", drops)
	}
}

func TestTheBotClicksOnEmptySpaceEveryTwoSeconds(t *testing.T) {
	scenetest.Long(t)
	for _, rate := range []float64{10, 60} {
		tb := newTable(t, scenetest.Options{})
		p := tb.Bot(tb.Enter(scenetest.Link(100*time.Millisecond, 0)))
		p.FrameRate = rate
		tb.Run(3 * time.Second)
		effects := scenetest.Collect[scene.Effect](p)
		tb.Run(20 * time.Second)
		for _, e := range *effects {
			if e.Kind != scene.Ripple {
				t.Errorf("at %v frames a second the bot made %+v", rate, e)
			}
		}
		if len(*effects) != 10 {
			t.Errorf("at %v frames a second it clicked %d times in 20 s", rate, len(*effects))
		}
	}
}
