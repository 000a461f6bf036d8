package snapshot

import (
	"math/bits"
	"slices"
)

// Plan says how one slot is sent to one client. Beside the three below, a plan
// names one or two baselines by their ages in snapshots: near<<6 | far.
type Plan uint16

// The plans with no baseline.
const (
	Skip   Plan = iota // tell nothing
	Absent             // there is no entity, or the client may not see it
	Whole              // the entity, from nothing
)

const (
	ageBits = 6
	// MaxAge bounds the age of a baseline. It leaves room for a few later snapshots
	// to overtake this one before they push its baseline out of the client's History.
	MaxAge = Window - 8
	// spread is the least wanted distance between two baselines. Rounding spoils a
	// line through points that are closer; a curve, one through points far apart.
	spread = 4
)

// Against returns the best plan for an entity. Bit n of acked says that the
// client has it in the snapshot n before this one.
//
// If crowded, it prefers baselines of an even age. Clients' acks come a
// snapshot earlier or later by chance; this way more of them have the same plans and
// share an encoding. An older baseline costs bytes, most of all on a short link.
func Against(acked uint64, crowded bool) Plan {
	acked &= 1<<(MaxAge+1) - 2
	if acked == 0 {
		return Whole
	}
	if even := acked & 0x5555555555555555; crowded && bits.OnesCount64(even) >= 2 {
		acked = even
	}
	near := bits.TrailingZeros64(acked)
	older := acked & (acked - 1)
	if apart := older >> (near + spread) << (near + spread); apart != 0 {
		older = apart
	}
	return Plan(near<<ageBits | bits.TrailingZeros64(older)%Window)
}

// Present reports whether the plan sends an entity.
func (p Plan) Present() bool { return p >= Whole }

func (p Plan) ages() (near, far int64) { return int64(p >> ageBits), int64(p & (Window - 1)) }

// Unchanged reports whether the plan has a baseline, and a slot of s is the same as in each of
// its baselines, as far as a player may know. Such an entity costs next to nothing to send.
func (c *Codec) Unchanged(s *Snapshot, slot int, plan Plan, player uint16) bool {
	near, far := plan.ages()
	c.mask.player = player
	row := c.mask.row(0, s, slot)
	same := func(age int64) bool { return slices.Equal(row, c.mask.row(1, c.history.At(s.Seq-age), slot)) }
	return near != 0 && same(near) && (far == 0 || same(far))
}
