// Package bounce is a ball on a parabola. Its path is known to the eye, so it
// shows what each way of drawing makes of few snapshots.
package bounce

import (
	"math"
	"math/rand/v2"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	radius = 16
	floor  = scene.Height - 70 // leaves room to see a wrong guess go through it
	rise   = 290               // px from the floor to the top of the arc
	period = 1.4               // seconds from bounce to bounce
	speed  = 130               // px/s, sideways
)

// Scene returns the entry for the list of scenes.
func Scene() scene.Scene {
	return scene.Scene{Name: "bounce", Title: "Bounce", Entities: 1, MaxEntities: 1000, Start: start, NewBot: newBot}
}

func start(room *scene.Room, config scene.Config) scene.Rules {
	balls := make([]netcode.ID, config.Entities)
	if !config.Restored(&balls) {
		room.Reset(scene.Manifest{
			Name: "bounce", Title: "Bounce", Width: scene.Width, Height: scene.Height,
			Walls: []scene.Wall{{Y: floor, W: scene.Width, H: 8}},
			Hints: []scene.Hint{{Keys: "F3", Touch: "Netcode", Action: "compare the ways to draw"}},
		})
		for i := range balls {
			balls[i], _ = room.Spawn(scene.Shape{Kind: scene.Ball, Size: radius, Shade: 3, Flash: 0.6})
		}
	}
	fly := func() {
		for i, ball := range balls {
			const gap = 0.37 // seconds between balls; no simple part of the period
			place(room.Get(ball), room.Time().Seconds()+gap*float64(i))
		}
	}
	fly()
	return scene.Rules{Tick: fly, Save: func() any { return balls }}
}

// place puts a ball where it is after t seconds.
func place(ball *scene.Shape, t float64) {
	const span = scene.Width - 2*radius
	rolled := math.Abs(math.Mod(t*speed, 2*span) - span)
	phase := math.Mod(t, period) / period
	ball.X = radius + rolled
	ball.Y = floor - radius - 4*rise*phase*(1-phase)
	ball.Angle = rolled / (2 * radius)
}

// newBot only watches.
func newBot(*rand.Rand) scene.Bot {
	return func(scene.Frame) scene.Input { return scene.Input{} }
}
