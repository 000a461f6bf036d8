// Package football is the team game. The ball and the players move by [scene.Manifest.Advance],
// which clients predict. These rules add what only the server decides: who plays, kick-offs and goals.
package football

import (
	"math"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/evening"
	"example.com/hindsight/scenes/scene"
)

const (
	// kickOffTime is how long a team has the centre circle to itself, unless it plays the ball.
	kickOffTime = 5 * time.Second
	// fetchTime is how long the ball lies in the net after a goal that does not count.
	fetchTime = 1500 * time.Millisecond
	// A shot is the shooter's goal although a defender touched it within deflectionTime, and a
	// pass is an assist if the goal follows within assistTime.
	deflectionTime, assistTime = 1500 * time.Millisecond, 5 * time.Second
)

// Scene returns the entry for the list of scenes.
func Scene() scene.Scene {
	return scene.Scene{Name: "football", Title: "Football", Game: true, Entities: 1, MaxEntities: 1, Start: start, NewBot: newBot}
}

// state is what the rules know beside the shapes and the referee's match. It is plain data.
type state struct {
	Side    int // the players a side for whom the pitch is made
	Ball    netcode.ID
	Ticks   int
	Goals   []int    // in this match, by player ID
	Touches [3]touch // by the last players to touch the ball, the latest first

	Kickers scene.Team // who kick off
	KickOff int        // ticks until the kick-off's limits are lifted
	Fetch   int        // ticks until the ball goes back to the centre spot
}

// touch is a player's last contact with the ball.
type touch struct {
	Player int // 0 once that player has left
	Name   string
	Team   scene.Team
	Tick   int
}

// game is one room's.
type game struct {
	state
	room     *scene.Room
	referee  *evening.Referee
	effects  scene.Effects
	manifest scene.Manifest
}

func start(room *scene.Room, config scene.Config) scene.Rules {
	return newGame(room, config).referee.Rules()
}

func newGame(room *scene.Room, config scene.Config) *game {
	g := &game{room: room, effects: scene.NewEffects(room), manifest: manifestFor(1)}
	g.state = state{Side: 1, Goals: make([]int, room.MaxPlayers()+1)}
	g.referee = evening.New(room, config, evening.Game{
		Manifest: g.manifest,
		Usual:    scene.Terms{Length: 180, Limit: 3, Strength: scene.Normal},
		Rules:    scene.Rules{Tick: g.tick, Leave: g.leave, Save: func() any { return g.state }},
		Points:   func(player int) int { return g.Goals[player] },
		Begin:    g.begin, Lineup: g.lineup,
	})
	if g.referee.Restored(&g.state) {
		g.manifest = manifestFor(g.Side)
	} else {
		g.spawnBall()
	}
	return g
}

func (g *game) ball() *scene.Shape { return g.room.Get(g.Ball) }

// leave wipes every trace of a player but the name, since the next to join may get the same ID.
func (g *game) leave(p *scene.Player) {
	g.Goals[p.ID()] = 0
	for i := range g.Touches {
		if g.Touches[i].Player == p.ID() {
			g.Touches[i].Player = 0
		}
	}
	if ball := g.ball(); int(ball.Owner) == p.ID() {
		ball.Owner = 0
	}
	g.room.Remove(p.Avatar())
}

func (g *game) begin(phase scene.Phase) {
	match := &g.referee.Match
	switch phase {
	case scene.Countdown:
		clear(g.Goals)
		g.kickOff(scene.Team(2 - match.Round%2))
	case scene.Replay:
		g.kickOff(match.Goal.Team.Other())
	case scene.Lobby, scene.Result:
		g.KickOff = 0
		g.lineup()
	}
}

func (g *game) tick() {
	match, ball := &g.referee.Match, g.ball()
	if !match.Paused {
		g.Ticks++
		g.noteTouch(ball)
		g.watchGoals(ball)
	}
	if match.Running() && g.KickOff > 0 {
		if g.KickOff--; ball.Owner != 0 {
			g.KickOff = 0
		}
	}
	frozen := match.Paused || match.Phase == scene.Countdown || match.Phase == scene.Replay
	for _, s := range g.room.All() {
		s.Stance = s.Stance.With(scene.Frozen, frozen)
		if s.Kind == scene.Avatar {
			s.Stance = s.Stance.With(scene.Halved, g.KickOff > 0).
				With(scene.Barred, g.KickOff > 0 && s.Team() != g.Kickers).
				With(scene.Involved, involved(s, ball))
		}
	}
}

// involved reports whether a player is near the ball's path in the next half second, which covers
// a round trip and the glide into the present. One who was stays so a little further out.
func involved(player, ball *scene.Shape) bool {
	const ahead, near, margin = 30, 90, 40 // ticks, px, px
	from := place(ball)
	gap, _ := place(player).toSegment(from, from.plus(velocity(ball).times(ahead)))
	return gap < near || gap < near+margin && player.Stance.Has(scene.Involved)
}

func (g *game) noteTouch(ball *scene.Shape) {
	for _, p := range g.room.Players() {
		avatar := g.room.Get(p.Avatar())
		if avatar == nil || avatar.Owner != ball.Owner {
			continue
		}
		if g.Touches[0].Player != p.ID() {
			copy(g.Touches[1:], g.Touches[:])
			g.Touches[0] = touch{Player: p.ID(), Name: p.Name(), Team: avatar.Team(), Tick: g.Ticks}
		}
		if place(avatar).to(place(ball)).length() < kickRange+scene.KickReach {
			g.Touches[0].Tick = g.Ticks
		}
	}
}

// watchGoals looks for a ball that is wholly over a goal line.
func (g *game) watchGoals(ball *scene.Shape) {
	x := ball.X - float64(g.manifest.Width)/2
	switch {
	case g.Fetch > 0:
		if g.Fetch--; g.Fetch == 0 {
			g.centreBall()
		}
	case g.referee.Match.Phase == scene.Scored || math.Abs(x) < float64(g.manifest.Pitch.Length)/2+ballRadius:
	default:
		g.effects.Emit(scene.Effect{Kind: scene.Cheer, X: ball.X, Y: ball.Y, Player: int(ball.Owner), Strength: 1})
		switch {
		case !g.referee.Match.Running():
			g.Fetch = scene.Ticks(fetchTime)
		case x > 0:
			g.referee.Score(g.credit(1))
		default:
			g.referee.Score(g.credit(2))
		}
	}
}

// credit works out who scored for a team, and counts it for that player.
func (g *game) credit(team scene.Team) scene.Goal {
	touches := g.Touches[:]
	if touches[0].Team != team && touches[1].Team == team && touches[0].Tick-touches[1].Tick < scene.Ticks(deflectionTime) {
		touches = touches[1:]
	}
	scorer, passer := touches[0], touches[1]
	goal := scene.Goal{Team: team, Scorer: scorer.Name, Own: scorer.Team == team.Other()}
	if scorer.Team == team {
		g.Goals[scorer.Player]++
		if passer.Team == team && g.Ticks-passer.Tick < scene.Ticks(assistTime) {
			goal.Assist = passer.Name
		}
	}
	return goal
}
