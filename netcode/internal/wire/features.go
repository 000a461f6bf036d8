package wire

import "slices"

// Feature names an addition to the protocol. A client lists those that it knows in its
// hello, and the host lists in the welcome those of them that it will use. Release 1
// lists none, so with no features the bytes are those of release 1.
type Feature string

// Features is a set of features. Names that an end does not know are ignored.
type Features []Feature

// Has reports whether the set holds the feature.
func (f Features) Has(feature Feature) bool { return slices.Contains(f, feature) }

// Common returns those of f that other has too.
func (f Features) Common(other Features) Features {
	return slices.DeleteFunc(slices.Clone(f), func(feature Feature) bool { return !other.Has(feature) })
}
