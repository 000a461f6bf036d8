package snapshot

import (
	"errors"

	"example.com/hindsight/netcode/internal/wire"
)

// ErrBaseline says that a part builds on something that the receiver lacks.
var ErrBaseline = errors.New("the snapshot's baseline is missing")

// maxBody is the room for coded slots in a datagram.
const maxBody = wire.MaxDatagram - wire.PartSize

// Codec writes and reads the bodies of snapshot parts. Each field is guessed from
// baselines, and only the error of the guess is coded, at odds learnt within the
// part. In the steady state it allocates nothing.
type Codec struct {
	history *History
	held    []int // columns, Generation first
	blended []column
	mask    mask
	sparse  *sparse // nil unless rows are wide

	coder    coder
	plans    planModel
	changed  odds
	fields   []fieldModel // by column
	baseline baseline
}

type column struct {
	index int
	angle bool
}

// planModel expects the plan of the slot before, or else the one before that.
type planModel struct {
	recent      [2]Plan
	other, anew odds
	near, far   ages
}

// fieldModel keeps apart errors of unlike sizes.
type fieldModel struct {
	fromNothing numbers // or across a teleport
	fromPoint   numbers
	// fromLine goes by how wrong the guess of the row's field before was: a body
	// that was hit is off in all of them.
	fromLine [3]numbers
}

// baseline is the current plan, looked up.
type baseline struct {
	plan      Plan
	near, far *Snapshot
	// reach is how far to follow the line from far through near, in 4096ths of
	// their distance.
	reach int64
}

// NewCodec returns a codec for the snapshots of history, whose entities have the
// given fields.
func NewCodec(fields []wire.Field, history *History) *Codec {
	c := &Codec{history: history, held: []int{Generation}, fields: make([]fieldModel, Fields+len(fields))}
	for i, field := range fields {
		if field.Blend == wire.Hold {
			c.held = append(c.held, Fields+i)
		} else {
			c.blended = append(c.blended, column{Fields + i, field.Blend == wire.Angle})
		}
	}
	if c.mask = newMask(fields); len(fields) > wire.MaxFields {
		c.sparse = newSparse(len(c.fields))
	}
	return c
}

// Encoding is a snapshot, coded by one list of plans.
type Encoding struct {
	Plans []Plan // one for each slot
	// Player is the one whose private fields it holds, or 0.
	Player uint16
	Parts  []Part
	// Cost is the bytes that each slot added. It is rough for one slot, and right
	// in sum.
	Cost  []uint16
	Bytes []byte
}

// Part is the slots that fit one datagram.
type Part struct {
	First, Count int
	Start, End   int // of its body, in Encoding.Bytes
}

// Encode codes s by e.Plans, whose baselines must be in the history, and fills in
// the rest of e. There is always at least one part.
func (c *Codec) Encode(e *Encoding, s *Snapshot) {
	e.Parts, e.Cost, e.Bytes = e.Parts[:0], e.Cost[:0], e.Bytes[:0]
	c.mask.player = e.Player
	for slot := 0; slot < len(e.Plans) || len(e.Parts) == 0; {
		part := Part{First: slot, Start: len(e.Bytes)}
		c.forget()
		c.coder.startWriting(e.Bytes)
		for ; slot < len(e.Plans); slot++ {
			before := c.coder
			if err := c.slot(s, slot, e.Plans[slot]); err != nil {
				panic(err)
			}
			if len(c.coder.bytes)-part.Start >= maxBody {
				c.coder = before // it opens the next part, where any one slot fits
				break
			}
			e.Cost = append(e.Cost, uint16(len(c.coder.bytes)-len(before.bytes)))
		}
		e.Bytes = c.coder.finish()
		part.Count, part.End = slot-part.First, len(e.Bytes)
		e.Parts = append(e.Parts, part)
	}
}

// Decode reads a part's body into s. After an error, the slots before it stand.
func (c *Codec) Decode(s *Snapshot, first, count int, body []byte) error {
	s.Grow(first + count)
	c.forget()
	c.coder.startReading(body)
	for slot := first; slot < first+count; slot++ {
		if err := c.slot(s, slot, Skip); err != nil {
			return err
		}
		if c.coder.overrun() {
			s.known[slot] = false
			return wire.ErrMalformed
		}
	}
	return nil
}

// forget starts a part, which must decode without any other.
func (c *Codec) forget() {
	c.plans = planModel{recent: [2]Plan{Absent, Skip}}
	c.changed = odds{}
	c.baseline = baseline{}
	clear(c.fields)
	if c.sparse != nil {
		clear(c.sparse.wholeGaps)
		clear(c.sparse.changeGaps)
	}
}

