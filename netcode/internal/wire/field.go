package wire

import "slices"

// Field describes one integer of an entity or an input.
type Field struct {
	Name  string  `json:"name"`
	Blend Blend   `json:"blend"`
	Scale float64 `json:"scale"` // the integer is the value times Scale, rounded
	Min   int32   `json:"min"`   // bounds of the integer
	Max   int32   `json:"max"`
	// Owner says that the field is zero for all but the entity's owner.
	Owner bool `json:"owner,omitempty"`
	// Bytes, if not zero, says that a string of at most that length starts here. See Columns.
	Bytes int `json:"bytes,omitempty"`
}

// MinScale keeps the value of every integer finite.
const MinScale = 1e-9

// Blend says what a field does between two snapshots.
type Blend string

// The blends.
const (
	Hold   Blend = "hold"   // keeps the earlier value
	Linear Blend = "linear" // moves in a straight line
	Angle  Blend = "angle"  // turns the short way
	// Rotation marks four fields in a row that are a quaternion, which turns the short way.
	Rotation Blend = "rotation"
)

// RotationSteps is the scale of a Rotation's fields. It is off by a quarter of a degree at most.
const RotationSteps = 512

// AngleSteps is the number of integers in the full turn of an Angle field.
const AngleSteps = 4096

// Columns is the number of integers that hold the field, from its own on. Only a string
// takes more than one.
func (f *Field) Columns() int { return max((f.Bytes+3)/4, 1) }

// Span is the number of integers, from the field's own on, that make sense only together: those
// of a string, or the four of a rotation.
func (f *Field) Span() int {
	if f.Blend == Rotation {
		return 4
	}
	return f.Columns()
}

// BrokenRotation returns the index of the first rotation that lacks some of its four fields, or -1.
func BrokenRotation(fields []Field) int {
	other := func(f Field) bool { return f.Blend != Rotation || f.Bytes != 0 }
	for i := 0; i < len(fields); i += fields[i].Span() {
		if fields[i].Blend == Rotation && (i+4 > len(fields) || slices.ContainsFunc(fields[i:i+4], other)) {
			return i
		}
	}
	return -1
}

// ValidEntity is validFields for an entity.
func ValidEntity(fields []Field) bool { return validFields(fields, MaxEntityFields) }

// validFields reports whether a client can work with rows of those fields.
func validFields(fields []Field, limit int) bool {
	for i, f := range fields {
		if f.Scale < MinScale || !slices.Contains([]Blend{Hold, Linear, Angle, Rotation}, f.Blend) ||
			f.Bytes < 0 || f.Bytes > MaxStringBytes || i+f.Columns() > len(fields) {
			return false
		}
	}
	return len(fields) <= limit && BrokenRotation(fields) < 0
}
