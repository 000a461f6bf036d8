package wire

import "slices"

// State is the feature of a client that can take strings, wide rows and any tick rate. A host
// whose game has one of those refuses a client without it, which would misread the world.
const State Feature = "state"

// NeedsState reports whether a game with that entity and tick rate needs the feature State.
func NeedsState(entity []Field, ticks Ticks) bool {
	return len(entity) > MaxFields || ticks != 0 || slices.ContainsFunc(entity, func(f Field) bool { return f.Bytes > 0 })
}

// Columns is the number of integers that hold the field, from its own on. Only a string
// takes more than one.
func (f *Field) Columns() int { return max((f.Bytes+3)/4, 1) }

// validEntity reports whether a client can work with rows of those fields.
func validEntity(fields []Field) bool {
	for i, f := range fields {
		if f.Scale < MinScale || f.Blend != Hold && f.Blend != Linear && f.Blend != Angle ||
			f.Bytes < 0 || f.Bytes > MaxStringBytes || i+f.Columns() > len(fields) {
			return false
		}
	}
	return len(fields) <= MaxEntityFields
}
