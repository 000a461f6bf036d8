package session

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"

	"example.com/hindsight/scenes/scene"
)

// A switch sends every player a whole world. The burst lets a leader step through
// the scenes.
const (
	switchEvery = 500 * time.Millisecond
	switchBurst = 6
)

// roomConfig is what a host has chosen for its rooms. See [HostOptions].
type roomConfig struct {
	scenes   []scene.Scene
	first    int
	entities int
	seed     uint64
	pooled   bool // see [scene.Config.Pooled]

	onListing func(listing)      // told whenever that may have changed, and of an empty room's at the end
	onTick    func()             // called after each tick; may be nil
	addBot    func(token string) // has one more bot join this room soon, in that seat if any

	drainLeft func() time.Duration // see [Server.drainLeft]
}

// listing is what lists of games say of a room.
type listing struct {
	scene int    // an index
	host  string // the name of the host's own player, if that is in the room
	bots  int
}

// room holds the rules that outlast a scene: who is there, who leads, the evening, and chat. It
// passes all else to the rules of the scene on show.
type room struct {
	*scene.Room
	roomConfig
	current  int // index of the scene on show
	size     int // its number of entities
	rules    scene.Rules
	roster   roster
	evening  scene.Evening
	chat     chatLog
	switches *rate.Limiter
	newBots  *rate.Limiter
	notices  *rate.Limiter
	draining bool
	followBy time.Duration // see followWithin; 0 unless the room has just been handed over
}

func newRoom(world *scene.Room, config roomConfig) scene.Rules {
	r := &room{
		Room: world, roomConfig: config,
		newBots:  rate.NewLimiter(rate.Every(newBotEvery), newBotBurst),
		switches: rate.NewLimiter(rate.Every(switchEvery), switchBurst),
		notices:  rate.NewLimiter(rate.Every(noticeEvery), noticeBurst),
	}
	r.roster = newRoster(world, config.scenes, &r.evening)
	if !r.restore() {
		r.startAfresh(config.first)
	}
	return scene.Rules{
		Tick: r.tick, Join: r.join, Leave: r.leave, Away: r.away, Back: r.back, Missed: r.recap,
		Watch: r.join, Unwatch: r.leave, Drain: r.drain, Save: r.save,
		Command: r.command, Importance: r.importance, Close: r.close,
	}
}

func (r *room) startAfresh(index int) {
	if index == r.first && r.entities > 0 {
		r.start(index, r.entities, nil)
	} else {
		r.start(index, r.scenes[index].Entities, nil)
	}
}

// start begins a scene with the players who are there, or goes on with one that was saved.
func (r *room) start(index, entities int, saved json.RawMessage) {
	r.current, r.size = index, entities
	r.rules = r.scenes[index].Start(r.Room, scene.Config{
		Entities: entities, Dice: newRand(r.seed, 0), Pooled: r.pooled, Evening: &r.evening, Saved: saved,
	})
	if r.draining {
		call(r.rules.Drain)
	}
	r.SetVisibility(r.rules.Interest, r.rules.Visible)
	for _, m := range r.roster.members {
		if saved != nil {
			break // the scene knows them
		}
		if r.joinScene(m.Player); m.absent() {
			callWith(r.rules.Away, m.Player)
		}
	}
	r.roster.republish()
	r.list()
}

func (r *room) list() {
	l := listing{scene: r.current, bots: r.roster.bots()}
	if host := r.roster.host(); host != nil {
		l.host = host.Name()
	}
	r.onListing(l)
}

func (r *room) stop() {
	rules := r.rules
	r.rules = scene.Rules{} // so that a panic in the next start does not close these twice
	call(rules.Close)
}

func call(rule func()) {
	if rule != nil {
		rule()
	}
}

func callWith(rule func(*scene.Player), p *scene.Player) {
	if rule != nil {
		rule(p)
	}
}

func (r *room) tick() {
	r.stopExpecting()
	call(r.rules.Tick)
	r.roster.tick()
	call(r.onTick)
	r.endIfDrained()
}

