package replicate

import (
	"cmp"
	"slices"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// partOverhead is what a part costs beside its body, transport headers included.
	partOverhead = wire.PartSize + 20
	// maxBurst bounds one snapshot, so that one input packet can ack all of its parts.
	maxBurst = 24 * wire.MaxDatagram
	// Importance is bounded so that every entity's turn comes.
	minImportance, maxImportance = 1.0 / 16, 16
)

// budget bounds the bytes of snapshots to one client. Credit grows with each
// snapshot, and up to a quarter of a second's worth can be saved for a big one.
type budget struct {
	credit, income, maxCredit int
	// priority is, by slot, the importance summed over the snapshots that left it out.
	priority []float64
	queue    []int
}

func newBudget(bytesPerSecond, rate int) budget {
	income := bytesPerSecond / rate
	maxCredit := min(max(bytesPerSecond/4, income), maxBurst)
	return budget{credit: maxCredit, income: income, maxCredit: maxCredit}
}

func size(e *snapshot.Encoding) int { return len(e.Bytes) + len(e.Parts)*partOverhead }

func (b *budget) spend(e *snapshot.Encoding) {
	b.credit = min(max(b.credit-size(e)+b.income, -b.maxCredit), b.maxCredit)
}

// thin changes plans to skip what the credit does not cover, and reports whether it
// did. whole is their encoding. The avatar always goes, and then the entities with
// the largest priorities, at least one.
func (b *budget) thin(plans []snapshot.Plan, whole *snapshot.Encoding, avatar int, importance func(slot int) float64) bool {
	if size(whole) <= b.credit {
		b.priority = b.priority[:0]
		return false
	}
	for len(b.priority) < len(plans) {
		b.priority = append(b.priority, 0)
	}
	b.queue = b.queue[:0]
	for slot, plan := range plans {
		if plan.Present() && slot != avatar {
			weight := min(importance(slot), maxImportance)
			if !(weight > minImportance) { // NaN too
				weight = minImportance
			}
			b.priority[slot] += weight
			b.queue = append(b.queue, slot)
		}
	}
	slices.SortFunc(b.queue, func(x, y int) int { return cmp.Or(cmp.Compare(b.priority[y], b.priority[x]), x-y) })

	// Costs are estimates; spend settles the difference.
	left, thinned := b.credit-partOverhead, false
	for i, slot := range b.queue {
		if left -= int(whole.Cost[slot]) + 1; left >= 0 || i == 0 {
			b.priority[slot] = 0
		} else {
			plans[slot], thinned = snapshot.Skip, true
		}
	}
	return thinned
}
