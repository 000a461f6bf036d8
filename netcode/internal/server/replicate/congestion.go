package replicate

import (
	"cmp"
	"time"
)

const (
	// queueOver is the rise of the RTT, beside jitter, that is taken for a queue.
	queueOver = 30 * time.Millisecond
	// sharedOver is the length from which a queue that stays is taken for a download's.
	sharedOver = 120 * time.Millisecond
	// lossOver is the loss, above what the path has by itself, that may be a full queue.
	lossOver = 0.3
	// strainOver is the loss, likewise, at which a download beside us is being crowded out.
	strainOver = 0.08
	// lossPeriods is how long it takes to measure loss.
	lossPeriods = 10
	// suspectFrom is the RTT that is more likely a queue, full when the client came, than distance.
	suspectFrom = 400 * time.Millisecond
	// minRate, in bytes a second, carries the smallest snapshots at the longest gap.
	minRate = 400

	// A drain has stalled after stallPeriods in which the RTT fell by less than minFall.
	stallPeriods = 3
	minFall      = 15 * time.Millisecond
	// A path becomes longer in one step. An RTT that rises in rampPeriods is a queue that fills.
	rampPeriods = 3

	// The share of a narrow line that is used after a drain, and for how long before more is tried.
	aloneShare, aloneFor = 0.85, 600 * time.Millisecond
	// The rate grows by slowGrowth a period up to widenedOver times the line, then by fastGrowth.
	slowGrowth, fastGrowth = 0.01, 0.15
	widenedOver            = 1.2
	// evenGrowth, in bytes a second, is added too. It evens out the players behind one uplink.
	evenGrowth = 120
	// releaseAfter is how long all must have fitted for the limit to be lifted.
	releaseAfter = 2 * time.Second
	// relapseWithin is how soon after a drain another shows that the queue was no accident.
	relapseWithin = 5 * time.Second
)

type phase int

const (
	unlimited phase = iota
	draining        // sending less than arrives, to see whether the delay or the loss goes
	cruising        // sending just under what the line carries, and then slowly more
	sharing         // keeping to half of a line whose queue somebody else fills
)

// congestion estimates what the path to one client carries, whatever the transport.
//
// A higher RTT or heavy loss is only a suspicion, since the path may have become longer or
// noisier. The test is to send less than arrives. If that cures it, the queue was ours, and
// what arrived meanwhile is the line's rate. If not, the new RTT or loss is accepted as normal.
type congestion struct {
	gauge
	phase phase
	// rate is the limit, and line the estimate. They are in bytes a second, and 0 if there is none.
	rate, line float64

	// floor is the RTT of the empty path. base is the RTT without a queue of our own making,
	// which is higher beside a download.
	floor, base time.Duration
	pathLoss    float64 // that sending less did not cure

	drain     drain
	drainedAt time.Duration // when a drain last emptied the queue
	growFrom  time.Duration
	// widest is the highest estimate lately. A download that starts looks at first like a
	// line that narrows.
	widest    float64
	shrunk    bool // the last drain lowered the estimate
	turn      turn
	limitedAt time.Duration // when the rate last held something back
}

// drain is the state of one test.
type drain struct {
	since, loweredAt time.Duration // when it began, and when its rate fell below what arrives
	offered, carried float64       // bytes a second: sent before it, and arriving behind the queue
	loss             float64       // that set it off, or 0 if the RTT did
	usualLoss        float64       // in the seconds before it
	lowest           time.Duration // RTT so far
	periods, stalled int           // of packets sent since it began
	rises            int           // periods in which the RTT grew
	joint            bool          // the clients of a Bottleneck drain together, and carried is their mean
}

// acked takes an ack that has advanced.
func (c *congestion) acked(r receipt, now time.Duration) {
	if rtt := max(r.ackedAt-r.sentAt, 0); !c.started {
		c.floor, c.base = rtt, rtt
	}
	if !c.add(r) {
		return
	}
	c.followPath()
	switch {
	case c.phase == draining:
		c.continueDrain(now)
	case c.phase == sharing:
		c.share(now)
	case c.queued() || c.overflowing():
		c.startDrain(now)
	case c.phase == cruising:
		c.grow(now)
	}
}

