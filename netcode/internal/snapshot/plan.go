package snapshot

import "math/bits"

// Plan says how one slot is sent to one client. Beside the three below, a plan
// names one or two baselines by reference, which is mostly the age in snapshots: near<<6 | far.
type Plan uint16

// The plans with no baseline.
const (
	Skip   Plan = iota // tell nothing
	Absent             // there is no entity, or the client may not see it
	Whole              // the entity, from nothing
)

const (
	ageBits = 6
	// MaxAge bounds the age of a baseline that is no landmark. It leaves room for a few later
	// snapshots to overtake this one before they push its baseline out of the client's History.
	MaxAge = Window - 8
	// spread is the least wanted distance between two baselines. Rounding spoils a
	// line through points that are closer; a curve, one through points far apart.
	spread = 4
)

// Against returns the best plan for an entity that the client has in the acked snapshots.
//
// If crowded, it prefers baselines of an even age. Clients' acks come a
// snapshot earlier or later by chance; this way more of them have the same plans and
// share an encoding. An older baseline costs bytes, most of all on a short link.
func Against(marks Marks, crowded bool) Plan {
	acked := uint64(marks) &^ 1
	if acked == 0 {
		return Whole
	}
	if even := acked & 0x5555555555555555 & recentMarks; crowded && bits.OnesCount64(even) >= 2 {
		acked = even | acked&^recentMarks
	}
	near := bits.TrailingZeros64(acked)
	older := acked & (acked - 1)
	if apart := min(near+spread, firstLandmark); older>>apart != 0 {
		older = older >> apart << apart
	}
	return Plan(near<<ageBits | bits.TrailingZeros64(older)%Window)
}

// Present reports whether the plan sends an entity.
func (p Plan) Present() bool { return p >= Whole }

func (p Plan) references() (near, far int64) { return int64(p >> ageBits), int64(p & (Window - 1)) }

// ages returns those of the plan's baselines in snapshot seq, with 0 for none.
func (p Plan) ages(seq int64) (near, far int64) {
	near, far = p.references()
	return ageOf(near, seq), ageOf(far, seq)
}

// Unchanged reports whether the plan has a baseline, and a slot of s is the same as in each of its
// baselines, as far as the client of e and t may know. Such an entity costs next to nothing to send.
func (c *Codec) Unchanged(e *Encoding, t *Tail, s *Snapshot, slot int, plan Plan) bool {
	near, far := plan.ages(s.Seq)
	row := c.shown(s, e.Blanks.At(s.Seq), slot)
	same := func(age int64) bool {
		return c.samePublic(row, c.shown(c.history.At(s.Seq-age), e.Blanks.At(s.Seq-age), slot))
	}
	return near != 0 && same(near) && (far == 0 || same(far)) && len(t.within(slot, slot+1)) == 0
}

// Span is the slots from the end of the span before up to End, which have one plan.
type Span struct {
	End  int
	Plan Plan
}

// Spans is a plan for each slot of a snapshot. Neighbours differ in their plans.
type Spans []Span

// Extend gives a plan to the slots after the last span, up to end.
func (s Spans) Extend(end int, plan Plan) Spans {
	if n := len(s); n > 0 && s[n-1].Plan == plan {
		s[n-1].End = end
		return s
	}
	return append(s, Span{end, plan})
}

// Set returns the spans of plans, which has one for each slot, in the memory of s.
func (s Spans) Set(plans []Plan) Spans {
	s = s[:0]
	for slot, plan := range plans {
		s = s.Extend(slot+1, plan)
	}
	return s
}

// Plans returns the plan of each slot, in the memory of into.
func (s Spans) Plans(into []Plan) []Plan {
	into = into[:0]
	for _, span := range s {
		for len(into) < span.End {
			into = append(into, span.Plan)
		}
	}
	return into
}
