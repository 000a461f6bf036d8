package physics

import (
	"math"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

const (
	// follow is the share of the way to the hand that a held body covers in a step.
	// It smooths a pointer that moves in jerks.
	follow = 0.25
	// A hold pulls like a rubber band, with slack plus stretch for each px, so that
	// a body in a tug of war settles between the hands. All three are in px/s²;
	// maxPull is enough to dig through a pile but not to crush it.
	slackPull, stretchPull, maxPull = 5000, 100, 30_000
	// damping, per second, adds pull while the band lengthens and takes it away while
	// it shortens, which ends the swinging in a tug of war.
	damping = 8
	// spinKept is the share of its spin that a held body keeps in a step. Without
	// it, one held by a corner would swing for ever.
	spinKept = 0.92
)

// Hold drags a point of a body towards a hand. A body may have several.
type Hold struct {
	body    *Body
	joint   *cp.PivotJoint
	stretch float64 // px, in the last step
}

// Hold takes the body by a point in its own frame, which is measured from its
// centre as if it were not turned. A point far outside the body is brought nearer.
// The hand starts where that point is.
func (b *Body) Hold(point Vec) *Hold {
	if !point.sane() {
		point = Vec{}
	}
	anchor, space := cp.Vector(point).Clamp(b.reach), b.world.space
	constraint := cp.NewPivotJoint2(space.StaticBody, b.body, b.body.LocalToWorld(anchor), anchor)
	constraint.SetErrorBias(math.Pow(1-follow, 1/Step))
	constraint.SetMaxBias(MaxSpeed)
	space.AddConstraint(constraint)
	joint, _ := constraint.Class.(*cp.PivotJoint)
	hold := &Hold{body: b, joint: joint}
	b.world.holds = append(b.world.holds, hold)
	return hold
}

// MoveTo puts the hand at a place, or at the nearest one inside the box. It
// ignores NaN and absurd values.
func (h *Hold) MoveTo(hand Vec) {
	if hand.sane() {
		h.joint.AnchorA = h.body.world.inside(cp.Vector(hand), 0)
	}
}

// Position is where the held point is now.
func (h *Hold) Position() Vec { return Vec(h.body.body.LocalToWorld(h.joint.AnchorB)) }

// Release lets go, and the body flies on. A second call does nothing.
func (h *Hold) Release() {
	world := h.body.world
	if i := slices.Index(world.holds, h); i >= 0 {
		world.holds = slices.Delete(world.holds, i, i+1)
		world.space.RemoveConstraint(h.joint.Constraint)
	}
}

func (h *Hold) tighten() {
	body := h.body.body
	stretch := h.joint.AnchorA.Distance(cp.Vector(h.Position()))
	pull := slackPull + stretchPull*stretch + damping*(stretch-h.stretch)/Step
	h.stretch = stretch
	h.joint.SetMaxForce(body.Mass() * cp.Clamp(pull, slackPull, maxPull))
	body.SetAngularVelocity(body.AngularVelocity() * spinKept)
}
