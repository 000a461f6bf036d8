package room

import (
	"math"

	"example.com/hindsight/netcode/internal/wire"
)

// maxOwed is enough for a batch of inputs that is late because the one before was lost.
const maxOwed = 2 * wire.IdleBatch

// idling keeps the batches of an idle client from delaying its player's next move. See wire.IdleAfter.
//
// Each tick that waits for a batch leaves the queue one longer. Such ticks are owed to the player,
// and repaid by applying that many more neutral inputs once a move is queued behind them. So each
// input is applied once, and no avatar takes more steps than there were ticks.
type idling struct {
	enabled bool
	neutral int   // neutral inputs applied in a row
	owed    int64 // ticks
	arrived bool  // new inputs have, since the last tick
}

// SuitsIdle reports whether a game may let idle clients send in batches. Its clients must otherwise send a packet
// in each tick, and the wait for a batch must not pass for a lost connection.
func SuitsIdle(ticks wire.Ticks, rate int) bool {
	return 2*rate > ticks.PerSecond() && ticks.In(repeatFor) > maxOwed
}

func (d *idling) enable(enabled bool) {
	if d.enabled = enabled; !enabled {
		d.owed = 0
	}
}

// applied notes an input that was taken from the queue.
func (d *idling) applied(row []int32) {
	if d.neutral++; !wire.Neutral(row) {
		d.neutral, d.owed = 0, 0
	}
}

// level returns the queue's spare inputs, or -1 for too few, in a tick that begins with that many
// queued. Between two batches that says nothing of the client's pace, so it is then the most.
func (d *idling) level(queued int64) int64 {
	arrived := d.arrived
	d.arrived = false
	switch {
	case !d.enabled || d.neutral < wire.IdleAfter:
		return queued - 1
	case arrived:
		return max(queued-1-d.owed, -1)
	case queued > 0:
	case d.owed == maxOwed:
		return -1
	default:
		d.owed++
	}
	return math.MaxInt8
}

// repay returns an input to apply ahead of this tick's own, or nil.
func (q *inputQueue) repay() []int32 {
	if q.idling.owed == 0 || !q.moveWaits() {
		return nil
	}
	q.idling.owed--
	q.applied++
	return q.row(q.applied)
}

// moveWaits reports whether the next input is neutral, and a later one in the queue is not.
func (q *inputQueue) moveWaits() bool {
	for number := q.applied + 1; number <= q.received; number++ {
		if !wire.Neutral(q.row(number)) {
			return number > q.applied+1
		}
	}
	return false
}
