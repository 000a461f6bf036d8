package replicate

import "time"

const (
	// A period lasts at least periodLength and periodAcks acks, so that its least RTT
	// says more of a queue than of jitter.
	periodLength = 200 * time.Millisecond
	periodAcks   = 3
	// periodsKept is some six seconds: a whole tooth of a download's sawtooth.
	periodsKept = 32
	// maxJitterStep keeps one spike out of the jitter.
	maxJitterStep = 100 * time.Millisecond
)

// receipt is what an ack tells of the newest packet that it covers.
type receipt struct {
	sentAt, ackedAt time.Duration // ackedAt is less the time that the client held the ack
	sent            int64         // bytes of the connection, up to and with this packet
	burst           int           // bytes of its snapshot, up to and with this packet
}

// period is the acks of a short time, summed up.
type period struct {
	from, to        receipt
	rtt             time.Duration // the least
	burst           int           // of the packet with that RTT
	sent, delivered int64         // bytes
}

// sendRate and deliveryRate are in bytes a second.
func (p period) sendRate() float64 {
	return float64(p.sent) / max(p.to.sentAt-p.from.sentAt, time.Millisecond).Seconds()
}

func (p period) deliveryRate() float64 {
	return float64(p.delivered) / max(p.to.ackedAt-p.from.ackedAt, time.Millisecond).Seconds()
}

func (p period) loss() float64 { return 1 - float64(p.delivered)/float64(max(p.sent, 1)) }

// gauge measures how fast, how late and how completely a client's packets arrive.
type gauge struct {
	periods [periodsKept]period // a ring
	closed  int
	open    period
	acks    int // in the open period

	started bool
	lastRTT time.Duration
	jitter  time.Duration // the mean step from one RTT to the next
}

// add takes an ack that has advanced, and reports whether it closes a period.
func (g *gauge) add(r receipt) bool {
	rtt := max(r.ackedAt-r.sentAt, 0)
	if !g.started {
		g.started, g.lastRTT, g.open = true, rtt, period{from: r}
		return false
	}
	g.jitter += (min((rtt-g.lastRTT).Abs(), maxJitterStep) - g.jitter) / 32
	g.lastRTT = rtt
	if g.acks++; g.acks == 1 || rtt < g.open.rtt {
		g.open.rtt, g.open.burst = rtt, r.burst
	}
	if g.acks < periodAcks || r.ackedAt-g.open.from.ackedAt < periodLength {
		return false
	}
	g.open.to, g.open.sent = r, r.sent-g.open.from.sent
	g.periods[g.closed%periodsKept] = g.open
	g.closed++
	g.open, g.acks = period{from: r}, 0
	return true
}

// ago returns the period that closed n before the latest, or else the first.
func (g *gauge) ago(n int) period { return g.periods[max(g.closed-1-n, 0)%periodsKept] }

// last returns the latest n periods as one.
func (g *gauge) last(n int) period {
	sum := g.ago(0)
	for i := 1; i < min(n, g.closed); i++ {
		p := g.ago(i)
		sum.from, sum.rtt = p.from, min(sum.rtt, p.rtt)
		sum.sent, sum.delivered = sum.sent+p.sent, sum.delivered+p.delivered
	}
	return sum
}

// highestRTT returns the highest of the least RTTs of the latest n periods.
func (g *gauge) highestRTT(n int) (highest time.Duration) {
	for i := range n {
		highest = max(highest, g.ago(i).rtt)
	}
	return highest
}

// lossy counts those of the latest n periods that lost more than that share.
func (g *gauge) lossy(n int, share float64) (count int) {
	for i := range min(n, g.closed) {
		if g.ago(i).loss() > share {
			count++
		}
	}
	return count
}
