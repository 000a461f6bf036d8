package main

import (
	"math"

	"example.com/hindsight/netcode"
)

const (
	tankSpeed, shellSpeed = 2.6, 9 // a tick
	grip                  = 0.2    // the share of the way to the wanted speed that a tank gains in a tick
	ballDrag              = 0.988  // the share of its speed that the ball keeps
	bounce                = 0.8    // the same, against a wall or a tank
	shellKick             = 0.45   // the share of a shell's speed that the ball gets

	fullHealth, fullAmmo = 3, 5

	reloadTicks, refillTicks, flightTicks, wreckTicks = 15, 55, 36, 150
)

// predict picks what a player is about to touch. It is sparing with tanks: nobody can guess their
// next turn, so one that is predicted is harder to hit.
func predict(own, e *Thing) bool {
	ahead := own.At.plus(own.Controls.way().times(30))
	return e.Kind == Ball && e.At.minus(own.At).length() < 220 || e.Kind == Tank && e.At.minus(ahead).length() < 48
}

func (c Controls) way() Vector { return Vector{float64(c.X), float64(c.Y)}.unit() }

// step is one tick. The server runs it on everything, and each client on what it predicts.
func step(w *world) {
	for id, e := range w.All() {
		switch e.Kind {
		case Tank:
			drive(w, id, e)
		case Ball:
			e.Speed = e.Speed.times(ballDrag)
			if e.Speed.length() < 0.2 { // or rounding would keep it creeping for ever
				e.Speed = Vector{}
			}
			e.At = e.At.plus(e.Speed)
		}
	}
	for id, tank := range w.All() {
		if tank.Kind != Tank || tank.Health == 0 {
			continue
		}
		for otherID, other := range w.All() {
			if other.Kind == Ball {
				kick(tank, other)
			} else if other.Kind == Tank && other.Health > 0 && otherID > id {
				push(tank, other)
			}
		}
	}
	for id, e := range w.All() {
		switch e.Kind {
		case Tank:
			confine(e, tankRadius, 0)
		case Ball:
			confine(e, ballRadius, bounce)
		case Shell:
			fly(w, id, e)
		}
	}
}

func drive(w *world, id netcode.ID, tank *Thing) {
	if input, ok := w.Input(id); ok {
		tank.Controls = input
	} else if w.Late(id) {
		return
	}
	tank.Timer = max(tank.Timer-1, 0)
	if tank.Health == 0 {
		if tank.Timer == 0 {
			tank.restart()
			w.Teleport(id)
		}
		return
	}
	wanted := tank.Controls.way().times(tankSpeed)
	if gap := wanted.minus(tank.Speed); gap.length() > 0.05 {
		wanted = tank.Speed.plus(gap.times(grip))
	}
	tank.Speed, tank.At = wanted, tank.At.plus(wanted)

	if tank.Ammo < fullAmmo {
		if tank.Refill++; tank.Refill == refillTicks {
			tank.Ammo, tank.Refill = tank.Ammo+1, 0
		}
	}
	if tank.Controls.Fire && tank.Timer == 0 && tank.Ammo > 0 {
		tank.Ammo, tank.Timer = tank.Ammo-1, reloadTicks
		aim := heading(tank.Controls.Aim)
		muzzle := tank.At.plus(aim.times(tankRadius))
		w.Spawn(id, Thing{Kind: Shell, Team: tank.Team, At: muzzle, Speed: aim.times(shellSpeed), Timer: flightTicks})
		w.Emit(id, Shot{muzzle})
	}
}

// restart puts a tank, as new, before its own goal.
func (tank *Thing) restart() {
	tank.At = Vector{[2]float64{90, width - 90}[tank.Team], [3]float64{300, 170, 430}[tank.Seat/2]}
	tank.Speed, tank.Health, tank.Ammo, tank.Refill, tank.Timer = Vector{}, fullHealth, fullAmmo, 0, 0
}

// push parts two tanks that overlap.
func push(a, b *Thing) {
	apart := b.At.minus(a.At)
	if overlap := 2*tankRadius - apart.length(); overlap > 0 {
		half := apart.unit().times(overlap / 2)
		a.At, b.At = a.At.minus(half), b.At.plus(half)
	}
}

// kick bounces the ball off a tank that it touches.
func kick(tank, ball *Thing) {
	apart := ball.At.minus(tank.At)
	if apart.length() < tankRadius+ballRadius {
		away := apart.unit()
		closing := max(tank.Speed.minus(ball.Speed).dot(away), 0)
		ball.At = tank.At.plus(away.times(tankRadius + ballRadius))
		ball.Speed = ball.Speed.plus(away.times(closing * (1 + bounce)))
	}
}

// confine keeps a round thing out of the walls and on the field.
func confine(e *Thing, radius, rebound float64) {
	moveTo := func(place Vector) {
		out := place.minus(e.At).unit()
		e.At, e.Speed = place, e.Speed.minus(out.times(min(e.Speed.dot(out), 0)*(1+rebound)))
	}
	for _, wall := range walls {
		edge := wall.nearest(e.At)
		if apart := e.At.minus(edge); apart.length() < radius {
			moveTo(edge.plus(apart.unit().times(radius)))
		}
	}
	field := Wall{Vector{radius, radius}, Vector{width - radius, height - radius}}
	if e.Kind == Ball && math.Abs(e.At.Y-height/2) < goalWidth/2 {
		field.Min.X, field.Max.X = -width, 2*width
	}
	moveTo(field.nearest(e.At))
}

// fly moves a shell, and judges it against the targets as its shooter sees them.
func fly(w *world, id netcode.ID, shell *Thing) {
	if w.Late(shell.By) {
		return
	}
	burst := func(hit bool) {
		w.Emit(id, Burst{shell.At, hit})
		w.Remove(id)
	}
	shell.At = shell.At.plus(shell.Speed)
	for targetID, e := range w.Known() {
		if e.Kind == Shell || e.Kind == Tank && e.Team == shell.Team {
			continue
		}
		seen, ok := w.Seen(shell.By, targetID)
		distance := closest(shell, &seen) - shellRadius
		if ok && (seen.Kind == Ball && distance < ballRadius || seen.Health > 0 && distance < tankRadius) {
			if target := w.Get(targetID); target != nil { // a client may not predict it
				strike(shell, target)
			}
			burst(seen.Kind == Tank)
			return
		}
	}
	for _, wall := range walls {
		if wall.nearest(shell.At) == shell.At {
			burst(false)
			return
		}
	}
	if shell.Timer--; shell.Timer == 0 {
		w.Remove(id)
	}
}

// closest is the least distance between two things in the tick that has just moved them.
func closest(a, b *Thing) float64 {
	apart, moved := a.At.minus(b.At), a.Speed.minus(b.Speed)
	back := min(max(apart.dot(moved)/max(moved.dot(moved), 1e-9), 0), 1)
	return apart.minus(moved.times(back)).length()
}

func strike(shell, target *Thing) {
	if target.Kind == Ball {
		target.Speed = target.Speed.plus(shell.Speed.times(shellKick))
	} else if target.Health > 0 {
		if target.Health--; target.Health == 0 {
			target.Speed, target.Timer = Vector{}, wreckTicks
		}
	}
}
