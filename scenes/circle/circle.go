// Package circle is the round game. A disc that a player hits takes that player's
// colour, and passes it on while it is fast. Whoever holds most at the end wins.
package circle

import (
	"math"
	"math/rand/v2"

	"example.com/hindsight/physics/circles"
	"example.com/hindsight/scenes/internal/squeeze"
	"example.com/hindsight/scenes/scene"
)

const (
	usualDiscs           = 100
	minRadius, maxRadius = 8, 13

	// A disc left alone returns to a speed in this range, in px/s. Within it nothing
	// acts on the disc, and a straight line costs next to no bandwidth.
	minDrift, maxDrift = 15, 60
	// slowing and quickening are the factors by which it does so in a tick.
	slowing, quickening = 0.968, 1.02
	// fast is the speed, in px/s, above which a disc passes its colour on. It is just
	// above an avatar's own, so that only a square hit or a dash starts a chain. The
	// lower it is, the more the last seconds alone decide a round.
	fast = 250

	// fade is the Flash lost in a tick: one step of its scale, so 1/4 s in all.
	fade = 1.0 / 15
)

// Scene returns the entry for the list of scenes.
func Scene() scene.Scene {
	return scene.Scene{Name: "circle", Title: "Circle", Entities: usualDiscs, MaxEntities: 10_000, Start: start, NewBot: newBot}
}

// piece ties a circle of the engine to what players see of it.
type piece struct {
	shape  *scene.Shape
	player *player // nil for a disc
}

type (
	body    = circles.Circle[piece]
	contact = circles.Contact[piece]
)

// game is the state of one room.
type game struct {
	room          *scene.Room
	dice          *rand.Rand
	effects       scene.Effects
	width, height float64
	engine        *circles.World[piece]
	discs         []*body
	players       []*player // in the order in which they joined
	ticks         int
	round         round
	draining      bool // the room ends with this round
}

func start(room *scene.Room, config scene.Config) scene.Rules {
	g := newGame(room, config)
	rules := g.rules()
	if config.Pooled {
		rules.Drain = func() { g.draining = true }
	}
	return rules
}

func (g *game) rules() scene.Rules {
	return scene.Rules{Tick: g.tick, Join: g.join, Leave: g.leave, Away: g.away, Back: g.back, Importance: scene.PlayersFirst}
}

func newGame(room *scene.Room, config scene.Config) *game {
	width, height := scene.Grow(config.Entities, usualDiscs)
	room.Reset(scene.Manifest{
		Name: "circle", Title: "Circle", Width: width, Height: height,
		Control: scene.Steer, Movement: movement, Solid: true,
		Hints: []scene.Hint{
			{Keys: "Arrows or WASD", Touch: "Drag", Action: "hit circles to colour them"},
			{Keys: "Space", Touch: "Dash button", Action: "dash"},
		},
	})
	g := &game{room: room, dice: config.Dice, effects: scene.NewEffects(room), width: float64(width), height: float64(height)}
	g.engine = scene.Must(circles.NewWorld[piece](g.width, g.height))
	g.engine.OnMeet = g.meet
	for range config.Entities {
		g.addDisc()
	}
	g.begin(scene.Countdown)
	return g
}

func (g *game) addDisc() {
	radius := float64(minRadius + g.dice.IntN(maxRadius-minRadius+1))
	x, y := g.randomPoint(radius)
	sin, cos := math.Sincos(scene.Between(g.dice, 0, 2*math.Pi))
	speed := scene.Between(g.dice, minDrift, maxDrift)
	_, shape := g.room.Spawn(scene.Shape{X: x, Y: y, Size: uint8(radius), Shade: uint8(len(g.discs))})
	disc := body{X: x, Y: y, VX: speed * cos, VY: speed * sin, Radius: radius, Data: piece{shape: shape}}
	g.discs = append(g.discs, scene.Must(g.engine.Add(disc)))
}

func (g *game) randomPoint(margin float64) (x, y float64) {
	return scene.Between(g.dice, margin, g.width-margin), scene.Between(g.dice, margin, g.height-margin)
}

func (g *game) tick() {
	g.ticks++
	for _, p := range g.players {
		g.follow(p)
	}
	for _, c := range g.engine.Step(scene.Step) {
		switch {
		case c.A.Driven && c.B.Driven:
			g.collideAvatars(c)
		case c.A.Driven:
			g.unpin(c.B, c.A)
		case c.B.Driven:
			g.unpin(c.A, c.B)
		}
	}
	for _, disc := range g.discs {
		drift(disc)
		shape := disc.Data.shape
		shape.X, shape.Y = disc.X, disc.Y
		dim(shape)
	}
	g.advanceRound()
}

// unpin slides a disc along the wall that an avatar presses it against. The avatar
// never gives way, so the two would go on overlapping.
func (g *game) unpin(disc, avatar *body) {
	circle := func(b *body) squeeze.Circle { return squeeze.Circle{X: b.X, Y: b.Y, Radius: b.Radius} }
	if x, y, ok := squeeze.Out(circle(disc), circle(avatar), g.width, g.height); ok {
		disc.X, disc.Y = x, y
	}
}

func dim(shape *scene.Shape) {
	if shape.Flash > 0 {
		shape.Flash = max(0, shape.Flash-fade)
	}
}

func drift(disc *body) {
	switch squared := speedSquared(disc); {
	case squared > maxDrift*maxDrift:
		disc.VX, disc.VY = disc.VX*slowing, disc.VY*slowing
	case squared < minDrift*minDrift:
		disc.VX, disc.VY = disc.VX*quickening, disc.VY*quickening
	}
}

func speedSquared(b *body) float64 { return b.VX*b.VX + b.VY*b.VY }

// meet is the engine's collision event.
func (g *game) meet(c contact) {
	c.A.Data.shape.Flash, c.B.Data.shape.Flash = 1, 1

	hitter, hit := c.A, c.B
	if hit.Driven && !hitter.Driven || hit.Driven == hitter.Driven && speedSquared(hit) > speedSquared(hitter) {
		hitter, hit = hit, hitter
	}
	if hitter.Driven {
		g.spark(hitter.Data.player, c)
	}
	colour := hitter.Data.shape.Owner
	if g.round.phase == scene.Play && !hit.Driven && colour != 0 && (hitter.Driven || speedSquared(hitter) > fast*fast) {
		hit.Data.shape.Owner = colour
	}
}
