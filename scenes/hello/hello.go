// Package hello is the plainest scene: circles cross the screen at even speeds,
// so that any stutter stands out.
package hello

import (
	"math"
	"math/rand/v2"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	minRadius, maxRadius = 8, 13
	minSpeed, maxSpeed   = 60, 180 // px/s
	avatarRadius         = 20
)

// Scene returns the entry for the list of scenes.
func Scene() scene.Scene {
	return scene.Scene{Name: "hello", Title: "HelloWorld", Entities: 300, MaxEntities: 10_000, Start: start, NewBot: newBot}
}

// mover is one of the circles.
type mover struct {
	ID    netcode.ID
	Speed float64 // px/s
}

func start(room *scene.Room, config scene.Config) scene.Rules {
	dice := config.Dice
	var movers []mover
	if !config.Restored(&movers) {
		movers = build(room, config)
	}
	return scene.Rules{
		Tick: func() {
			for _, m := range movers {
				shape := room.Get(m.ID)
				if shape.X += m.Speed * scene.Step; shape.X > scene.Width+maxRadius {
					shape.X -= scene.Width + 2*maxRadius
					room.Teleport(m.ID)
				}
			}
		},
		Save: func() any { return movers },
		Join: func(p *scene.Player) {
			x, y := randomPoint(dice)
			scene.Seat(room, p, scene.Shape{Kind: scene.Avatar, Size: avatarRadius, X: x, Y: y})
		},
		Importance: scene.PlayersFirst,
	}
}

func build(room *scene.Room, config scene.Config) []mover {
	room.Reset(scene.Manifest{
		Name: "hello", Title: "HelloWorld", Width: scene.Width, Height: scene.Height,
		Control:  scene.Steer,
		Movement: scene.Movement{Speed: 64, Grip: 48},
		Hints:    []scene.Hint{{Keys: "Arrows or WASD", Touch: "Drag", Action: "move"}},
	})
	dice, movers := config.Dice, make([]mover, config.Entities)
	for i := range movers {
		m, radius := &movers[i], minRadius+dice.IntN(maxRadius-minRadius+1)
		m.Speed = scene.Between(dice, minSpeed, maxSpeed)
		m.ID, _ = room.Spawn(scene.Shape{
			X:     scene.Between(dice, -maxRadius, scene.Width+maxRadius),
			Y:     scene.Between(dice, float64(radius), float64(scene.Height-radius)),
			Size:  uint8(radius),
			Shade: uint8(i),
		})
	}
	return movers
}

// randomPoint picks a place that leaves room for an avatar and its name.
func randomPoint(dice *rand.Rand) (x, y float64) {
	const margin = 3 * avatarRadius
	return scene.Between(dice, margin, scene.Width-margin), scene.Between(dice, margin, scene.Height-margin)
}

// newBot strolls from place to place, and lingers at each.
func newBot(dice *rand.Rand) scene.Bot {
	var x, y float64
	var until time.Duration
	const longest = 4 * time.Second
	return func(frame scene.Frame) scene.Input {
		// A restarted host's time begins anew.
		if frame.Time >= until || until-frame.Time > longest {
			x, y = randomPoint(dice)
			until = frame.Time + time.Duration(scene.Between(dice, 0.4, 1)*float64(longest))
		}
		own := frame.Get(frame.Own)
		if own == nil || math.Hypot(x-own.X, y-own.Y) < 2*avatarRadius {
			return scene.Input{}
		}
		return scene.Towards(x-own.X, y-own.Y)
	}
}
