// Package physics is rigid bodies in a closed box, over Chipmunk. Whatever it is
// given, no body leaves the box or becomes NaN. Lengths are in px, times in
// seconds, and y points down.
//
// A World and its bodies belong to one goroutine. Separate worlds may run in
// parallel.
package physics

import (
	"fmt"
	"math"
	"sync"

	"github.com/jakecoffman/cp/v2"
)

const (
	// Step is the time that World.Step covers.
	Step = 1.0 / 60
	// MaxSpeed is in px/s. It keeps a step shorter than the radius of a 32 px body.
	// Chipmunk tests for contact only between steps.
	MaxSpeed = 900
	// maxSpin, in radians a second, is well under the half turn a snapshot at which
	// a body would seem to turn backwards.
	maxSpin = 25
	// wallThickness is far more than any body travels in a step.
	wallThickness = 200
	// maxLength bounds every size and place, so that no product overflows.
	maxLength = 1e6
	// slop is the overlap, in px, that is left alone, so that a pile lies still.
	slop = 0.5
)

// constructors guards the global counter by which Chipmunk labels new bodies.
var constructors sync.Mutex

// Vec is a place or a velocity.
type Vec struct{ X, Y float64 }

// sane is false for NaN too.
func (v Vec) sane() bool { return math.Abs(v.X) <= maxLength && math.Abs(v.Y) <= maxLength }

// World is a box with bodies in it.
type World struct {
	space *cp.Space
	box   cp.BB
	holds []*Hold
}

// NewWorld returns an empty box between two corners, under gravity in px/s².
func NewWorld(topLeft, bottomRight, gravity Vec) (*World, error) {
	if !topLeft.sane() || !bottomRight.sane() || topLeft.X >= bottomRight.X || topLeft.Y >= bottomRight.Y {
		return nil, fmt.Errorf("physics: %v and %v are not the corners of a box", topLeft, bottomRight)
	}
	if !gravity.sane() {
		return nil, fmt.Errorf("physics: gravity %v is out of range", gravity)
	}
	constructors.Lock()
	space := cp.NewSpace()
	constructors.Unlock()
	space.SetGravity(cp.Vector(gravity))
	space.SetCollisionSlop(slop)

	// Chipmunk's B is the least y, which is our top.
	in := cp.BB{L: topLeft.X, B: topLeft.Y, R: bottomRight.X, T: bottomRight.Y}
	out := cp.BB{L: in.L - wallThickness, B: in.B - wallThickness, R: in.R + wallThickness, T: in.T + wallThickness}
	for _, wall := range []cp.BB{
		{L: out.L, B: out.B, R: in.L, T: out.T},
		{L: in.R, B: out.B, R: out.R, T: out.T},
		{L: out.L, B: out.B, R: out.R, T: in.B},
		{L: out.L, B: in.T, R: out.R, T: out.T},
	} {
		// Chipmunk multiplies both shapes' coefficients, so with 1 the body's own apply.
		shape := space.AddShape(cp.NewBox2(space.StaticBody, wall, 0))
		shape.SetElasticity(1)
		shape.SetFriction(1)
	}
	return &World{space: space, box: in}, nil
}

// Step advances the world by the constant Step.
func (w *World) Step() {
	for _, hold := range w.holds {
		hold.tighten()
	}
	w.space.Step(Step)
}

// inside returns the place nearest to p that is margin away from the walls.
func (w *World) inside(p cp.Vector, margin float64) cp.Vector {
	return cp.Vector{
		X: cp.Clamp(p.X, w.box.L+margin, w.box.R-margin),
		Y: cp.Clamp(p.Y, w.box.B+margin, w.box.T-margin),
	}
}
