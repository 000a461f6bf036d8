package session

import (
	"crypto/sha256"
	"net/netip"
	"slices"
	"strings"

	"example.com/hindsight/scenes/scene"
)

// maxBans bounds a room's bans. One more lifts the oldest.
const maxBans = 256

// ban keeps newcomers from an address out.
type ban struct {
	scene.Ban
	Address fingerprint
	// NameOnly spares all who have another name, since the moderator is among them.
	NameOnly bool
}

func (b ban) hits(p *scene.Player) bool {
	prefix := identityOf(p).prefix
	return prefix.IsValid() && b.Address == fingerprintOf(prefix) && (!b.NameOnly || strings.EqualFold(b.Name, p.Name()))
}

// fingerprint stands for an address in a ban, which goes to the host's heir. Some 256 of IPv4's addresses
// share each, so it only hints at the one meant, and it hits one stranger in 16 million.
type fingerprint [3]byte

func fingerprintOf(prefix netip.Prefix) fingerprint {
	sum := sha256.Sum256([]byte(prefix.String()))
	return fingerprint(sum[:])
}

type bans struct {
	List   []ban // oldest first
	LastID int
}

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

// moderation is what the moderator needs to know before a ban, and after.
func (r *roster) moderation() (state scene.Moderation) {
	for _, b := range r.bans.List {
		state.Bans = append(state.Bans, b.Ban)
	}
	households := map[netip.Prefix][]int{}
	for _, m := range r.members {
		prefix := identityOf(m.Player).prefix
		households[prefix] = append(households[prefix], m.ID())
	}
	for prefix, household := range households {
		if prefix.IsValid() && len(household) > 1 {
			state.Households = append(state.Households, household)
		}
	}
	slices.SortFunc(state.Households, slices.Compare)
	return state
}

// moderates reports whether a member is the moderator, and if not, tells it who is.
func (r *room) moderates(m *member, deed string) bool {
	switch moderator := r.roster.moderator(); {
	case m == moderator:
		return true
	case moderator == nil || moderator.Local():
		r.refuse(m, "Only the host can "+deed)
	default:
		r.refuse(m, "Only "+moderator.Name()+" can "+deed)
	}
	return false
}

func (r *room) kick(by *member, kick scene.Kick) {
	m := r.roster.first(func(m *member) bool { return m.ID() == kick.Player && m != by })
	if !r.moderates(by, "kick") || m == nil {
		return
	}
	who := by.Name()
	if by.Local() {
		who = "the host"
	}
	if kick.Ban && identityOf(m.Player).prefix.IsValid() {
		r.ban(by, m)
		m.farewell = "was banned"
		r.Kick(m.Player, who+" banned you from this room")
		return
	}
	m.farewell = "was kicked"
	r.Kick(m.Player, who+" kicked you")
}

// ban adds a ban, and tells the moderator if it hits more or fewer than its target.
func (r *room) ban(by, target *member) {
	bans, prefix := &r.roster.bans, identityOf(target.Player).prefix
	bans.LastID++
	b := ban{scene.Ban{ID: bans.LastID, Name: target.Name()}, fingerprintOf(prefix), prefix == identityOf(by.Player).prefix}
	bans.List = append(bans.List[max(0, len(bans.List)+1-maxBans):], b)

	var others []string
	for _, m := range r.roster.members {
		if m != target && b.hits(m.Player) {
			others = append(others, m.Name())
		}
	}
	if b.NameOnly {
		r.EmitTo(by.Player, scene.Line{Text: b.Name + " shares your address, so only that name is banned"})
	} else if len(others) > 0 {
		r.EmitTo(by.Player, scene.Line{Text: "The ban also keeps out " + strings.Join(others, ", ") + " after leaving: the address is shared"})
	}
}

func (r *room) unban(by *member, id int) {
	if bans := &r.roster.bans; r.moderates(by, "lift a ban") {
		bans.List = slices.DeleteFunc(bans.List, func(b ban) bool { return b.ID == id })
		r.roster.changed = true
	}
}

// turnAway kicks a newcomer whom a ban hits, and reports whether it did.
func (r *room) turnAway(p *scene.Player) bool {
	banned := slices.ContainsFunc(r.roster.bans.List, func(b ban) bool { return b.hits(p) })
	if banned {
		r.Kick(p, "you are banned from this room, or share an address with someone who is")
	}
	return banned
}
