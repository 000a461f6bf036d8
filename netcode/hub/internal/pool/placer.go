package pool

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// skipFor is how long a host that has refused or not answered is the last choice,
// unless it reports a new load sooner.
const skipFor = 3 * time.Second

var (
	// ErrNoHosts is not final for a player who has a seat, since the hub may just have started.
	ErrNoHosts = wire.Refuse(wire.CodeBusy, "the hub's pool has no host that takes players; try again in a moment")
	errFull    = wire.Refuse(wire.CodeFull, "the game is full: every seat on every host is taken")
	errNoRooms = wire.Refuse(wire.CodeBusy, "no host can open another private room; try again later")
	errNoWatch = wire.Refuse(wire.CodeFull, "nobody is playing, so there is nothing to watch")
)

// Placer is a hub's choice of hosts. Each choice is one pass over the members. It is safe
// for concurrent use.
type Placer struct {
	// Members yields the hosts of the pool, in any order.
	Members iter.Seq[*Member]

	mu sync.Mutex
}

// Proposal is a host, and what to ask of it.
type Proposal struct {
	Member  *Member
	Request signal.Request
}

// rank orders the hosts that would do. The greatest is best.
type rank [4]int

// choose returns the best host that is in service and not among tried. Ties go to the
// lowest code, so that hubs with the same view fill the same room. serving is false if no
// host is in service, suitable or not.
func (p *Placer) choose(tried []invite.Code, rate func(*Member) (rank, bool)) (best *Member, serving bool) {
	var top rank
	for m := range p.Members {
		if m.Load.Draining {
			continue
		}
		serving = true
		r, ok := rate(m)
		if !ok {
			continue
		}
		if best != nil && cmp.Or(slices.Compare(r[:], top[:]), cmp.Compare(best.Code, m.Code)) < 0 {
			continue
		}
		if !slices.Contains(tried, m.Code) {
			best, top = m, r
		}
	}
	return best, serving
}

func score(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (m *Member) near(region string) int { return score(region != "" && m.Load.Region == region) }

func (m *Member) willing(now time.Time) int { return score(!now.Before(m.skipUntil)) }

// Place proposes a host for a newcomer, and counts the seat as taken. It prefers a host that
// is not skipped, then the player's region, then the fullest room, then the fewest players.
func (p *Placer) Place(now time.Time, wish Wish, tried []invite.Code) (Proposal, *wire.Refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if wish.Room != "" {
		return p.placeByName(wish, tried)
	}
	if wish.Spectate {
		return p.placeSpectator(wish, tried)
	}
	m, serving := p.choose(tried, func(m *Member) (rank, bool) {
		return rank{m.willing(now), m.near(wish.Region), m.inBest, -m.players}, m.best >= 0
	})
	switch {
	case !serving:
		return Proposal{}, ErrNoHosts
	case m == nil:
		return Proposal{}, errFull
	}
	m.take(m.best)
	return Proposal{m, signal.Request{Reserve: true}}, nil
}

// placeByName proposes even a full or locked room, since its host says that best.
func (p *Placer) placeByName(wish Wish, tried []invite.Code) (Proposal, *wire.Refusal) {
	name, tag := splitName(wish.Room)
	key := strings.ToLower(name)
	m, _ := p.choose(tried, func(m *Member) (rank, bool) {
		i, ok := m.byName[key]
		if !ok || tag != "" && tag != m.tag() {
			return rank{}, false
		}
		return rank{score(wish.Spectate || hasSeat(m.rooms[i])), m.near(wish.Region), m.rooms[i].Players}, true
	})
	if m == nil {
		return Proposal{}, wire.Refuse(wire.CodeNoRoom, "the pool has no room %q that takes players: it is mistyped, or it has ended or is about to", wish.Room)
	}
	i := m.byName[key]
	if !wish.Spectate {
		m.take(i)
	}
	return Proposal{m, signal.Request{Room: m.rooms[i].Name, Reserve: !wish.Spectate}}, nil
}

// placeSpectator proposes the public room with the most players.
func (p *Placer) placeSpectator(wish Wish, tried []invite.Code) (Proposal, *wire.Refusal) {
	busiest := func(m *Member) (room signal.Room) {
		for _, r := range m.rooms {
			if !r.Private && r.Players > room.Players {
				room = r
			}
		}
		return room
	}
	m, _ := p.choose(tried, func(m *Member) (rank, bool) {
		players := busiest(m).Players
		return rank{m.near(wish.Region), players}, players > 0
	})
	if m == nil {
		return Proposal{}, errNoWatch
	}
	return Proposal{m, signal.Request{Room: busiest(m).Name}}, nil
}

// Open proposes a host for a new private room. It prefers one that is not skipped, then
// the region, then the most such rooms to spare, then the fewest players.
func (p *Placer) Open(now time.Time, region string, tried []invite.Code) (Proposal, *wire.Refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m, _ := p.choose(tried, func(m *Member) (rank, bool) {
		spare := m.Load.Openable - m.opened
		return rank{m.willing(now), m.near(region), spare, -m.players}, spare > 0
	})
	if m == nil {
		return Proposal{}, errNoRooms
	}
	m.opened++
	return Proposal{m, signal.Request{Open: true}}, nil
}

// Skip makes a host that has refused a proposal, or has not answered, the last choice for
// quick play and for new rooms. It stays a choice, or players would be told that all is full.
func (p *Placer) Skip(now time.Time, m *Member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m.skipUntil = now.Add(skipFor)
}
