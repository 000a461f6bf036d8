package replicate

import (
	"cmp"
	"sync/atomic"
	"time"
)

const (
	// The wait between two joint drains doubles from the first to the second, while they do not help.
	minJointWait, maxJointWait = 4 * time.Second, 64 * time.Second
	// censusFor is how long a census holds. Rooms count only when they send, which may be once a second.
	censusFor = 2 * time.Second
	// shutOutAfter is how overdue an ack is when a client counts as getting nothing.
	shutOutAfter = time.Second
)

// Bottleneck watches for a queue that a group of clients shares, such as that of the host's
// uplink. One client's drain does not empty it, so each would take it for somebody else's.
// If most of them suffer from a queue that overflows, it calls for a drain of all together,
// at equal rates.
//
// The zero value is ready. It is safe for concurrent use, and takes no lock.
type Bottleneck struct {
	census atomic.Pointer[census]
	latest atomic.Pointer[jointDrain]
}

// census sums the rooms' tallies. It starts anew in each period, so a room that has ended or
// hangs drops out by itself.
type census struct {
	period        time.Duration // when it began
	sum, complete tally         // of this period so far, and of the one before
}

// jointDrain is one call for a drain.
type jointDrain struct {
	at, wait time.Duration // when it began, and how long until the next may
	carried  float64       // bytes a second, for each client
}

// tally counts those of a room's clients that may be behind a queue.
type tally struct {
	clients   int64
	queued    int64 // their RTT shows a queue that their own drain has not emptied
	suffering int64 // they lose packets to that queue, or get none
	carried   int64 // bytes a second, to them all
}

func tallyOf(to []Recipient) (t tally) {
	for i := range to {
		switch c := &to[i].Stream.congestion; {
		case to[i].Stream.shutOut():
			t.clients++
			t.suffering++
		case c.remote():
			t.clients++
			t.carried += int64(c.last(3).deliveryRate())
			if c.foreignQueue() {
				t.queued++
			}
			if c.foreignQueue() && (c.phase == sharing || c.strained(0)) {
				t.suffering++
			}
		}
	}
	return t
}

// shutOut reports whether the client is heard, but nothing reaches it. A full queue can do
// that to one whose packets always come just after those of the others.
func (s *Stream) shutOut() bool {
	unacked := s.packet(max(s.newestAck+1, s.count-sentPackets+1))
	return unacked != nil && s.heardAt-unacked.sentAt > s.rtt+shutOutAfter
}

// report adds a room's tally to a period's census, and calls for a drain if the census before asks for one.
func (b *Bottleneck) report(t tally, period time.Duration) {
	for {
		old, next := b.census.Load(), &census{period: period, sum: t}
		switch {
		case old == nil || period-old.period > censusFor:
		case period > old.period:
			next.complete = old.sum
		case period == old.period:
			sum := old.sum
			next.sum = tally{sum.clients + t.clients, sum.queued + t.queued, sum.suffering + t.suffering, sum.carried + t.carried}
			next.complete = old.complete
		default:
			return // this room runs late
		}
		if b.census.CompareAndSwap(old, next) {
			b.consider(next.complete, period)
			return
		}
	}
}

func (b *Bottleneck) consider(all tally, now time.Duration) {
	latest := b.latest.Load()
	if all.suffering < 2 || 2*all.suffering < all.clients || all.queued == 0 || latest != nil && now-latest.at < latest.wait {
		return
	}
	next := &jointDrain{at: now, wait: minJointWait, carried: max(float64(all.carried/all.clients), minRate)}
	if latest != nil && now-latest.at <= 2*maxJointWait {
		next.wait = min(2*latest.wait, maxJointWait)
	}
	b.latest.CompareAndSwap(latest, next) // another room may have called first
}

// membership is a room's part in a Bottleneck.
type membership struct {
	*Bottleneck
	heard *jointDrain
}

func membershipOf(b *Bottleneck) membership { return membership{b, b.latest.Load()} }

// news returns a call that the room has not heard yet, or nil.
func (m *membership) news() *jointDrain {
	latest := m.latest.Load()
	if latest == m.heard {
		return nil
	}
	m.heard = latest
	return latest
}

// drainTogether counts the room's clients once a period, and starts the joint drain that the
// host's clients or the room's call for, if any.
func (r *Replicator) drainTogether(to []Recipient, now time.Duration) {
	if period := now.Truncate(periodLength); period != r.counted {
		r.counted = period
		if t := tallyOf(to); t.clients > 0 {
			r.host.report(t, period)
			r.room.report(t, period)
		}
	}
	call := cmp.Or(r.host.news(), r.room.news())
	if call == nil {
		return
	}
	for i := range to {
		if c := &to[i].Stream.congestion; c.remote() && !c.untroubled() {
			c.joinDrain(now, call.carried)
		}
	}
}

// untroubled reports whether the client shows no sign of a queue, and so is most likely on another line.
func (c *congestion) untroubled() bool {
	return c.phase == unlimited && c.closed >= lossPeriods && !c.foreignQueue() && c.last(lossPeriods).loss() < strainOver
}

// remote reports whether the client is measured, and far enough away to be behind any queue.
func (c *congestion) remote() bool { return c.closed > 0 && c.ago(0).rtt > sharedOver }

// joinDrain starts a drain on the word of a Bottleneck, whose share for each client is carried.
func (c *congestion) joinDrain(now time.Duration, carried float64) {
	// A client that came when the queue was full has a floor that is too high.
	c.phase, c.base, c.line, c.widest = draining, min(c.floor, c.ago(0).rtt/2), 0, 0
	c.drain = drain{since: now, offered: 2 * carried, carried: carried, lowest: c.ago(0).rtt, joint: true}
	c.setDrainRate(now)
}
