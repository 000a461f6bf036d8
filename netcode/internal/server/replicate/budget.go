package replicate

import (
	"cmp"
	"slices"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// partOverhead is what a part costs beside its body, with the headers of UDP and IP.
	partOverhead = wire.PartSize + 35
	// maxBurst bounds one snapshot, so that one input packet can ack all of its parts.
	maxBurst = 24 * wire.MaxDatagram
	// Importance is bounded so that every entity's turn comes.
	minImportance, maxImportance = 1.0 / 16, 16
	// refreshEvery is how often, in thinned snapshots, the resting entities are all sent again.
	// That keeps their baselines young, and so keeps them cheap. If they waited their turn,
	// those would expire before a long pass ended, and a late joiner would never catch up.
	// Sending them together gives them equal plans, which cost nothing to code.
	refreshEvery = 8
)

// budget bounds the bytes of snapshots to one client. Credit grows with each
// snapshot, and up to a quarter of a second's worth can be saved for a big one.
type budget struct {
	credit, income, maxCredit int
	ceiling                   int // on the next snapshot, for the line's sake
	// priority is, by slot, the importance summed over the snapshots that left it out.
	priority     []float64
	queue        []int
	untilRefresh int // thinned snapshots
}

func newBudget(bytesPerSecond, rate int) budget {
	income := bytesPerSecond / rate
	maxCredit := min(max(bytesPerSecond/4, income), maxBurst)
	return budget{credit: maxCredit, income: income, maxCredit: maxCredit}
}

func size(e *snapshot.Encoding) int { return e.Size() + len(e.Parts)*partOverhead }

// earn adds one snapshot's income, less the bytes that it took.
func (b *budget) earn(spent int) {
	b.credit = min(max(b.credit-spent+b.income, -b.maxCredit), b.maxCredit)
}

// room is the most bytes that the next snapshot may take.
func (b *budget) room() int { return min(b.credit, b.ceiling) }

// covers reports whether the credit covers a whole encoding. If so, no entity is left waiting.
func (b *budget) covers(whole *snapshot.Encoding) bool {
	if size(whole) > b.room() {
		return false
	}
	b.priority = b.priority[:0]
	return true
}

// thin changes plans to skip what the credit does not cover, and reports whether it did. whole
// is their encoding. The avatar always goes. Resting entities, which the client has as they are,
// go when their refresh is due. Of the others, those with the highest priority go, at least one.
func (b *budget) thin(plans []snapshot.Plan, whole *snapshot.Encoding, avatar int,
	importance func(slot int) float64, resting func(slot int) bool,
) bool {
	for len(b.priority) < len(plans) {
		b.priority = append(b.priority, 0)
	}
	b.untilRefresh--
	refresh, refreshCost, thinned := b.untilRefresh <= 0, 0, false
	b.queue = b.queue[:0]
	for slot, plan := range plans {
		switch {
		case !plan.Present() || slot == avatar:
		case !resting(slot):
			b.priority[slot] += boundImportance(importance(slot))
			b.queue = append(b.queue, slot)
		case refresh:
			refreshCost += int(whole.Cost[slot])
		default:
			plans[slot], thinned = snapshot.Skip, true
		}
	}
	if refresh {
		b.untilRefresh = max(refreshEvery, 2*refreshCost/min(b.income, b.ceiling)) // they get half the income at most
	}
	slices.SortFunc(b.queue, func(x, y int) int { return cmp.Or(cmp.Compare(b.priority[y], b.priority[x]), x-y) })

	// Costs are estimates; earn settles the difference.
	left := b.room() - partOverhead - refreshCost
	for i, slot := range b.queue {
		if left -= int(whole.Cost[slot]) + 1; left >= 0 || i == 0 {
			b.priority[slot] = 0
		} else {
			plans[slot], thinned = snapshot.Skip, true
		}
	}
	return thinned
}

func boundImportance(importance float64) float64 {
	if importance > minImportance {
		return min(importance, maxImportance)
	}
	return minImportance // NaN too
}
