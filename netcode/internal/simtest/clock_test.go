package simtest

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func TestPictureIsTheDelayBehindArrivals(t *testing.T) {
	for _, lag := range []time.Duration{0, 50 * ms, 200 * ms} {
		n := start(t, glider)
		p, mean := join(t, n, netcode.Link{Lag: lag, Jitter: lag / 5}), time.Duration(0)
		for range 100 { // the clock wanders with the jitter
			n.Run(100 * ms)
			mean += (n.Now() - p.Frame().Time) / 100
		}
		if (mean - lag - 75*ms).Abs() > 10*ms {
			t.Errorf("at a lag of %v the picture is %v behind the host", lag, mean)
		}
	}
}

func TestLossRarelyStarvesAFrame(t *testing.T) {
	long(t)
	for loss, most := range map[float64]float64{0.1: 0.001, 0.2: 0.005} {
		n := start(t, glider)
		p := join(t, n, netcode.Link{Lag: 50 * ms, Jitter: 10 * ms, Loss: loss})
		before := p.Stats().Totals
		n.Run(10 * time.Minute)
		share := starvedShare(p, before)
		t.Logf("%.0f%% loss: %.3f%% starved", 100*loss, 100*share)
		if share > most {
			t.Errorf("at %.0f%% loss %.3f%% of frames starved", 100*loss, 100*share)
		}
	}
}

func TestDelayHoldsForAnHourOnABadCrystal(t *testing.T) {
	long(t)
	for _, drift := range []float64{0.01, -0.01} {
		n := start(t, glider)
		p := join(t, n, netcode.Link{})
		p.SetDrift(drift)
		p.Input.Walk = 1
		for range 60 {
			n.Run(time.Minute)
			wantBehind(t, n, p, 75*ms)
		}
		if totals := p.Stats().Totals; totals.StarvedFrames+totals.ClockJumps+totals.Corrections > 0 {
			t.Errorf("drift %v: %+v", drift, totals)
		}
	}
}

func TestOneFrameASecondNeedsNoJump(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{Lag: 30 * ms, Jitter: 5 * ms})
	neverBackwards(t, p)
	p.FrameRate = 1
	n.Run(10 * time.Second)
	p.FrameRate = 60
	n.Run(2 * time.Second)
	wantBehind(t, n, p, 105*ms)
	if jumps := p.Stats().Totals.ClockJumps; jumps > 1 {
		t.Errorf("%d jumps", jumps)
	}
}

func TestStepsAreEvenOnAnyDisplay(t *testing.T) {
	for _, hz := range []float64{30, 60, 144, 240} {
		for _, own := range []bool{false, true} {
			t.Run(fmt.Sprint(hz, " Hz, own avatar: ", own), func(t *testing.T) {
				n := start(t, glider)
				p := join(t, n, netcode.Link{Lag: 50 * ms, Jitter: 10 * ms, Loss: 0.05})
				p.FrameRate, p.Input.Walk = hz, 1
				n.Run(3 * time.Second)
				id := netcode.ID(1)
				if own {
					id = p.Last.Own
				}
				moves := steps(p, id)
				n.Run(20 * time.Second)
				want := glideSpeed / hz
				if least, most := slices.Min(*moves), slices.Max(*moves); least < 0.95*want || most > 1.05*want {
					t.Errorf("steps are from %.3f to %.3f px; want %.3f ± 5%%", least, most, want)
				}
			})
		}
	}
}

func TestClockFollowsALinkThatChanges(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{Lag: 20 * ms})
	neverBackwards(t, p)
	for _, lag := range []time.Duration{60 * ms, 160 * ms, 20 * ms} {
		setLink(t, p, netcode.Link{Lag: lag})
		n.Run(4 * time.Second)
		wantBehind(t, n, p, lag+75*ms)
	}
	if jumps := p.Stats().Totals.ClockJumps; jumps > 0 {
		t.Errorf("%d jumps for changes that a change of speed covers", jumps)
	}
	for _, lag := range []time.Duration{420 * ms, 10 * ms} {
		setLink(t, p, netcode.Link{Lag: lag})
		n.Run(8 * time.Second) // the host first probes whether the longer path is a queue
		wantBehind(t, n, p, lag+75*ms)
	}
}

func TestStarvedPictureCarriesOnHoldsAndRecoversGently(t *testing.T) {
	for _, test := range []struct {
		outage time.Duration
		most   float64 // times the usual step
	}{{150 * ms, 1.15}, {300 * ms, 1.15}, {500 * ms, 5}} {
		n := start(t, glider)
		p := join(t, n, netcode.Link{})
		moves := steps(p, 1)
		last := n.Now()
		outage(t, n, p, test.outage)
		if held := p.Frame(); !held.Starved || (held.Time-last-50*ms).Abs() > tick {
			t.Errorf("the picture holds %v after the last snapshot, starved: %v", held.Time-last, held.Starved)
		}
		n.Run(4 * time.Second)
		wantBehind(t, n, p, 75*ms)
		if least, most := slices.Min(*moves), slices.Max(*moves); least < 0 || most > test.most*glide(tick) {
			t.Errorf("around an outage of %v, steps are from %.2f to %.2f px", test.outage, least, most)
		}
	}
}

