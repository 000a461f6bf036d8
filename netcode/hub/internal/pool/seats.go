package pool

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

var (
	errDraining = wire.Refuse(wire.CodeDraining, "the host is shutting down and takes no new players")
	errHostFull = wire.Refuse(wire.CodeFull, "the host is full")
)

// Seats is a host's side of the pool. It reserves seats for the players who are still
// looking for a path, and whom the lobby does not know yet. It is safe for concurrent use.
type Seats struct {
	// Key is the pool's.
	Key string
	// Actual returns the rooms without the reservations, in a slice that it does not keep.
	Actual func() signal.Load
	// OpenRoom opens a private room.
	OpenRoom func(link.Opener) (name string, err error)
	// MoveOn is for each link.Placement.
	MoveOn bool

	mu           sync.Mutex
	reservations []*reservation
	reported     signal.Load
	upToDate     bool // the hub's view is still what was reported
}

type reservation struct {
	room string
	// settled takes no lock, since the lobby sets it under its own, which Actual takes.
	settled atomic.Bool
}

// load counts the reservations before the seats. One that turns into a seat meanwhile
// counts twice for a moment, and never not at all.
func (s *Seats) load() signal.Load {
	s.reservations = slices.DeleteFunc(s.reservations, func(r *reservation) bool { return r.settled.Load() })
	reserved := map[string]int{}
	for _, r := range s.reservations {
		reserved[r.room]++
	}
	load := s.Actual()
	for i := range load.Rooms {
		load.Rooms[i].Players += reserved[load.Rooms[i].Name]
	}
	return load
}

// Report returns the load if the hub needs to hear it, or if always is set, and else nil.
func (s *Seats) Report(always bool) *signal.Load {
	s.mu.Lock()
	defer s.mu.Unlock()
	load, old := s.load(), s.reported
	if !always && s.upToDate && load.Draining == old.Draining && load.Openable == old.Openable && slices.Equal(load.Rooms, old.Rooms) {
		return nil
	}
	s.reported, s.upToDate = load, true
	return &load
}

// Grant answers a request for a player. The caller must see to it that the placement's
// Settle is called, whatever becomes of the player.
func (s *Seats) Grant(request signal.Request) (*link.Placement, *wire.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.upToDate = false // the hub has counted this player, who may never come
	r := &reservation{room: request.Room}
	if request.Reserve {
		load := s.load()
		room := fullestOpen(load.Rooms)
		if request.Room != "" {
			// Whether it has a seat is for the lobby to say, which may free that of an absent player.
			room = slices.IndexFunc(load.Rooms, func(r signal.Room) bool { return strings.EqualFold(r.Name, request.Room) })
		}
		switch {
		case load.Draining:
			return nil, errDraining
		case room < 0:
			return nil, errHostFull
		}
		r.room = load.Rooms[room].Name
		s.reservations = append(s.reservations, r)
	}
	return &link.Placement{Room: r.room, MoveOn: s.MoveOn, Settle: func() { r.settled.Store(true) }}, nil
}

// Open answers a request for a private room.
func (s *Seats) Open(by link.Opener) (string, *wire.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.upToDate = false
	name, err := s.OpenRoom(by)
	why, _ := errors.AsType[*wire.Refusal](err) // with no name given, it fails in no other way
	return name, why
}
