// Package circle is the round game. A disc that a player hits takes that player's
// colour, and passes it on while it is fast. Each second that a disc is held is a point.
package circle

import (
	"math"
	"math/rand/v2"

	"example.com/hindsight/netcode"
	"example.com/hindsight/physics/circles"
	"example.com/hindsight/scenes/evening"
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
	// above an avatar's own, so that only a square hit or a dash starts a chain.
	fast = 250

	// fade is the Flash lost in a tick: one step of its scale, so 1/4 s in all.
	fade = 1.0 / 15
)

// Scene returns the entry for the list of scenes.
func Scene() scene.Scene {
	return scene.Scene{Name: "circle", Title: "Circle", Game: true, Entities: usualDiscs, MaxEntities: 10_000, Start: start, NewBot: newBot}
}

// piece ties a circle of the engine to what players see of it.
type piece struct {
	id     netcode.ID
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
	referee       *evening.Referee
	// held is for how many ticks each player has held a disc in this round, summed over the
	// discs. It is indexed by player ID, where 0 is nobody.
	held []int
}

func start(room *scene.Room, config scene.Config) scene.Rules {
	return newGame(room, config).referee.Rules()
}

func newGame(room *scene.Room, config scene.Config) *game {
	width, height := scene.Grow(config.Entities, usualDiscs)
	g := &game{
		room: room, dice: config.Dice, effects: scene.NewEffects(room), width: float64(width), height: float64(height),
		held: make([]int, room.MaxPlayers()+1),
	}
	g.referee = evening.New(room, config, evening.Game{
		Manifest: scene.Manifest{
			Name: "circle", Title: "Circle", Width: width, Height: height,
			Control: scene.Steer, Movement: movement, Solid: true,
			Hints: []scene.Hint{
				{Keys: "Arrows or WASD", Touch: "Drag", Action: "hit circles to colour them"},
				{Keys: "Space", Touch: "Dash button", Action: "dash"},
			},
			Contest: &scene.Contest{
				HowToWin: "Hit circles to give them your colour. Each earns you a point for every second that it keeps it. The most points win.",
				Unit:     "points", Lengths: []int{30, 60, 90, 120, 180},
			},
		},
		Usual:  scene.Terms{Length: 90, Strength: scene.Normal},
		Rules:  scene.Rules{Tick: g.tick, Join: g.join, Leave: g.leave, Away: g.away, Back: g.back, Save: g.save, Importance: scene.PlayersFirst},
		Points: g.points, Begin: g.begin,
	})
	g.engine = scene.Must(circles.NewWorld[piece](g.width, g.height))
	g.engine.OnMeet = g.meet
	if !g.restore() {
		for range config.Entities {
			g.spawnDisc()
		}
	}
	return g
}

func (g *game) spawnDisc() {
	radius := float64(minRadius + g.dice.IntN(maxRadius-minRadius+1))
	x, y := g.randomPoint(radius)
	sin, cos := math.Sincos(scene.Between(g.dice, 0, 2*math.Pi))
	speed := scene.Between(g.dice, minDrift, maxDrift)
	id, _ := g.room.Spawn(scene.Shape{X: x, Y: y, Size: uint8(radius), Shade: uint8(len(g.discs))})
	g.addDisc(id, speed*cos, speed*sin)
}

func (g *game) addDisc(id netcode.ID, vx, vy float64) {
	shape := g.room.Get(id)
	disc := body{X: shape.X, Y: shape.Y, VX: vx, VY: vy, Radius: float64(shape.Size), Data: piece{id: id, shape: shape}}
	g.discs = append(g.discs, scene.Must(g.engine.Add(disc)))
}

func (g *game) randomPoint(margin float64) (x, y float64) {
	return scene.Between(g.dice, margin, g.width-margin), scene.Between(g.dice, margin, g.height-margin)
}

func (g *game) tick() {
	if g.freeze(g.referee.Match.Paused) {
		return
	}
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
	if g.referee.Match.Running() {
		for _, disc := range g.discs {
			g.held[disc.Data.shape.Owner]++
		}
	}
}

// freeze holds the avatars still during a pause, and returns paused.
func (g *game) freeze(paused bool) bool {
	for _, p := range g.players {
		p.avatar.Stance = p.avatar.Stance.With(scene.Frozen, paused)
	}
	return paused
}

func (g *game) points(player int) int { return g.held[player] / netcode.TickRate }

// begin wipes the colours and the scores for a new round.
func (g *game) begin(phase scene.Phase) {
	if phase == scene.Countdown {
		clear(g.held)
		for _, disc := range g.discs {
			disc.Data.shape.Owner = 0
		}
	}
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
	// In the lobby colours spread too, for practice.
	phase := g.referee.Match.Phase
	if (phase == scene.Play || phase == scene.Lobby) && !hit.Driven && colour != 0 && (hitter.Driven || speedSquared(hitter) > fast*fast) {
		hit.Data.shape.Owner = colour
	}
}
