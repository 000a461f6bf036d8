package session

import "example.com/hindsight/netcode/internal/wire"

// maxIdleParts keeps the parts that arrive during a batch to half of a packet's 32 acks, so that
// one lost packet loses no ack.
const maxIdleParts = 4

// noteIdle decides, after an input was made and predicted, whether inputs may wait for a batch.
// The host's avatar stands still while it waits for one, so the avatar must be at rest.
func (s *feed) noteIdle(atRest bool) {
	q := &s.inputs
	if q.neutral++; !wire.Neutral(q.row(q.made)) {
		q.neutral = 0
	}
	q.idle = s.mayIdle && q.neutral > wire.IdleAfter && s.latest.Parts <= maxIdleParts && atRest
}

// packetDue reports whether it is time for an input packet. Where those are more than a tick
// apart anyway, rarer acks would cost more in snapshots than they save.
func (q *inputQueue) packetDue() bool {
	if q.idle && q.perPacket == 1 {
		return q.sincePacket >= wire.IdleBatch
	}
	return q.sincePacket >= q.perPacket
}
