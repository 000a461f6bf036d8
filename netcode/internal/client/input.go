package client

import (
	"math/bits"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// stale is how long controls count without being set again.
	stale = 200 * time.Millisecond
	// leastReportRate keeps input flowing when snapshots are rare.
	leastReportRate = 10
	// unanswered is how many inputs, beyond a round trip's worth, may be on their way
	// before no more are made. What piles up in an outage is lag after it.
	unanswered = 15
	// tolerableQueue is a length of the host's queue that bunching alone explains.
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

// outbox numbers inputs, and keeps each until the host has applied it.
type outbox struct {
	width                   int
	rows                    []int32 // a ring of wire.MaxInputs, by number
	made, received, applied int64
	madeAt, period          time.Duration // of the last input, and until the next
	pace                    time.Duration // the period from the next input on
	paused                  bool
	limit                   int64 // of made less received, beside the round trip
	perReport, sinceReport  int64
	roundTrip               int64 // in ticks
	report                  wire.InputPacket
	datagram                []byte
}

func newOutbox(now time.Duration, fields, rate int) outbox {
	o := outbox{width: wire.InputFields + fields, madeAt: now, period: wire.TickLength, pace: wire.TickLength}
	o.rows = make([]int32, wire.MaxInputs*o.width)
	o.perReport = int64(wire.TickRate / max(rate, leastReportRate))
	o.sinceReport = o.perReport
	o.limit = unanswered + wire.TickRate/int64(rate) + o.perReport
	return o
}

func (o *outbox) row(number int64) []int32 {
	return o.rows[int(number%wire.MaxInputs)*o.width:][:o.width]
}

// confirm takes the host's word on its queue, and sets the pace that keeps that
// just long enough.
func (o *outbox) confirm(header *wire.Part) {
	applied := wire.Widen(header.Applied, o.applied)
	if applied < o.applied || applied+int64(header.Queued) > o.made {
		return
	}
	o.applied, o.received = applied, max(o.received, applied+int64(header.Queued))
	o.roundTrip = int64(header.RoundTrip / wire.TickLength)
	spare := max(int64(header.Spare), int64(header.Queued)-o.perReport-tolerableQueue, -1)
	o.pace = wire.TickLength + time.Duration(float64(wire.TickLength)*paceStep*float64(spare))
}

// makeInputs makes those that are due by now, each at its own time.
func (m *Machine) makeInputs(now time.Duration) {
	if m.stream == nil || m.config.Dial == nil {
		return
	}
	o := &m.stream.outbox
	if now-o.madeAt > stale {
		o.madeAt = now - o.period // this process was frozen, and the host has gone on without it
	}
	for o.madeAt+o.period <= now {
		o.madeAt, o.period = o.madeAt+o.period, o.pace
		o.sinceReport++
		o.paused = o.made-o.received >= o.limit+o.roundTrip || o.made-o.applied >= wire.MaxInputs-1
		if !o.paused {
			o.made++
			m.controls.take(o.row(o.made), o.madeAt)
			m.predict(o.made)
		}
	}
}

// report sends a report if one is due, and returns when the next will be.
func (m *Machine) report(now time.Duration) time.Duration {
	m.makeInputs(now)
	s := m.stream
	o := &s.outbox
	if o.sinceReport >= o.perReport {
		o.sinceReport = 0
		r := &o.report
		*r = wire.InputPacket{First: uint16(o.received + 1), Inputs: r.Inputs[:0]}
		if s.decoded != 0 {
			skip := bits.TrailingZeros64(s.decoded)
			r.Ack, r.AckBits, r.Held = uint16(s.newest-int64(skip)), uint32(s.decoded>>skip), now-s.arrivedAt
		}
		for number := o.received + 1; number <= o.made; number++ {
			r.Inputs = append(r.Inputs, o.row(number)...)
		}
		o.datagram = r.Append(o.datagram[:0], o.width)
		m.connection.link.SendDatagram(o.datagram)
	}
	return o.madeAt + time.Duration(o.perReport-o.sinceReport)*o.period
}
