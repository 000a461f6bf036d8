package lobby

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// reloadGrace is how long an address's only waiting seat is safe from newcomers: enough
// to reload a page in a full room.
const reloadGrace = 5 * time.Second

// pickRoomFor is pickRoom, but first tries the room in which the pool has reserved a seat.
func (l *Lobby) pickRoomFor(c *connection) (*instance, *seat, *wire.Refusal) {
	if p := c.origin.Placement; p != nil && p.Room != "" && c.hello.Room == "" {
		if in, displaced, why := l.pickRoom(c, p.Room); why == nil && !in.Private {
			return in, displaced, nil
		}
	}
	return l.pickRoom(c, c.hello.Room)
}

// pickRoom finds the named room or, with no name, the first public one that has a place.
// If no seat is free, it also returns the seat that is to yield.
func (l *Lobby) pickRoom(c *connection, name string) (*instance, *seat, *wire.Refusal) {
	spectator := c.hello.Spectate
	candidates, why := l.candidates(name, spectator)
	if why != nil {
		return nil, nil, why
	}
	var fallback *instance
	seats := 0
	for _, in := range candidates {
		switch seats += in.MaxPlayers; {
		case spectator && in.spectators >= l.MaxSpectators, !spectator && in.players >= in.MaxPlayers:
		case !in.hung() && (!spectator || in.players > 0):
			return in, nil, nil
		case fallback == nil:
			fallback = in
		}
	}
	switch {
	case fallback != nil:
		return fallback, nil, nil
	case spectator:
		return nil, nil, wire.Refuse(wire.CodeFull, "there is no place for another spectator")
	}
	if s := l.yieldingSeat(c, candidates); s != nil {
		return s.instance, s, nil
	}
	if name != "" {
		return nil, nil, wire.Refuse(wire.CodeFull, "room %s is full (%s)", candidates[0].Name, players(seats))
	}
	return nil, nil, wire.Refuse(wire.CodeFull, "the game is full (%s)", players(seats))
}

// candidates returns the rooms, at least one, that a newcomer may enter if they have a place.
func (l *Lobby) candidates(name string, spectator bool) ([]*instance, *wire.Refusal) {
	locked := func(in *instance) bool { return !spectator && in.state == running && in.room.Status().Locked }
	switch in := l.rooms[roomKey(name)]; {
	case spectator && l.MaxSpectators == 0:
		return nil, wire.Refuse(wire.CodeFull, "this game takes no spectators")
	case name == "":
		open := slices.DeleteFunc(slices.Clone(l.ordered), func(in *instance) bool { return in.Private || locked(in) })
		if len(open) == 0 {
			return nil, wire.Refuse(wire.CodeFull, "no room is open to new players")
		}
		return open, nil
	case in == nil:
		return nil, l.noSuchRoom(name)
	case locked(in):
		return nil, wire.Refuse(wire.CodeLocked, "room %s is locked", in.Name)
	default:
		return []*instance{in}, nil
	}
}

func (l *Lobby) noSuchRoom(name string) *wire.Refusal {
	if _, err := strconv.Atoi(name); l.Rooms == 0 || err != nil && len(name) == codeLength {
		return wire.Refuse(wire.CodeNoRoom, "the host has no room %q; check the spelling, or ask whether it has ended", name)
	}
	return wire.Refuse(wire.CodeNoRoom, "the host has no room %q; rooms are numbered from 1, and it has %d", name, l.Rooms)
}

func players(n int) string {
	if n == 1 {
		return "1 player"
	}
	return fmt.Sprint(n, " players")
}

// waiting reports whether the seat is a remote player's, and has no connection.
func (s *seat) waiting() bool { return s.conn == nil && !s.local && !s.inRoom.Spectator }

// yieldingSeat returns the seat in those full rooms that a newcomer may take, or nil. First
// comes one that is being given up anyway, then the newest of those whose Login yields, and then
// the longest waiting of the address that has most. A private room's owner keeps the seat.
func (l *Lobby) yieldingSeat(c *connection, rooms []*instance) *seat {
	count := map[netip.Prefix]int{}
	for _, s := range l.seats {
		if s.waiting() && s.prefix.IsValid() && !s.vacated {
			count[s.prefix]++
		}
	}
	var filler, worst *seat
	for _, in := range rooms {
		owner := in.owner()
		for _, s := range in.seats {
			switch {
			case s.vacated || s.inRoom.Spectator:
			case s.state == leaving:
				return s
			case c.login.Yields:
			case s.inRoom.Yields:
				filler = s
			case !s.waiting() || s == owner:
			case count[s.prefix] <= 1 && l.Clock.Now()-s.heldSince < reloadGrace:
			case worst == nil, count[s.prefix] > count[worst.prefix],
				count[s.prefix] == count[worst.prefix] && s.heldSince < worst.heldSince:
				worst = s
			}
		}
	}
	return cmp.Or(filler, worst)
}

// surplusSeat returns an address's longest waiting seat, if the address has all the seats
// that it may. Its connections alone cannot exceed that.
func (l *Lobby) surplusSeat(prefix netip.Prefix) *seat {
	var oldest *seat
	seats := 0
	for _, s := range l.seats {
		if s.prefix != prefix || s.vacated {
			continue
		}
		if seats++; s.waiting() && (oldest == nil || s.heldSince < oldest.heldSince) {
			oldest = s
		}
	}
	if seats < l.MaxPerAddress {
		return nil
	}
	return oldest
}
