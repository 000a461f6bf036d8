package stage

import (
	"image/color"
	"math"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

var black = color.NRGBA{A: 0xff}

func (p painter) shadow(s *scene.Shape) {
	p.figure(dot, s.X+1.5, s.Y+2.5, float64(s.Size), 0, ui.Fade(black, 0.3))
}

// football draws the ball on a pitch, with a streak while it is fast. Its patches are the corners of
// an icosahedron, turned by the ball's place so that it seems to roll.
func (p painter) football(s *scene.Shape) {
	const streak, fast = 8, 3 // dots; px a tick
	size, vx, vy := float64(s.Size), float64(s.SpeedX)/scene.Fine, float64(s.SpeedY)/scene.Fine
	if heat := clamp((math.Hypot(vx, vy) - fast) / fast); !s.Stance.Has(scene.Frozen) {
		for i := 1.0; i <= streak; i++ {
			p.figure(dot, s.X-0.8*i*vx, s.Y-0.8*i*vy, size*(1-i/12), 0, ui.Fade(white, 0.12*heat))
		}
	}
	p.shadow(s)
	p.figure(dot, s.X, s.Y, size, 0, white)
	// Half the true rate, which would flicker at 60 frames a second.
	sinX, cosX := math.Sincos(s.X / (2 * size))
	sinY, cosY := math.Sincos(s.Y / (2 * size))
	for i := range 12 {
		const short, long = 0.5257, 0.8507
		var corner [3]float64
		corner[i%3], corner[(i+1)%3] = short*float64(i/3%2*2-1), long*float64(i/6*2-1)
		x, z := corner[0]*cosX+corner[2]*sinX, corner[2]*cosX-corner[0]*sinX
		y, z := corner[1]*cosY+z*sinY, z*cosY-corner[1]*sinY
		if z > 0 {
			p.figure(dot, s.X+0.84*size*x, s.Y+0.84*size*y, 0.3*size*math.Sqrt(z), 0, ui.Backdrop)
		}
	}
}

// footballer draws an avatar that has a team. The second team also has a mark, for eyes and
// screens that lose the colours.
func (p painter) footballer(s *scene.Shape, own bool) {
	size, tint := float64(s.Size), TeamColor(s.Team())
	if own {
		p.figure(glow, s.X, s.Y, 3*size, 0, ui.Fade(tint, 0.75))
		p.figure(ring, s.X, s.Y, size+scene.KickReach+1, 0, ui.Fade(white, 0.7))
	}
	p.shadow(s)
	if s.Stance.Has(scene.Armed | scene.Spent) {
		p.figure(dot, s.X, s.Y, size+3, 0, white)
	}
	p.figure(avatar, s.X, s.Y, size, 0, tint)
	if s.Team() == 2 {
		p.figure(dot, s.X, s.Y, 0.3*size, 0, white)
	}
}
