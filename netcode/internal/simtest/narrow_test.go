package simtest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

const kbit = 1000

// jostle is n dots that jostle, so that each costs some two bytes a snapshot, and an avatar
// for each player. A hundred take about 140 kbit/s.
func jostle(n int) func(*room) rules {
	return func(r *room) rules {
		made := glider(r)
		for i := range n {
			r.Spawn(dot{Tag: int32(-1 - i)})
		}
		made.Tick = func() {
			for _, d := range r.All() {
				if i := float64(d.Tag); i < 0 {
					d.X, d.Y = -10*i+40*math.Sin(i+9*r.Time().Seconds()), 40*math.Sin(i*i+7*r.Time().Seconds())
				}
			}
		}
		return made
	}
}

// outcome is what a player got over some time.
type outcome struct {
	age       time.Duration // of the picture, 95th percentile
	starved   float64       // share of frames
	snapshots float64       // a second
	kbits     float64       // of payload, a second
}

func (o outcome) String() string {
	return fmt.Sprintf("%d ms old, %.1f%% starved, %.0f snapshots and %.0f kbit a second", o.age.Milliseconds(), 100*o.starved, o.snapshots, o.kbits)
}

func observe(n *network, p *player, d time.Duration) outcome {
	var ages []time.Duration
	p.OnFrame = func(f frame) { ages = append(ages, n.Now()-f.Time) }
	before := p.Stats().Totals
	n.Run(d)
	p.OnFrame = nil
	after := p.Stats().Totals
	slices.Sort(ages)
	return outcome{
		ages[len(ages)*95/100], starvedShare(p, before),
		float64(after.Snapshots-before.Snapshots) / d.Seconds(), float64(after.BytesIn-before.BytesIn) * 8 / kbit / d.Seconds(),
	}
}

func TestANarrowLineGetsLessNotLater(t *testing.T) {
	long(t)
	for _, test := range []struct {
		dots int
		link netcode.Link
	}{
		{100, netcode.Link{Bandwidth: 112 * kbit, Queue: time.Second}},
		{100, netcode.Link{Bandwidth: 112 * kbit, Queue: 100 * ms}},
		{100, netcode.Link{Bandwidth: 112 * kbit, Queue: time.Second, Jitter: 10 * ms, Loss: 0.02}},
		{100, netcode.Link{Bandwidth: 56 * kbit, Queue: time.Second}},
		{100, netcode.Link{Bandwidth: 56 * kbit, Queue: 20 * ms}},
		{300, netcode.Link{Bandwidth: 200 * kbit, Queue: 2 * time.Second}},
	} {
		t.Run(fmt.Sprint(test.dots, " dots on ", test.link.Bandwidth, " behind ", test.link.Queue), func(t *testing.T) {
			n, wide := start(t, jostle(test.dots)), netcode.Link{Lag: 20 * ms}
			p := join(t, n, wide)
			p.Input.Walk = 1
			before := observe(n, p, time.Second)
			test.link.Lag = wide.Lag
			setLink(t, p, test.link)
			n.Run(6 * time.Second)
			narrow, stats := observe(n, p, 10*time.Second), p.Stats()
			t.Logf("wide: %v; narrow: %v; estimate %d, delay %v", before, narrow, stats.Bandwidth, stats.Delay)
			if narrow.age > 300*ms || narrow.starved > 0.03 || narrow.kbits*kbit < 0.6*float64(test.link.Bandwidth) {
				t.Errorf("on the narrow line: %v", narrow)
			}
			if math.Abs(float64(stats.Bandwidth)/float64(test.link.Bandwidth)-1) > 0.25 || !strings.Contains(stats.Verdict, "line carries about") {
				t.Errorf("the estimate is %d, and the verdict %q", stats.Bandwidth, stats.Verdict)
			}
			setLink(t, p, wide)
			n.Run(9 * time.Second)
			after, stats := observe(n, p, time.Second), p.Stats()
			if after.snapshots < 59 || after.age > before.age+10*ms || stats.Delay != netcode.DefaultDelay || stats.Bandwidth != 0 || stats.Totals.Reconnects > 0 {
				t.Errorf("after widening: %v, with a delay of %v and an estimate of %d", after, stats.Delay, stats.Bandwidth)
			}
		})
	}
}

func TestLossAndALongerPathAreNotCongestion(t *testing.T) {
	long(t)
	for _, link := range []netcode.Link{
		{Lag: 20 * ms, Loss: 0.2},
		{Lag: 320 * ms},
		{Lag: 320 * ms, Jitter: 10 * ms, Loss: 0.2},
		{Lag: 150 * ms, Jitter: 60 * ms, Loss: 0.15, Burst: 2},
	} {
		n := start(t, jostle(20))
		p := join(t, n, netcode.Link{Lag: 20 * ms})
		setLink(t, p, link)
		n.Run(40 * time.Second)
		if s := p.Stats(); s.Totals.Withheld > 3*60 || s.Bandwidth > 0 {
			t.Errorf("%+v: %d snapshots were withheld, and the estimate is %d", link, s.Totals.Withheld, s.Bandwidth)
		}
	}
}

func TestABigSetUpArrivesAtTheLinesSpeedAndShowsItsProgress(t *testing.T) {
	long(t)
	const size, bandwidth = 200_000, 256 * kbit
	setup := stage{strings.Repeat("é", size/2)}
	for _, joining := range []bool{true, false} {
		var in *room
		n := start(t, func(r *room) rules {
			if in = r; joining {
				r.Reset(setup)
			}
			return jostle(100)(r)
		})
		p := n.Join(over(netcode.Link{Lag: 20 * ms, Bandwidth: bandwidth, Queue: 3 * time.Second}))
		if !joining {
			n.Run(3 * time.Second)
			in.Reset(setup)
		}
		var shares []float64
		from := n.Now()
		for p.Last.Setup != setup && n.Now() < from+20*time.Second {
			if n.Run(100 * ms); p.Last.Loading > 0 {
				shares = append(shares, p.Last.Loading)
			}
		}
		took, needed := n.Now()-from, 8*size*time.Second/bandwidth
		t.Logf("it took %v of %v", took, needed)
		if took > needed*3/2 || p.Stats().Totals.Reconnects > 0 || len(shares) < 50 || !slices.IsSorted(shares) || p.Last.Loading != 0 {
			t.Errorf("it took %v where the line needs %v, with progress %.2f", took, needed, shares)
		}
	}
}

func TestALateJoinersFirstWorldIsPaced(t *testing.T) {
	long(t)
	n := start(t, jostle(600))
	p := n.Join(over(netcode.Link{Lag: 20 * ms, Bandwidth: 256 * kbit, Queue: 3 * time.Second}))
	n.Run(8 * time.Second)
	if got := observe(n, p, 3*time.Second); got.age > 300*ms || got.starved > 0.03 || len(p.Last.Entities) != 602 || p.Stats().Totals.Reconnects > 0 {
		t.Errorf("%v, with %d entities", got, len(p.Last.Entities))
	}
}