// join takes in a player or a spectator. One who is banned never becomes a member.
func (r *room) join(p *scene.Player) {
	if r.turnAway(p) {
		return
	}
	m := r.roster.add(p, identityOf(p).bot)
	m.linesBefore = r.chat.Count
	if p.Spectator() {
		r.announceOf(m, "is watching")
	} else {
		r.announceOf(m, "joined")
	}
	r.joinScene(p)
	r.list()
}

func (r *room) joinScene(p *scene.Player) {
	if p.Spectator() {
		callWith(r.rules.Watch, p)
	} else {
		callWith(r.rules.Join, p)
	}
}

func (r *room) leave(p *scene.Player) {
	switch {
	case r.roster.of(p) == nil:
		return
	case p.Spectator():
		callWith(r.rules.Unwatch, p)
	default:
		callWith(r.rules.Leave, p)
	}
	m := r.roster.remove(p)
	if m.farewell != "" {
		r.announce(p, m.farewell)
	} else {
		r.announceOf(m, "left")
	}
	r.list()
}

func (r *room) away(p *scene.Player) {
	if r.roster.of(p) == nil {
		return
	}
	callWith(r.rules.Away, p)
	r.presenceChanged(p, "lost the connection")
}

func (r *room) back(p *scene.Player) {
	m := r.roster.of(p)
	if m == nil {
		return
	}
	if r.recap(p); m.following {
		r.followed(m)
	} else {
		callWith(r.rules.Back, p)
		r.presenceChanged(p, "is back")
	}
	r.evening.Led = r.evening.Led || r.roster.moderator() != nil
	r.list()
}

func (r *room) presenceChanged(p *scene.Player, what string) {
	r.roster.changed = true
	r.announceOf(r.roster.of(p), what)
}

func (r *room) command(p *scene.Player, command any) {
	m := r.roster.of(p)
	if m == nil {
		return
	}
	switch command := command.(type) {
	case scene.Say:
		r.say(m, command)
	case scene.Switch:
		r.switchScene(m, command.Scene)
	case scene.Kick:
		r.kick(m, command)
	case scene.Unban:
		r.unban(m, command.ID)
	case scene.Bots:
		r.changeBots(m, command.Add)
	default:
		if r.rules.Command != nil && !p.Spectator() && (!isLeaders(m, command) || r.directs(m)) {
			r.rules.Command(p, command)
		}
	}
}

func (r *room) switchScene(by *member, index int) {
	switch leader := r.roster.leader(); {
	case leader == nil:
	case leader != by:
		r.refuse(by, "Only "+leader.Name()+" can switch the scene")
	case index < 0 || index >= len(r.scenes):
		r.refuse(by, fmt.Sprintf("The scenes are numbered 1 to %d", len(r.scenes)))
	case index == r.current: // a restart would wipe everyone's round
	case !r.allow(r.switches):
		r.refuse(by, "Wait a moment before switching again")
	default:
		r.stop()
		r.Emit(scene.Board{}) // the old scene's round is over, and the new one may have none
		r.startAfresh(index)
		r.announce(by.Player, "switched to "+r.scenes[index].Title)
	}
}

// importance is the scene's, raised for the surroundings of the player's avatar.
func (r *room) importance(p *scene.Player, shape *scene.Shape) float64 {
	const nearby, boost = 120, 6 // px, and how many times as often
	importance := 1.0
	if r.rules.Importance != nil {
		importance = r.rules.Importance(p, shape)
	}
	if avatar := r.Get(p.Avatar()); avatar != nil && math.Hypot(shape.X-avatar.X, shape.Y-avatar.Y) < nearby {
		importance *= boost
	}
	return importance
}

func (r *room) close() {
	r.onListing(listing{scene: r.first})
	r.stop()
}

// allow spends one of a limiter's tokens, by the room's clock.
func (r *room) allow(limit *rate.Limiter) bool {
	return limit.AllowN(time.Unix(0, int64(r.Time())), 1)
}
