package main

import (
	"math"
	"slices"
)

const (
	touching = tankRadius + ballRadius
	// A bot shoots a little short of a shell's reach, and its aim sways by up to aimSway radians.
	botRange, aimSway = 0.8 * shellSpeed * flightTicks, 0.16
)

// driveBots sets the Controls of each tank that has no player.
func (m *match) driveBots() {
	for seat, id := range m.tanks[:m.bots] {
		if !slices.ContainsFunc(m.room.Players(), func(p *player) bool { return p.Avatar() == id }) {
			b := bot{Thing: m.room.Get(id), ball: m.room.Get(m.ballID), time: m.room.Time().Seconds() + float64(seat)}
			b.look(m.room)
			b.Controls = b.decide()
		}
	}
}

// bot is a tank, and what it knows. That is no more than a player in its seat would.
type bot struct {
	*Thing
	time   float64 // in seconds, and different for each seat
	ball   *Thing
	enemy  *Thing // the nearest in sight, or nil
	nearer int    // how many of its team are nearer to the ball
}

func (b *bot) look(r *room) {
	for _, e := range r.All() {
		switch {
		case e.Kind != Tank || e.Health == 0:
		case e.Team == b.Team:
			if distance(e.At, b.ball.At) < distance(b.At, b.ball.At) {
				b.nearer++
			}
		case inSight(b.At, e.At) && (b.enemy == nil || distance(b.At, e.At) < distance(b.At, b.enemy.At)):
			b.enemy = e
		}
	}
}

func (b *bot) decide() Controls {
	home, goal := Vector{0, height / 2}, Vector{width, height / 2}
	if b.Team == 1 {
		home, goal = goal, home
	}
	// shot is the way to send the ball. The mark wanders along the goal, so that no duel repeats.
	goal.Y += goalWidth / 4 * math.Sin(b.time/2)
	shot := detour(b.ball.At, goal, ballRadius).minus(b.ball.At).unit()

	place := b.chase(shot)
	if b.nearer > 0 { // the second covers the own goal, and the third waits for a pass; both keep moving
		end := [...]Vector{home, goal}[b.nearer-1]
		place = end.plus(b.ball.At.minus(end).times(0.6)).plus(heading(b.time).times(70))
	}
	way := detour(b.At, place, tankRadius).minus(b.At).unit()
	c := Controls{X: int8(math.Round(way.X * 1.3)), Y: int8(math.Round(way.Y * 1.3))} // the nearest of the eight ways

	toBall, target := b.ball.At.minus(b.At), b.ball
	switch {
	case inSight(b.At, b.ball.At) && (toBall.unit().dot(shot) > 0.9 || cornered(b.ball)):
		c.Fire = true
	case b.enemy != nil:
		target, c.Fire = b.enemy, math.Sin(b.time*3) > 0.7 // in bursts, which leaves time to answer
	}
	flight := distance(b.At, target.At) / shellSpeed
	c.Aim = target.At.plus(target.Speed.times(flight)).minus(b.At).angle() + aimSway*math.Sin(b.time*5)
	c.Fire = c.Fire && distance(b.At, target.At) < botRange
	return c
}

// chase returns where to drive in order to hit the ball along shot: through it from behind, or
// else round it.
func (b *bot) chase(shot Vector) Vector {
	ball := b.ball.At.plus(b.ball.Speed.times(6))
	from, side := b.At.minus(ball), Vector{-shot.Y, shot.X}
	if from.dot(side) < 0 {
		side = side.times(-1)
	}
	behind := Thing{At: ball.minus(shot.times(touching + 8))}
	place := behind.At
	confine(&behind, tankRadius, 0)
	switch along := from.unit().dot(shot); {
	case along < -0.85:
		return ball
	case distance(behind.At, place) > tankRadius/2 && math.Sin(b.time*2) > 0:
		return ball // there is no room behind it, so knock it off the wall
	case along > 0:
		return ball.plus(side.times(touching + 14)).minus(shot.times(tankRadius))
	default:
		return place
	}
}

// cornered reports whether the ball lies still at the edge, where a shell can bounce it free.
func cornered(ball *Thing) bool {
	const near = 2 * ballRadius
	return ball.Speed.length() < 0.5 && (Wall{Vector{near, near}, Vector{width - near, height - near}}).nearest(ball.At) != ball.At
}

// detour returns where a thing of that radius should head on its way to a place: there, or to the
// best corner of the nearest wall that is in the way.
func detour(from, to Vector, radius float64) Vector {
	next, nearest := to, math.Inf(1)
	for _, wall := range walls {
		solid, berth := wall.grown(radius*0.6), wall.grown(radius+6)
		gap := distance(from, wall.nearest(from))
		if gap > nearest || !solid.blocks(from, to) {
			continue
		}
		nearest = gap
		shortest := math.Inf(1)
		for _, corner := range berth.corners() {
			length := distance(from, corner) + distance(corner, to)
			if solid.blocks(corner, to) {
				length += distance(wall.Min, wall.Max) // another corner follows
			}
			if length < shortest && !solid.blocks(from, corner) && distance(from, corner) > 6 {
				next, shortest = corner, length
			}
		}
	}
	return next
}

func (w Wall) grown(by float64) Wall {
	return Wall{w.Min.minus(Vector{by, by}), w.Max.plus(Vector{by, by})}
}

// corners lists them in order round the wall.
func (w Wall) corners() [4]Vector {
	return [...]Vector{w.Min, {w.Max.X, w.Min.Y}, w.Max, {w.Min.X, w.Max.Y}}
}

func distance(a, b Vector) float64 { return a.minus(b).length() }
