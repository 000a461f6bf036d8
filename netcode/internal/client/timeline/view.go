package timeline

import (
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// View is a world at one moment. Values are in their fields' steps, unrounded.
type View struct {
	Slots  []int // those that hold an entity, ascending
	fields Fields
	values []float64
}

// Row returns the values of the entity in Slots[i].
func (v *View) Row(i int) []float64 { return v.values[i*len(v.fields):][:len(v.fields)] }

// Find returns the values of the entity in slot, or nil.
func (v *View) Find(slot int) []float64 {
	if i, ok := slices.BinarySearch(v.Slots, slot); ok {
		return v.Row(i)
	}
	return nil
}

// reset empties the view and makes room for that many entities.
func (v *View) reset(fields Fields, slots int) {
	v.fields, v.Slots = fields, v.Slots[:0]
	v.values = slices.Grow(v.values[:0], slots*len(fields))[:slots*len(fields)]
}

// next is the row that the next entity appended to Slots will have.
func (v *View) next() []float64 { return v.Row(len(v.Slots)) }

// Between shows the moment t between two whole snapshots, as a client that has
// both would. They may be the same one.
func (v *View) Between(fields Fields, from, to *snapshot.Snapshot, t time.Duration) {
	v.reset(fields, from.Slots())
	along := max(fraction(t, from.Time(), to.Time()), 0)
	for slot := range from.Slots() {
		a, b := from.Row(slot), to.Row(slot)
		if a[snapshot.Generation] == 0 {
			continue
		}
		if b == nil || b[snapshot.Generation] != a[snapshot.Generation] {
			b = a
		}
		fields.Mix(v.next(), a, b, along)
		v.Slots = append(v.Slots, slot)
	}
}

// Fields says how each field of an entity blends.
type Fields []blend

type blend uint8

const (
	hold blend = iota
	linear
	angle
)

// FieldsOf returns the blends of a schema.
func FieldsOf(schema []wire.Field) Fields {
	fields := make(Fields, len(schema))
	for i, field := range schema {
		switch field.Blend {
		case wire.Linear:
			fields[i] = linear
		case wire.Angle:
			fields[i] = angle
		}
	}
	return fields
}

// Mix sets out to the row a, moved by along times the way from a to the row b.
// Held fields are those of a.
func (f Fields) Mix(out []float64, a, b []int32, along float64) {
	a, b = a[snapshot.Fields:], b[snapshot.Fields:]
	for i, blend := range f {
		value := float64(a[i])
		switch blend {
		case linear:
			value += (float64(b[i]) - value) * along
		case angle:
			value = aroundOnce(value + float64(snapshot.Turn(b[i]-a[i]))*along)
		}
		out[i] = value
	}
}

// Gap is what must be added to field i to get from one value to another, the
// short way. For a held field it is zero.
func (f Fields) Gap(i int, from, to float64) float64 {
	switch f[i] {
	case linear:
		return to - from
	case angle:
		return aroundOnce(to-from+wire.AngleSteps/2) - wire.AngleSteps/2
	default:
		return 0
	}
}

// fadeTime is the time constant with which a wrong guess is taken back.
const fadeTime = 120 * time.Millisecond

// Fade shrinks offset for the time elapsed and adds it to values. It reports
// whether enough of it is left to matter; if not, offset is now zero.
func (f Fields) Fade(values, offset []float64, elapsed time.Duration) bool {
	keep, left := max(1-float64(elapsed)/float64(fadeTime), 0), false
	for i := range f {
		offset[i] *= keep
		left = left || math.Abs(offset[i]) > 0.1
		values[i] += offset[i]
		if f[i] == angle {
			values[i] = aroundOnce(values[i])
		}
	}
	if !left {
		clear(offset)
	}
	return left
}

func aroundOnce(steps float64) float64 {
	return steps - wire.AngleSteps*math.Floor(steps/wire.AngleSteps)
}

// fraction is how far t is on the way between two times, or 0 if there is no way.
func fraction(t, from, to time.Duration) float64 {
	if to <= from {
		return 0
	}
	return float64(t-from) / float64(to-from)
}
