package congestion

import "time"

// The names in capitals are those of RFC 8698.
const (
	// noQueue is QEPS, the delay that counts as none. The rate ramps up after calmFor of it, LOGWIN.
	noQueue, calmFor = 10 * time.Millisecond, 700 * time.Millisecond
	// rampQueue is QBOUND, the longest queue that a ramp-up may build before it is noticed.
	rampQueue = 40 * time.Millisecond
	// offsetGain is KAPPA/TAU², a second squared, and trendGain is KAPPA*ETA/TAU, a second.
	offsetGain, trendGain = 2, 2
	// queuedBytes is XREF*RMAX: what each flow keeps in the queue. It is the same for all, so
	// flows that share a queue come to equal rates.
	queuedBytes = 240
	// maxTarget bounds the delay that those bytes may cost.
	maxTarget = 100 * time.Millisecond
)

// target is the queuing delay at which the rate stays as it is.
func (c *Controller) target() time.Duration {
	return min(max(time.Duration(queuedBytes/c.rate*float64(time.Second)), noQueue), maxTarget)
}

// followDelay is NADA's update of the rate. rise is the change of the queue since the last one.
func (c *Controller) followDelay(latest span, rise time.Duration) {
	newest, queue := c.last(0, 2), c.queue
	if c.state == open {
		queue = c.above(newest, c.base) // a download stops at the first sign, before players notice
	}
	if queue > noQueue {
		c.queuedAt = c.now
	}
	wasRamping := c.ramping
	c.ramping = c.now-c.queuedAt >= calmFor
	switch {
	case c.ramping && c.state == open:
		c.rampUp(newest, 0)
	case c.ramping:
		c.rampUp(c.last(filterFor, rateAcks), filterFor)
		c.rate += offsetGain * queuedBytes * latest.step() // the gradual update, at no delay
	case wasRamping && c.limited() && c.state == open:
		c.rate = min(c.rate, mostProbeShare*c.last(2*intervalLength, 2).throughput()) // the ramp has overshot
	case c.state != open || c.limited():
		c.rate *= 1 - offsetGain*latest.step()*(c.queue-c.target()).Seconds() - trendGain*rise.Seconds()
	}
}

// rampUp raises the rate above what got through in a span, by as much as builds rampQueue in the
// time that the next such measurement and the filter of the queue take.
func (c *Controller) rampUp(s span, filter time.Duration) {
	gamma := min(float64(rampQueue)/float64(c.rtt+s.length()+filter), 1)
	c.rate = max(c.rate, (1+gamma)*min(s.throughput(), s.receiveRate()/(1-c.pathLoss)))
}
