package host

import "example.com/hindsight/netcode/internal/snapshot"

// ledger is what one client knows of each slot. Neighbours mostly fare alike, so it
// is kept in runs, and a confirmation costs no more in a large world than in a small.
type ledger struct {
	runs, spare []run
	slots       int
}

// run is the slots from the end of the run before up to end.
type run struct {
	end int
	knowledge
}

type knowledge struct {
	// Bit n says that the snapshot n before the latest brought the entity, and that
	// the client has confirmed that.
	sent, confirmed uint64
	// absentFor is the number of snapshots in a row that have said that there is no
	// entity. Once one of them is confirmed it is known, and need not be said again.
	absentFor int64
}

const known = -1

func (l *ledger) reset() { l.runs, l.slots = l.runs[:0], 0 }

// rewrite gives change the slots of each run, from first up to end. change amends the
// knowledge of as many as it likes, at least one, and returns where those end.
func (l *ledger) rewrite(change func(k knowledge, first, end int) (knowledge, int)) {
	next, first := l.spare[:0], 0
	for _, old := range l.runs {
		for first < old.end {
			var k knowledge
			k, first = change(old.knowledge, first, old.end)
			if n := len(next); n > 0 && next[n-1].knowledge == k {
				next = next[:n-1]
			}
			next = append(next, run{first, k})
		}
	}
	l.runs, l.spare = next, l.runs
}

// plan moves on by age snapshots, to one with len(plans) slots, of which shown marks
// those that the client is to see. It sets plans to the best way to send them all.
func (l *ledger) plan(plans []snapshot.Plan, shown []bool, age int64, crowded bool) {
	if len(plans) > l.slots {
		l.slots = len(plans)
		l.runs = append(l.runs, run{end: l.slots})
	}
	l.rewrite(func(k knowledge, slot, end int) (knowledge, int) {
		k.sent, k.confirmed = k.sent<<age, k.confirmed<<age
		plan, show := snapshot.Skip, shown[slot]
		switch {
		case show:
			plan, k.sent, k.absentFor = snapshot.Against(k.confirmed, crowded), k.sent|1, 0
		case k.absentFor != known:
			plan = snapshot.Absent
			k.absentFor++
		}
		for ; slot < end && shown[slot] == show; slot++ {
			plans[slot] = plan
		}
		return k, slot
	})
}

// thin notes that the slots which plans now skip were not sent after all.
func (l *ledger) thin(plans []snapshot.Plan) {
	l.rewrite(func(k knowledge, slot, _ int) (knowledge, int) {
		if plans[slot] == snapshot.Skip {
			k.sent &^= 1
		}
		return k, slot + 1
	})
}

// confirm notes that the client has some slots of the snapshot age before the latest.
// After a reset nothing counts as sent, so a late confirmation adds nothing.
func (l *ledger) confirm(from, to int, age int64) {
	l.rewrite(func(k knowledge, first, end int) (knowledge, int) {
		switch {
		case first < from:
			return k, min(end, from)
		case first >= to:
			return k, end
		}
		k.confirmed |= k.sent & (1 << age)
		if age < k.absentFor {
			k.absentFor = known
		}
		return k, min(end, to)
	})
}
