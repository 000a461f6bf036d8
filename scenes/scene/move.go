package scene

import "math"

// Subpixels is the number of Move's steps in a px.
const Subpixels = 16

// Move advances an avatar by one tick of input. The server and the predicting
// client both run it, so it works in integers, with divisions that cut towards
// zero, and the browser's port gives the same bits. setup is the scene's
// Manifest; with any other value nothing moves.
func Move(avatar *Shape, input Input, setup any) {
	manifest, _ := setup.(Manifest)
	switch {
	case avatar.Stance.Has(Frozen) || manifest.Pitch != nil:
	case manifest.Control == Steer:
		steer(avatar, input, &manifest)
	case manifest.Control == Point:
		point(avatar, input, &manifest)
	}
}

// PointerSize is the Size of a Pointer that is over the world.
const PointerSize = 6

func point(pointer *Shape, input Input, m *Manifest) {
	pointer.Size = 0
	if input.Pointing {
		pointer.Size = PointerSize
		pointer.X = pixels(clamp(subpixels(input.PointX), 0, m.Width*Subpixels))
		pointer.Y = pixels(clamp(subpixels(input.PointY), 0, m.Height*Subpixels))
	}
}

func steer(avatar *Shape, input Input, m *Manifest) {
	tiltX, tiltY := int(input.SteerX), int(input.SteerY)
	wantX, wantY := tiltX*m.Movement.Speed/FullTilt, tiltY*m.Movement.Speed/FullTilt
	if tiltX*tiltX+tiltY*tiltY > FullTilt*FullTilt {
		wantX, wantY = resize(tiltX, tiltY, m.Movement.Speed)
	}
	vx := approach(int(avatar.VX), wantX, m.Movement.Grip)
	vy := approach(int(avatar.VY), wantY, m.Movement.Grip)

	if avatar.Dash > 0 {
		avatar.Dash--
	}
	if input.Dash && avatar.Dash == 0 && m.Movement.DashSpeed > 0 {
		// With no key held a dash goes the way of the glide. At rest it is not spent.
		if tiltX == 0 && tiltY == 0 {
			tiltX, tiltY = vx, vy
		}
		if tiltX != 0 || tiltY != 0 {
			vx, vy = resize(tiltX, tiltY, m.Movement.DashSpeed)
			avatar.Dash = uint8(m.Movement.DashEvery)
		}
	}

	radius := int(avatar.Size)
	avatar.X, avatar.VX = slide(avatar.X, vx, radius, m.Width-radius)
	avatar.Y, avatar.VY = slide(avatar.Y, vy, radius, m.Height-radius)
}

// approach covers grip 256ths of the way from v to want, and at least one step,
// so that it arrives. The result fits a Shape's velocity whatever a host's manifest
// holds, so that resize cannot overflow and divide by zero.
func approach(v, want, grip int) int {
	step := (want - v) * grip / 256
	if step == 0 {
		step = clamp(want-v, -1, 1)
	}
	return clamp(v+step, math.MinInt16, math.MaxInt16)
}

// resize gives a vector that is not zero a new length. A square root is exact to
// the last bit on every machine, so its whole part is safe to use.
func resize(x, y, length int) (int, int) {
	const fine = 64 // keeps short vectors from being rounded coarsely
	old := int(math.Sqrt(float64(x*x+y*y) * fine * fine))
	return x * fine * length / old, y * fine * length / old
}

// slide moves along one axis, and stops at the bounds, which are in px.
func slide(at float64, v, least, most int) (float64, int16) {
	free := subpixels(at) + v
	held := clamp(free, least*Subpixels, most*Subpixels)
	if held != free {
		v = 0
	}
	return pixels(held), int16(v)
}

func subpixels(px float64) int { return int(math.Floor(px*Subpixels + 0.5)) }

func pixels(sub int) float64 { return float64(sub) / Subpixels }

func clamp[T int | float64](v, least, most T) T { return max(least, min(v, most)) }
