package simtest

import (
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func startMoving(t *testing.T, move func(*dot, keys, any), rules func(*room) rules) *network {
	t.Helper()
	changed := game
	changed.Move = move
	return nettest.New(t, changed, rules, nettest.Options{Seed: 1})
}

func TestATapComesWithItsOwnAim(t *testing.T) {
	type gun struct {
		Aim  float64
		Fire bool
	}
	var aimed, hit []float64
	n := nettest.New(t, netcode.Game[dot, gun]{}, func(r *netcode.Room[dot, gun]) netcode.Rules[dot, gun] {
		return netcode.Rules[dot, gun]{Tick: func() {
			if p := r.Players()[0]; p.Fresh() && p.Input().Fire {
				hit = append(hit, p.Input().Aim)
			}
		}}
	}, nettest.Options{})
	p := n.Join(over(poorLink))
	p.FrameRate = 240
	n.Run(2 * time.Second)
	frames := 0
	p.OnFrame = func(frame) {
		frames++
		if p.Input = (gun{Aim: float64(1 + frames%7), Fire: frames%23 == 0 && len(aimed) < 50}); p.Input.Fire {
			aimed = append(aimed, p.Input.Aim)
		}
	}
	if n.Run(7 * time.Second); len(aimed) != 50 || !slices.Equal(aimed, hit) {
		t.Errorf("aimed at %v, and hit %v", aimed, hit)
	}
}

func TestAFieldThatMoveFirstChangesInMidGameDoesNotJump(t *testing.T) {
	n := start(t, onTick(func(r *room, _ int) { r.Get(2).X += 5 }))
	p := join(t, n, netcode.Link{Lag: 20 * ms})
	moves := steps(p, 2)
	p.Input.Walk = 1
	// The rules' 5 px and Move's 2 make 7 a frame. The prediction is 6 frames ahead of the rest.
	if n.Run(time.Second); slices.Max(*moves) > 12 {
		t.Errorf("it moved by %.0f", *moves)
	}
}

func TestAWrongIntegerCountsAsACorrection(t *testing.T) {
	n := startMoving(t, func(d *dot, _ keys, _ any) { d.Tag++ }, onTick(func(r *room, n int) {
		if n == 300 {
			r.Get(2).Tag = 0
		}
	}))
	p := join(t, n, netcode.Link{Lag: 20 * ms})
	before := p.Stats().Totals.Corrections
	if n.Run(2 * time.Second); before != 0 || p.Stats().Totals.Corrections != 1 {
		t.Errorf("%d corrections, then %d", before, p.Stats().Totals.Corrections)
	}
}

func TestAClientThatDrawsNoFramesPlaysAfterAReset(t *testing.T) {
	var walk int8
	behind := true
	n := start(t, with(func(r *room, rules *rules) {
		r.Reset(nil)
		rules.Tick = func() { walk = r.Players()[0].Input().Walk }
		rules.Command = func(p *seat, _ any) { behind = p.Behind() }
	}))
	p := n.Join(netcode.ClientOptions{})
	p.FrameRate = 0
	for range 30 {
		p.SetInput(keys{Walk: 1})
		n.Run(tick)
	}
	if err := p.Send(note{}); err != nil {
		t.Fatal(err)
	}
	if n.Run(3 * tick); walk != 1 || behind {
		t.Errorf("the rules see Walk %d, and a command that is behind: %v", walk, behind)
	}
}

func TestTheAvatarKeepsItsSpeedOnLongRoundTrips(t *testing.T) {
	for _, test := range []struct {
		rate int
		link netcode.Link
	}{
		{60, netcode.Link{Lag: 750 * ms}},
		{60, netcode.Link{Lag: 750 * ms, Jitter: 20 * ms, Loss: 0.05}},
		{20, netcode.Link{Lag: 550 * ms, Jitter: 20 * ms, Loss: 0.05}},
		{1, netcode.Link{Lag: 20 * ms}},
		{1, netcode.Link{Lag: 750 * ms}},
	} {
		var x float64
		n := startWith(t, onTick(func(r *room, _ int) {
			if avatar := r.Get(2); avatar != nil {
				x = avatar.X
			}
		}), netcode.ServerOptions{Rate: test.rate})
		p := n.Join(over(test.link))
		p.Input.Walk = 1
		n.Run(15 * time.Second)
		from, moves := x, steps(p, 2)
		n.Run(20 * time.Second)
		speed, totals := (x-from)/20, p.Stats().Totals
		least, most := slices.Min(*moves), slices.Max(*moves)
		if math.Abs(speed-walkSpeed) > walkSpeed/100.0 || least < 1.9 || most > 2.1 || !p.Last.Predicted || totals.Corrections+totals.Reconnects > 0 {
			t.Errorf("%+v: %.1f px/s on the server, %.2f to %.2f px a frame on screen, and %+v", test, speed, least, most, totals)
		}
	}
}
