package wire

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
)

// AngleSteps is the number of integers in the full turn of an Angle field.
const AngleSteps = 4096

// Columns is the number of integers that hold the field, from its own on. Only a string
// takes more than one.
func (f *Field) Columns() int { return max((f.Bytes+3)/4, 1) }

// validFields reports whether a client can work with rows of those fields.
func validFields(fields []Field, limit int) bool {
	for i, f := range fields {
		if f.Scale < MinScale || f.Blend != Hold && f.Blend != Linear && f.Blend != Angle ||
			f.Bytes < 0 || f.Bytes > MaxStringBytes || i+f.Columns() > len(fields) {
			return false
		}
	}
	return len(fields) <= limit
}
