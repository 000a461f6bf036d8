package netcode

// Rotation is a field for a rotation in 3D: a unit quaternion. It turns the short way between two
// snapshots, whatever its sign, and is drawn at unit length and within a quarter of a degree. The
// zero value stays zero. To use a math library's own type of four floats, in any order, tag that
// field `net:"rotation"`.
type Rotation struct {
	X, Y, Z, W float64 `net:"rotation"`
}
