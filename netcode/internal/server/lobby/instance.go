package lobby

import (
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// hungSweeps is how many sweeps in a row may find that a room has not ticked: 5 seconds'
	// worth. They are counted, not timed, so that a machine that was suspended finds no room hung.
	hungSweeps = int(5 * time.Second / sweepEvery)
	// maxFailures bounds the crashes that Drain and Close report.
	maxFailures = 16
)

var notAnswering = wire.Refuse(wire.CodeTimeout, "the room does not answer")

// instance is one life of a room, from its start until its rules have closed. It is that
// room's room.Owner.
type instance struct {
	lobby  *Lobby
	entry  *entry
	room   *room.Room
	opened time.Duration
	serial int // counts the lobby's instances

	// Guarded by the lobby's lock.
	seats     []*seat
	players   int       // seats that are not spectators'
	successor *instance // of the same name, waiting for this one to finish
	due       time.Duration
	stalled   int // sweeps that have found the room's next tick still to be at due
}

func (in *instance) add(s *seat) {
	in.seats = append(in.seats, s)
	if !s.inRoom.Spectator {
		in.players++
	}
}

func (in *instance) remove(s *seat) {
	in.seats = slices.DeleteFunc(in.seats, func(other *seat) bool { return other == s })
	if !s.inRoom.Spectator {
		in.players--
	}
}

// find returns the record of a room's seat, or nil if it has been freed.
func (in *instance) find(inRoom *room.Seat) *seat {
	if i := slices.IndexFunc(in.seats, func(s *seat) bool { return s.inRoom == inRoom }); i >= 0 {
		return in.seats[i]
	}
	return nil
}

// hung reports whether the room has stopped ticking. in may be nil.
func (in *instance) hung() bool {
	return in != nil && in.stalled >= hungSweeps && in.room.Status().Due == in.due
}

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
	if in.entry.Private {
		return fmt.Sprint("private-", in.serial)
	}
	return in.entry.Name
}

// Log implements room.Owner.
func (in *instance) Log(what string, seat *room.Seat) {
	in.lobby.log.player(what, in.loggedName(), seat)
}

// Declined implements room.Owner.
func (in *instance) Declined(inRoom *room.Seat, why *wire.Refusal) {
	l := in.lobby
	l.notify(func() {
		if s := in.find(inRoom); s != nil {
			if why.Code != wire.CodeLocked {
				l.retire(in)
			}
			l.free(s)
			l.declined(s, why)
		}
	})
}

// Released implements room.Owner.
func (in *instance) Released(inRoom *room.Seat, kicked *wire.Refusal) {
	l := in.lobby
	l.notify(func() {
		if kicked != nil {
			l.revoke(inRoom.Token, kicked)
		}
		if s := in.find(inRoom); s != nil {
			l.free(s)
		}
	})
}

// Crashed implements room.Owner.
func (in *instance) Crashed(cause any, stack []byte) {
	l := in.lobby
	l.log.crashed("room crashed", cause, stack, "room", in.loggedName())
	failure := fmt.Errorf("the rules of room %s panicked: %v", in.entry.Name, cause)
	l.notify(func() {
		if (l.draining.Load() || l.closed) && len(l.failures) < maxFailures {
			l.failures = append(l.failures, failure)
		}
	})
}

// Ended implements room.Owner.
func (in *instance) Ended(why *wire.Refusal) {
	l := in.lobby
	l.notify(func() {
		l.retire(in)
		if why.Code == wire.CodeEnded { // a player who is away hears the reason too
			for _, s := range in.seats {
				l.revoke(s.inRoom.Token, why)
			}
		}
	})
}

// Finished implements room.Owner.
func (in *instance) Finished() {
	l := in.lobby
	l.notify(func() {
		in.endConnections(notAnswering) // one that a crash caught between the mailbox and its seat
		delete(l.unfinished, in)
		if in.successor != nil {
			l.Clock.Loop(in.successor.room.Step)
		} else {
			delete(l.latest, roomKey(in.entry.Name))
		}
		l.signalIfFinished()
	})
}
