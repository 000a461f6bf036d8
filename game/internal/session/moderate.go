package session

import (
	"slices"

	"example.com/hindsight/scenes/scene"
)

// maxBans bounds a room's banned addresses. One more lifts the oldest ban.
const maxBans = 256

// moderator is the one who may kick and ban, or nil: the host's own player or else, in a
// private room, the person who came first. That person keeps the right while away, so
// that a guest cannot use a reload to ban them. In a public room the first comer is a
// stranger, who could keep everyone else out.
func (r *roster) moderator() *member {
	if host := r.host(); host != nil || !r.room.Private() {
		return host
	}
	return r.first((*member).mayLead)
}

func (r *room) kick(by *member, kick scene.Kick) {
	switch moderator := r.roster.moderator(); {
	case by == moderator:
	case moderator == nil || moderator.Local():
		r.refuse(by, "Only the host can kick")
		return
	default:
		r.refuse(by, "Only "+moderator.Name()+" can kick")
		return
	}
	m := r.roster.first(func(m *member) bool { return m.ID() == kick.Player && m != by })
	if m == nil {
		return
	}
	who := by.Name()
	if by.Local() {
		who = "the host"
	}
	if prefix := identityOf(m.Player).prefix; kick.Ban && prefix.IsValid() {
		r.bans = append(r.bans[max(0, len(r.bans)+1-maxBans):], prefix)
		m.farewell = "was banned"
		r.Kick(m.Player, who+" banned you from this room")
		return
	}
	m.farewell = "was kicked"
	r.Kick(m.Player, who+" kicked you")
}

// turnAway kicks a newcomer whose address is banned, and reports whether it did.
func (r *room) turnAway(p *scene.Player) bool {
	banned := slices.Contains(r.bans, identityOf(p).prefix)
	if banned {
		r.Kick(p, "your address is banned from this room")
	}
	return banned
}
