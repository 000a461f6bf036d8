package congestion

import "time"

const (
	// segment is what TCP adds to its window in each round trip.
	segment = 1150
	// maxGrowth bounds that, as a share of the rate. On a path that holds only a few segments,
	// many small packets would crowd out TCP's few large ones.
	maxGrowth = 0.1
	// slowestRound bounds the round trip in that growth. Behind a queue of seconds a flow that came
	// second would need minutes to reach its share. CUBIC's growth ignores the RTT for that reason.
	slowestRound = 1500 * time.Millisecond
	// backOff is what a loss leaves of the rate, about as in CUBIC. Flows that share a bottleneck
	// back off further, since together they should take no more than one download does.
	backOff, groupBackOff = 0.75, 0.7
	// The rate stays between these shares of the peak. TCP's sawtooth takes a minute to even out
	// behind a long queue, so the flow starts from about half of what it had.
	leastPeakShare, mostPeakShare = 0.52, 1.5
)

// leastRate is none in a group that shares a bottleneck, whose peaks add up to more than that carries.
func (c *Controller) leastRate() float64 {
	if c.shared() {
		return 0
	}
	return leastPeakShare * c.peak
}

// startCompeting ends a probe that has found somebody else filling the queue. Yielding to the
// delay would leave all of the path to them.
func (c *Controller) startCompeting() {
	c.state, c.rate, c.cutAt = competing, max(c.rate, c.leastRate()), c.now
	if c.probe.state == competing {
		c.rate = c.probe.rate
	}
}

// compete updates the rate as TCP would its window, until the RTT levels off. A loss counts only
// if the RTT shows a queue or a tail drop, and once in two round trips.
func (c *Controller) compete(latest, recent span) {
	switch raised, level := c.follow(recent); {
	case level:
		c.settle()
	case ((raised || c.tailDrops > 0) && latest.loss() > 0 || c.overflowing()) && latest.from.SentAt > c.cutAt:
		share := backOff
		if c.shared() {
			share = groupBackOff
		}
		if c.overflowing() {
			c.peak *= share
		}
		c.rate, c.cutAt, c.excessLoss = max(share*c.rate, c.leastRate()), c.now+c.rtt, 0
	case c.queue > levelBand || raised:
		rtt := min(max(c.rtt, intervalLength), slowestRound).Seconds()
		c.rate = min(c.rate+min(segment/rtt, maxGrowth*c.rate)/rtt*latest.step(), mostPeakShare*c.peak)
	}
}
