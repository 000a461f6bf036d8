package session

import (
	"math/bits"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// inputsKept bounds the inputs that are made and not known to be applied: enough for a
	// round trip of 1.5 s at one snapshot a second, with a full queue at the host.
	inputsKept = 256
	// minPacketRate keeps input flowing when snapshots are rare.
	minPacketRate = 10
	// maxUnacked is what span of inputs, beyond a round trip's worth, may be unacknowledged
	// before no more are made. Inputs that pile up in an outage would be lag after it.
	maxUnacked = 250 * time.Millisecond
	// tolerableQueue is how long the host's queue may get from packets arriving in bunches.
	tolerableQueue = 140 * time.Millisecond
	// paceStep is by how much each spare input at the host stretches the time between
	// inputs: too little to see, and enough to outrun a bad crystal.
	paceStep = 0.02
	// promptFeedback is the longest wait for the host's answer, in ticks, that paceStep
	// suits. Beyond it the step shrinks in proportion, or the pace would overshoot and swing.
	promptFeedback = 24
)

// inputQueue numbers inputs, and keeps each until the host has applied it.
type inputQueue struct {
	send                    func(packet []byte) // see View.steer
	ticks                   wire.Ticks
	width                   int
	rows                    []int32 // a ring of inputsKept, by number
	made, received, applied int64
	madeAt, period          time.Duration // of the last input, and until the next
	pace                    time.Duration // the period from the next input on
	paused                  bool          // too many are unacknowledged
	limit                   int64         // of made less received, beside the round trip
	perPacket, sincePacket  int64         // ticks between input packets, and since the last
	roundTrip, perSnapshot  int64         // in ticks
	neutral                 int           // neutral inputs made in a row
	idle                    bool          // see idle.go
	packet                  wire.InputPacket
	datagram                []byte
}

func newInputQueue(now time.Duration, fields, rate int, ticks wire.Ticks) inputQueue {
	q := inputQueue{ticks: ticks, width: wire.InputFields + fields, madeAt: now, period: ticks.Length(), pace: ticks.Length()}
	q.rows = make([]int32, inputsKept*q.width)
	q.perSnapshot = int64(ticks.PerSecond() / rate)
	q.spacePackets(0)
	q.sincePacket = q.perPacket
	return q
}

// spacePackets sends a packet for each snapshot, where those come at least gap apart.
func (q *inputQueue) spacePackets(gap time.Duration) {
	ticks := max(q.ticks.In(gap+time.Millisecond), q.perSnapshot)
	q.perPacket = min(ticks, int64(q.ticks.PerSecond()/minPacketRate))
	q.limit = q.ticks.In(maxUnacked) + ticks + q.perPacket
}

func (q *inputQueue) row(number int64) []int32 {
	return q.rows[int(number%inputsKept)*q.width:][:q.width]
}

// ack reads from a part's header which inputs the host has received and applied. It
// sets the pace that keeps the host's queue just long enough.
func (q *inputQueue) ack(header *wire.Part) {
	applied := wire.Widen(header.Applied, q.applied)
	if applied < q.applied || applied+int64(header.Queued) > q.made {
		return
	}
	q.applied, q.received = applied, max(q.received, applied+int64(header.Queued))
	q.roundTrip = q.ticks.In(header.RoundTrip)
	spare := max(int64(header.Spare), int64(header.Queued)-q.perPacket-q.ticks.In(tolerableQueue), -1)
	step := paceStep * min(promptFeedback/float64(q.roundTrip+q.perSnapshot), 1)
	q.pace = q.ticks.Length() + time.Duration(float64(q.ticks.Length())*step*float64(spare))
}

// steer makes the view produce inputs until the connection ends, and give their packets to
// send. The first goes now, because the host sends no snapshot before it has one.
func (v *View) steer(now time.Duration, send func(packet []byte)) {
	v.feed.inputs.send = send
	v.sendInputs(now)
}

// makeInputs makes those that are due by now, each at its own time.
func (v *View) makeInputs(now time.Duration) {
	if v.feed == nil || v.feed.inputs.send == nil {
		return
	}
	q := &v.feed.inputs
	if now-q.madeAt > stale {
		q.madeAt = now - q.period // this process was frozen, and the host has gone on without it
	}
	for q.madeAt+q.period <= now {
		q.madeAt, q.period = q.madeAt+q.period, q.pace
		q.sincePacket++
		q.paused = q.made-q.received >= q.limit+q.roundTrip || q.made-q.applied >= inputsKept-1
		if !q.paused {
			q.made++
			pressed := v.controls.pressed
			v.controls.take(q.row(q.made), q.madeAt)
			v.feed.noteIdle(v.predict(pressed))
		}
	}
}

// sendInputs sends an input packet if one is due, and returns when the next may be.
func (v *View) sendInputs(now time.Duration) time.Duration {
	v.makeInputs(now)
	s := v.feed
	q := &s.inputs
	if q.packetDue() {
		q.sincePacket = 0
		packet := &q.packet
		*packet = wire.InputPacket{Inputs: packet.Inputs[:0]}
		if s.decoded != 0 {
			skip := bits.TrailingZeros64(s.decoded)
			packet.Ack, packet.AckBits, packet.Held = uint16(s.newest-int64(skip)), uint32(s.decoded>>skip), now-s.arrivedAt
		}
		// On a long round trip one packet cannot hold all that are unacknowledged. The host
		// most likely has the oldest by now, so a second packet brings it the newest.
		if sent := v.sendInputsFrom(q.received + 1); q.received+sent < q.made {
			v.sendInputsFrom(max(q.received+sent, q.made-sent) + 1)
		}
	}
	return q.madeAt + time.Duration(max(q.perPacket-q.sincePacket, 1))*q.period
}

// sendInputsFrom sends a packet of inputs from that number on, and returns how many fitted.
func (v *View) sendInputsFrom(first int64) int64 {
	q := &v.feed.inputs
	q.packet.First, q.packet.Inputs = uint16(first), q.packet.Inputs[:0]
	for number := first; number <= min(q.made, first+wire.MaxInputs-1); number++ {
		q.packet.Inputs = append(q.packet.Inputs, q.row(number)...)
	}
	var fitted int
	q.datagram, fitted = q.packet.AppendCounted(q.datagram[:0], q.width)
	q.send(q.datagram)
	return int64(fitted)
}
