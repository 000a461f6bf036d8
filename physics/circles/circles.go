// Package circles is a small collision engine for circles in a rectangle. A step
// takes time in proportion to their number, and allocates nothing once its
// buffers have grown. Lengths are in px and times in seconds.
package circles

import (
	"fmt"
	"math"
	"slices"
)

// MaxSpeed is the most, in px/s, that a free circle reaches. At 60 steps a
// second, two of radius 8 then cannot pass through each other's centre.
const MaxSpeed = 720

// maxLength bounds every size and place, so that no product overflows.
const maxLength = 1e6

// Circle is one circle, with the caller's data of type T. Between steps the
// caller may give its place and velocity new finite values.
type Circle[T any] struct {
	X, Y, VX, VY float64
	// Radius is fixed once the circle is added. Mass goes by area.
	Radius float64
	// Driven marks a circle that the caller moves. It hits others with its
	// velocity, and the engine never changes it.
	Driven bool
	Data   T

	serial uint32
}

// Contact is two circles that overlap.
type Contact[T any] struct {
	A, B   *Circle[T] // A was added first
	X, Y   float64    // the middle of the overlap
	NX, NY float64    // the unit normal, from A to B
	Depth  float64
	Speed  float64 // at which they were closing along the normal; below 0 if parting
}

// World is a rectangle with walls, from 0, 0. It belongs to one goroutine.
type World[T any] struct {
	// OnMeet, if set, is called during Step for each pair that touches and did not
	// in the step before. The two have not bounced yet. It must not add or remove.
	OnMeet func(Contact[T])

	width, height float64
	circles       []*Circle[T]
	serial        uint32
	grid          grid
	contacts      []Contact[T]
	pairs, before []uint64 // sorted keys of this step's contacts, and of the last's
}

// NewWorld returns an empty world.
func NewWorld[T any](width, height float64) (*World[T], error) {
	if !(width >= 1 && width <= maxLength && height >= 1 && height <= maxLength) {
		return nil, fmt.Errorf("circles: a world cannot measure %v by %v", width, height)
	}
	return &World[T]{width: width, height: height}, nil
}

// Add puts a copy of c into the world, and returns that copy.
func (w *World[T]) Add(c Circle[T]) (*Circle[T], error) {
	if !(c.Radius > 0 && 2*c.Radius <= min(w.width, w.height)) {
		return nil, fmt.Errorf("circles: a radius of %v does not fit the world", c.Radius)
	}
	if sum := math.Abs(c.X) + math.Abs(c.Y) + math.Abs(c.VX) + math.Abs(c.VY); math.IsNaN(sum) || sum > 4*maxLength {
		return nil, fmt.Errorf("circles: the place %v, %v or the velocity %v, %v is out of range", c.X, c.Y, c.VX, c.VY)
	}
	w.serial++
	c.serial = w.serial
	w.circles = append(w.circles, &c)
	w.grid.fit(w.width, w.height, 2*c.Radius)
	return &c, nil
}

// Remove takes a circle out of the world, if it is there.
func (w *World[T]) Remove(c *Circle[T]) {
	if i := slices.Index(w.circles, c); i >= 0 {
		w.circles = slices.Delete(w.circles, i, i+1)
	}
}

// Step moves the free circles on by dt, and bounces them off each other, the
// driven ones and the walls without loss. It returns every contact that it found,
// those between driven circles too. The slice holds until the next step.
func (w *World[T]) Step(dt float64) []Contact[T] {
	w.grid.clear()
	for _, c := range w.circles {
		if !c.Driven {
			c.X += c.VX * dt
			c.Y += c.VY * dt
			w.confine(c)
		}
		w.grid.add(c.X, c.Y, c.Radius)
	}
	w.contacts, w.pairs, w.before = w.contacts[:0], w.before[:0], w.pairs
	for _, pair := range w.grid.overlaps() {
		w.contacts = append(w.contacts, touch(w.circles[pair[0]], w.circles[pair[1]]))
	}
	for _, contact := range w.contacts {
		key := uint64(contact.A.serial)<<32 | uint64(contact.B.serial)
		w.pairs = append(w.pairs, key)
		if _, old := slices.BinarySearch(w.before, key); !old && w.OnMeet != nil {
			w.OnMeet(contact)
		}
	}
	slices.Sort(w.pairs)
	for i := range w.contacts {
		w.bounce(&w.contacts[i])
	}
	return w.contacts
}

// touch describes the overlap of a and b.
func touch[T any](a, b *Circle[T]) Contact[T] {
	dx, dy := b.X-a.X, b.Y-a.Y
	distance := math.Sqrt(dx*dx + dy*dy)
	c := Contact[T]{A: a, B: b, NX: 1, Depth: a.Radius + b.Radius - distance}
	if distance > 0 {
		c.NX, c.NY = dx/distance, dy/distance
	}
	c.X, c.Y = a.X+c.NX*(a.Radius-c.Depth/2), a.Y+c.NY*(a.Radius-c.Depth/2)
	c.Speed = c.closing()
	return c
}

func (c *Contact[T]) closing() float64 { return (c.A.VX-c.B.VX)*c.NX + (c.A.VY-c.B.VY)*c.NY }

// bounce parts two circles, the lighter giving way more.
func (w *World[T]) bounce(c *Contact[T]) {
	a, b := c.A.inverseMass(), c.B.inverseMass()
	if a+b == 0 {
		return
	}
	// An earlier bounce of this step may have changed Speed.
	kick := 2 * max(0, c.closing())
	w.shift(c.A, c, -a/(a+b), kick)
	w.shift(c.B, c, b/(a+b), kick)
}

// inverseMass is the inverse of mass.
func (c *Circle[T]) inverseMass() float64 {
	if c.Driven {
		return 0
	}
	return 1 / (c.Radius * c.Radius)
}

// shift gives a circle its share of a contact's depth and kick.
func (w *World[T]) shift(c *Circle[T], contact *Contact[T], share, kick float64) {
	if c.Driven {
		return
	}
	nx, ny := contact.NX*share, contact.NY*share
	c.X, c.Y = c.X+nx*contact.Depth, c.Y+ny*contact.Depth
	c.VX, c.VY = c.VX+nx*kick, c.VY+ny*kick
	if speed := math.Sqrt(c.VX*c.VX + c.VY*c.VY); speed > MaxSpeed {
		c.VX, c.VY = c.VX*MaxSpeed/speed, c.VY*MaxSpeed/speed
	}
	w.confine(c)
}

// confine bounces a circle off the walls.
func (w *World[T]) confine(c *Circle[T]) {
	c.X, c.VX = rebound(c.X, c.VX, c.Radius, w.width-c.Radius)
	c.Y, c.VY = rebound(c.Y, c.VY, c.Radius, w.height-c.Radius)
}

func rebound(at, v, least, most float64) (float64, float64) {
	if at < least {
		return least, math.Abs(v)
	}
	if at > most {
		return most, -math.Abs(v)
	}
	return at, v
}
