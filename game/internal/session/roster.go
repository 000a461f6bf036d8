package session

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"example.com/hindsight/scenes/scene"
)

const (
	// rosterInterval is the least time between two rosters, for each player. A roster
	// grows with the room and goes to all of it, so a crowd that comes or goes is
	// told in a few steps.
	rosterInterval = 15 * time.Millisecond
	// Pings are looked at every pingsEvery, and sent if one has moved by both
	// pingStep ms and a pingShare-th of itself.
	pingsEvery = 2 * time.Second
	pingStep   = 5
	pingShare  = 5
)

// member is what a room knows of a player or a spectator beside the library.
type member struct {
	*scene.Player
	bot            bool
	following      bool   // it is on its way from the last host
	dismissed      bool   // a bot that has been told to go, and has not gone yet
	farewell       string // how its leaving is announced, if it was thrown out
	says, refusals *rate.Limiter
	linesBefore    int // the lines of chat from before it joined, which are not its to read
}

func (m *member) mayLead() bool { return !m.bot && !m.Spectator() }

func (m *member) absent() bool { return m.Away() && !m.following }

// roster keeps a room's members, and publishes them and their pings.
type roster struct {
	room    *scene.Room
	evening *scene.Evening
	bans    bans
	titles  []string
	games   []int
	members []*member // longest present first

	changed             bool // since it was published
	rosterDue, pingsDue time.Duration
	pings               []int         // as published
	heir                *scene.Player // likewise
}

func newRoster(room *scene.Room, scenes []scene.Scene, evening *scene.Evening) roster {
	r := roster{room: room, evening: evening}
	for i, s := range scenes {
		r.titles = append(r.titles, s.Title)
		if s.Game {
			r.games = append(r.games, i)
		}
	}
	return r
}

func (r *roster) add(p *scene.Player, bot bool) *member {
	m := &member{
		Player: p, bot: bot,
		says:     rate.NewLimiter(rate.Every(sayEvery), sayBurst),
		refusals: rate.NewLimiter(rate.Every(refusalEvery), refusalBurst),
	}
	r.members = append(r.members, m)
	if !p.Spectator() {
		r.evening.Guest(p.ID()).Bot = m.bot
	}
	r.changed, r.evening.Led = true, r.moderator() != nil
	return m
}

func (r *roster) remove(p *scene.Player) *member {
	gone := r.of(p)
	r.members = slices.DeleteFunc(r.members, func(m *member) bool { return m == gone })
	r.evening.Remove(p.ID())
	handsOver := gone.Local() && !gone.bot && r.room.Heir() != nil // the heir leads next, so a pause holds
	r.changed, r.evening.Led = true, r.moderator() != nil || handsOver
	return gone
}

// bots counts those that have a seat.
func (r *roster) bots() (n int) {
	for _, g := range r.evening.Guests {
		if g.Bot {
			n++
		}
	}
	return n
}

func (r *roster) of(p *scene.Player) *member {
	return r.first(func(m *member) bool { return m.Player == p })
}

func (r *roster) first(match func(*member) bool) *member {
	if i := slices.IndexFunc(r.members, match); i >= 0 {
		return r.members[i]
	}
	return nil
}

// host is the host's own player, or nil.
func (r *roster) host() *member {
	return r.first(func(m *member) bool { return m.Local() && !m.bot })
}

// leader is the host's own player or else, of the people who are not away, the one
// who came first. It is nil if there is none.
func (r *roster) leader() *member {
	if host := r.host(); host != nil {
		return host
	}
	return r.first(func(m *member) bool { return m.mayLead() && !m.Away() })
}

func (r *roster) tick() {
	now := r.room.Time()
	if r.evening.Forgotten {
		r.republish()
	}
	if heir := r.room.Heir(); heir != r.heir {
		r.heir, r.changed = heir, true
	}
	if (r.changed || r.evening.Changed) && now >= r.rosterDue {
		r.publish()
	}
	if now >= r.pingsDue {
		r.pingsDue = now + pingsEvery
		if pings := r.measure(); !slices.EqualFunc(pings, r.pings, samePing) {
			r.pings = pings
			r.room.Publish(scene.Pings{Millis: pings})
		}
	}
}

// republish restores what a reset has made the room forget.
func (r *roster) republish() {
	r.evening.Forgotten = false
	if len(r.members) > 0 {
		r.publish()
		r.room.Publish(scene.Pings{Millis: r.pings})
	}
}

func (r *roster) publish() {
	list := scene.Roster{
		Room: r.room.Name(), Scenes: r.titles, Games: r.games, Members: []scene.Member{},
		Private: r.room.Private(), Closes: r.evening.Closes.Milliseconds(),
	}
	for _, m := range r.members {
		listed := scene.Member{Player: m.ID(), Name: m.Name(), Bot: m.bot, Away: m.absent()}
		if m.Spectator() {
			list.Spectators = append(list.Spectators, listed)
		} else {
			g := r.evening.Guest(m.ID())
			listed.Team, listed.Bench, listed.Ready, listed.Wins = g.Team, g.Bench, g.Ready, g.Wins
			list.Members = append(list.Members, listed)
		}
	}
	if r.heir != nil {
		list.Heir = r.heir.ID()
	}
	if leader := r.leader(); leader != nil {
		list.Leader = leader.ID()
	}
	if moderator := r.moderator(); moderator != nil {
		list.Host = moderator.ID()
		r.room.EmitTo(moderator.Player, r.moderation())
	}
	r.room.Publish(list)
	r.changed, r.evening.Changed, r.rosterDue = false, false, r.room.Time()+time.Duration(len(r.members))*rosterInterval
}

func (r *roster) measure() []int {
	highest := 0
	for _, m := range r.room.Players() {
		highest = max(highest, m.ID())
	}
	pings := make([]int, highest)
	for _, m := range r.room.Players() {
		pings[m.ID()-1] = int(m.Ping().Round(time.Millisecond).Milliseconds())
	}
	return pings
}

func samePing(a, b int) bool {
	return max(a-b, b-a) < max(pingStep, min(a, b)/pingShare)
}
