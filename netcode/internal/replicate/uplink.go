package replicate

import "time"

// The wait between two joint drains doubles from the first to the second, while they do not help.
const minJointWait, maxJointWait = 4 * time.Second, 64 * time.Second

// uplink watches for a queue that a room's clients share: that of the host's own line. One
// client's drain does not empty it, so each would take it for somebody else's.
type uplink struct {
	drainedAt, wait time.Duration
}

// check starts a drain for all clients together, at equal rates, if most of them stand behind
// a queue that they have given up on, and that overflows.
func (u *uplink) check(to []Recipient, now time.Duration) {
	if now-u.drainedAt < u.wait {
		return
	}
	behind, measured, carried := 0, 0, 0.0
	for i := range to {
		if c := &to[i].Stream.congestion; c.remote() {
			measured++
			if c.foreignQueue() && (c.phase == sharing || c.strained(0)) {
				behind++
			}
		}
	}
	if behind < 2 || 2*behind < measured {
		return
	}
	for i := range to {
		if c := &to[i].Stream.congestion; c.remote() {
			carried += c.last(3).deliveryRate() / float64(measured)
		}
	}
	if now-u.drainedAt > 2*maxJointWait {
		u.wait = 0
	}
	u.drainedAt, u.wait = now, min(max(2*u.wait, minJointWait), maxJointWait)
	for i := range to {
		if c := &to[i].Stream.congestion; c.remote() {
			c.joinDrain(now, max(carried, minRate))
		}
	}
}

// remote reports whether the client is measured, and far enough away to be behind any queue.
func (c *congestion) remote() bool { return c.closed > 0 && c.ago(0).rtt > sharedOver }

// joinDrain starts a drain on the word of the uplink, whose share for each client is carried.
func (c *congestion) joinDrain(now time.Duration, carried float64) {
	// A client that came when the queue was full has a floor that is too high.
	c.phase, c.base, c.line, c.widest = draining, min(c.floor, c.ago(0).rtt/2), 0, 0
	c.drain = drain{since: now, offered: 2 * carried, carried: carried, lowest: c.ago(0).rtt, joint: true}
	c.setDrainRate(now)
}
