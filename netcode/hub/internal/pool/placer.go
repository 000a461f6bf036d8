package pool

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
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
	// Repeated says that the host has been asked to open a room under the same key before.
	Repeated bool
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
	return Proposal{Member: m, Request: signal.Request{Reserve: true}}, nil
}

// placeByName proposes even a full or locked room, since its host says that best.
func (p *Placer) placeByName(wish Wish, tried []invite.Code) (Proposal, *wire.Refusal) {
	m, serving := p.choose(tried, func(m *Member) (rank, bool) {
		i, ok := m.find(wish.Room)
		if !ok {
			return rank{}, false
		}
		return rank{score(wish.Spectate || m.rooms[i].HasSeat()), m.near(wish.Region), m.rooms[i].Players}, true
	})
	switch {
	case !serving:
		return Proposal{}, ErrNoHosts
	case m == nil:
		return Proposal{}, wire.Refuse(wire.CodeNoRoom, "the pool has no room %q that takes players: it is mistyped, or it has ended or is about to", wish.Room)
	}
	i, _ := m.find(wish.Room)
	if !wish.Spectate {
		m.take(i)
	}
	return Proposal{Member: m, Request: signal.Request{Room: m.rooms[i].Name, Reserve: !wish.Spectate}}, nil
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
	m, serving := p.choose(tried, func(m *Member) (rank, bool) {
		players := busiest(m).Players
		return rank{m.near(wish.Region), players}, players > 0
	})
	switch {
	case !serving:
		return Proposal{}, ErrNoHosts
	case m == nil:
		return Proposal{}, errNoWatch
	}
	return Proposal{Member: m, Request: signal.Request{Room: busiest(m).Name}}, nil
}

// Open proposes a host for a new private room, and counts the room as open. It prefers one that
// is not skipped, then the region, then the most such rooms to spare, then the fewest players.
// A repeated request goes to the host that had the first.
func (p *Placer) Open(now time.Time, region string, by link.Opener, tried []invite.Code) (Proposal, *wire.Refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	prefix, request := link.PrefixOf(by.Addr), signal.Request{Open: &by}
	own, total := 0, 0
	for m := range p.Members {
		if by.Key != "" && slices.Contains(m.keys[prefix], by.Key) && !slices.Contains(tried, m.Code) {
			return Proposal{Member: m, Request: request, Repeated: true}, nil
		}
		if !m.Load.Draining {
			own, total = own+len(m.keys[prefix]), total+m.opened+m.openable
		}
	}
	m, _ := p.choose(tried, func(m *Member) (rank, bool) {
		return rank{m.willing(now), m.near(region), m.openable, -m.players}, m.openable > 0
	})
	switch {
	case m == nil:
		return Proposal{}, errNoRooms
	case !by.MayOpen(own, total):
		return Proposal{}, link.ErrTooManyRooms
	}
	m.openable, m.opened, m.keys[prefix] = m.openable-1, m.opened+1, append(m.keys[prefix], by.Key)
	return Proposal{Member: m, Request: request}, nil
}

// Withdraw takes back a proposal of Open that has led to no room.
func (p *Placer) Withdraw(proposal Proposal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m, by := proposal.Member, proposal.Request.Open
	prefix := link.PrefixOf(by.Addr)
	if i := slices.Index(m.keys[prefix], by.Key); i >= 0 && !proposal.Repeated {
		m.openable, m.opened, m.keys[prefix] = m.openable+1, m.opened-1, slices.Delete(m.keys[prefix], i, i+1)
	}
}

// Skip makes a host that has refused a proposal, or has not answered, the last choice for
// quick play and for new rooms. It stays a choice, or players would be told that all is full.
func (p *Placer) Skip(now time.Time, m *Member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m.skipUntil = now.Add(skipFor)
}
