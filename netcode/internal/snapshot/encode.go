package snapshot

import (
	"bytes"
	"slices"
	"unsafe"

	"example.com/hindsight/netcode/internal/wire"
)

// maxBody is the room for coded slots in a datagram.
const maxBody = wire.MaxDatagram - wire.PartSize

// Blanks holds, for each recent snapshot, the slots that one client was sent as rows of zeros
// because it may not see them. To the client those are empty slots, and good baselines.
type Blanks [places]Set

// At returns the blank slots of snapshot seq. b may be nil.
func (b *Blanks) At(seq int64) Set {
	if b == nil {
		return nil
	}
	return b[place(seq)]
}

// Reset empties the set of snapshot seq, makes room in it for that many slots, and returns it.
func (b *Blanks) Reset(seq int64, slots int) Set {
	b[place(seq)].Reset(slots)
	return b.At(seq)
}

// Encoding is a snapshot, coded for the clients that have the same plans and blanks.
type Encoding struct {
	Spans  Spans
	Blanks *Blanks // may be nil
	// Tail is nil if clients share the encoding, and their tails are Small. Otherwise it is
	// that of its one client, and the parts leave room for it.
	Tail *Tail

	Parts []Part
	// Cost is the bytes that each slot added, for those whose plan is Present. It is
	// rough for one slot, and right in sum.
	Cost  []uint16
	Bytes []byte
	// Incomplete says that a row fitted no datagram, so Encode has changed its plan to Skip.
	// See wire.MaxEntityFields.
	Incomplete bool
}

// Part is the slots that fit one datagram.
type Part struct {
	First, Count int
	Start, End   int // of its body, in Encoding.Bytes
}

// Serves reports whether e is also the encoding of snapshot seq by those spans and blanks.
func (e *Encoding) Serves(seq int64, spans Spans, blanks *Blanks) bool {
	if !slices.Equal(e.Spans, spans) {
		return false
	}
	if e.Blanks == blanks {
		return true
	}
	same := func(age int64) bool { return slices.Equal(e.Blanks.At(seq-age), blanks.At(seq-age)) }
	return same(0) && !slices.ContainsFunc(spans, func(span Span) bool {
		near, far := span.Plan.ages(seq)
		return near != 0 && (!same(near) || !same(far))
	})
}

// Encode codes s by e.Spans, whose baselines must be in the history, and fills in the rest
// of e. There is always at least one part. It only reads the history, so several codecs may
// encode from one at a time.
func (c *Codec) Encode(e *Encoding, s *Snapshot) {
	e.Parts, e.Cost = e.Parts[:0], slices.Grow(e.Cost[:0], s.Slots())[:s.Slots()]
	c.blanks, c.blankNow = e.Blanks, e.Blanks.At(s.Seq)
	c.forget()
	c.coder.startWriting(e.Bytes[:0])
	var part Part
	var tooLarge []int                                       // slots
	slot, changes, tail := 0, e.Tail.within(0, s.Slots()), 0 // tail is the bytes of this part's
	room := c.room(e)
	for _, span := range e.Spans {
		for slot < span.End {
			low, high, length := c.coder.low, c.coder.high, len(c.coder.bytes)
			upTo, private := span, 0
			if len(changes) > 0 {
				upTo.End = min(span.End, max(changes[0].slot, slot+1)) // a slot with changes goes by itself
				for _, change := range e.Tail.within(slot, upTo.End) {
					private += change.size()
				}
			}
			next := c.write(s, slot, upTo)
			if len(c.coder.bytes)-part.Start+tail+private >= room {
				c.coder.low, c.coder.high, c.coder.bytes = low, high, c.coder.bytes[:length]
				if slot > part.First {
					part, tail = c.endPart(e, part, slot), 0 // these slots open the next part
					continue
				}
				c.forget()
				c.plan(Skip)
				tooLarge, next = append(tooLarge, slot), slot+1
			}
			if private > 0 {
				changes, tail = e.Tail.within(next, s.Slots()), tail+private
			}
			e.Cost[slot] = uint16(len(c.coder.bytes) - length + private)
			if next > slot+1 && span.Plan.Present() {
				clear(e.Cost[slot+1 : next])
			}
			slot = next
		}
	}
	c.endPart(e, part, slot)
	if e.Incomplete = tooLarge != nil; e.Incomplete {
		plans := e.Spans.Plans(nil)
		for _, slot := range tooLarge {
			plans[slot] = Skip
		}
		e.Spans = e.Spans.Set(plans)
	}
}

// room is the bytes that a part of e may take.
func (c *Codec) room(e *Encoding) int {
	switch {
	case c.private == nil:
		return maxBody
	case e.Tail == nil:
		return maxBody - tailPrefix - sharedTail
	default:
		return maxBody - tailPrefix
	}
}

// Size is about the bytes of all parts, without their headers or a Small tail.
func (e *Encoding) Size() int {
	if e.Tail == nil {
		return len(e.Bytes)
	}
	return len(e.Bytes) + e.Tail.size
}

// endPart ends a part before slot, and starts the next.
func (c *Codec) endPart(e *Encoding, part Part, slot int) Part {
	e.Bytes = c.coder.finish()
	part.Count, part.End = slot-part.First, len(e.Bytes)
	e.Parts = append(e.Parts, part)
	c.forget()
	c.coder.startWriting(e.Bytes)
	return Part{First: slot, Start: len(e.Bytes)}
}

// writing is the part of a Codec that only Encode uses.
type writing struct {
	blanks   *Blanks
	blankNow Set // in the snapshot
	// In all of the snapshot and its current baselines; in any of them.
	alwaysBlank, everBlank Set
	blankRow               []int32
	tail                   []byte
	// The models by which Codec.slot writes a zero for a row that has the plan of the slot
	// before and is as in its one baseline; in its two.
	unchangedPoint, unchangedLine []*odds
}

