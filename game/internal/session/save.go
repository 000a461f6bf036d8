package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/scenes/scene"
)

// followWithin is how long the players have to follow a new host before they count as away. Until then
// nobody is told of their absence, so teams and matches stay as they are.
const followWithin = 5 * time.Second

// savedRoom is what a room's rules keep when the host changes.
type savedRoom struct {
	Scene    string
	Entities int
	State    json.RawMessage `json:",omitempty"` // of the scene
	Evening  *scene.Evening
	Members  []savedMember
	Chat     *chatLog
	Bans     *bans
}

type savedMember struct {
	Player           int
	Bot, Local, Away bool
	LinesBefore      int
}

func (r *room) save() any {
	s := savedRoom{Scene: r.scenes[r.current].Name, Entities: r.size, Evening: &r.evening, Chat: &r.chat, Bans: &r.roster.bans}
	if r.rules.Save != nil {
		s.State = scene.Must(json.Marshal(r.rules.Save()))
	}
	for _, m := range r.roster.members {
		if !m.Spectator() {
			s.Members = append(s.Members, savedMember{m.ID(), m.bot, m.Local(), m.absent(), m.linesBefore})
		}
	}
	return s
}

// restore reports whether the room has been handed over, and if so goes on with its evening.
func (r *room) restore() bool {
	s := savedRoom{Evening: &r.evening, Chat: &r.chat, Bans: &r.roster.bans}
	if !r.Restored(&s) {
		return false
	}
	index := slices.IndexFunc(r.scenes, func(known scene.Scene) bool { return known.Name == s.Scene })
	if index < 0 || s.Entities < 1 || s.Entities > r.scenes[index].MaxEntities {
		panic(fmt.Errorf("this version of the game has no scene %q with %d entities", s.Scene, s.Entities))
	}
	led := r.evening.Led
	for _, saved := range s.Members {
		if i := slices.IndexFunc(r.Players(), func(p *scene.Player) bool { return p.ID() == saved.Player }); i >= 0 {
			r.expect(r.Players()[i], saved)
		}
	}
	r.evening.Led, r.evening.Closes, r.followBy = led, 0, r.Time()+followWithin
	r.start(index, s.Entities, s.State)
	if r.Rewound() {
		r.broadcast(scene.Line{Text: "The host was lost. The game goes on from a moment before"})
	}
	return true
}

// expect makes a member of a player of the last host.
func (r *room) expect(p *scene.Player, saved savedMember) {
	m := r.roster.add(p, saved.Bot)
	m.linesBefore, m.following = saved.LinesBefore, !saved.Away
	switch {
	case saved.Local && saved.Bot:
		r.addBot(p.Token())
	case saved.Local && !r.Rewound(): // the last host, whose goodbye was still under way
		m.farewell = "left"
		r.Kick(p, "you have handed the game over")
	}
}

// followed takes in a member who has found the way from the last host.
func (r *room) followed(m *member) {
	m.following, r.roster.changed = false, true
	if m == r.roster.host() {
		r.announce(m.Player, "is the host now")
	}
}

// stopExpecting counts those who have not followed in time as away.
func (r *room) stopExpecting() {
	if r.followBy == 0 || r.Time() < r.followBy {
		return
	}
	r.followBy = 0
	for _, m := range r.roster.members {
		if m.following {
			m.following = false
			r.away(m.Player)
		}
	}
}
