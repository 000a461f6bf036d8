package replicate

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// thinFrom is the gap between snapshots from which entities are left out instead.
	thinFrom = time.Second / 20
	// maxGap is the longest that the rate holds a snapshot back. Its ack is the only news of the line.
	maxGap = time.Second / 4
	// minSnapshot is the least that a snapshot is thinned to, in bytes with its headers.
	minSnapshot = 2 * partOverhead
	// firstFlight is the bytes that may be under way before any is acked. Each acked byte
	// allows two more, so a first world does not flood a line of which nothing is known.
	firstFlight = 12 << 10

	// A client is told at once of a longer gap, of a shorter one when it has lasted for
	// gapMemory, and again each flowEvery so that a replay has it soon after a seek.
	gapMemory = time.Second
	flowEvery = 2 * time.Second
)

// pacer spreads what is sent to one client over time, at the rate that congestion allows.
type pacer struct {
	credit   float64 // bytes; a snapshot goes when the debt of the one before is paid
	earnedAt time.Duration

	gaps      [2]time.Duration // the longest in this and the last gapMemory
	gapsSince time.Duration
	told      wire.Flow
	toldAt    time.Duration
}

// earn adds the credit up to now.
func (s *Stream) earn(now time.Duration) {
	p, rate := &s.pacer, s.congestion.rate
	earned := rate * (now - p.earnedAt).Seconds()
	p.credit = min(max(p.credit, -rate*maxGap.Seconds())+earned, rate*s.interval.Seconds())
	s.outbox.credit = min(s.outbox.credit+earned*s.outbox.share(), pieceSize)
	p.earnedAt = now
}

// paced reports whether the line has room for a snapshot, that long after the last, and
// bounds its size.
func (s *Stream) paced(now, idle time.Duration) bool {
	s.earn(now)
	c := &s.congestion
	s.budget.ceiling = math.MaxInt
	if room := firstFlight + 2*s.delivered - (s.sent - s.acked); room < maxBurst {
		s.budget.ceiling = max(int(room), minSnapshot)
		if room <= 0 && idle < noBaselineEvery {
			return false
		}
	}
	if c.phase == unlimited {
		return true
	}
	rate := c.rate
	if s.outbox.bytes > 0 {
		rate *= 1 - s.outbox.share()
	}
	s.budget.ceiling = min(s.budget.ceiling, max(int(rate*max(thinFrom, s.interval).Seconds()), minSnapshot))
	if s.pacer.credit < 0 && idle < maxGap {
		c.limitedAt = now
		return false
	}
	return true
}

// tellFlow tells the client of the estimate, and of the gap that its delay has to bridge.
// gap is the one before the snapshot that has just gone, or 0 if none was held back.
func (s *Stream) tellFlow(now, gap time.Duration) {
	p := &s.pacer
	if now-p.gapsSince >= gapMemory {
		p.gaps, p.gapsSince = [2]time.Duration{0, p.gaps[0]}, now
	}
	if p.gaps[0] = max(p.gaps[0], min(gap, maxGap)); s.congestion.phase == unlimited {
		clear(p.gaps[:])
	}
	flow := wire.Flow{Gap: int(max(p.gaps[0], p.gaps[1]).Milliseconds()), Bandwidth: int(8 * s.congestion.estimate())}
	moved := math.Abs(float64(flow.Bandwidth-p.told.Bandwidth)) > float64(p.told.Bandwidth)/5
	due := flow.Gap != p.told.Gap || moved || flow != wire.Flow{} && now-p.toldAt >= flowEvery
	if due {
		p.told, p.toldAt = flow, now
		s.transmit(wire.Message{Flow: &p.told}.Marshal()) // &flow would allocate on every call
	}
}
