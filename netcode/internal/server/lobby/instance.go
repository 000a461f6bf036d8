package lobby

import (
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

// hungSweeps is how many sweeps in a row may find that a room has not ticked: 5 seconds'
// worth. They are counted, not timed, so that a machine that was suspended finds no room hung.
const hungSweeps = int(5 * time.Second / sweepEvery)

var notAnswering = wire.Refuse(wire.CodeTimeout, "the room does not answer")

type instanceState uint8

const (
	idle    instanceState = iota // a numbered room that waits for its first player
	running                      // it takes players
	ending                       // its name is free again, and its rules have yet to close
)

// instance is one life of a room, until its rules have closed. It is that room's room.Owner.
type instance struct {
	room.Options
	lobby    *Lobby
	numbered bool
	opener   Opener // zero unless it is of OpenFor

	// Set when it starts.
	room    *room.Room
	started time.Duration
	serial  int // counts the lobby's instances

	// Guarded by the lobby's lock.
	state      instanceState
	seats      []*seat // oldest first
	players    int     // seats that are not vacated
	spectators int
	successor  *instance // of the same name, waiting for this one to finish
	due        time.Duration
	stalled    int // sweeps that have found the room's next tick still to be at due
}

func (in *instance) add(s *seat) {
	in.seats = append(in.seats, s)
	*in.countOf(s)++
}

// vacate lets a newcomer have a seat's place, while the room may still have to release the seat.
func (in *instance) vacate(s *seat) {
	if !s.vacated {
		s.vacated = true
		*in.countOf(s)--
	}
}

func (in *instance) remove(s *seat) {
	in.vacate(s)
	in.seats = slices.DeleteFunc(in.seats, func(other *seat) bool { return other == s })
}

func (in *instance) countOf(s *seat) *int {
	if s.inRoom.Spectator {
		return &in.spectators
	}
	return &in.players
}

func (in *instance) first(match func(*seat) bool) *seat {
	if i := slices.IndexFunc(in.seats, match); i >= 0 {
		return in.seats[i]
	}
	return nil
}

// find returns the record of a room's seat, or nil if it has been freed.
func (in *instance) find(inRoom *room.Seat) *seat {
	return in.first(func(s *seat) bool { return s.inRoom == inRoom })
}

// owner returns the seat of a private room's longest-present remote player, or nil.
func (in *instance) owner() *seat {
	return in.first(func(s *seat) bool { return in.Private && !s.inRoom.Spectator && !s.local })
}

// hung reports whether the room has stopped ticking.
func (in *instance) hung() bool { return in.stalled >= hungSweeps && in.room.Status().Due == in.due }

// checkProgress ends the connections of a room that hangs, and so can time out nobody itself.
func (in *instance) checkProgress() {
	if due := in.room.Status().Due; due != in.due {
		in.due, in.stalled = due, 0
	}
	if in.stalled++; in.hung() {
		in.endConnections(notAnswering)
	}
}

func (in *instance) endConnections(why *wire.Refusal) {
	for _, s := range in.seats {
		if s.conn != nil {
			s.conn.end(why)
		}
	}
}

// loggedName is the room's name in the log. A private room's own would let the reader in.
func (in *instance) loggedName() string {
	if in.Private {
		return fmt.Sprint("private-", in.serial)
	}
	return in.Name
}

// Log implements room.Owner.
func (in *instance) Log(what string, seat *room.Seat) {
	in.lobby.log.player(what, in.loggedName(), seat)
}

// Tell implements room.Owner.
func (in *instance) Tell(e room.Event) { in.lobby.post(roomEvent{in, e}) }
