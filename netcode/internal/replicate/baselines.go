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

// plan moves on by age snapshots, to one with that many slots, and returns the best way to send
// those that send marks. It reuses the memory of spans.
func (b *baselines) plan(spans snapshot.Spans, send snapshot.Set, slots int, age int64, crowded bool) snapshot.Spans {
	if slots > b.slots {
		b.slots = slots
		b.runs = append(b.runs, run{end: slots})
	}
	spans = spans[:0]
	b.rewrite(func(k slotState, slot, end int) (slotState, int) {
		k.sent, k.acked = k.sent<<age, k.acked<<age
		plan, show := snapshot.Skip, send.Has(slot)
		switch {
		case show:
			plan, k.sent, k.absentFor = snapshot.Against(k.acked, crowded), k.sent|1, 0
		case k.absentFor != absenceAcked:
			plan = snapshot.Absent
			k.absentFor++
		}
		end = send.RunEnd(slot, end, show)
		spans = spans.Extend(end, plan)
		return k, end
	})
	return spans
}

// thin notes that the slots which spans now skip were not sent after all.
func (b *baselines) thin(spans snapshot.Spans) {
	b.rewrite(func(k slotState, slot, end int) (slotState, int) {
		for spans[0].End <= slot {
			spans = spans[1:]
		}
		if spans[0].Plan == snapshot.Skip {
			k.sent &^= 1
		}
		return k, min(end, spans[0].End)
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
