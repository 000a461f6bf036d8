package physics

import (
	"fmt"
	"math"

	"github.com/jakecoffman/cp/v2"
)

// Spec describes a body.
type Spec struct {
	Square bool    // a box, or else a ball
	Size   float64 // the radius, or half the side: at least 1, and small enough for the world
	// Elasticity is from 0 to 1 and Friction from 0 to 10.
	Elasticity, Friction float64
}

// Body is a ball or a box. All bodies are equally dense.
type Body struct {
	world *World
	body  *cp.Body
	size  float64
	reach float64 // from the centre to the furthest point
}

// Add puts a body at rest at a place, or at the nearest one inside the box.
func (w *World) Add(spec Spec, at Vec) (*Body, error) {
	side := 2 * spec.Size
	switch {
	case !within(side, 2, min(w.box.R-w.box.L, w.box.T-w.box.B)):
		return nil, fmt.Errorf("physics: size %v is under 1 or too large for the world", spec.Size)
	case !within(spec.Elasticity, 0, 1):
		return nil, fmt.Errorf("physics: elasticity %v is not from 0 to 1", spec.Elasticity)
	case !within(spec.Friction, 0, 10):
		return nil, fmt.Errorf("physics: friction %v is not from 0 to 10", spec.Friction)
	case !at.sane():
		return nil, fmt.Errorf("physics: the place %v is out of range", at)
	}
	mass, reach := cp.AreaForCircle(0, spec.Size), spec.Size
	moment := cp.MomentForCircle(mass, 0, spec.Size, cp.Vector{})
	if spec.Square {
		mass, reach = side*side, spec.Size*math.Sqrt2
		moment = cp.MomentForBox(mass, side, side)
	}
	constructors.Lock()
	b := &Body{world: w, body: cp.NewBody(mass, moment), size: spec.Size, reach: reach}
	constructors.Unlock()
	b.body.SetPositionUpdateFunc(b.advance)
	b.Place(at, 0)
	w.space.AddBody(b.body)

	var shape *cp.Shape
	if spec.Square {
		shape = cp.NewBox(b.body, side, side, 0)
	} else {
		shape = cp.NewCircle(b.body, spec.Size, cp.Vector{})
	}
	shape.SetElasticity(spec.Elasticity)
	shape.SetFriction(spec.Friction)
	w.space.AddShape(shape)
	return b, nil
}

func within(v, least, most float64) bool { return v >= least && v <= most }

// advance moves the body by one step, within the caps.
func (b *Body) advance(body *cp.Body, dt float64) {
	if v := body.Velocity(); v.LengthSq() > MaxSpeed*MaxSpeed {
		body.SetVelocityVector(v.Clamp(MaxSpeed))
	}
	if spin := body.AngularVelocity(); math.Abs(spin) > maxSpin {
		body.SetAngularVelocity(math.Copysign(maxSpin, spin))
	}
	cp.BodyUpdatePosition(body, dt)
	// The weight of a deep pile can press a body into a wall, however thick.
	if at := b.world.inside(body.Position(), 0); at != body.Position() {
		body.SetPosition(at)
	}
}

// Position is the place of the body's centre.
func (b *Body) Position() Vec { return Vec(b.body.Position()) }

// Angle is how far the body is turned, in radians, clockwise on the screen.
func (b *Body) Angle() float64 { return b.body.Angle() }

// Place puts the body at rest at a place, or at the nearest one inside the box.
// It ignores NaN and absurd values.
func (b *Body) Place(at Vec, angle float64) {
	if !at.sane() || !within(angle, -maxLength, maxLength) {
		return
	}
	b.body.SetPosition(b.world.inside(cp.Vector(at), b.size))
	b.body.SetAngle(angle)
	b.body.SetVelocity(0, 0)
	b.body.SetAngularVelocity(0)
}

// Push adds to the body's velocity, up to MaxSpeed. It ignores NaN and absurd values.
func (b *Body) Push(velocity Vec) {
	if velocity.sane() {
		b.body.SetVelocityVector(b.body.Velocity().Add(cp.Vector(velocity)).Clamp(MaxSpeed))
	}
}

// Motion is the body's velocity, and its spin in radians a second.
func (b *Body) Motion() (velocity Vec, spin float64) {
	return Vec(b.body.Velocity()), b.body.AngularVelocity()
}

// Twist adds to the body's spin. It ignores NaN and absurd values.
func (b *Body) Twist(spin float64) {
	if within(spin, -maxLength, maxLength) {
		b.body.SetAngularVelocity(b.body.AngularVelocity() + spin)
	}
}
