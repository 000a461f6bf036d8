package lobby

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

// firstPlayerTimeout is how long an opened room waits for somebody to enter it.
const firstPlayerTimeout = 2 * time.Minute

// roomKey makes names that differ only in letter case the same.
func roomKey(name string) string { return strings.ToLower(name) }

func (l *Lobby) addNumberedRooms() {
	for i := range l.Rooms {
		in := &instance{lobby: l, numbered: true, Options: room.Options{Name: strconv.Itoa(i + 1), MaxPlayers: l.MaxPlayers, AlwaysOn: l.AlwaysOn && i == 0}}
		if i == 0 {
			in.Restore, in.Handover = l.Restore, l.Handover
		}
		if l.list(in); (in.AlwaysOn || in.Restore != nil) && !l.Standby {
			l.start(in)
		}
	}
}

// list makes a room one that players can ask for.
func (l *Lobby) list(in *instance) {
	l.rooms[roomKey(in.Name)] = in
	l.ordered = append(l.ordered, in)
	l.capacity += in.MaxPlayers + l.MaxSpectators
	if in.Private {
		l.privateRooms++
	}
	if in.opener.Prefix.IsValid() {
		l.byOpener[in.opener.Prefix] = append(l.byOpener[in.opener.Prefix], in)
	}
}

func (l *Lobby) unlist(in *instance) {
	same := func(other *instance) bool { return other == in }
	delete(l.rooms, roomKey(in.Name))
	l.ordered = slices.DeleteFunc(l.ordered, same)
	l.capacity -= in.MaxPlayers + l.MaxSpectators
	if in.Private {
		l.privateRooms--
	}
	if l.byOpener[in.opener.Prefix] = slices.DeleteFunc(l.byOpener[in.opener.Prefix], same); len(l.byOpener[in.opener.Prefix]) == 0 {
		delete(l.byOpener, in.opener.Prefix)
	}
}

// Post has task run on the goroutine of the named room, if that is running.
func (l *Lobby) Post(name string, task func(room.World)) *wire.Refusal {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	in := l.rooms[roomKey(name)]
	if in == nil || in.state != running {
		return wire.Refuse(wire.CodeNoRoom, "no room %q is running", name)
	}
	return in.room.Post(task)
}

// start runs an idle room. It ticks once its predecessor has finished, and keeps its messages
// until then.
func (l *Lobby) start(in *instance) {
	if in.state != idle {
		return
	}
	l.started++
	in.state, in.started, in.serial = running, l.Clock.Now(), l.started
	in.room = room.New(l.Game, in.Options, in, &l.counters)
	for _, restored := range in.room.RestoredSeats() {
		s := l.addSeat(in, restored, cmp.Or(restored.Token, rand.Text()))
		s.unchecked = true
	}
	in.Restore = nil
	key := roomKey(in.Name)
	if predecessor := l.latest[key]; predecessor != nil {
		predecessor.successor = in
	} else {
		l.Clock.Loop(in.room.Step)
	}
	l.latest[key], l.unfinished[in] = in, struct{}{}
	l.keepSweeping()
}

// stopIfIdle ends a room that nobody needs. Spectators do not hold up a drain.
func (l *Lobby) stopIfIdle(in *instance) {
	switch {
	case l.closing.Load() != nil && in.players == 0:
		l.stop(in, shutdown)
	case len(in.seats) == 0 && !in.AlwaysOn:
		l.stop(in, wire.Refuse(wire.CodeEnded, "the room has ended"))
	}
}

func (l *Lobby) stop(in *instance, why *wire.Refusal) {
	if in.state == running {
		in.room.Stop(why)
		l.retire(in)
	}
}

// retire takes a room that is ending out of reach. A numbered one gets an idle successor.
func (l *Lobby) retire(in *instance) {
	if in.state != running {
		return
	}
	in.state = ending
	for _, s := range in.seats {
		s.state = leaving
	}
	if !in.numbered {
		l.unlist(in)
		return
	}
	next := &instance{lobby: l, numbered: true, Options: in.Options}
	l.rooms[roomKey(in.Name)], l.ordered[slices.Index(l.ordered, in)] = next, next
}

// finish forgets a room whose rules have closed.
func (l *Lobby) finish(in *instance) {
	in.endConnections(notAnswering) // one that a crash caught between the mailbox and its seat
	for len(in.seats) > 0 {
		l.free(in.seats[0])
	}
	delete(l.unfinished, in)
	if in.successor != nil {
		l.Clock.Loop(in.successor.room.Step)
	} else {
		delete(l.latest, roomKey(in.Name))
	}
	l.signalIfFinished()
}

func (l *Lobby) sweepRooms(now time.Duration) {
	for in := range l.unfinished {
		in.checkProgress()
		if now-in.started >= firstPlayerTimeout {
			l.stopIfIdle(in)
		}
	}
}
