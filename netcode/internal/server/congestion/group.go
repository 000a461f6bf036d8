package congestion

import (
	"sync"
	"time"
)

const (
	// A group is taken to share a bottleneck while sharedFrom of its reports, each of which weighs
	// 1/reportSmoothing, tell of congestion, and two flows have done so within reportsLast.
	sharedFrom, reportSmoothing, reportsLast = 0.4, 8, time.Second
	// yieldShare is what a new flow starts with, of the others' mean rate, and the least that a flow
	// above the mean keeps of its own after a probe.
	yieldShare = 0.8
	// callEvery is the least time between two calls for a probe.
	callEvery = time.Second
	// localUnder is the RTT of a client on the host's own machine, which is behind no bottleneck.
	localUnder = 2 * time.Millisecond
)

// Group couples flows that may share a bottleneck, such as a host's uplink or the line of friends
// in one home. While many of them are congested, a new flow starts near their rate, and a probe of
// one is a probe of all that are congested, which evens them out. Otherwise each would take the
// others for a download.
// A flow that is not congested is never held back.
//
// The zero value is ready. It is safe for concurrent use, and keeps no list of its flows.
type Group struct {
	mu        sync.Mutex
	congested float64       // the share of recent reports
	rate      float64       // their mean, of the congested flows
	reporter  *Controller   // the last of those
	sharedAt  time.Duration // when it followed another
	calledAt  time.Duration
}

func (g *Group) shared(now time.Duration) bool {
	return g.congested > sharedFrom && g.sharedAt > 0 && now-g.sharedAt < reportsLast
}

// meanRate is that of the congested flows in a group that shares a bottleneck, or 0 if the flow is in none.
func (c *Controller) meanRate(now time.Duration) (mean float64) {
	for _, g := range c.groups {
		g.mu.Lock()
		if g.shared(now) {
			mean = g.rate
		}
		g.mu.Unlock()
	}
	return mean
}

func (c *Controller) shared() bool { return c.meanRate(c.now) > 0 }

// evened moves a rate that is above the group's mean towards it. It never raises one, since the
// flow may have a narrower path of its own.
func (c *Controller) evened(rate float64) float64 {
	if mean := c.meanRate(c.now); mean > 0 {
		return min(max(mean, yieldShare*rate), rate)
	}
	return rate
}

// report tells the flow's groups how it fares.
func (c *Controller) report() {
	if c.base < localUnder {
		return
	}
	rate := c.rate
	if c.state == probing {
		rate = c.probe.carried
	}
	for _, g := range c.groups {
		g.mu.Lock()
		g.congested -= g.congested / reportSmoothing
		if c.state != open {
			if g.reporter == nil {
				g.rate = rate
			} else if g.reporter != c {
				g.sharedAt = c.now
			}
			g.congested, g.rate, g.reporter = g.congested+1.0/reportSmoothing, g.rate+(rate-g.rate)/reportSmoothing, c
		}
		g.mu.Unlock()
	}
}

// call asks the flow's groups to probe with it.
func (c *Controller) call() {
	for _, g := range c.groups {
		g.mu.Lock()
		if g.shared(c.now) && c.now-g.calledAt > callEvery {
			g.calledAt = c.now
		}
		g.mu.Unlock()
	}
}

// called reports whether a group has lately called for a probe, since the flow's last one ended.
func (c *Controller) called() (is bool) {
	for _, g := range c.groups {
		g.mu.Lock()
		is = is || g.calledAt > max(c.probe.until, c.now-callEvery)
		g.mu.Unlock()
	}
	return is
}