// tolerance is by how much the latest period's RTT may be above the base with no queue.
func (c *congestion) tolerance() time.Duration {
	tolerance := queueOver + c.jitter*3/2
	if line := max(c.line, c.drain.carried); c.phase != unlimited {
		tolerance += min(time.Duration(float64(c.ago(0).burst)/line*float64(time.Second)), sharedOver)
	}
	return tolerance
}

// followPath lowers the base when a foreign queue has gone, and moves the floor to an RTT
// that has long been steady.
func (c *congestion) followPath() {
	latest, all, highest := c.ago(0), c.last(periodsKept), c.highestRTT(periodsKept)
	c.floor, c.base = min(c.floor, latest.rtt), min(c.base, highest)
	switch {
	case c.drain.joint:
	case latest.rtt < c.floor+c.tolerance():
		c.base = c.floor
	case c.phase == unlimited && highest < all.rtt+c.tolerance() && all.rtt < c.base+c.tolerance() && !c.crowding():
		c.floor, c.base = all.rtt, all.rtt
	}
	if all.loss() < c.pathLoss/3 && c.closed%periodsKept == 0 && c.phase == unlimited {
		c.pathLoss = max(all.loss(), 0)
	}
}

// foreignQueue reports whether the path has lately been much longer than at its shortest.
func (c *congestion) foreignQueue() bool { return c.base > c.floor+sharedOver }

// queued reports whether the RTT is too high. A line that has been wide so far must show
// that for longer and more clearly.
func (c *congestion) queued() bool {
	if c.phase == unlimited {
		return c.last(2).rtt > c.base+c.tolerance()+queueOver+c.jitter
	}
	return c.ago(0).rtt > c.base+c.tolerance()
}

// overflowing reports lasting heavy loss, which is all that a short queue shows. An outage
// spoils only one period.
func (c *congestion) overflowing() bool {
	if c.phase == unlimited {
		suspect := c.foreignQueue() ||
			c.base > suspectFrom && c.closed >= 2*lossPeriods && c.last(periodsKept).loss() > 2*strainOver
		return c.lossy(8, c.pathLoss+lossOver) >= 7 || suspect && c.crowding()
	}
	return c.rate > c.line && c.lossy(3, c.pathLoss+lossOver/2) == 3
}

// strained reports lasting loss, above the usual, that is light for us and heavy for TCP.
func (c *congestion) strained(usual float64) bool {
	return c.last(lossPeriods).loss() > usual+strainOver && c.lossy(lossPeriods, usual+strainOver/2) > lossPeriods/2
}

// crowding reports strain that has lasted too long to be bad luck on a lossy path.
func (c *congestion) crowding() bool {
	return c.strained(c.pathLoss) && c.last(periodsKept).loss() > 1.5*c.pathLoss+strainOver
}

func (c *congestion) startDrain(now time.Duration) {
	recent := c.last(2)
	c.drain = drain{since: now, offered: recent.sendRate(), carried: max(recent.deliveryRate(), minRate), lowest: c.ago(0).rtt}
	c.drain.usualLoss = c.last(periodsKept).loss()
	if !c.queued() {
		c.drain.loss = max(c.last(3).loss(), c.last(lossPeriods).loss())
		c.drain.carried = max(c.last(3).deliveryRate(), minRate)
	}
	c.phase = draining
	c.setDrainRate(now)
	if c.drain.loss == 0 { // a pause in the acks may be all that has been seen
		c.rate = max(c.rate, 0.7*c.drain.offered)
	}
}

// setDrainRate leaves the more room, the longer the queue is.
func (c *congestion) setDrainRate(now time.Duration) {
	queue := c.ago(0).rtt - c.base
	share := min(max(aloneShare-queue.Seconds(), 0.25), 0.8)
	switch d := &c.drain; {
	case d.loss > 0 && c.foreignQueue():
		share = sharedShare // a download takes its time to notice that there is room
	case d.carried > 0.95*d.offered:
		share = max(share, 0.7) // the queue is not growing, so it is most likely none
	}
	rate := max(c.drain.carried*share, minRate)
	if c.rate > c.drain.carried && rate < c.rate {
		c.drain.loweredAt = now
	}
	c.rate = rate
}

