// Package evening runs the matches of a game: the lobby, teams, the clock, the podium and the
// tally. A scene describes itself as a [Game], and returns the rules of its [Referee].
//
// The referee counts ticks, so a host that stalls takes no playing time away. It obeys whoever
// sends a command: the room checks who may.
package evening

import (
	"slices"
	"time"

	"example.com/hindsight/scenes/scene"
)

// Game is a scene's side of its matches.
type Game struct {
	// Manifest, which has a Contest, is sent by [New].
	Manifest scene.Manifest
	// Usual is the terms until the leader chooses others.
	Usual scene.Terms
	// Rules run the world. Its Tick comes before the referee's, also in a pause. Command and
	// Drain are the referee's own, and Close too.
	Rules scene.Rules

	// Points returns a player's score.
	Points func(player int) int
	// Begin is called when a phase begins. A new match begins with its Countdown.
	Begin func(phase scene.Phase)
	// Lineup, if set, is called when a guest may have a new Team or Bench, or has come or gone.
	Lineup func()
}

// Referee runs one scene's matches.
type Referee struct {
	// Match and Evening are all of its state. A scene only reads them.
	Match   Match
	Evening *scene.Evening

	room     *scene.Room
	config   scene.Config
	game     Game
	contest  *scene.Contest
	shown    scene.Board // as last published
	boardDue time.Duration
}

// New resets the room for a game and opens its lobby, unless the game goes on from another host.
func New(room *scene.Room, config scene.Config, game Game) *Referee {
	r := &Referee{Evening: config.Evening, room: room, config: config, game: game, contest: game.Manifest.Contest}
	if r.Evening == nil {
		r.Evening = &scene.Evening{}
	}
	if r.Evening.Terms == nil {
		r.Evening.Terms = map[string]scene.Terms{}
	}
	if _, chosen := r.Evening.Terms[game.Manifest.Name]; !chosen {
		r.Evening.Terms[game.Manifest.Name] = game.Usual
	}
	if config.Restored(&saved{Match: &r.Match}) {
		r.Match.Stale, r.Match.Draining = true, false
	} else {
		r.Match.Phase = scene.Lobby
		r.Reset(game.Manifest)
	}
	return r
}

// saved is what a game keeps when its host changes.
type saved struct {
	Match *Match
	Game  any
}

// Restored is [scene.Config.Restored] for a game, whose match goes on where it was.
func (r *Referee) Restored(game any) bool { return r.config.Restored(&saved{Game: game}) }

// Reset is [scene.Room.Reset] for a game whose manifest changes. The match goes on.
func (r *Referee) Reset(manifest scene.Manifest) {
	r.room.Reset(manifest)
	r.room.Publish(r.terms())
	r.shown, r.Match.Stale, r.Evening.Forgotten = scene.Board{}, true, true
}

// Rules returns the rules for the scene's Start to return.
func (r *Referee) Rules() scene.Rules {
	rules := r.game.Rules
	rules.Tick, rules.Command, rules.Close = r.tick, r.command, r.close
	rules.Join, rules.Leave, rules.Away, rules.Back = r.join, r.leave, r.away, r.back
	rules.Drain = func() { r.Match.Draining = true }
	if save := rules.Save; save != nil {
		rules.Save = func() any { return saved{&r.Match, save()} }
	}
	return rules
}

func (r *Referee) terms() scene.Terms { return r.Evening.Terms[r.game.Manifest.Name] }

func (r *Referee) join(p *scene.Player) {
	guest := r.Evening.Guest(p.ID())
	tell(r.game.Rules.Join, p)
	// A match that only bots have played is of no use to the first person.
	if !guest.Bot && r.count(isPerson) == 1 && r.Match.Phase != scene.Lobby {
		r.begin(scene.Lobby)
	}
	r.arrange()
}

func (r *Referee) leave(p *scene.Player) {
	tell(r.game.Rules.Leave, p)
	r.Evening.Remove(p.ID())
	r.Match.Winners = slices.DeleteFunc(r.Match.Winners, func(id int) bool { return id == p.ID() })
	r.arrange()
}

func (r *Referee) away(p *scene.Player) {
	tell(r.game.Rules.Away, p)
	r.Evening.Guest(p.ID()).Away = true
	r.arrange()
}

func (r *Referee) back(p *scene.Player) {
	tell(r.game.Rules.Back, p)
	r.Evening.Guest(p.ID()).Away = false
	r.arrange()
}

func (r *Referee) close() {
	for _, g := range r.Evening.Guests {
		g.Place, g.Away = scene.Place{}, false // the next scene is told anew who is away
	}
}

func tell(rule func(*scene.Player), p *scene.Player) {
	if rule != nil {
		rule(p)
	}
}

// command ignores what does not suit the phase: it was sent just before the phase changed.
func (r *Referee) command(p *scene.Player, command any) {
	m := &r.Match
	between := m.Phase == scene.Lobby || m.Phase == scene.Result
	switch command := command.(type) {
	case scene.Ready:
		if guest := r.Evening.Guest(p.ID()); between || m.Phase == scene.Countdown {
			guest.Ready, r.Evening.Changed = command.Ready, true
		}
	case scene.Pick:
		if between {
			r.pick(p, command)
		}
	case scene.Shuffle:
		if between {
			r.shuffle()
		}
	case scene.Start:
		if between && !r.closing() {
			r.countDown(true)
		}
	case scene.Stop:
		if !between {
			r.begin(scene.Lobby)
		}
	case scene.Pause:
		m.Paused, m.Stale = command.Paused && m.Phase == scene.Play, true
	case scene.Terms:
		r.setTerms(command)
	}
}

func (r *Referee) setTerms(terms scene.Terms) {
	if terms != r.terms() && slices.Contains(r.contest.Lengths, terms.Length) &&
		(terms.Limit == 0 || slices.Contains(r.contest.Limits, terms.Limit)) &&
		terms.Strength >= scene.Easy && terms.Strength <= scene.Hard {
		r.Evening.Terms[r.game.Manifest.Name] = terms
		r.room.Publish(terms)
	}
}

func (r *Referee) count(match func(*scene.Guest) bool) (n int) {
	for _, g := range r.Evening.Guests {
		if match(g) {
			n++
		}
	}
	return n
}

func isPerson(g *scene.Guest) bool { return !g.Bot }

// isFielded reports whether a guest is a person who is in the match, or will be in the next.
func isFielded(g *scene.Guest) bool { return !g.Bot && !g.Away && !g.Bench }