// slot codes one slot, in either direction.
func (c *Codec) slot(s *Snapshot, slot int, plan Plan) error {
	switch plan = c.plan(plan); plan {
	case Skip:
	case Absent:
		if c.coder.reading {
			clear(s.Put(slot))
		}
	case Whole:
		return c.row(s, slot, nil, nil)
	default:
		if plan != c.baseline.plan && !c.lookUp(s, plan) {
			return ErrBaseline
		}
		near, far := c.baseline.near.Row(slot), c.baseline.far.Row(slot)
		if near == nil || far == nil && c.baseline.far != nil {
			return ErrBaseline
		}
		if c.Private() && !c.coder.reading {
			near, far = c.mask.row(1, c.baseline.near, slot), c.mask.row(2, c.baseline.far, slot)
		}
		return c.row(s, slot, near, far)
	}
	return nil
}

// row codes an entity against its rows in no baseline, in one or in two.
func (c *Codec) row(s *Snapshot, slot int, near, far []int32) error {
	row := s.Put(slot)
	if c.Private() && !c.coder.reading {
		row = c.mask.row(0, s, slot)
	}
	switch {
	case c.sparse != nil:
		if !c.sparseRow(row, near, far) {
			s.known[slot] = false
			return wire.ErrMalformed
		}
	case near == nil:
		for i := range row {
			row[i] = c.coder.number(&c.fields[i].fromNothing, row[i])
		}
	default:
		c.heldFields(row, near)
		c.blendedFields(c.blended, row, near, far)
	}
	return nil
}

func (c *Codec) plan(plan Plan) Plan {
	m := &c.plans
	if !c.coder.bit(&m.other, plan != m.recent[0]) {
		return m.recent[0]
	}
	if c.coder.bit(&m.anew, plan != m.recent[1]) {
		near, far := plan.ages()
		near = c.coder.age(&m.near, near)
		far = c.coder.age(&m.far, far)
		m.recent[1] = Plan(near<<ageBits | far)
	}
	m.recent[0], m.recent[1] = m.recent[1], m.recent[0]
	return m.recent[0]
}

func (c *Codec) lookUp(s *Snapshot, plan Plan) bool {
	near, far := plan.ages()
	b := baseline{plan: plan, near: c.history.At(s.Seq - near)}
	if near == 0 || b.near == nil || b.near.Tick >= s.Tick {
		return false
	}
	if far != 0 {
		if b.far = c.history.At(s.Seq - far); b.far == nil || b.far.Tick >= b.near.Tick {
			return false
		}
		// The bound keeps products exact in a JavaScript number.
		b.reach = min((s.Tick-b.near.Tick)<<12/(b.near.Tick-b.far.Tick), 1<<20)
	}
	c.baseline = b
	return true
}

// heldFields spends one bit on the usual case, in which none has changed.
func (c *Codec) heldFields(row, near []int32) {
	if c.coder.reading {
		copy(row, near)
	}
	var differ int32
	for _, i := range c.held {
		differ |= row[i] ^ near[i]
	}
	if c.coder.bit(&c.changed, differ != 0) {
		for _, i := range c.held {
			row[i] = near[i] + c.coder.number(&c.fields[i].fromPoint, row[i]-near[i])
		}
	}
}

// blendedFields guesses along the line from far through near, where there is one.
// Sums wrap at 32 bits, alike at both ends.
func (c *Codec) blendedFields(columns []column, row, near, far []int32) {
	line := far != nil && far[Generation] == near[Generation]
	surprise := 0
	for _, column := range columns {
		i := column.index
		guess, model := near[i], &c.fields[i].fromPoint
		switch {
		case row[Generation] != near[Generation]:
			model = &c.fields[i].fromNothing
		case line:
			guess += int32((int64(column.wrap(near[i]-far[i]))*c.baseline.reach + 2048) >> 12)
			model = &c.fields[i].fromLine[surprise]
		}
		miss := c.coder.number(model, column.wrap(row[i]-guess))
		row[i] = guess + miss
		if column.angle {
			row[i] &= wire.AngleSteps - 1
		}
		surprise = grade(miss)
	}
}

func (c column) wrap(difference int32) int32 {
	if c.angle {
		return Turn(difference)
	}
	return difference
}

// grade sorts a miss into rounding noise, a nudge or a blow.
func grade(miss int32) int {
	switch {
	case miss > -3 && miss < 3:
		return 0
	case miss > -16 && miss < 16:
		return 1
	default:
		return 2
	}
}
