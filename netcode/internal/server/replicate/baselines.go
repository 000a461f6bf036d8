package replicate

import "example.com/hindsight/netcode/internal/snapshot"

// baselines is what one client has acked of each slot. Neighbours mostly fare alike, so it
// is kept in runs, and an ack costs no more in a large world than in a small.
type baselines struct {
	runs, spare []run
	slots       int
	seq         int64 // of the latest snapshot
	landmarks   bool  // those older than snapshot.MaxAge are to be used
}

// run is the slots from the end of the run before up to end.
type run struct {
	end int
	slotState
}

type slotState struct {
	// The snapshots that brought the entity, and those of them that the client has acked.
	sent, acked snapshot.Marks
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

// plan moves on to the next snapshot, and returns the best way to send the slots that send
// marks. It reuses the memory of spans.
func (b *baselines) plan(spans snapshot.Spans, send snapshot.Set, next *snapshot.Snapshot, in layer, crowded bool) snapshot.Spans {
	if next.Slots() > b.slots {
		b.slots = next.Slots()
		b.runs = append(b.runs, run{end: b.slots})
	}
	before := b.seq
	b.seq = next.Seq
	spans = spans[:0]
	near, far := in.ages(b.seq)
	b.rewrite(func(k slotState, slot, end int) (slotState, int) {
		k.sent, k.acked = k.sent.Advance(before, b.seq, b.landmarks), k.acked.Advance(before, b.seq, b.landmarks)
		plan, show := snapshot.Skip, send.Has(slot)
		switch {
		case show && near != 0: // between anchors, and no baseline itself
			if plan, k.absentFor = snapshot.Against(k.acked, crowded), 0; k.sent&(1<<near) != 0 {
				plan = snapshot.Against(k.sent&(1<<near|1<<far), false)
			}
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

// ack notes that the client has some slots of snapshot seq.
// After a reset nothing counts as sent, so a late ack adds nothing.
func (b *baselines) ack(from, to int, seq int64) {
	mark := snapshot.Mark(seq, b.seq)
	b.rewrite(func(k slotState, first, end int) (slotState, int) {
		switch {
		case first < from:
			return k, min(end, from)
		case first >= to:
			return k, end
		}
		k.acked |= k.sent & mark
		if b.seq-seq < k.absentFor {
			k.absentFor = absenceAcked
		}
		return k, min(end, to)
	})
}
