package circle

import (
	"math"
	"slices"

	"example.com/hindsight/physics/circles"
	"example.com/hindsight/scenes/scene"
)

// movement crosses the usual world in 3 s. A dash gains about 35 px, every 1.2 s.
var movement = scene.Movement{Speed: 64, Grip: 36, DashSpeed: 176, DashEvery: 72}

const (
	avatarRadius = 17
	// pxPerSecond is one unit of an avatar's VX and VY.
	pxPerSecond = 1 / scene.Step / scene.Subpixels
	// A hit sparks from sparkSpeed px/s, and for one player once in sparkGap ticks.
	sparkSpeed, sparkGap = 120, 15
	// bump is the share of their closing speed that each of two avatars takes: 0.5
	// would only stop them, and 1 is a bounce without loss.
	bump = 0.8
)

// player is one contestant. Discs never move its avatar, so the player's own
// prediction of it stays exact.
type player struct {
	seat      *scene.Player
	avatar    *scene.Shape
	body      *body // nil while away
	dash      uint8 // the avatar's Dash in the last tick
	nextSpark int   // tick
}

func (g *game) join(seat *scene.Player) {
	x, y := g.spawnPoint()
	avatar := scene.Seat(g.room, seat, scene.Shape{Kind: scene.Avatar, Size: avatarRadius, X: x, Y: y})
	g.players = append(g.players, &player{seat: seat, avatar: avatar})
	g.back(seat)
}

// spawnPoint picks, among a few places, the furthest from any avatar.
func (g *game) spawnPoint() (x, y float64) {
	best := -1.0
	for range 8 {
		tryX, tryY := g.randomPoint(4 * avatarRadius)
		nearest := math.Inf(1)
		for _, p := range g.players {
			nearest = min(nearest, math.Hypot(p.avatar.X-tryX, p.avatar.Y-tryY))
		}
		if nearest > best {
			best, x, y = nearest, tryX, tryY
		}
	}
	return x, y
}

func (g *game) index(seat *scene.Player) int {
	return slices.IndexFunc(g.players, func(p *player) bool { return p.seat == seat })
}

func (g *game) back(seat *scene.Player) {
	if p := g.players[g.index(seat)]; p.body == nil {
		p.body = scene.Must(g.engine.Add(body{Radius: avatarRadius, Driven: true, Data: piece{shape: p.avatar, player: p}}))
	}
}

func (g *game) away(seat *scene.Player) {
	p := g.players[g.index(seat)]
	g.engine.Remove(p.body)
	p.body = nil
}

// leave wipes every trace of a player, since the next to join may get the same ID.
func (g *game) leave(seat *scene.Player) {
	g.away(seat)
	i := g.index(seat)
	g.players = slices.Delete(g.players, i, i+1)
	for _, disc := range g.discs {
		if shape := disc.Data.shape; int(shape.Owner) == seat.ID() {
			shape.Owner = 0
		}
	}
	g.held[seat.ID()] = 0
}

// follow brings the engine up to date with what scene.Move did to an avatar.
func (g *game) follow(p *player) {
	avatar := p.avatar
	dim(avatar)
	if p.body == nil {
		return
	}
	p.body.X, p.body.Y = avatar.X, avatar.Y
	p.body.VX, p.body.VY = float64(avatar.VX)*pxPerSecond, float64(avatar.VY)*pxPerSecond
	if avatar.Dash > p.dash {
		g.effects.Emit(scene.Effect{Kind: scene.Whoosh, X: avatar.X, Y: avatar.Y, Player: p.seat.ID(), Strength: 1})
	}
	p.dash = avatar.Dash
}

func (g *game) spark(p *player, c contact) {
	if c.Speed >= sparkSpeed && g.ticks >= p.nextSpark {
		p.nextSpark = g.ticks + sparkGap
		g.effects.Emit(scene.Effect{Kind: scene.Spark, X: c.X, Y: c.Y, Player: p.seat.ID(), Strength: c.Speed / circles.MaxSpeed})
	}
}

// collideAvatars parts two avatars as equals, so that a dash knocks a rival aside. No
// client can foresee it; each fades the correction in.
func (g *game) collideAvatars(c contact) {
	kick := bump * max(0, c.Speed) / pxPerSecond
	g.knock(c.A.Data.shape, -c.NX, -c.NY, c.Depth/2, kick)
	g.knock(c.B.Data.shape, c.NX, c.NY, c.Depth/2, kick)
}

func (g *game) knock(avatar *scene.Shape, nx, ny, depth, kick float64) {
	avatar.X = max(avatarRadius, min(avatar.X+nx*depth, g.width-avatarRadius))
	avatar.Y = max(avatarRadius, min(avatar.Y+ny*depth, g.height-avatarRadius))
	// In a crowd, kicks would add up without bound.
	most := float64(movement.DashSpeed)
	avatar.VX = int16(max(-most, min(float64(avatar.VX)+nx*kick, most)))
	avatar.VY = int16(max(-most, min(float64(avatar.VY)+ny*kick, most)))
}
