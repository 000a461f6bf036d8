package room

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// repeatFor is how long the last input stands in for one that is late.
	repeatFor = 200 * time.Millisecond
	// spareWindow is the length of each of the two periods over which the queue's
	// lowest level is remembered: long enough to have seen the link's usual gaps.
	spareWindow = time.Second
)

// inputQueue is one connection's queue of numbered inputs. Each is applied once, in order, and no
// more of them than there were ticks, so sending faster only lengthens the queue.
// The client keeps the queue short by pacing itself; see wire.Part.Spare.
type inputQueue struct {
	fields []wire.Field
	width  int
	// repeatFor and spareWindow, in ticks.
	repeatTicks, spareTicks int

	rows              []int32 // a ring of wire.MaxInputs, by number
	current           []int32
	applied, received int64 // numbers
	starved           int   // ticks since the last fresh input

	lowest [2]int64
	ticks  int
	idling idling
}

func newInputQueue(fields []wire.Field, ticks wire.Ticks) *inputQueue {
	width := wire.InputFields + len(fields)
	return &inputQueue{
		fields: fields, width: width, rows: make([]int32, wire.MaxInputs*width), current: make([]int32, width),
		repeatTicks: int(ticks.In(repeatFor)), spareTicks: int(ticks.In(spareWindow)),
	}
}

func (q *inputQueue) row(number int64) []int32 {
	return q.rows[int(number%wire.MaxInputs)*q.width:][:q.width]
}

// receive queues those of a packet's inputs that come next. The client repeats the
// ones that find no room.
func (q *inputQueue) receive(packet *wire.InputPacket) {
	number := wire.Widen(packet.First, q.received)
	for at := 0; at < len(packet.Inputs); at, number = at+q.width, number+1 {
		if number != q.received+1 || q.queued() == wire.MaxInputs {
			continue
		}
		q.received++
		q.idling.arrived = true
		row := q.row(number)
		copy(row, packet.Inputs[at:])
		for i, field := range q.fields {
			row[wire.InputFields+i] = min(max(row[wire.InputFields+i], field.Min), field.Max)
		}
	}
}

// next returns the input for this tick. An avatar does not move while its input is
// late, because its client could not have predicted that step.
func (q *inputQueue) next() (row []int32, fresh, move bool) {
	if q.ticks++; q.ticks%q.spareTicks == 0 {
		q.lowest = [2]int64{math.MaxInt8, q.lowest[0]}
	}
	q.lowest[0] = min(q.lowest[0], q.idling.level(q.queued()))

	if q.queued() > 0 {
		q.applied++
		q.starved = 0
		copy(q.current, q.row(q.applied))
		q.idling.applied(q.current)
		return q.current, true, true
	}
	if q.starved++; q.starved < q.repeatTicks {
		return q.current, false, false
	}
	clear(q.current[wire.InputFields:])
	return q.current, false, true
}

func (q *inputQueue) queued() int64 { return q.received - q.applied }

// describe fills in what a client needs to know of its inputs.
func (q *inputQueue) describe(header *wire.Part) {
	header.Applied, header.Queued = uint16(q.applied), uint8(q.queued())
	header.Spare = int8(min(q.lowest[0], q.lowest[1]))
}
