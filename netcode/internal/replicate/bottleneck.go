package replicate

import (
	"cmp"
	"sync/atomic"
	"time"
)

const (
	// The wait between two joint drains doubles from the first to the second, while they do not help.
	minJointWait, maxJointWait = 4 * time.Second, 64 * time.Second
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
	clients, queued, suffering, carried atomic.Int64 // the sum of the rooms' tallies
	latest                              atomic.Pointer[jointDrain]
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

// consider calls for a drain if one is due, and returns the latest call, or nil.
func (b *Bottleneck) consider(now time.Duration) *jointDrain {
	latest := b.latest.Load()
	clients, suffering := b.clients.Load(), b.suffering.Load()
	if suffering < 2 || 2*suffering < clients || b.queued.Load() == 0 || latest != nil && now-latest.at < latest.wait {
		return latest
	}
	next := &jointDrain{at: now, wait: minJointWait, carried: max(float64(b.carried.Load()/max(clients, suffering)), minRate)}
	if latest != nil && now-latest.at <= 2*maxJointWait {
		next.wait = min(2*latest.wait, maxJointWait)
	}
	b.latest.CompareAndSwap(latest, next) // another room may have called first
	return b.latest.Load()
}

// membership is a room's part in a Bottleneck.
type membership struct {
	of       *Bottleneck
	reported tally
	heard    *jointDrain
}

func membershipOf(b *Bottleneck) membership { return membership{of: b, heard: b.latest.Load()} }

// report replaces the room's tally.
func (m *membership) report(t tally) {
	if t != m.reported {
		m.of.clients.Add(t.clients - m.reported.clients)
		m.of.queued.Add(t.queued - m.reported.queued)
		m.of.suffering.Add(t.suffering - m.reported.suffering)
		m.of.carried.Add(t.carried - m.reported.carried)
		m.reported = t
	}
}

// poll reports the room's tally, and returns a call that the room has not heard yet, or nil.
func (m *membership) poll(t tally, now time.Duration) *jointDrain {
	m.report(t)
	if latest := m.of.consider(now); latest != m.heard {
		m.heard = latest
		return latest
	}
	return nil
}

// drainTogether starts the joint drain that the host's clients or the room's call for, if any.
func (r *Replicator) drainTogether(to []Recipient, now time.Duration) {
	t := tallyOf(to)
	call := cmp.Or(r.host.poll(t, now), r.room.poll(t, now))
	if call == nil {
		return
	}
	for i := range to {
		if c := &to[i].Stream.congestion; c.remote() {
			c.joinDrain(now, call.carried)
		}
	}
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