func (c *congestion) continueDrain(now time.Duration) {
	d, latest, recent := &c.drain, c.ago(0), c.last(2)
	if latest.rtt > c.ago(1).rtt+queueOver+c.jitter {
		d.rises++
	}
	if latest.from.sentAt < d.since { // these were sent at the old rate
		if !d.joint && latest.to.sentAt < d.since+periodLength/4 && (c.queued() || d.loss > 0) {
			d.carried, d.lowest = max(recent.deliveryRate(), minRate), latest.rtt
			if latest.deliveryRate() > 1.3*d.carried { // the period before had a pause in it
				d.carried = latest.deliveryRate()
			}
			c.setDrainRate(now)
		} else {
			d.lowest = latest.rtt
		}
		return
	}
	if latest.from.sentAt < d.loweredAt && c.queued() {
		d.lowest = latest.rtt
		return
	}
	d.periods++
	if d.stalled++; latest.rtt < d.lowest-minFall {
		d.stalled, d.lowest = 0, latest.rtt
	}
	tested := c.last(d.periods)
	fell := c.highestRTT(min(d.periods+2, periodsKept)) > tested.rtt+sharedOver+c.jitter
	switch {
	case d.loss > 0 && d.periods < lossPeriods:
	case d.loss > 0 && c.line == 0 && !fell && (tested.loss() > d.loss/2 || c.foreignQueue()):
		c.pathLoss = max(tested.loss(), d.loss-strainOver)
		c.release()
	case d.loss > 0 && (tested.loss() > d.loss/2 || c.foreignQueue()):
		c.startSharing(now)
	case d.loss > 0:
		c.cruise(now, d.carried)
	case !c.queued():
		relapse := c.drainedAt > 0 && d.since-c.drainedAt < relapseWithin
		switch c.drainedAt = now; {
		case c.line == 0 && !relapse && d.carried > 0.95*d.offered:
			c.release()
		case c.foreignQueue():
			c.startSharing(now)
		case c.shrunk && d.carried < 0.9*c.line && c.floor > suspectFrom:
			// Each retreat has only made room for a download, whose queue was taken for the path.
			c.floor /= 2
			c.startSharing(now)
		default:
			c.cruise(now, d.carried)
		}
	case d.stalled >= stallPeriods:
		c.acceptRTT(now)
	default:
		c.setDrainRate(now)
	}
}

// acceptRTT ends a drain that has stalled above the base.
func (c *congestion) acceptRTT(now time.Duration) {
	d := &c.drain
	peak := c.highestRTT(min(d.periods+2, periodsKept))
	c.base = c.highestRTT(stallPeriods)
	partlyOurs := peak > c.base+sharedOver && d.carried < 0.9*d.offered
	switch {
	case c.line == 0 && d.rises >= rampPeriods && c.foreignQueue():
		c.widest, c.pathLoss = d.offered, max(c.pathLoss, d.usualLoss)
		c.startSharing(now)
	case c.line == 0 && !partlyOurs:
		c.pathLoss = max(c.pathLoss, c.last(d.periods).loss())
		c.release()
	case c.foreignQueue():
		c.startSharing(now)
	default:
		c.cruise(now, cmp.Or(c.line, d.carried))
	}
}

// cruise goes on just under what the line has been found to carry.
func (c *congestion) cruise(now time.Duration, line float64) {
	c.shrunk = line < 0.9*c.line
	c.line, c.widest = line, max(line, 0.9*c.widest)
	c.phase, c.rate, c.growFrom, c.drain = cruising, max(aloneShare*line, minRate), now+aloneFor, drain{}
}

// grow raises the rate, in smaller steps where the answer takes longer than a period.
func (c *congestion) grow(now time.Duration) {
	growth := slowGrowth
	if c.rate > widenedOver*c.line {
		growth = fastGrowth
	}
	switch {
	case now-c.limitedAt > releaseAfter:
		c.release()
	case now >= c.growFrom && c.rate < 4*c.last(2).sendRate():
		c.rate += (c.rate*growth + min(evenGrowth, c.rate/25)) * min(2*float64(periodLength)/float64(c.base+periodLength), 1)
	}
}

func (c *congestion) release() {
	c.phase, c.rate, c.line, c.widest, c.drain = unlimited, 0, 0, 0, drain{}
}

// estimate returns what the line is known to carry in bytes a second, or 0 if it is wide enough.
func (c *congestion) estimate() float64 {
	if c.line == 0 || c.phase == sharing {
		return c.line
	}
	return max(c.line, c.rate/widenedOver)
}
