// Package congestion finds the rate at which a host may send to one client. It sees only the
// acks of snapshots, so it works alike on every transport.
//
// The algorithm is NADA, RFC 8698, section 4.3: the rate ramps up while there is no queue, and
// then follows the queuing delay so as to keep it short. It departs from the RFC in these ways:
//
//   - The delay is the round trip, not one way, and less what jitter explains. Acks carry no
//     clock, and input that queues on the way back hurts as much.
//   - Snapshots keep to the rate only once the path is congested. A game's rate is set by its
//     world, and must be free to jump with a new scene.
//   - Loss is congestion only above the path's own. NADA yields to 1% of loss, and snapshots bear
//     20%.
//   - A long queue or heavy loss starts a probe, which sends less than arrives and measures the
//     base RTT anew (probe.go). NADA takes minutes to notice that a path has become longer.
//   - Against a download that keeps the queue full, the rate follows TCP's additive increase and
//     multiplicative decrease (compete.go). NADA's warped delay gives no fair share on paths that
//     hold only a few packets.
//   - Flows are coupled in the spirit of RFC 8699, but their rates are not pooled (group.go).
//     Pooling needs certain knowledge of who shares a bottleneck.
//
// Rates are in bytes a second, with all headers. Times are on the host's clock.
package congestion

import "time"

const (
	// initialRate is what messages get on a path of which nothing is known.
	initialRate = 48_000
	// minRate carries the smallest snapshots at the longest gap.
	minRate = 240

	// The queue is the least delay in filterFor and filterAcks, which hides spikes and stalls.
	filterFor, filterAcks = 200 * time.Millisecond, 5
	// A rate is measured over rateFor and rateAcks.
	rateFor, rateAcks = 400 * time.Millisecond, 4
	// longQueue is the excess over the target from which a queue is probed.
	longQueue = 65 * time.Millisecond

	// randomLoss is the loss that any path may have by itself.
	randomLoss = 0.2
	// The queue overflows once overflowPackets more are lost than the path's own loss and
	// lossMargin explain. One interval counts for two at most, so an outage is no overflow.
	lossMargin, overflowPackets = 0.1, 14

	// fullAfter is the tail drops that show a queue which has been full since the client came.
	fullAfter = 7

	// releaseAfter is how long all must have fitted for the congestion to be over.
	releaseAfter = 2 * time.Second
	// narrowAfter is how long the rate must have held something back, with no break of
	// narrowBreak, for the path to be called narrow. The first probe is only a test, and does not count.
	narrowAfter, narrowBreak = 3 * time.Second, time.Second
	// peakMemory is the time constant with which the highest receive rate is forgotten.
	peakMemory = 40 * time.Second
)

// Ack is what the host learns from an ack that reaches a later packet than any before.
type Ack struct {
	// SentAt is when that packet was sent. At is when the ack came, less the time that the
	// client held it.
	SentAt, At time.Duration
	// Sent is the bytes of the connection up to and with that packet, messages included.
	Sent int64
	// Packets is by how many the ack has advanced, and Received how many it is the first to ack.
	Packets, Received int
	// Limited says that the rate has held something back since the last ack.
	Limited bool
}

type state int

const (
	open      state = iota // no congestion is known, and only messages keep to the rate
	steady                 // the rate follows the delay
	probing                // see probe.go
	competing              // see compete.go
)

// Controller is the congestion control of one connection. It is not safe for concurrent use.
type Controller struct {
	path
	groups []*Group
	state  state
	rate   float64
	now    time.Duration // of the latest ack

	queue    time.Duration // the queuing delay
	queuedAt time.Duration // when there last was any
	ramping  bool

	pathLoss   float64 // that sending less does not cure
	excessLoss float64 // packets, as a cumulative sum that stops at 0

	receiveRate, peak       float64 // smoothed, and the highest lately
	limitedSince, limitedAt time.Duration

	probe probe
	trend trend
	cutAt time.Duration // while competing, losses of packets sent before this are paid for
}

