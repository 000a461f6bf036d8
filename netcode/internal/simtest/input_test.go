package simtest

import (
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

var poorLink = netcode.Link{Lag: 100 * ms, Jitter: 10 * ms, Loss: 0.05}

func TestOneFrameKeyIsSeenExactlyOnce(t *testing.T) {
	for _, hz := range []float64{60, 240} {
		presses, down := 0, false
		n := start(t, onTick(func(r *room, _ int) {
			for _, p := range r.Players() {
				if p.Input().Fire && !down {
					presses++
				}
				down = p.Input().Fire
			}
		}))
		p := join(t, n, netcode.Link{Lag: 50 * ms, Jitter: 10 * ms, Loss: 0.2, Duplicate: 0.1, Reorder: 0.1})
		p.FrameRate = hz
		frames := 0
		p.OnFrame = func(frame) { frames++; p.Input.Fire = frames%23 == 0 && frames <= 23*200 }
		n.Run(time.Duration(23*200/hz+2) * time.Second)
		if presses != 200 {
			t.Errorf("at %v Hz the server saw %d of 200 presses", hz, presses)
		}
	}
}

func TestInputGoesNeutralWhenItStops(t *testing.T) {
	for name, stop := range map[string]func(*player){
		"the game loop blocks": func(p *player) { p.FrameRate = 0 },
		"the link goes down":   func(p *player) { setLink(t, p, netcode.Link{Loss: 1}) },
	} {
		var input keys
		n := start(t, onTick(func(r *room, _ int) { input = r.Players()[0].Input() }))
		p := join(t, n, netcode.Link{})
		p.Input.Walk = 1
		n.Run(time.Second)
		held := input
		stop(p)
		n.Run(250 * ms)
		if held.Walk != 1 || input != (keys{}) {
			t.Errorf("250 ms after %s, input went from %v to %v", name, held, input)
		}
	}
}

func TestAvatarMovesInTheFirstFrameAfterAKeyPress(t *testing.T) {
	for _, predict := range []bool{true, false} {
		n := start(t, glider)
		p := join(t, n, poorLink)
		tune(t, p, func(s *netcode.Settings) { s.NoPrediction = !predict })
		n.Run(time.Second) // the avatar is handed back smoothly
		p.Input.Walk = 1
		n.Run(tick) // the game loop gives it
		moves := steps(p, p.Last.Own)
		n.Run(time.Second)
		first := slices.IndexFunc(*moves, func(step float64) bool { return step > 0 })
		if predict && first != 0 || !predict && first < 16 || p.Last.Predicted != predict {
			t.Errorf("with prediction %v it first moves in frame %d", predict, first)
		}
	}
}

func TestPredictionIsExactInFreeMovement(t *testing.T) {
	for _, rate := range []int{60, 30, 10} {
		var truth float64
		n := startWith(t, onTick(func(r *room, _ int) { truth = r.Get(2).X }), netcode.ServerOptions{Rate: rate})
		p := join(t, n, poorLink)
		// The path on screen, sampled at each tick, is checked apart from the client's own count.
		p.Input.Walk = 1
		n.Run(time.Second)
		moves := steps(p, p.Last.Own)
		n.Run(5 * time.Second)
		if least, most := slices.Min(*moves), slices.Max(*moves); least < 1.7 || most > 2.1 {
			t.Errorf("at rate %d, steps of 2 px were drawn as %.2f to %.2f px", rate, least, most)
		}
		for i := range 300 {
			p.Input.Walk = int8(i%3 - 1)
			n.Run(time.Duration(50+i%7*40) * ms)
		}
		p.Input.Walk = 0
		n.Run(4 * tick) // the last step is drawn, and the server has yet to make it
		predicted := p.Last.Get(2).X
		n.Run(time.Second)
		if totals := p.Stats().Totals; totals.Predictions < 3400 || totals.Corrections != 0 || predicted != truth {
			t.Errorf("at rate %d, %d of %d predictions were wrong; it stopped at %v on screen and %v on the server",
				rate, totals.Corrections, totals.Predictions, predicted, truth)
		}
	}
}

func TestCorrectionFadesButTeleportDoesNot(t *testing.T) {
	for _, teleport := range []bool{false, true} {
		n := start(t, onTick(func(r *room, n int) {
			if n == 330 {
				r.Get(2).X += 30
				if teleport {
					r.Teleport(2)
				}
			}
		}))
		p := join(t, n, poorLink)
		p.Input.Walk = 1
		n.Run(100 * ms)
		p.Input.Walk = 0
		n.Run(100 * ms)
		before, _ := find(p.Last, 2)
		moves := steps(p, 2)
		n.Run(3 * time.Second)
		after, _ := find(p.Last, 2)
		if largest := slices.Max(*moves); after.X-before.X != 30 || teleport != (largest == 30) || !teleport && largest > 5 {
			t.Errorf("teleport %v: it moved %v px, %v of them in one frame", teleport, after.X-before.X, largest)
		}
	}
}

func TestSendingInputFasterGivesNoSpeed(t *testing.T) {
	var x float64
	n := start(t, onTick(func(r *room, _ int) { x = r.Get(2).X }))
	p := join(t, n, poorLink)
	p.SetDrift(1) // its clock, and so its input, runs at twice the rate
	p.Input.Walk = 1
	n.Run(10 * time.Second)
	if x > 10*walkSpeed || x < 9*walkSpeed {
		t.Errorf("it walked %v px in 10 s, at a speed of %d px/s", x, walkSpeed)
	}
}

func TestInputLagReturnsToItsLevelAfterAnOutage(t *testing.T) {
	var firedAt time.Duration
	n := start(t, onTick(func(r *room, _ int) {
		if r.Players()[0].Input().Fire && firedAt == 0 {
			firedAt = r.Time()
		}
	}))
	p := join(t, n, netcode.Link{Lag: 50 * ms})
	outage(t, n, p, 1500*ms)
	n.Run(5 * time.Second)
	pressedAt := n.Now()
	p.Input.Fire = true
	n.Run(time.Second)
	if lag := firedAt - pressedAt; lag < 50*ms || lag > 50*ms+4*tick {
		t.Errorf("a press takes %v over a link of 50 ms", lag)
	}
}

func TestRulesSeeTheWorldAsThePlayerSawIt(t *testing.T) {
	var byInput, byCommand []float64
	n := start(t, with(func(r *room, rules *rules) {
		glide := rules.Tick
		rules.Tick = func() {
			glide()
			if p := r.Players()[0]; p.Input().Fire && p.Fresh() {
				byInput = append(byInput, r.Seen(p)[0].State.X)
			}
		}
		rules.Command = func(p *seat, _ any) { byCommand = append(byCommand, r.Seen(p)[0].State.X) }
	}))
	p := join(t, n, netcode.Link{Lag: 100 * ms, Jitter: 10 * ms})
	var aimed []float64
	frames := 0
	p.OnFrame = func(f frame) {
		frames++
		if p.Input.Fire = frames%30 == 0 && len(aimed) < 20; p.Input.Fire {
			aimed = append(aimed, f.Entities[0].State.X)
			if err := p.Send(note{}); err != nil {
				t.Error(err)
			}
		}
	}
	n.Run(12 * time.Second)
	within := func(px float64) func(a, b float64) bool {
		return func(a, b float64) bool { return math.Abs(a-b) <= px }
	}
	// An input may carry the next frame's time, if that came before its tick.
	if !slices.EqualFunc(aimed, byCommand, within(0.2)) || !slices.EqualFunc(aimed, byInput, within(glide(tick)+0.2)) {
		t.Errorf("the player saw %.1f; the rules saw %.1f by command and %.1f by input", aimed, byCommand, byInput)
	}
}

func TestRewindIsBounded(t *testing.T) {
	var back float64
	n := start(t, with(func(r *room, rules *rules) {
		rules.Command = func(p *seat, _ any) { back = r.Get(1).X - r.Seen(p)[0].State.X }
	}))
	p := join(t, n, netcode.Link{})
	p.FrameRate = 0 // its screen keeps showing the past
	n.Run(5 * time.Second)
	if err := p.Send(note{}); err != nil {
		t.Fatal(err)
	}
	n.Run(time.Second)
	if most := glide(500 * ms); back > most || back < most-glide(2*tick) {
		t.Errorf("the rules looked back by %v px; the bound is %v", back, most)
	}
}

func TestInputAndCommandsFromAnOldSceneAreTold(t *testing.T) {
	var resetAt, movedAt time.Duration
	var behind []bool
	n := start(t, with(func(r *room, rules *rules) {
		rules.Tick = func() {
			if resetAt == 0 && r.Time() > 5*time.Second {
				r.Reset(nil)
				resetAt = r.Time()
			} else if resetAt > 0 && movedAt == 0 && r.Players()[0].Input().Walk != 0 {
				movedAt = r.Time()
			}
		}
		rules.Command = func(p *seat, _ any) { behind = append(behind, p.Behind()) }
	}))
	p := join(t, n, netcode.Link{Lag: 100 * ms})
	p.Input.Walk = 1
	for range 2 {
		n.Run(time.Second)
		if err := p.Send(note{}); err != nil {
			t.Fatal(err)
		}
	}
	n.Run(time.Second)
	if movedAt-resetAt < 275*ms || !slices.Equal(behind, []bool{true, false}) {
		t.Errorf("input counted %v after the reset; commands were behind: %v", movedAt-resetAt, behind)
	}
}

func TestAnIDThatNamesNothingGivesNoAvatar(t *testing.T) {
	var rock *dot
	n := start(t, func(r *room) rules {
		return rules{Join: func(p *seat) {
			p.SetAvatar(1)
			var id netcode.ID
			if id, rock = r.Spawn(dot{}); id != 1 {
				t.Errorf("the first entity is %d", id)
			}
		}}
	})
	p := join(t, n, netcode.Link{})
	p.Input.Walk = 1
	n.Run(time.Second)
	if p.Last.Own != 0 || rock.X != 0 {
		t.Errorf("the player owns %d, and moved the rock to %v", p.Last.Own, rock.X)
	}
}

func TestAvatarNeitherFallsBackNorSplitsAtItsEnd(t *testing.T) {
	for name, end := range map[string]func(r *room, p *seat){
		"respawn":  func(r *room, p *seat) { r.Remove(2); id, _ := r.Spawn(dot{}); p.SetAvatar(id) },
		"reset":    func(r *room, _ *seat) { r.Reset(nil) },
		"teleport": func(r *room, _ *seat) { *r.Get(2) = dot{X: 1000, Y: 400}; r.Teleport(2) },
	} {
		n := start(t, onTick(func(r *room, n int) {
			if n == 360 {
				end(r, r.Players()[0])
			}
		}))
		p := join(t, n, netcode.Link{Lag: 50 * ms})
		p.Input.Walk = 1
		var last float64
		p.OnFrame = func(f frame) {
			if d := f.Get(2); d != nil {
				if d.X < last || (d.X >= 1000) != (d.Y == 400) || f.Own != 2 {
					t.Errorf("%s: after X %v comes %+v, and Own is %d", name, last, *d, f.Own)
				}
				last = d.X
			}
		}
		if n.Run(3 * time.Second); last < 200 {
			t.Errorf("%s: it got to %v", name, last)
		}
	}
}

func TestTapDuringAnOutageDoesNotFireAfterIt(t *testing.T) {
	n := start(t, onTick(func(r *room, _ int) {
		if r.Players()[0].Input().Fire {
			t.Errorf("it fired at %v", r.Time())
		}
	}))
	p := join(t, n, netcode.Link{})
	setLink(t, p, netcode.Link{Loss: 1})
	for _, fire := range []bool{false, true, false} {
		p.Input.Fire = fire
		n.Run(3 * time.Second)
	}
	setLink(t, p, netcode.Link{})
	if n.Run(5 * time.Second); p.Last.State != netcode.Playing {
		t.Error(p.Last.State)
	}
}

func TestSeenHidesWhatThePlayerCouldNotSee(t *testing.T) {
	type spy struct {
		X    float64
		team int
	}
	var seen []netcode.Entity[spy]
	n := nettest.New(t, netcode.Game[spy, keys]{}, func(r *netcode.Room[spy, keys]) netcode.Rules[spy, keys] {
		r.Spawn(spy{team: 2})
		r.Spawn(spy{team: 1})
		return netcode.Rules[spy, keys]{
			Visible: func(p *seat, s *spy) bool { return s.team == p.ID() },
			Tick:    func() { seen = r.Seen(r.Players()[0]) },
		}
	}, nettest.Options{})
	p := n.Join(netcode.ClientOptions{})
	if n.Run(time.Second); len(seen) != 1 || !slices.Equal(seen, p.Last.Entities) {
		t.Errorf("the screen has %v, and Seen %v", p.Last.Entities, seen)
	}
}
