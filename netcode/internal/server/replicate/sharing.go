package replicate

import "time"

// This file is the phase of congestion in which a client shares its line with a download,
// whose queue no drain of ours empties.

const (
	// sharedShare is the share of the line that is to arrive beside a download.
	sharedShare = 0.47
	// holdFor is how long that lasts before the line is measured anew.
	holdFor = 20 * time.Second
	// aloneAfter is the periods without a queue that show the download to be over.
	aloneAfter = 8
)

// turn is one round of sharing: a hold, and then a probe.
type turn struct {
	holdLoss     float64       // at the end of the hold
	held, probed int           // periods
	easyAt       time.Duration // when the probe last met no strain
}

// startSharing is for a line that stays full however little is sent. What arrived so far may
// have been a small part of it, so the first hold is short.
func (c *congestion) startSharing(now time.Duration) {
	c.line = max(c.line, c.widest, c.drain.carried)
	c.phase, c.drain = sharing, drain{}
	c.hold(now, holdFor/8)
}

func (c *congestion) hold(now, length time.Duration) {
	c.rate, c.growFrom, c.turn = max(sharedShare*c.line, minRate), now+length, turn{}
}

// share ignores the delay, since yielding to that would leave all to the download. Now and
// then it measures the line anew, by sending more until loss sets in.
func (c *congestion) share(now time.Duration) {
	c.base = max(c.base, c.ago(0).rtt)
	t := &c.turn
	if t.probed <= lossPeriods || !c.strained(min(t.holdLoss, lossOver)) {
		t.easyAt = now
	}
	allFits := now-c.limitedAt > 2*releaseAfter+c.base
	switch {
	case c.highestRTT(aloneAfter) < c.floor+c.tolerance():
		c.base = c.floor
		c.cruise(now, c.line)
	case now < c.growFrom:
		t.held++
		t.holdLoss, c.limitedAt = max(c.last(min(t.held, periodsKept)).loss(), 0), now
		c.rate = max(min(sharedShare/(1-t.holdLoss), aloneShare)*c.line, minRate)
		if c.lossy(lossPeriods, 2*lossOver) == lossPeriods {
			c.growFrom = now // the line itself may have narrowed
		}
	case now-t.easyAt > 2*c.base || allFits && c.last(2*lossPeriods).loss() > min(t.holdLoss, 1.5*c.pathLoss+strainOver)+strainOver/4:
		// The download has had time to yield.
		if carried := c.last(lossPeriods / 2).deliveryRate(); carried > c.line || carried < sharedShare*c.line/1.5 {
			c.line, c.widest = max(carried, minRate), carried
		}
		c.hold(now, holdFor)
	case allFits && t.easyAt == now:
		c.base = c.highestRTT(periodsKept)
		c.release()
	default:
		t.probed++
		c.rate = min(c.rate*(1+fastGrowth), max(c.rate, 4*c.last(2).sendRate()))
	}
}
