package congestion

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
)

var near = link.Conditions{Lag: 20 * ms}

func TestANarrowPathIsFilledWithAShortQueueUntilItWidens(t *testing.T) {
	for _, c := range []link.Conditions{
		{Bandwidth: 200_000, Queue: 2 * time.Second},
		{Bandwidth: 112_000, Queue: 100 * ms},
		{Bandwidth: 112_000, Jitter: 10 * ms, Loss: 0.02},
		{Bandwidth: 56_000, Queue: 20 * ms},
		{Bandwidth: 32_000},
	} {
		for _, wideFor := range []time.Duration{0, 5 * time.Second} {
			n := newNetwork(1, 0, 0)
			f := n.join(c.Bandwidth/200, near) // 2.4 times too much
			n.Advance(wideFor)
			c.Lag = near.Lag
			f.sim.Set(c)
			n.Advance(8 * time.Second)
			f.outcome = outcome{}
			n.Advance(20 * time.Second)
			used, estimate := float64(f.bytes)*8/20/float64(c.Bandwidth), 8*f.Bandwidth()/float64(c.Bandwidth)
			if used < 0.75 || f.delay95() > 170*ms || math.Abs(estimate-1) > 0.25 {
				t.Errorf("%+v: it uses %.2f, estimates %.2f, and packets take %v", c, used, estimate, f.delay95())
			}
			f.sim.Set(near)
			if n.Advance(10 * time.Second); f.Congested() {
				t.Errorf("%+v: it is still congested, at %.0f bytes a second", c, f.Rate())
			}
		}
	}
}

func TestLossJitterAndALongerPathAreNotCongestion(t *testing.T) {
	for _, test := range []struct {
		link     link.Conditions
		withheld int // at most, of 2,400; a change of the path costs one probe
	}{
		{link.Conditions{Lag: 20 * ms, Loss: 0.2}, 0},
		{link.Conditions{Lag: 20 * ms, Loss: 0.2, Burst: 4}, 0},
		{link.Conditions{Lag: 50 * ms, Jitter: 20 * ms, Loss: 0.03, Burst: 2}, 60},
		{link.Conditions{Lag: 150 * ms, Jitter: 60 * ms, Loss: 0.15, Burst: 2}, 180},
		{link.Conditions{Lag: 320 * ms}, 180},
		{link.Conditions{Lag: 320 * ms, Jitter: 10 * ms, Loss: 0.2}, 180},
		{link.Conditions{Lag: 20 * ms, Loss: 0.5}, 300},
	} {
		for seed := range uint64(20) {
			n := newNetwork(seed, 0, 0)
			f := n.join(110+int(seed%2)*320, near)
			n.Advance(4 * time.Second)
			f.sim.Set(test.link)
			if n.Advance(40 * time.Second); f.withheld > test.withheld || f.narrow > 0 {
				t.Errorf("%+v, seed %d: %d snapshots were withheld, and it was narrow for %d ticks", test.link, seed, f.withheld, f.narrow)
			}
		}
	}
}

func TestAClientThatStallsIsNotCongestion(t *testing.T) {
	for seed := range uint64(20) {
		n := newNetwork(seed, 0, 0)
		f := n.join(400, near)
		for n.Now() < 40*time.Second {
			stall := time.Duration(50+n.dice.IntN(100<<(seed%4))) * ms
			f.busyUntil = n.Now() + stall
			n.Advance(stall + time.Duration(1+n.dice.IntN(8))*tick)
		}
		if f.withheld > 0 {
			t.Errorf("seed %d: %d snapshots were withheld", seed, f.withheld)
		}
	}
}

func TestFlowsShareABottleneckWheneverTheyJoin(t *testing.T) {
	for seed := range uint64(24) {
		kbits, queue := []int{300, 550, 1000}[seed%3], []time.Duration{300 * ms, time.Second}[seed%2]
		n, apart := newNetwork(seed, kbits, queue), time.Duration(seed/6)*time.Second
		var flows []*flow
		for i := range 8 {
			flows = append(flows, n.join(420, link.Conditions{Lag: time.Duration(10+3*i) * ms}))
			n.Advance(apart)
		}
		n.Advance(20 * time.Second)
		for _, f := range flows {
			f.outcome = outcome{}
		}
		n.Advance(10 * time.Second)
		for i, f := range flows {
			if share := float64(f.bytes) * 8 / 10 / float64(1000*kbits/8); share < 0.5 || f.delay95() > 170*ms {
				t.Errorf("%d kbit/s, %v, %v apart: flow %d gets %.2f of an equal share, in %v", kbits, queue, apart, i, share, f.delay95())
			}
		}
	}
}

func TestANarrowClientHoldsNoOtherBack(t *testing.T) {
	n := newNetwork(1, 0, 0)
	n.join(400, link.Conditions{Lag: 20 * ms, Bandwidth: 32_000})
	n.Advance(10 * time.Second)
	wide := n.join(400, near)
	if n.Advance(30 * time.Second); wide.withheld > 0 {
		t.Errorf("%d snapshots were withheld", wide.withheld)
	}
}

// A client chooses what it acks and how long it claims to have held it.
func TestNoAcksBreakTheRate(t *testing.T) {
	for seed := range uint64(200) {
		dice, c := rand.New(rand.NewPCG(seed, 2)), New()
		c.Start(0, time.Duration(dice.IntN(100))*ms, new(Group))
		var a Ack
		for range 1000 {
			a.SentAt, a.Sent = a.SentAt+time.Duration(dice.IntN(3))*tick, a.Sent+int64(1+dice.IntN(5000))
			a.At = a.SentAt + time.Duration(dice.IntN(1<<(seed%12))-int(seed%2)*255)*ms
			a.Packets, a.Received, a.Limited = 1+dice.IntN(32), dice.IntN(33), dice.IntN(2) == 0
			c.Acked(a)
			if rate, window := c.Rate(), c.Window(tick); !(rate >= minRate && rate < 1e9 && window >= 0 && c.Bandwidth() >= 0) {
				t.Fatalf("seed %d: a rate of %v, a window of %v and a bandwidth of %v", seed, rate, window, c.Bandwidth())
			}
		}
	}
}
