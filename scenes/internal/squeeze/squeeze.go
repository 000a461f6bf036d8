// Package squeeze frees a disc that an avatar presses against a wall. The rules and
// the picture share it, so that they agree on where the disc goes.
package squeeze

import "math"

// Circle is a centre and a radius, in px.
type Circle struct{ X, Y, Radius float64 }

// touching is the overlap, in px, that is put down to rounding.
const touching = 1e-6

// Out returns the nearest place along a wall where disc clears avatar, in a world
// from 0, 0 to width, height. ok is false unless disc is at a wall and overlaps
// avatar. Out of a corner it may have to leap.
func Out(disc, avatar Circle, width, height float64) (x, y float64, ok bool) {
	r, reach := disc.Radius, disc.Radius+avatar.Radius
	right, bottom := width-r, height-r
	atWall := disc.X <= r || disc.X >= right || disc.Y <= r || disc.Y >= bottom
	if !atWall || math.Hypot(disc.X-avatar.X, disc.Y-avatar.Y) >= reach-touching {
		return 0, 0, false
	}
	// The candidates are where the lines along the walls cross the circle of radius
	// reach. For a line that misses it, half is NaN and the place is out of bounds.
	nearest := math.Inf(1)
	try := func(tryX, tryY float64) {
		far := math.Hypot(tryX-disc.X, tryY-disc.Y)
		if tryX >= r && tryX <= right && tryY >= r && tryY <= bottom && far < nearest-touching {
			nearest, x, y, ok = far, tryX, tryY, true
		}
	}
	half := func(gap float64) float64 { return math.Sqrt(reach*reach - gap*gap) }
	for _, side := range [...]float64{-1, 1} {
		try(r, avatar.Y+side*half(r-avatar.X))
		try(right, avatar.Y+side*half(right-avatar.X))
		try(avatar.X+side*half(r-avatar.Y), r)
		try(avatar.X+side*half(bottom-avatar.Y), bottom)
	}
	return x, y, ok
}
