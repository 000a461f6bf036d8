package client

import (
	"math/bits"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// stale is how long controls stay in force without being set again.
	stale = 200 * time.Millisecond
	// minPacketRate keeps input flowing when snapshots are rare.
	minPacketRate = 10
	// maxUnacked is how many inputs, beyond a round trip's worth, may be unacknowledged
	// before no more are made. Inputs that pile up in an outage would be lag after it.
	maxUnacked = 15
	// tolerableQueue is how long the host's queue may get from packets arriving in bunches.
	tolerableQueue = 8
	// paceStep is by how much each spare input at the host stretches the time between
	// inputs: too little to see, and enough to outrun a bad crystal.
	paceStep = 0.02
)

// controls turns input, given at any rate, into one for each tick.
type controls struct {
	given   []int32 // the latest
	pending []int32 // for the next tick, as a row of a wire.InputPacket
	taken   []int32 // by the last tick
	givenAt time.Duration
}

func newControls(fields int) controls {
	return controls{given: make([]int32, fields), pending: make([]int32, wire.InputFields+fields), taken: make([]int32, fields)}
}

// set keeps a change that is undone before a tick has taken it, such as a short tap.
func (c *controls) set(now time.Duration, input []int32) {
	copy(c.given, input)
	c.givenAt = now
	for i, value := range input {
		if value != c.taken[i] {
			c.pending[wire.InputFields+i] = value
		}
	}
}

func (c *controls) take(row []int32, now time.Duration) {
	fields := c.pending[wire.InputFields:]
	if now-c.givenAt > stale {
		clear(c.given)
		clear(fields)
	}
	copy(row, c.pending)
	copy(c.taken, fields)
	c.forgetTaps()
}

func (c *controls) forgetTaps() { copy(c.pending[wire.InputFields:], c.given) }

// SetInput gives the controls as they are at now.
func (m *Machine) SetInput(now time.Duration, input []int32) {
	m.makeInputs(now)
	m.controls.set(now, input)
	m.controls.pending[wire.InputSeen] = int32(m.picture.Moment.Render.Milliseconds())
	m.controls.pending[wire.InputEpoch] = int32(m.picture.Epoch)
}

// inputQueue numbers inputs, and keeps each until the host has applied it.
type inputQueue struct {
	width                   int
	rows                    []int32 // a ring of wire.MaxInputs, by number
	made, received, applied int64
	madeAt, period          time.Duration // of the last input, and until the next
	pace                    time.Duration // the period from the next input on
	paused                  bool          // too many are unacknowledged
	limit                   int64         // of made less received, beside the round trip
	perPacket, sincePacket  int64         // ticks between input packets, and since the last
	roundTrip               int64         // in ticks
	packet                  wire.InputPacket
	datagram                []byte
}

func newInputQueue(now time.Duration, fields, rate int) inputQueue {
	q := inputQueue{width: wire.InputFields + fields, madeAt: now, period: wire.TickLength, pace: wire.TickLength}
	q.rows = make([]int32, wire.MaxInputs*q.width)
	q.perPacket = int64(wire.TickRate / max(rate, minPacketRate))
	q.sincePacket = q.perPacket
	q.limit = maxUnacked + wire.TickRate/int64(rate) + q.perPacket
	return q
}

func (q *inputQueue) row(number int64) []int32 {
	return q.rows[int(number%wire.MaxInputs)*q.width:][:q.width]
}

// ack reads from a part's header which inputs the host has received and applied. It
// sets the pace that keeps the host's queue just long enough.
func (q *inputQueue) ack(header *wire.Part) {
	applied := wire.Widen(header.Applied, q.applied)
	if applied < q.applied || applied+int64(header.Queued) > q.made {
		return
	}
	q.applied, q.received = applied, max(q.received, applied+int64(header.Queued))
	q.roundTrip = int64(header.RoundTrip / wire.TickLength)
	spare := max(int64(header.Spare), int64(header.Queued)-q.perPacket-tolerableQueue, -1)
	q.pace = wire.TickLength + time.Duration(float64(wire.TickLength)*paceStep*float64(spare))
}

// makeInputs makes those that are due by now, each at its own time.
func (m *Machine) makeInputs(now time.Duration) {
	if m.stream == nil || m.config.Dial == nil {
		return
	}
	q := &m.stream.inputs
	if now-q.madeAt > stale {
		q.madeAt = now - q.period // this process was frozen, and the host has gone on without it
	}
	for q.madeAt+q.period <= now {
		q.madeAt, q.period = q.madeAt+q.period, q.pace
		q.sincePacket++
		q.paused = q.made-q.received >= q.limit+q.roundTrip || q.made-q.applied >= wire.MaxInputs-1
		if !q.paused {
			q.made++
			m.controls.take(q.row(q.made), q.madeAt)
			m.predict(q.made)
		}
	}
}

// sendInputs sends an input packet if one is due, and returns when the next will be.
func (m *Machine) sendInputs(now time.Duration) time.Duration {
	m.makeInputs(now)
	s := m.stream
	q := &s.inputs
	if q.sincePacket >= q.perPacket {
		q.sincePacket = 0
		packet := &q.packet
		*packet = wire.InputPacket{First: uint16(q.received + 1), Inputs: packet.Inputs[:0]}
		if s.decoded != 0 {
			skip := bits.TrailingZeros64(s.decoded)
			packet.Ack, packet.AckBits, packet.Held = uint16(s.newest-int64(skip)), uint32(s.decoded>>skip), now-s.arrivedAt
		}
		for number := q.received + 1; number <= q.made; number++ {
			packet.Inputs = append(packet.Inputs, q.row(number)...)
		}
		q.datagram = packet.Append(q.datagram[:0], q.width)
		m.connection.link.SendDatagram(q.datagram)
	}
	return q.madeAt + time.Duration(q.perPacket-q.sincePacket)*q.period
}
