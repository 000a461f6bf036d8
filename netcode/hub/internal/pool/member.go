// Package pool places players on a pool of hosts. It has no socket, and is told the time.
//
// A hub's [Placer] proposes a host from the loads that the hosts last reported. The host's
// [Seats] then reserves a seat or refuses, and on a refusal the hub proposes another. So
// a stale load costs a round trip and never a seat, and hubs need not agree on anything.
package pool

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
)

// Member is a hub's view of one host of the pool. Each report of the host makes a new one.
type Member struct {
	Code invite.Code
	// Load is as reported, and never changes.
	Load   signal.Load
	byName map[string]int // indexes of rooms, by their names in lower case

	// Guarded by Placer.mu. They count the players and rooms that were placed since the report.
	rooms     []signal.Room
	players   int                       // in all rooms
	best      int                       // the room that the next player would enter, or -1
	inBest    int                       // its players
	openable  int                       // private rooms that it would still open
	opened    int                       // and those that it has opened for players
	keys      map[netip.Prefix][]string // of those, by their openers
	skipUntil time.Time                 // it has refused, or not answered
}

// NewMember returns the view of a host that has reported load.
func NewMember(code invite.Code, load signal.Load) *Member {
	m := &Member{Code: code, Load: load.Cleaned(), byName: make(map[string]int, len(load.Rooms)), keys: map[netip.Prefix][]string{}}
	m.rooms = slices.Clone(m.Load.Rooms)
	for i, r := range m.rooms {
		m.byName[strings.ToLower(r.Name)] = i
		if r.Opener.IsValid() {
			m.opened++
			m.keys[r.Opener] = append(m.keys[r.Opener], r.Key)
		}
	}
	m.players, m.openable = m.Load.Players(), m.Load.Openable
	m.findBest()
	return m
}

func (m *Member) findBest() {
	if m.best = fullestOpen(m.rooms); m.best >= 0 {
		m.inBest = m.rooms[m.best].Players
	}
}

func (m *Member) take(room int) {
	m.rooms[room].Players++
	m.players++
	m.findBest()
}

// fullestOpen returns the index of the fullest public room that has a seat, or -1.
func fullestOpen(rooms []signal.Room) int {
	best := -1
	for i, r := range rooms {
		if r.Open() && (best < 0 || r.Players > rooms[best].Players) {
			best = i
		}
	}
	return best
}

// find returns the index of the room that has that name in the pool.
func (m *Member) find(name string) (int, bool) {
	room, tag := splitName(name)
	i, ok := m.byName[strings.ToLower(room)]
	return i, ok && (tag == "" || tag == m.tag())
}

// MayServe reports whether the host is one to ask for a wish, going by its rooms' names alone.
func (m *Member) MayServe(wish Wish) bool {
	_, has := m.find(wish.Room)
	return !m.Load.Draining && (wish.Room == "" || has)
}

// tagLength is how much of a host's code tells its numbered rooms from those of the other
// hosts: 38 bits, and short enough for a room's name.
const tagLength = len("7K3M-9XPD")

func (m *Member) tag() string { return string(m.Code[:min(len(m.Code), tagLength)]) }

// NameOf returns the name that a room of this host has in the pool. Every host has a room
// 1, so numbers get a tag, as in "1@7K3M-9XPD".
func (m *Member) NameOf(room string) string {
	if !isNumber(room) {
		return room
	}
	return room + "@" + m.tag()
}

// splitName undoes NameOf. The tag is empty if there is none.
func splitName(name string) (room, tag string) {
	if room, tag, _ = strings.Cut(name, "@"); isNumber(room) && len(tag) == tagLength {
		return room, strings.ToUpper(tag)
	}
	return name, ""
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
