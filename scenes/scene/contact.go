package scene

import (
	"math"
	"time"

	"example.com/hindsight/scenes/internal/squeeze"
)

const (
	// springRate, per second, is how fast a shoved disc returns to its true place.
	// It coasts for about 1/springRate first, which is as long as the server's hit
	// takes to show on a common link.
	springRate = 7.0
	// maxShove, in px, is how far a disc is drawn from its true place. Beyond it
	// the server has plainly seen no hit, and the disc is let go.
	maxShove = 140.0
	// maxHold is the same bound in time, in seconds, for a disc that stays inside
	// the avatar.
	maxHold = 1.0
	// settled, in px and px/s, is a shove too small to see.
	settled = 0.1
	// maxStep is the longest gap between frames across which shoves are kept.
	maxStep = 250 * time.Millisecond
)

// Contact makes the predicted avatar look solid. That avatar is drawn a round
// trip and the delay ahead of the discs, so it would plough into one before the
// server's hit shows. Contact draws such a disc at the avatar's rim, shoved the
// way that the hit will send it, and hands it back as the true disc catches up.
// It changes the picture alone. The zero value is ready to use.
type Contact struct {
	time   time.Duration
	x, y   float64 // of the avatar in the last frame
	shoves map[int]shove
}

// shove is how one disc is drawn away from its true place.
type shove struct {
	x, y   float64 // px
	vx, vy float64 // px/s
	nx, ny float64 // the normal of the contact, from the avatar to the disc
	held   float64 // seconds for which the avatar has been pushing; 0 when apart
}

// Apply corrects a frame in place. Call it once on every frame, before drawing.
func (c *Contact) Apply(frame *Frame) {
	manifest, _ := frame.Setup.(Manifest)
	avatar := frame.Get(frame.Own)
	if avatar == nil || !manifest.Solid || !frame.Predicted {
		c.shoves = nil
		return
	}
	step := frame.Time - c.time
	if c.shoves == nil || step < 0 || step > maxStep {
		c.shoves, c.x, c.y, step = map[int]shove{}, avatar.X, avatar.Y, 0
	}
	for i := range frame.Entities {
		if e := &frame.Entities[i]; e.State.Kind == Disc {
			c.place(int(e.ID), &e.State, avatar, &manifest, step.Seconds())
		}
	}
	c.time, c.x, c.y = frame.Time, avatar.X, avatar.Y
}

func (c *Contact) place(id int, disc, avatar *Shape, m *Manifest, dt float64) {
	s, shoved := c.shoves[id]
	if shoved {
		s.x, s.vx = relax(s.x, s.vx, dt)
		s.y, s.vy = relax(s.y, s.vy, dt)
	}
	reach := float64(disc.Size) + float64(avatar.Size)
	dx, dy := disc.X+s.x-avatar.X, disc.Y+s.y-avatar.Y
	switch {
	case dx*dx+dy*dy < reach*reach:
		if s.held == 0 {
			// From where the avatar was, since a dash may have passed the disc's centre.
			s.nx, s.ny = unit(disc.X+s.x-c.x, disc.Y+s.y-c.y)
		}
		s.push(dx, dy, reach, dt)
	case math.Hypot(s.x, s.y) < settled && math.Hypot(s.vx, s.vy) < settled*springRate:
		delete(c.shoves, id)
		return
	default:
		s.held = 0
	}
	radius, width, height := float64(disc.Size), float64(m.Width), float64(m.Height)
	drawn := squeeze.Circle{X: clamp(disc.X+s.x, radius, width-radius), Y: clamp(disc.Y+s.y, radius, height-radius), Radius: radius}
	x, y, pinned := squeeze.Out(drawn, squeeze.Circle{X: avatar.X, Y: avatar.Y, Radius: float64(avatar.Size)}, width, height)
	if pinned && s.held <= maxHold {
		// The shove goes on from the new place, so that the disc keeps to its side.
		drawn.X, drawn.Y = x, y
		s.x, s.y, s.vx, s.vy = x-disc.X, y-disc.Y, 0, 0
		s.nx, s.ny = unit(x-avatar.X, y-avatar.Y)
	}
	c.shoves[id] = s
	disc.X, disc.Y = drawn.X, drawn.Y
}

// push moves a disc that is at dx, dy from the avatar out along the normal.
func (s *shove) push(dx, dy, reach, dt float64) {
	s.held += max(dt, 1e-6)
	if math.Hypot(s.x, s.y) > maxShove {
		s.held = 2 * maxHold
	}
	if s.held > maxHold {
		return
	}
	along, across := dx*s.nx+dy*s.ny, dx*s.ny-dy*s.nx
	depth := math.Sqrt(max(0, reach*reach-across*across)) - along
	s.x += s.nx * depth
	s.y += s.ny * depth
	if dt > 0 {
		s.vx += s.nx * depth / dt
		s.vy += s.ny * depth / dt
	}
}

// relax is the exact step of a critically damped spring.
func relax(x, v, dt float64) (float64, float64) {
	decay, pull := math.Exp(-springRate*dt), v+springRate*x
	return (x + pull*dt) * decay, (v - springRate*pull*dt) * decay
}

func unit(x, y float64) (float64, float64) {
	length := math.Hypot(x, y)
	if length == 0 {
		return 1, 0
	}
	return x / length, y / length
}
