package congestion

import "time"

const (
	// A probe sends these shares of what arrived: the less, the longer the queue still is.
	leastProbeShare, mostProbeShare = 0.5, 0.8
	// resumeShare is sent after it. The queue is then empty, but the path is known to be nearly
	// full. Unless it has changed, the rate does not ramp up for rampPause.
	resumeShare, rampPause = 0.96, time.Second
	// probeSettles is how long after a probe's start its packets are judged. The other flows of a
	// group have joined it by then.
	probeSettles = 100 * time.Millisecond

	// sharedRetries is how often a probe starts over in a group that shares a bottleneck, where a rise
	// is most likely a flow of that group which has not joined the probe yet.
	sharedRetries = 2

	// A limited flow probes again at each multiple of probeEvery on the host's clock, so that those
	// behind one queue do it together. It lets probeRTTs pass first, unless it may be competing with
	// its own group.
	probeEvery, probeRTTs = 15 * time.Second, 20

	// levelBand is how far the RTT may move, beside jitter, and be level. It must be so for levelFor
	// and a round trip, in which TCP's sawtooth would show.
	levelBand, levelFor = 15 * time.Millisecond, 1700 * time.Millisecond
	// rivalGoneAfter replaces levelFor once a download has been seen. It outlasts TCP's time-outs.
	rivalGoneAfter = 5 * time.Second

	// maxPathLoss keeps an outage from being taken for the path's own loss.
	maxPathLoss = 0.8
)

// probe is a test of whose queue or loss it is. The flow sends less than arrives, and watches
// the RTT. If that levels off, the queue is empty and the RTT is the new base. If it rises
// again, somebody else is filling the queue.
type probe struct {
	since, until time.Duration
	retries      int
	overflowed   bool // loss set it off

	// How things stood before it.
	state               state
	rate, carried, loss float64
	highestRTT          time.Duration

	sent span // only its counts of packets
}

// trend follows the RTT from the start of a probe.
type trend struct {
	floor             time.Duration // the least
	level, levelSince time.Duration
}

// follow adds a span to the trend. It reports whether the RTT is above its floor, or has long been on it.
func (c *Controller) follow(s span) (raised, level bool) {
	t := &c.trend
	t.floor = min(t.floor, s.rtt)
	raised = c.above(s, t.floor) > levelBand
	if raised || t.floor < t.level-levelBand-c.jitter() {
		t.level, t.levelSince = t.floor, s.to.SentAt
	}
	wait := levelFor
	if (c.state == competing || c.probe.state == competing) && !c.shared() {
		wait = rivalGoneAfter
	}
	return raised, s.to.SentAt-t.levelSince > wait+t.floor
}

func (c *Controller) probeDue(latest span) bool {
	if c.now/probeEvery == latest.from.At/probeEvery {
		return false
	}
	return c.state == competing && c.shared() || c.limited() && c.now-c.probe.until > probeRTTs*c.rtt
}

func (c *Controller) startProbe(recent span) {
	c.probe = probe{
		since: c.now, overflowed: c.overflowing(), state: c.state, rate: c.rate,
		carried: c.last(rateFor, rateAcks).receiveRate(), loss: c.last(2*rateFor, 4*rateAcks).loss(),
	}
	if c.state == open {
		c.limitedSince = c.now
	}
	c.state, c.limitedAt, c.tailDrops = probing, c.now, 0
	c.call()
	c.continueProbe(recent, recent)
}

func (c *Controller) continueProbe(latest, recent span) {
	d := &c.probe
	if latest.from.SentAt < d.since && d.state != competing {
		// These packets came out of a full queue, and so show best what the path carries.
		d.carried = c.last(rateFor, rateAcks).receiveRate()
	}
	c.rate, c.excessLoss = d.carried*min(max(0.85-c.queue.Seconds(), leastProbeShare), mostProbeShare), 0
	if recent.from.SentAt < d.since+probeSettles {
		c.trend, d.highestRTT = trend{recent.rtt, recent.rtt, recent.to.SentAt}, max(d.highestRTT, recent.rtt)
		return
	}
	d.sent.packets, d.sent.received, d.until = d.sent.packets+latest.packets, d.sent.received+latest.received, c.now
	_, level := c.follow(recent)
	// The floor is an extreme, from which jitter alone strays for a moment.
	switch rose := c.above(c.last(2*filterFor, 2*filterAcks), c.trend.floor) > levelBand; {
	case level:
		c.endProbe()
	case rose && d.retries < sharedRetries && c.shared():
		d.since, d.retries = c.now, d.retries+1
		c.call()
	case rose:
		c.startCompeting()
	}
}

// endProbe takes the RTT and the loss that a probe has left as the path's own.
func (c *Controller) endProbe() {
	d := &c.probe
	loss := min(d.sent.loss(), maxPathLoss)
	helped := d.highestRTT-c.trend.floor > levelBand+2*c.jitter() || d.loss > randomLoss+lossMargin && loss < d.loss/2
	if d.state == open && !helped {
		c.state, c.rate, c.pathLoss = open, max(d.rate, initialRate), max(loss, min(d.loss, maxPathLoss), randomLoss)
		c.setBase(c.trend.floor, c.now)
		return
	}
	if d.overflowed {
		c.pathLoss = loss
	}
	c.rate = c.evened(resumeShare * d.carried / (1 - min(c.pathLoss, loss)))
	c.settle()
}

// settle goes on by the delay, from the RTT at which the trend has levelled off.
func (c *Controller) settle() {
	c.state, c.ramping, c.tailDrops, c.queuedAt = steady, false, 0, c.now-calmFor
	if samePath := c.trend.floor < c.base+longQueue; samePath {
		c.queuedAt = c.now + rampPause
	}
	c.setBase(c.trend.floor, c.now)
}
