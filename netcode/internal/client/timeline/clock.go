// Package timeline turns snapshots, as they happen to arrive, into an even
// picture of the past. Clock picks the moment to show; Buffer shows it.
package timeline

import "time"

const (
	// MaxDelay bounds how far behind the arrival of snapshots the picture is drawn.
	MaxDelay = time.Second
	// CarryOn is how far the picture may run past the newest snapshot.
	CarryOn = 50 * time.Millisecond
	// farOff is the error beyond which the clock jumps or waits, instead of slewing.
	farOff = 250 * time.Millisecond
	// maxSlew is how much faster or slower than real time the picture may run.
	maxSlew = 0.1
	// slewTime is the time in which the picture would close its gap, were the gap
	// to keep its size. Shorter follows a drifting crystal closer, but passes on
	// more of the link's noise.
	slewTime = 250 * time.Millisecond
	// smoothingTime is the time over which arrivals are averaged, with the same trade-off.
	smoothingTime = time.Second / 3
	// resetAfter is how long arrivals must stay far off before the clock resets to them.
	// A backlog that drains in one burst is not a change of the link.
	resetAfter = 500 * time.Millisecond
)

// Clock keeps the render time. It follows the arrival of snapshots, not the
// server's true time, so that latency does not eat the buffer. The zero value has
// seen nothing.
type Clock struct {
	offset        time.Duration // the server time of a snapshot less its arrival, smoothed
	jitter        time.Duration
	samples       int
	outlying      bool // arrivals have been far off since outlyingSince
	outlyingSince time.Duration

	running bool
	waiting bool // for the target to catch up from far behind
	render  time.Duration
	lastNow time.Duration
	speed   float64
}

// Observe takes the arrival at now of a snapshot sent at server time sent, where
// one is sent each interval. It returns how late that was.
func (c *Clock) Observe(now, sent, interval time.Duration) time.Duration {
	late := c.Now(now) - sent
	far := late.Abs() > farOff+4*c.jitter
	if far && !c.outlying {
		c.outlyingSince = now
	}
	c.outlying = far
	switch {
	case c.samples == 0 || far && now-c.outlyingSince >= resetAfter:
		c.offset, c.samples, c.outlying = sent-now, 1, false
		return 0
	case far:
		return late
	}
	// Clamp outliers, so that one moves the estimate little. A lasting change raises the
	// jitter, which widens the clamp until the estimate follows.
	limit := 4*c.jitter + 10*time.Millisecond
	if c.samples < 8 {
		limit = farOff
	}
	bounded := min(max(late, -limit), limit)
	c.samples = min(c.samples+1, 1000)
	weight := max(1/float64(c.samples), min(float64(interval)/float64(smoothingTime), 0.25))
	c.offset -= scale(bounded, weight)
	c.jitter += scale(bounded.Abs()-c.jitter, weight)
	return late
}

// Now is the server time of a snapshot that would arrive at now, on schedule.
func (c *Clock) Now(now time.Duration) time.Duration { return now + c.offset }

// Advance moves the render time towards delay behind Now, never backwards and
// never more than CarryOn past the newest snapshot. It reports whether it jumped.
func (c *Clock) Advance(now, delay, newest time.Duration) (jumped bool) {
	target, elapsed := c.Now(now)-delay, now-c.lastNow
	c.lastNow = now
	if !c.running {
		c.running, c.render, c.speed = true, min(target, newest+CarryOn), 1
		return false
	}
	next := c.render + elapsed
	gap := target - next
	c.waiting = gap < -farOff || c.waiting && target < c.render
	switch {
	case c.waiting:
		next = c.render
	case gap > farOff:
		next = target
	default:
		most := scale(elapsed, maxSlew)
		next += min(max(scale(gap, min(float64(elapsed)/float64(slewTime), 1)), -most), most)
	}
	step := max(min(next, newest+CarryOn)-c.render, 0)
	c.render += step
	if elapsed > 0 {
		c.speed = float64(step) / float64(elapsed)
	}
	return gap > farOff && step > elapsed+CarryOn
}

// Forget drops what was learnt of the link, for a new one. The render time stays.
func (c *Clock) Forget() { c.samples, c.jitter = 0, 0 }

// Render is the render time.
func (c *Clock) Render() time.Duration { return c.render }

// Speed is the last step of the render time over that of real time.
func (c *Clock) Speed() float64 { return c.speed }

// Jitter is the mean deviation of arrivals from their schedule.
func (c *Clock) Jitter() time.Duration { return c.jitter }

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