func (c *Codec) prepareWriting() {
	c.blankRow = make([]int32, len(c.fields))
	if c.sparse != nil {
		c.unchangedPoint = []*odds{&c.plans.other, &c.sparse.changeGaps[0].longer[0]}
		c.unchangedLine = c.unchangedPoint
		return
	}
	c.unchangedPoint, c.unchangedLine = []*odds{&c.plans.other, &c.changed}, []*odds{&c.plans.other, &c.changed}
	for _, column := range c.blended {
		model := &c.fields[column.index]
		c.unchangedPoint = append(c.unchangedPoint, &model.fromPoint.longer[0])
		c.unchangedLine = append(c.unchangedLine, &model.fromLine[0].longer[0])
	}
}

// write codes one or more slots of a span, from the given one on, and returns where they end.
//
// Codec.slot could code every slot, and a test holds the short cuts here to its bytes. Most slots
// of a large world are skipped, blank or at rest. Of those it would write nothing but zeros, so
// a run of them is written without a look at any row.
func (c *Codec) write(s *Snapshot, slot int, span Span) (end int) {
	plan, b := span.Plan, &c.baseline
	switch {
	case !plan.Present():
		c.plan(plan)
		c.coder.repeatZero(&c.plans.other, span.End-slot-1)
		return span.End
	case plan == Whole:
	case plan != b.plan && !c.lookUp(s, plan):
		panic(ErrBaseline)
	case plan != c.plans.recent[0]:
	case c.alwaysBlank.Has(slot):
		return c.writeUnchanged(slot, c.alwaysBlank.RunEnd(slot, span.End, true))
	case slot >= len(s.rest) || c.everBlank.Has(slot):
	case s.rest[slot].row >= b.age:
		limit := c.everBlank.RunEnd(slot, min(span.End, slot+maxResting), false)
		for end = slot; end < limit && s.rest[end].row >= b.age; {
			end++
		}
		return c.writeUnchanged(slot, end)
	case s.rest[slot].held >= b.age && b.far != nil && c.sparse == nil:
		from, to := slot*s.width, (slot+1)*s.width
		c.writeOnLine(s.rows[from:to], b.near.rows[from:to], b.far.rows[from:to])
		return slot + 1
	}
	if c.blankNow.Has(slot) && (plan == Whole || !b.blankNear.Has(slot)) {
		plan = Absent // the same row of zeros, for less than the difference would cost
	}
	if err := c.slot(s, slot, plan); err != nil {
		panic(err)
	}
	return slot + 1
}

// maxResting bounds a run of resting slots, and so the search for its end.
const maxResting = 256

func (c *Codec) writeUnchanged(slot, end int) int {
	models := c.unchangedLine
	if c.baseline.far == nil {
		models = c.unchangedPoint
	}
	c.coder.repeatZeros(models, end-slot)
	return end
}

// lookUpBlanks completes the current baseline with what the client was not shown of it.
func (c *Codec) lookUpBlanks(s *Snapshot, near, far int64) {
	b := &c.baseline
	b.blankNear = c.blanks.At(s.Seq - near)
	older := b.blankNear
	if far != 0 {
		b.blankFar = c.blanks.At(s.Seq - far)
		older = b.blankFar
	}
	c.alwaysBlank, c.everBlank = append(c.alwaysBlank[:0], c.blankNow...), append(c.everBlank[:0], c.blankNow...)
	for _, blank := range [...]Set{b.blankNear, older} {
		c.alwaysBlank.Intersect(blank)
		c.everBlank.Unite(blank)
	}
}

// shown returns a slot's row in s, or nil. To a client for which the slot is blank, it is zeros.
func (c *Codec) shown(s *Snapshot, blank Set, slot int) []int32 {
	if blank.Has(slot) {
		return c.blankRow
	}
	return s.Row(slot)
}

// samePublic reports whether two rows differ in nothing but private fields.
func (c *Codec) samePublic(a, b []int32) bool {
	if c.private == nil {
		return slices.Equal(a, b)
	}
	return !slices.ContainsFunc(c.public, func(i int) bool { return a[i] != b[i] })
}

// rest says in how many snapshots just before one, up to 255, a slot had the same public
// fields; and the same held ones.
type rest struct{ row, held uint8 }

// NoteResting compares s, which must be complete, with the snapshot before. Encode is much
// faster afterwards.
func (c *Codec) NoteResting(s *Snapshot) {
	s.rest = slices.Grow(s.rest[:0], s.Slots())[:s.Slots()]
	clear(s.rest)
	before := c.history.At(s.Seq - 1)
	if before == nil {
		return
	}
	for slot, had := range before.rest[:min(len(before.rest), s.Slots())] {
		row, old := s.rows[slot*s.width:][:s.width], before.rows[slot*s.width:][:s.width]
		if len(row) > wire.MaxFields && bytes.Equal(memoryOf(row), memoryOf(old)) { // most wide rows rest
			s.rest[slot] = rest{min(had.row, 254) + 1, min(had.held, 254) + 1}
			continue
		}
		var differ int32
		for _, i := range c.held {
			differ |= row[i] ^ old[i]
		}
		if differ != 0 {
			continue
		}
		if s.rest[slot].held = min(had.held, 254) + 1; c.samePublic(row, old) {
			s.rest[slot].row = min(had.row, 254) + 1
		}
	}
}

// memoryOf lets bytes.Equal compare rows, which is several times quicker than a loop.
func memoryOf(row []int32) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&row[0])), 4*len(row)) }
