package timeline

import (
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
)

// At sets out to one slot at time t, from an epoch's snapshots up to number newest. Before the
// oldest of them it takes that one. It reports whether there was an entity.
func (f Fields) At(out []float64, history *snapshot.History, newest int64, epoch uint8, slot int, t time.Duration) bool {
	if slot < 0 {
		return false
	}
	var from, to *snapshot.Snapshot
	passed := false // a snapshot from t or earlier
	for seq := newest; seq > newest-snapshot.Window; seq-- {
		s := history.At(seq)
		if s == nil || s.Epoch != epoch {
			continue
		}
		passed = s.Time() <= t
		if s.Row(slot) != nil {
			if from, to = s, from; passed {
				break
			}
		}
	}
	a, b := from.Row(slot), to.Row(slot)
	if a == nil || a[snapshot.Generation] == 0 || passed && from.Time() > t {
		return false
	}
	if b == nil || b[snapshot.Generation] != a[snapshot.Generation] {
		b, to = a, from
	}
	f.Mix(out, a, b, max(fraction(t, from.Time(), to.Time()), 0))
	return true
}

// Blend moves values by a share of the way to others. Held fields change half way.
func (f Fields) Blend(values, others []float64, share float64) {
	for i, blend := range f {
		values[i] += f.Gap(i, values[i], others[i]) * share
		switch {
		case blend == angle:
			values[i] = aroundOnce(values[i])
		case blend == hold && share > 0.5:
			values[i] = others[i]
		}
	}
}

// Clear empties the view, and makes room for that many calls of Add.
func (v *View) Clear(fields Fields, entities int) { v.reset(fields, entities) }

// Add appends a slot above all that the view has, and returns its values to fill.
func (v *View) Add(slot int) []float64 {
	values := v.next()
	v.Slots = append(v.Slots, slot)
	return values
}