// New returns the controller of a new connection.
func New() *Controller {
	return &Controller{rate: initialRate, pathLoss: randomLoss, queuedAt: -time.Hour}
}

// Start is called before the first snapshot, with an RTT from the opening of the connection. Each
// group is a set of connections that may share a bottleneck with this one.
func (c *Controller) Start(now, rtt time.Duration, groups ...*Group) {
	c.groups, c.probe.until = groups, now
	c.setBase(max(rtt, 0), now)
	if mean := c.meanRate(now); mean > 0 {
		c.state, c.rate, c.limitedSince, c.limitedAt = steady, max(yieldShare*mean, minRate), now, now
	}
}

// Rate is what snapshots and messages may take together.
func (c *Controller) Rate() float64 { return c.rate }

// Window is the bytes that may be under way, if their ack is up to wait late: twice what the path
// has lately carried in that time and a round trip. It is 0 until something has been measured.
func (c *Controller) Window(wait time.Duration) float64 {
	if c.closed == 0 {
		return 0
	}
	rtt := c.base
	if c.state == competing {
		rtt = c.rtt
	}
	return 2 * c.last(2*intervalLength, 2).throughput() * (rtt + wait).Seconds()
}

// Congested reports whether snapshots must keep to the rate. Messages always must.
func (c *Controller) Congested() bool { return c.state != open }

// Bandwidth is what the path carries if that has long been too little, and else 0.
func (c *Controller) Bandwidth() float64 {
	if c.state == open || c.limitedAt-c.limitedSince < narrowAfter+2*c.base || c.now-c.limitedAt > narrowBreak {
		return 0
	}
	return c.receiveRate
}

// Acked takes an ack, and updates the rate once in each interval.
func (c *Controller) Acked(a Ack) {
	c.now = a.At
	if a.Limited || c.state == probing {
		if c.now-c.limitedAt > narrowBreak || c.state == open || c.state == probing && c.probe.state == open {
			c.limitedSince = c.now
		}
		c.limitedAt = c.now
	}
	if !c.add(a) {
		return
	}
	latest, recent := c.last(0, 1), c.last(filterFor, filterAcks)
	before := c.queue
	c.queue = c.above(recent, c.base)
	c.measure(latest)

	switch {
	case c.state == probing:
		c.continueProbe(latest, recent)
	case c.state != open && (c.called() || c.probeDue(latest)):
		c.startProbe(recent)
	case c.state == competing:
		c.compete(latest, recent)
	case c.queue > c.target()+longQueue && recent.acks >= filterAcks || c.overflowing() || c.tailDrops >= fullAfter:
		c.startProbe(recent)
	default:
		c.followDelay(latest, c.queue-before)
		c.release()
	}
	c.rate = max(c.rate, minRate)
	c.report()
}

// measure adds the latest interval to the receive rate and the excess loss.
func (c *Controller) measure(latest span) {
	rate := c.last(rateFor, 2*rateAcks).receiveRate()
	c.receiveRate += (rate - c.receiveRate) * latest.step()
	if c.state == open || c.state == steady {
		c.peak *= 1 - latest.step()/peakMemory.Seconds()
	}
	c.peak = max(c.peak, rate)

	excess := float64(latest.packets-latest.received) - (c.pathLoss+lossMargin)*float64(latest.packets)
	c.excessLoss = max(c.excessLoss+min(excess, 2), 0)
}

func (c *Controller) overflowing() bool { return c.excessLoss > overflowPackets }

// limited reports whether the rate held back any of what is now being acked.
func (c *Controller) limited() bool { return c.now-c.limitedAt < c.rtt+filterFor }

// release ends the congestion once all has fitted for a while.
func (c *Controller) release() {
	switch {
	case c.state == open:
		c.ageBase(c.now)
	case c.now-c.limitedAt > releaseAfter:
		c.state, c.rate, c.pathLoss = open, max(c.rate, initialRate), max(c.pathLoss, randomLoss)
		c.setBase(c.base, c.now)
	}
}
