// Command bigworld is the game with one scene, for the benchmark: 2,000 discs drift in a
// square, and each player sees about a fifth of them.
package main

import (
	"context"
	"math"
	"os"
	"os/signal"

	"example.com/hindsight/game/cli"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// ../colyseus/worlds.js has the same figures. Lengths are in px.
const (
	discs = 2000
	side  = 2378
	sight = 600
)

func main() {
	big := scene.Scene{Name: "big", Title: "Big world", Entities: discs, MaxEntities: discs, Start: start}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := cli.Run(ctx, cli.Program{
		Args: os.Args[1:], Getenv: os.Getenv, Stdout: os.Stdout, Stderr: os.Stderr,
		Scenes: []scene.Scene{big}, DefaultScene: big.Name,
		FindScene: func(name string) (scene.Scene, bool) { return big, name == big.Name },
	})
	stop()
	os.Exit(status)
}

// disc bounces between walls that stand inset from the world's edges.
type disc struct {
	*scene.Shape
	x, y, vx, vy, inset float64
}

func (d *disc) move() {
	if d.x += d.vx; d.x < d.inset || d.x > side-d.inset {
		d.vx = -d.vx
	}
	if d.y += d.vy; d.y < d.inset || d.y > side-d.inset {
		d.vy = -d.vy
	}
	d.X, d.Y = d.x, d.y
}

func start(room *scene.Room, config scene.Config) scene.Rules {
	room.Reset(scene.Manifest{Name: "big", Title: "Big world", Width: side, Height: side})
	var all []disc
	spawn := func(inset float64) netcode.ID {
		sin, cos := math.Sincos(scene.Between(config.Dice, 0, 2*math.Pi))
		step := scene.Between(config.Dice, 60, 180) * scene.Step
		x, y := scene.Between(config.Dice, inset, side-inset), scene.Between(config.Dice, inset, side-inset)
		id, shape := room.Spawn(scene.Shape{X: x, Y: y, Size: 8})
		all = append(all, disc{shape, x, y, cos * step, sin * step, inset})
		return id
	}
	for range config.Entities {
		spawn(0)
	}
	rules := scene.Rules{
		Join: func(p *scene.Player) { p.SetAvatar(spawn(sight)) }, // its whole circle of sight stays in the world
		Tick: func() {
			for i := range all {
				all[i].move()
			}
		},
	}
	rules.Interest.Radius = sight
	rules.Interest.Position = func(e *scene.Shape) (x, y float64, placed bool) { return e.X, e.Y, true }
	return rules
}
