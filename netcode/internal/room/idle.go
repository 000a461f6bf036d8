package room

import "example.com/hindsight/netcode/internal/wire"

// maxOwed is enough for a batch of inputs that is late because the one before was lost.
const maxOwed = 2 * wire.IdleBatch

// idling keeps the batches of an idle client from delaying its player's next move. See wire.Idle.
//
// Each tick that waits for a batch leaves the queue one longer. Such ticks are owed to the player,
// and repaid by applying that many more neutral inputs once a move is queued behind them. So no
// avatar takes more steps than there were ticks. A queue that was too long already makes no tick
// wait; then the inputs are dropped instead, which does nothing to an avatar at rest.
type idling struct {
	enabled bool
	neutral int   // inputs applied in a row
	owed    int64 // ticks
	batches int   // rises with each packet that brings a batch, and falls with any other
	repaid  int   // inputs taken early since the last move
}

// received notes a packet that brought that many new inputs.
func (d *idling) received(inputs int64) {
	switch {
	case inputs == 0:
	case d.enabled && inputs%wire.IdleBatch == 0:
		d.batches = min(d.batches+1, 4)
	default:
		d.batches = max(d.batches-1, 0)
	}
}

// applied notes an input that was taken from the queue.
func (d *idling) applied(row []int32) {
	if d.neutral++; !wire.Neutral(row) {
		d.neutral, d.owed, d.repaid = 0, 0, 0
	}
}

// level returns the queue's spare inputs as the client's pace should take them, in a tick that
// begins with that many queued.
func (d *idling) level(queued int64) int64 {
	switch {
	case queued > 0:
		return max(queued-1-max(d.owed-(wire.IdleBatch-1), 0), 0) // what a lost batch added is not spare
	case d.enabled && d.neutral >= wire.IdleAfter && d.owed < maxOwed:
		d.owed++
		return 0
	default:
		return -1
	}
}

// repay returns an input to apply ahead of this tick's own, or nil.
func (q *inputQueue) repay() []int32 {
	d := &q.idling
	batching := d.batches >= 2 && d.neutral >= wire.IdleAfter
	for (d.owed > 0 || batching && d.repaid < wire.IdleBatch-1) && q.moveWaits() {
		q.applied++
		if d.repaid++; d.owed > 0 {
			d.owed--
			return q.row(q.applied)
		}
	}
	return nil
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
