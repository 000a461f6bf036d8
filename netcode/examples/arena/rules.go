package main

import (
	"fmt"

	"example.com/hindsight/netcode"
)

const (
	sight      = 360 // how far a tank sees: a little further than it shoots
	goalsToWin = 5
	// The ball stays in the goal for so many ticks after a goal, and after the winning one.
	cheerTicks, victoryTicks = 90, 300
)

// match is the server's side of a room: seats, fog of war and the score.
type match struct {
	room   *room
	bots   int               // the first so many seats have a bot while they have no player
	tanks  [seats]netcode.ID // by seat, or zero
	ballID netcode.ID
	score  Score
	cheer  int // ticks until the next kick-off, or 0 in play
}

// rules returns the rules of a match in which bots fill that many seats.
func rules(bots int) func(*room) netcode.Rules[Thing, Controls] {
	return func(r *room) netcode.Rules[Thing, Controls] {
		m := &match{room: r, bots: min(bots, seats)}
		m.ballID, _ = r.Spawn(Thing{Kind: Ball})
		for seat := range m.bots {
			m.addTank(seat)
		}
		m.kickOff()
		r.Publish(m.score)
		return netcode.Rules[Thing, Controls]{
			Join: m.join, Leave: m.leave, Tick: m.tick, Visible: m.visible, ShowAway: true,
			Away: func(p *player) { r.Get(p.Avatar()).Controls = Controls{} },
		}
	}
}

func botName(seat int) string { return fmt.Sprint("Bot ", seat+1) }

func (m *match) addTank(seat int) {
	id, tank := m.room.Spawn(Thing{Kind: Tank, Seat: uint8(seat), Team: uint8(seat % 2), Name: botName(seat)})
	tank.restart()
	m.tanks[seat] = id
}

// join gives a player the seat's tank, which a bot may have been driving.
func (m *match) join(p *player) {
	seat := p.ID() - 1
	if m.tanks[seat] == 0 {
		m.addTank(seat)
	}
	tank := m.room.Get(m.tanks[seat])
	tank.Name, tank.Controls = p.Name(), Controls{}
	p.SetAvatar(m.tanks[seat])
}

func (m *match) leave(p *player) {
	if seat := p.ID() - 1; seat < m.bots {
		m.room.Get(p.Avatar()).Name = botName(seat)
		p.SetAvatar(0) // so that the tank stays
	} else {
		m.tanks[seat] = 0
	}
}

// visible is the fog of war. Each player knows of the ball and of the own team.
func (m *match) visible(p *player, e *Thing) bool {
	own := m.room.Get(p.Avatar())
	return e.Kind == Ball || own != nil && (e.Team == own.Team || inSight(own.At, e.At))
}

func inSight(from, to Vector) bool {
	for _, wall := range walls {
		if wall.blocks(from, to) {
			return false
		}
	}
	return to.minus(from).length() < sight
}

// tick follows each step.
func (m *match) tick() {
	m.driveBots()
	ball := m.room.Get(m.ballID)
	switch {
	case m.cheer > 0:
		if m.cheer--; m.cheer == 0 {
			m.kickOff()
		}
	case ball.At.X > width:
		m.goal(0)
	case ball.At.X < 0:
		m.goal(1)
	}
}

func (m *match) goal(team uint8) {
	m.score.Goals[team]++
	m.score.Scorer, m.cheer = team, cheerTicks
	if m.score.Goals[team] == goalsToWin {
		m.score.Won, m.cheer = true, victoryTicks
	}
	m.room.Publish(m.score)
}

func (m *match) kickOff() {
	if m.score.Won {
		m.score = Score{}
		m.room.Publish(m.score)
	}
	for id, e := range m.room.All() {
		switch e.Kind {
		case Tank:
			e.restart()
		case Ball:
			e.At, e.Speed = Vector{width / 2, height / 2}, Vector{}
		case Shell:
			m.room.Remove(id)
		}
		m.room.Teleport(id)
	}
}