func TestWrongGuessIsTakenBackGradually(t *testing.T) {
	direction := 1.0
	n := start(t, func(r *room) rules {
		_, d := r.Spawn(dot{})
		return rules{Tick: func() { d.X += 2 * direction }}
	})
	p := join(t, n, netcode.Link{})
	moves := steps(p, 1)
	direction = -1 // unseen, so the picture carries on the wrong way, 12 px off in the end
	outage(t, n, p, 200*ms)
	n.Run(time.Second)
	if worst := slices.Min(*moves); worst < -4.2 {
		t.Errorf("a step of %.1f px, where 2 is usual", worst)
	}
}

func TestHostHiccupLeavesTheClockAlone(t *testing.T) {
	for _, stall := range []time.Duration{40 * ms, 200 * ms, time.Second} {
		n := start(t, glider)
		p := join(t, n, netcode.Link{Lag: 20 * ms})
		neverBackwards(t, p)
		n.Stall(stall)
		n.Run(stall + 3*time.Second)
		wantBehind(t, n, p, 95*ms)
		if totals := p.Stats().Totals; totals.Dropped > 0 || stall < 50*ms && totals.StarvedFrames > 0 {
			t.Errorf("after a stall of %v: %+v", stall, totals)
		}
	}
}

func TestLateTicksAreCountedByHowLate(t *testing.T) {
	n := start(t, glider)
	join(t, n, netcode.Link{})
	before := n.Server.Stats().LateTicks
	n.Stall(60 * ms) // three or four ticks, of which the first is 43 to 60 ms late
	n.Run(time.Second)
	late := n.Server.Stats().LateTicks
	if before != [8]int64{} || late[0] < 3 || late[0] > 4 || late[5] < 1 || late[5] > 2 || late[6] != 0 {
		t.Errorf("%v before the stall, and %v after it", before, late)
	}
}

func TestCountersMayStartAnywhere(t *testing.T) {
	run := func(uptime time.Duration) (xs []float64) {
		n := nettest.New(t, game, glider, nettest.Options{Seed: 3, Uptime: uptime})
		p := n.Join(over(netcode.Link{Lag: 40 * ms, Jitter: 10 * ms, Loss: 0.1, Reorder: 0.1}))
		p.Input.Walk = 1
		p.OnFrame = func(f frame) {
			for _, e := range f.Entities {
				xs = append(xs, e.State.X, (f.Time - uptime).Seconds())
			}
		}
		n.Run(20 * time.Second)
		return xs
	}
	want := run(0)
	const second = time.Second
	for name, uptime := range map[string]time.Duration{
		"tick 2^16": (1<<16/60 - 5) * second, "tick 2^32": (1<<32/60 - 5) * second,
		"ms 2^31": (1<<31/1000 - 5) * second, "ms 2^32": (1<<32/1000 - 5) * second, "6 months": 183 * 24 * time.Hour,
	} {
		if len(want) < 2000 || !slices.EqualFunc(run(uptime), want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("starting just below %s gives other frames than starting at zero", name)
		}
	}
}

func TestAutoDelayFitsTheLink(t *testing.T) {
	n := start(t, glider)
	p := n.Join(netcode.ClientOptions{Settings: netcode.Settings{AutoDelay: true, Link: netcode.Link{Lag: 100 * ms}}})
	n.Run(5 * time.Second)
	if s := p.Stats(); s.Delay >= 45*ms || s.Totals.StarvedFrames > 0 {
		t.Errorf("on a clean link the delay is %v, with %d starved frames", s.Delay, s.Totals.StarvedFrames)
	}

	before := p.Stats().Totals
	setLink(t, p, netcode.Link{Lag: 100 * ms, Jitter: 60 * ms, Loss: 0.05})
	n.Run(time.Minute)
	t.Logf("±60 ms: delay %v, %.2f%% starved", p.Stats().Delay, 100*starvedShare(p, before))
	if share := starvedShare(p, before); share >= 0.01 {
		t.Errorf("with ± 60 ms of jitter %.2f%% of frames starved", 100*share)
	}

	setLink(t, p, netcode.Link{Lag: 100 * ms})
	n.Run(16 * time.Second) // the least RTT has risen, so the host probes before the delay's 8 seconds begin
	if delay := p.Stats().Delay; delay >= 45*ms {
		t.Errorf("the link is clean again, and the delay is still %v", delay)
	}
}
