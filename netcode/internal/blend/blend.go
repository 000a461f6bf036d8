// Package blend says what an entity's fields are between two rows. A client draws by it, and a
// host works out by it what a player saw.
//
// A row is an entity as a snapshot has it. Values are its fields alone, in steps, unrounded.
package blend

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// Fields says how each column of an entity blends.
type Fields []column

type column struct {
	kind kind
	// private marks a field that is zero for all but the entity's owner. A change from or to
	// zero may be a change of owner, so it happens at once.
	private bool
}

type kind uint8

const (
	hold kind = iota
	linear
	angle
	rotation       // the first of a quaternion's columns
	restOfRotation // the other three
)

// Of returns the blends of an entity's fields.
func Of(schema []wire.Field) Fields {
	fields := make(Fields, len(schema))
	for i := 0; i < len(schema); i += schema[i].Span() {
		fields[i].private = schema[i].Owner
		switch schema[i].Blend {
		case wire.Linear:
			fields[i].kind = linear
		case wire.Angle:
			fields[i].kind = angle
		case wire.Rotation:
			fields[i].kind = rotation
			fields[i+1].kind, fields[i+2].kind, fields[i+3].kind = restOfRotation, restOfRotation, restOfRotation
		}
	}
	return fields
}

// between is how the column blends between two of its values.
func (c column) between(from, to float64) kind {
	if c.private && c.kind < rotation && (from == 0 || to == 0) {
		return hold
	}
	return c.kind
}

// Mix sets out to the row a, moved by along times the way from a to the row b.
// Held fields are those of a.
func (f Fields) Mix(out []float64, a, b []int32, along float64) {
	a, b = a[snapshot.Fields:], b[snapshot.Fields:]
	for i, c := range f {
		from, to := float64(a[i]), float64(b[i])
		switch c.between(from, to) {
		case hold:
			out[i] = from
		case linear:
			out[i] = from + (to-from)*along
		case angle:
			out[i] = withinOneTurn(from + float64(snapshot.Turn(b[i]-a[i]))*along)
		case rotation:
			quaternionAt(a[i:]).towards(quaternionAt(b[i:]), along).store(out[i:])
		}
	}
}

// Blend moves values by a share of the way to others. Held fields change half way.
func (f Fields) Blend(values, others []float64, share float64) {
	for i, c := range f {
		switch c.between(values[i], others[i]) {
		case hold:
			if share > 0.5 {
				values[i] = others[i]
			}
		case linear:
			values[i] += (others[i] - values[i]) * share
		case angle:
			values[i] = withinOneTurn(values[i] + shortWay(others[i]-values[i])*share)
		case rotation:
			quaternionAt(values[i:]).towards(quaternionAt(others[i:]), share).store(values[i:])
		}
	}
}

// AddGap adds to an offset what takes the field that starts at column i from its value in from
// to that in to. Held fields have no offset.
func (f Fields) AddGap(offset []float64, i int, from, to []float64) {
	switch f[i].between(from[i], to[i]) {
	case linear:
		offset[i] += to[i] - from[i]
	case angle:
		offset[i] += shortWay(to[i] - from[i])
	case rotation:
		turnAt(offset[i:]).times(quaternionAt(from[i:]).turnTo(quaternionAt(to[i:]))).storeTurn(offset[i:])
	}
}

const (
	// fadeTime is the time constant with which a wrong guess is taken back.
	fadeTime = 120 * time.Millisecond
	// faded is an offset too small to see, in steps.
	faded = 0.1
)

// Fade shrinks offset for the time elapsed and adds it to values. It reports
// whether enough of it is left to matter; if not, offset is now zero.
func (f Fields) Fade(values, offset []float64, elapsed time.Duration) bool {
	keep, left := max(1-float64(elapsed)/float64(fadeTime), 0), false
	for i := range offset {
		offset[i] *= keep
		left = left || math.Abs(offset[i]) > faded
	}
	for i, c := range f {
		switch c.kind {
		case linear:
			values[i] += offset[i]
		case angle:
			values[i] = withinOneTurn(values[i] + offset[i])
		case rotation:
			turnAt(offset[i:]).times(quaternionAt(values[i:])).store(values[i:])
		}
	}
	if !left {
		clear(offset)
	}
	return left
}

// Distance is how far apart a field is in two rows that start with it, in its own units. Strings
// that differ are 1 apart, and rotations by the angle between them.
func Distance(field *wire.Field, a, b []int32) float64 {
	differ := false
	for i := range field.Span() {
		differ = differ || a[i] != b[i]
	}
	switch {
	case !differ:
		return 0
	case field.Bytes > 0:
		return 1
	case field.Blend == wire.Rotation:
		return quaternionAt(a).turnTo(quaternionAt(b)).angle()
	case field.Blend == wire.Angle:
		return math.Abs(float64(snapshot.Turn(b[0]-a[0]))) / field.Scale
	default:
		return math.Abs(float64(b[0])-float64(a[0])) / field.Scale
	}
}

// Fraction is how far t is on the way between two times, or 0 if there is no way.
func Fraction(t, from, to time.Duration) float64 {
	if to <= from {
		return 0
	}
	return float64(t-from) / float64(to-from)
}

func withinOneTurn(steps float64) float64 {
	return steps - wire.AngleSteps*math.Floor(steps/wire.AngleSteps)
}

func shortWay(steps float64) float64 {
	return withinOneTurn(steps+wire.AngleSteps/2) - wire.AngleSteps/2
}
