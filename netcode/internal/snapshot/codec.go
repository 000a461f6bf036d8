package snapshot

import (
	"cmp"
	"errors"

	"example.com/hindsight/netcode/internal/wire"
)

// ErrBaseline says that a part builds on something that the receiver lacks.
var ErrBaseline = errors.New("the snapshot's baseline is missing")

// Codec writes and reads the bodies of snapshot parts. Each field is guessed from
// baselines, and only the error of the guess is coded, at odds learnt within the
// part. In the steady state it allocates nothing.
type Codec struct {
	history *History
	// The columns of a body, Generation first: all of them, and by how they blend.
	public, held []int
	blended      []column
	private      []int   // the columns of a tail
	sparse       *sparse // nil unless rows are wide

	coder    coder
	plans    planModel
	changed  odds
	fields   []fieldModel // by column
	baseline baseline

	bits    []float64 // see Meter
	charged float64   // the coder's position at the last charge

	writing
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
	age   uint8 // of the older one

	blankNear, blankFar Set
}

// NewCodec returns a codec for the snapshots of history, whose entities have the
// given fields.
func NewCodec(fields []wire.Field, history *History) *Codec {
	c := &Codec{history: history, public: []int{Generation}, held: []int{Generation}, fields: make([]fieldModel, Fields+len(fields))}
	for i, field := range fields {
		if field.Owner {
			c.private = append(c.private, Fields+i)
			continue
		}
		if c.public = append(c.public, Fields+i); field.Blend == wire.Hold {
			c.held = append(c.held, Fields+i)
		} else {
			c.blended = append(c.blended, column{Fields + i, field.Blend == wire.Angle})
		}
	}
	if len(fields) > wire.MaxFields {
		c.sparse = newSparse(len(c.fields))
	}
	c.prepareWriting()
	return c
}

// Decode reads what follows a part's header into s. After an error, the slots before it stand.
func (c *Codec) Decode(s *Snapshot, first, count int, b []byte) error {
	s.Grow(first + count)
	body, tail, err := c.splitTail(b)
	if err != nil {
		return err
	}
	end, err := c.readBody(s, first, first+count, body)
	return cmp.Or(err, c.readTail(s, first, end, tail))
}

// readBody reads the slots from first up to end, and returns how far it got.
func (c *Codec) readBody(s *Snapshot, first, end int, body []byte) (int, error) {
	c.forget()
	c.coder.startReading(body)
	if c.bits != nil {
		c.charged = c.coder.position()
	}
	for slot := first; slot < end; slot++ {
		if err := c.slot(s, slot, Skip); err != nil {
			return slot, err
		}
		if c.coder.overrun() {
			s.known[slot] = false
			return slot, wire.ErrMalformed
		}
	}
	return end, nil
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
	plan = c.plan(plan)
	switch c.charge(Generation); plan {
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
		b := &c.baseline
		near, far := b.near.Row(slot), b.far.Row(slot)
		if near == nil || far == nil && b.far != nil {
			return ErrBaseline
		}
		if !c.coder.reading {
			near, far = c.shown(b.near, b.blankNear, slot), c.shown(b.far, b.blankFar, slot)
		}
		return c.row(s, slot, near, far)
	}
	return nil
}

// row codes an entity against its rows in no baseline, in one or in two.
func (c *Codec) row(s *Snapshot, slot int, near, far []int32) error {
	var row []int32
	if c.coder.reading {
		row = s.Put(slot)
	} else {
		row = c.shown(s, c.blankNow, slot) // which other goroutines may be reading too
	}
	switch {
	case c.sparse != nil:
		if !c.sparseRow(row, near, far) {
			s.known[slot] = false
			return wire.ErrMalformed
		}
	case near == nil:
		if c.coder.reading {
			clear(row)
		}
		for _, i := range c.public {
			c.coder.change(&c.fields[i].fromNothing, &row[i], 0)
			c.charge(i)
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
		near, far := plan.references()
		near = c.coder.age(&m.near, near)
		far = c.coder.age(&m.far, far)
		m.recent[1] = Plan(near<<ageBits | far)
	}
	m.recent[0], m.recent[1] = m.recent[1], m.recent[0]
	return m.recent[0]
}

func (c *Codec) lookUp(s *Snapshot, plan Plan) bool {
	near, far := plan.ages(s.Seq)
	b := baseline{plan: plan, near: c.history.At(s.Seq - near), age: uint8(max(near, far))}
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
	if !c.coder.reading {
		c.lookUpBlanks(s, near, far)
	}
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
	changed := c.coder.bit(&c.changed, differ != 0)
	if c.charge(Generation); changed {
		for _, i := range c.held {
			c.coder.change(&c.fields[i].fromPoint, &row[i], near[i])
			c.charge(i)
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
			guess += c.baseline.onward(column.wrap(near[i] - far[i]))
			model = &c.fields[i].fromLine[surprise]
		}
		var miss int32
		if c.coder.reading {
			miss = c.coder.readNumber(model)
			c.charge(i)
			if row[i] = guess + miss; column.angle {
				row[i] &= wire.AngleSteps - 1
			}
		} else {
			miss = column.wrap(row[i] - guess)
			c.coder.writeNumber(model, miss)
		}
		surprise = grade(miss)
	}
}

// onward is how far a field that moved by step between the baselines is guessed to have moved since.
func (b *baseline) onward(step int32) int32 { return int32((int64(step)*b.reach + 2048) >> 12) }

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
