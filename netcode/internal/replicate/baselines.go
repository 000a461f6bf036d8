package replicate

import "example.com/hindsight/netcode/internal/snapshot"

// baselines is what one client has acked of each slot. Neighbours mostly fare alike, so it
// is kept in runs, and an ack costs no more in a large world than in a small.
type baselines struct {
	runs, spare []run
	slots       int
}

// run is the slots from the end of the run before up to end.
type run struct {
	end int
	slotState
}

type slotState struct {
	// Bit n says that the snapshot n before the latest brought the entity, and that
	// the client has acked that.
	sent, acked uint64
	// absentFor is the number of snapshots in a row that have said that there is no
	// entity. Once one of them is acked this is absenceAcked, and they stop saying so.
	absentFor int64
}

const absenceAcked = -1

func (b *baselines) reset() { b.runs, b.slots = b.runs[:0], 0 }

// rewrite gives change the slots of each run, from first up to end. change amends the
// state of as many as it likes, at least one, and returns where those end.
func (b *baselines) rewrite(change func(k slotState, first, end int) (slotState, int)) {
	next, first := b.spare[:0], 0
	for _, old := range b.runs {
		for first < old.end {
			var k slotState
			k, first = change(old.slotState, first, old.end)
			if n := len(next); n > 0 && next[n-1].slotState == k {
				next = next[:n-1]
			}
			next = append(next, run{first, k})
		}
	}
	b.runs, b.spare = next, b.runs
}

// plan moves on by age snapshots, to one with len(plans) slots, of which visible marks
// those that the client is to see. It sets plans to the best way to send them all.
func (b *baselines) plan(plans []snapshot.Plan, visible []bool, age int64, crowded bool) {
	if len(plans) > b.slots {
		b.slots = len(plans)
		b.runs = append(b.runs, run{end: b.slots})
	}
	b.rewrite(func(k slotState, slot, end int) (slotState, int) {
		k.sent, k.acked = k.sent<<age, k.acked<<age
		plan, show := snapshot.Skip, visible[slot]
		switch {
		case show:
			plan, k.sent, k.absentFor = snapshot.Against(k.acked, crowded), k.sent|1, 0
		case k.absentFor != absenceAcked:
			plan = snapshot.Absent
			k.absentFor++
		}
		for ; slot < end && visible[slot] == show; slot++ {
			plans[slot] = plan
		}
		return k, slot
	})
}

// thin notes that the slots which plans now skip were not sent after all.
func (b *baselines) thin(plans []snapshot.Plan) {
	b.rewrite(func(k slotState, slot, _ int) (slotState, int) {
		if plans[slot] == snapshot.Skip {
			k.sent &^= 1
		}
		return k, slot + 1
	})
}

// ack notes that the client has some slots of the snapshot age before the latest.
// After a reset nothing counts as sent, so a late ack adds nothing.
func (b *baselines) ack(from, to int, age int64) {
	b.rewrite(func(k slotState, first, end int) (slotState, int) {
		switch {
		case first < from:
			return k, min(end, from)
		case first >= to:
			return k, end
		}
		k.acked |= k.sent & (1 << age)
		if age < k.absentFor {
			k.absentFor = absenceAcked
		}
		return k, min(end, to)
	})
}
