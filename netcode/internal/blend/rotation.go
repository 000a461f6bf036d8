package blend

import (
	"math"

	"example.com/hindsight/netcode/internal/wire"
)

// quaternion is a rotation: x, y, z and w, at any length. It and its negative are the same
// rotation. Nothing here depends on which component a game calls w.
type quaternion [4]float64

func quaternionAt[N int32 | float64](columns []N) quaternion {
	return quaternion{float64(columns[0]), float64(columns[1]), float64(columns[2]), float64(columns[3])}
}

// store writes q at unit length, in steps. Zero stays zero.
func (q quaternion) store(columns []float64) {
	length := math.Sqrt(q.dot(q))
	for i := range q {
		if columns[i] = 0; length > 0 {
			columns[i] = q[i] / length * wire.RotationSteps
		}
	}
}

func (q quaternion) dot(r quaternion) float64 { return q[0]*r[0] + q[1]*r[1] + q[2]*r[2] + q[3]*r[3] }

// towards is q moved by a share of the short way to r. Once stored, that is a normalised lerp.
func (q quaternion) towards(r quaternion, share float64) quaternion {
	sign := 1.0
	if q.dot(r) < 0 {
		sign = -1
	}
	for i := range q {
		q[i] += (sign*r[i] - q[i]) * share
	}
	return q
}

// times is the Hamilton product.
func (q quaternion) times(r quaternion) quaternion {
	return quaternion{
		q[3]*r[0] + q[0]*r[3] + q[1]*r[2] - q[2]*r[1],
		q[3]*r[1] - q[0]*r[2] + q[1]*r[3] + q[2]*r[0],
		q[3]*r[2] + q[0]*r[1] - q[1]*r[0] + q[2]*r[3],
		q[3]*r[3] - q[0]*r[0] - q[1]*r[1] - q[2]*r[2],
	}
}

// turnTo returns the turn that takes q to r, or no turn if either is zero.
func (q quaternion) turnTo(r quaternion) quaternion {
	if turn := r.times(quaternion{-q[0], -q[1], -q[2], q[3]}); turn.dot(turn) > 0 {
		return turn
	}
	return quaternion{3: 1}
}

// angle is how far q turns, in radians.
func (q quaternion) angle() float64 {
	return 2 * math.Atan2(math.Sqrt(q[0]*q[0]+q[1]*q[1]+q[2]*q[2]), math.Abs(q[3]))
}

// The offset of a rotation is a turn less the identity, so that zero is no turn, and shrinking
// it shortens the turn.

func turnAt(offset []float64) quaternion {
	return quaternion{offset[0], offset[1], offset[2], offset[3] + wire.RotationSteps}
}

func (q quaternion) storeTurn(offset []float64) {
	if q[3] < 0 { // the long way round
		q = quaternion{-q[0], -q[1], -q[2], -q[3]}
	}
	q.store(offset)
	offset[3] -= wire.RotationSteps
}
