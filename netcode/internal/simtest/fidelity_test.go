package simtest

import (
	"fmt"
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// These tests check that the host loses and bends nothing of what the rules do.

func TestSmallChangesAddUpBesideAStep(t *testing.T) {
	stepped := game
	stepped.Move, stepped.Step = nil, func(w *netcode.World[dot, keys]) {
		for _, e := range w.All() {
			e.Y++
		}
	}
	var e *dot
	ticks := 0
	n := nettest.New(t, stepped, func(r *room) netcode.Rules[dot, keys] {
		_, e = r.Spawn(dot{})
		return netcode.Rules[dot, keys]{Tick: func() { e.X, ticks = e.X+1e-4, ticks+1 }}
	}, nettest.Options{})
	n.Join(netcode.ClientOptions{})
	n.Run(2 * time.Second)
	if ticks < 100 || math.Abs(e.X-float64(ticks)*1e-4) > 1e-9 || e.Y != float64(ticks) {
		t.Errorf("after %d ticks: %+v", ticks, *e)
	}
}

func TestSmallChangesToAnAvatarAddUp(t *testing.T) {
	type hero struct{ X, Speed, Health, Shield float64 }
	heroes := netcode.Game[hero, keys]{Move: func(h *hero, k keys, _ any) {
		h.Speed = h.Speed*0.3 + float64(k.Walk)*1.2345
		h.X += h.Speed
	}}
	var avatar *hero
	n := nettest.New(t, heroes, func(r *netcode.Room[hero, keys]) netcode.Rules[hero, keys] {
		ticks := 0
		return netcode.Rules[hero, keys]{
			Join: func(p *seat) {
				var id netcode.ID
				id, avatar = r.Spawn(hero{})
				p.SetAvatar(id)
			},
			Tick: func() {
				if avatar != nil && ticks < 5*netcode.TickRate {
					ticks++
					avatar.Health += 1.0 / 600
					avatar.Shield += 1.0 / 480
				}
			},
		}
	}, nettest.Options{})
	p := n.Join(over(netcode.Link{Lag: 50 * ms}))
	for _, walk := range []int8{1, 0, -1, 1, 0, 0} {
		p.Input.Walk = walk
		n.Run(time.Second)
	}
	if math.Abs(avatar.Health-0.5) > 1e-9 || math.Abs(avatar.Shield-0.625) > 1e-9 || avatar.X < 50 {
		t.Errorf("the avatar is %+v", *avatar)
	}
	if avatar.Speed != 0 {
		t.Errorf("Move has left a speed of %v that the client does not have", avatar.Speed)
	}
	if totals := p.Stats().Totals; totals.Corrections > 0 || totals.Predictions < 300 {
		t.Errorf("%d of %d predictions were corrected", totals.Corrections, totals.Predictions)
	}
}

func TestStragglerCatchesUpUnderASmallBudget(t *testing.T) {
	long(t)
	const resting, budget = 1500, 8000
	for _, link := range []netcode.Link{{}, {Lag: 150 * ms, Jitter: 10 * ms, Loss: 0.1}} {
		var began time.Duration
		n := startWith(t, func(r *room) rules {
			began = r.Time()
			made := glider(r)
			for i := range resting {
				x, y := orbit(i, 0)
				r.Spawn(dot{X: x, Y: y, Tag: int32(i)})
			}
			return made
		}, netcode.ServerOptions{Budget: budget, AlwaysOn: true})
		n.Run(2 * time.Second)
		p := n.Join(over(link))
		p.FrameRate = 4
		wantCaughtUp := func(after string) {
			t.Helper()
			n.Run(5 * time.Second) // one pass takes about 3
			before := p.Stats().Totals
			n.Run(time.Second)
			totals := p.Stats().Totals
			mover, _ := find(p.Last, 1)
			off, bytes := math.Abs(mover.X-glide(p.Last.Time-began)), totals.BytesIn-before.BytesIn
			if off > 0.1 || len(p.Last.Entities) != resting+2 || totals.Withheld > before.Withheld || bytes > budget*2/3 {
				t.Errorf("after %s on %+v: the mover is %.1f off, %d entities take %d B/s, %d snapshots were thinned",
					after, link, off, len(p.Last.Entities), bytes, totals.Withheld-before.Withheld)
			}
		}
		wantCaughtUp("a late join")
		outage(t, n, p, 1200*ms)
		wantCaughtUp("an outage")
	}
}

func TestShortLivesAndLastStepsAreDrawn(t *testing.T) {
	for _, rate := range []int{60, 20} {
		for life := range 4 { // in ticks
			var id netcode.ID
			n := startWith(t, onTick(func(r *room, n int) {
				if n == 301 {
					id, _ = r.Spawn(dot{Tag: 99})
				}
				if d := r.Get(id); d != nil {
					if d.X += 10; n == 301+life {
						r.Remove(id)
						d.X = -1 // too late to count
					}
				}
			}), netcode.ServerOptions{Rate: rate})
			p := join(t, n, netcode.Link{Lag: 30 * ms})
			p.FrameRate = 144
			last := 0.0
			p.OnFrame = func(f frame) {
				if d, there := find(f, id); there {
					last = d.X
				}
			}
			n.Run(2 * time.Second)
			if want := float64(10 * (life + 1)); last != want || len(p.Last.Entities) != 2 {
				t.Errorf("at %d Hz a life of %d ticks was last drawn at %v, not %v; left are %v", rate, life, last, want, p.Last.Entities)
			}
		}
	}
}

func TestLastStepShowsNothingThatIsHidden(t *testing.T) {
	secrets := map[*dot]*bool{}
	n := start(t, func(r *room) rules {
		made := onTick(func(r *room, n int) {
			id, d := r.Spawn(dot{Tag: 99})
			if n%2 == 0 { // or else the rule panics on it
				secrets[d] = new(true)
			}
			r.Remove(id)
		})(r)
		made.Visible = func(_ *seat, d *dot) bool { return d.Tag != 99 || !*secrets[d] }
		return made
	})
	p := join(t, n, netcode.Link{})
	p.OnFrame = func(f frame) {
		if len(f.Entities) != 2 {
			t.Fatalf("%v", f.Entities)
		}
	}
	n.Run(time.Second)
}

func TestAbsentPlayersAvatarIsHiddenUnlessTheRulesShowIt(t *testing.T) {
	for _, show := range []bool{false, true} {
		n := start(t, with(func(r *room, rules *rules) {
			rules.ShowAway = show
			rules.Leave = func(p *seat) { r.Get(p.Avatar()).X++; r.Remove(p.Avatar()) }
		}))
		ann, bob := join(t, n, netcode.Link{}), join(t, n, netcode.Link{})
		setLink(t, bob, netcode.Link{Loss: 1})
		n.Run(6 * time.Second)
		drawn := false
		ann.OnFrame = func(f frame) { drawn = drawn || f.Get(3) != nil }
		if n.Run(41 * time.Second); drawn != show || len(ann.Last.Entities) != 2 {
			t.Errorf("with ShowAway %v the avatar was drawn: %v; left are %v", show, drawn, ann.Last.Entities)
		}
	}
}

func TestSeenHasTheOwnAvatarWhereItWasDrawn(t *testing.T) {
	const step = walkSpeed / netcode.TickRate
	var worst float64
	judged := 0
	n := start(t, with(func(r *room, rules *rules) {
		rules.Command = func(p *seat, command any) {
			for _, e := range r.Seen(p) {
				if e.ID == p.Avatar() {
					judged++
					worst = max(worst, math.Abs(e.State.X-float64(command.(note).N)))
				}
			}
		}
	}))
	p := join(t, n, netcode.Link{Lag: 75 * ms})
	p.Input.Walk = 1
	for range 20 {
		n.Run(110 * ms)
		f := p.Frame()
		if err := p.Send(note{N: int(f.Get(f.Own).X)}); err != nil {
			t.Fatal(err)
		}
	}
	// A command does not wait in the queue of inputs, so it is up to that many steps ahead.
	if n.Run(time.Second); judged != 20 || worst > 3*step {
		t.Errorf("in %d commands the avatar was up to %v from where it was drawn", judged, worst)
	}
}

func TestPlayerKickedOnJoiningGetsOnlyTheReason(t *testing.T) {
	n := start(t, with(func(r *room, rules *rules) {
		r.Reset(stage{"secret"})
		r.Publish(score{7})
		rules.Join = func(p *seat) {
			r.Emit(news{1})
			r.Kick(p, "banned")
			r.Emit(news{2})
		}
	}))
	p := n.Join(over(netcode.Link{Lag: 20 * ms}))
	n.Run(time.Second)
	wantEnded(t, p, netcode.ErrKicked, "banned")
	if got := fmt.Sprint(p.Events, p.Last.Setup, p.Last.Player); got != "[] <nil> 0" {
		t.Errorf("the player got the events, set-up and id %s", got)
	}
}

func TestTickTimeIsRealTimeOnTheFakeClockToo(t *testing.T) {
	n := start(t, onTick(func(_ *room, n int) {
		if n == 1 {
			time.Sleep(5 * ms)
		}
	}))
	if join(t, n, netcode.Link{}); n.Server.Stats().TickTime < 5*ms {
		t.Errorf("%+v", n.Server.Stats())
	}
}

func TestSnapshotsStayCompressedOnASatellitesRoundTrip(t *testing.T) {
	const dots = 200
	lane := func(i int32, t time.Duration) float64 { return float64(i%50)*13.7*t.Seconds() + float64(i) }
	bytesOver := func(link netcode.Link) int64 {
		n := start(t, func(r *room) rules {
			for i := range int32(dots) {
				r.Spawn(dot{Y: float64(3 * i), Tag: i})
			}
			return rules{Tick: func() {
				for _, d := range r.All() {
					d.X = lane(d.Tag, r.Time())
				}
			}}
		})
		p := n.Join(over(link))
		p.FrameRate = 4
		n.Run(10 * time.Second)
		before := p.Stats().Totals
		n.Run(5 * time.Second)
		for _, e := range p.Last.Entities {
			if off := math.Abs(e.State.X - lane(e.State.Tag, p.Last.Time)); off > 0.1 {
				t.Fatalf("%+v: dot %d is %.1f off", link, e.State.Tag, off)
			}
		}
		totals := p.Stats().Totals
		if len(p.Last.Entities) != dots || totals.Withheld > before.Withheld {
			t.Errorf("%+v: %d dots, and %d snapshots withheld", link, len(p.Last.Entities), totals.Withheld-before.Withheld)
		}
		return (totals.BytesIn - before.BytesIn) / 5
	}
	// At 0.8 s the baselines are still ordinary ones.
	usual := bytesOver(netcode.Link{Lag: 400 * ms})
	for _, link := range []netcode.Link{{Lag: 460 * ms}, {Lag: 750 * ms}, {Lag: 750 * ms, Jitter: 20 * ms, Loss: 0.05}} {
		bytes := bytesOver(link)
		if t.Logf("%+v: %d B/s, and %d at 0.8 s", link, bytes, usual); bytes > usual*5/4 {
			t.Error("that is too many")
		}
	}
}
