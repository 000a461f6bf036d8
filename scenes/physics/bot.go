package physics

import (
	"math"
	"math/rand/v2"
	"time"

	"example.com/hindsight/scenes/scene"
)

const (
	clickEvery = 2 * time.Second
	// clearance is the px from any body at which a bot trusts a click to miss.
	clearance = 4 * slack
	// glide is the time, in seconds, in which its pointer covers two thirds of the way.
	glide = 0.3
)

// bot moves its pointer to some empty space, and clicks there every two seconds.
type bot struct {
	dice       *rand.Rand
	x, y       float64 // of the pointer
	toX, toY   float64
	last, next time.Duration // of the last frame, and of the next click
}

func newBot(dice *rand.Rand) scene.Bot { return (&bot{dice: dice}).play }

func (b *bot) play(frame scene.Frame) scene.Input {
	manifest, ok := frame.Setup.(scene.Manifest)
	if !ok {
		return scene.Input{}
	}
	if b.next == 0 || frame.Time < b.last || frame.Time > b.next+clickEvery {
		// The first frame, or the first after a break. Bots fall out of step by chance.
		b.next = frame.Time + time.Duration(scene.Between(b.dice, 0.25, 1)*float64(clickEvery))
		b.aim(frame, manifest)
		b.x, b.y, b.last = b.toX, b.toY, frame.Time
	}
	share := 1 - math.Exp(-(frame.Time-b.last).Seconds()/glide)
	b.x, b.y, b.last = b.x+(b.toX-b.x)*share, b.y+(b.toY-b.y)*share, frame.Time

	click := frame.Time >= b.next
	if click {
		if !empty(frame, b.x, b.y) {
			b.aim(frame, manifest)
			b.x, b.y = b.toX, b.toY
		}
		b.next += clickEvery
		b.aim(frame, manifest)
	}
	return scene.Input{Pointing: true, PointX: b.x, PointY: b.y, Press: click}
}

// aim looks for empty space. Some two thirds of the bin are, so a few tries do.
func (b *bot) aim(frame scene.Frame, m scene.Manifest) {
	const margin, tries = wall + bodySize, 32
	for range tries {
		b.toX = scene.Between(b.dice, margin, float64(m.Width)-margin)
		b.toY = scene.Between(b.dice, margin, float64(m.Height)-margin)
		if empty(frame, b.toX, b.toY) {
			return
		}
	}
}

func empty(frame scene.Frame, x, y float64) bool {
	_, distance := nearest(frame.Entities, x, y)
	return distance >= clearance
}
