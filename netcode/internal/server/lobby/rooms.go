package lobby

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// firstPlayerTimeout is how long an opened room waits for somebody to enter it.
	firstPlayerTimeout = 2 * time.Minute
	// A generated name has codeLength of codeLetters, which leave out what is easily misread
	// and the vowels that would spell words. That makes 2.8e11 codes: too many to guess.
	codeLetters = "23456789BCDFGHJKMNPQRSTVWXZ"
	codeLength  = 8
)

// ErrRoomExists is netcode.ErrRoomExists.
var ErrRoomExists = errors.New("a room of that name is open already")

// entry is a room that players can ask for. A numbered one is always there, and runs while it
// is needed. An opened one runs from Open until it ends, and is then gone.
type entry struct {
	room.Options
	numbered bool
	running  *instance // or nil
}

// roomKey makes names that differ only in letter case the same.
func roomKey(name string) string { return strings.ToLower(name) }

func (l *Lobby) addNumberedRooms() {
	for i := range l.Rooms {
		e := &entry{numbered: true, Options: room.Options{Name: strconv.Itoa(i + 1), MaxPlayers: l.MaxPlayers, AlwaysOn: l.AlwaysOn && i == 0}}
		l.addEntry(e)
		if e.AlwaysOn {
			l.run(e)
		}
	}
}

func (l *Lobby) addEntry(e *entry) {
	l.rooms[roomKey(e.Name)] = e
	l.ordered = append(l.ordered, e)
	l.capacity += e.MaxPlayers + l.MaxSpectators
}

func (l *Lobby) removeEntry(e *entry) {
	delete(l.rooms, roomKey(e.Name))
	l.ordered = slices.DeleteFunc(l.ordered, func(other *entry) bool { return other == e })
	l.capacity -= e.MaxPlayers + l.MaxSpectators
}

// Open starts a room, and returns its name. With no name in options it makes up a code.
func (l *Lobby) Open(options room.Options) (string, error) {
	l.lock()
	defer l.mu.Unlock()
	if why := l.closedToNewcomers(); why != nil {
		return "", why
	}
	if l.rooms[roomKey(options.Name)] != nil {
		return "", fmt.Errorf("%w: %q", ErrRoomExists, options.Name)
	}
	if len(l.ordered)-l.Rooms >= l.MaxOpenedRooms {
		return "", wire.Refuse(wire.CodeBusy, "the host has all the rooms that it takes (%d); try again later", l.MaxOpenedRooms)
	}
	for options.Name == "" || l.rooms[roomKey(options.Name)] != nil {
		options.Name = newCode()
	}
	e := &entry{Options: options}
	l.addEntry(e)
	l.run(e)
	return e.Name, nil
}

func newCode() string {
	code := make([]byte, codeLength)
	for i := range code {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(codeLetters)))) // that reader never fails
		code[i] = codeLetters[n.Int64()]
	}
	return string(code)
}

// Post has task run on the goroutine of the named room, if that is running.
func (l *Lobby) Post(name string, task func(room.World)) *wire.Refusal {
	l.lock()
	defer l.mu.Unlock()
	e := l.rooms[roomKey(name)]
	if e == nil || e.running == nil {
		return wire.Refuse(wire.CodeNoRoom, "no room %q is running", name)
	}
	return e.running.room.Post(task)
}

func (l *Lobby) noSuchRoom(name string) *wire.Refusal {
	if _, err := strconv.Atoi(name); l.Rooms == 0 || err != nil && len(name) == codeLength {
		return wire.Refuse(wire.CodeNoRoom, "the host has no room %q; check the spelling, or ask whether it has ended", name)
	}
	return wire.Refuse(wire.CodeNoRoom, "the host has no room %q; rooms are numbered from 1, and it has %d", name, l.Rooms)
}

// run returns an entry's running instance, and makes one if there is none. That starts once
// its predecessor has finished, and keeps its mail until then.
func (l *Lobby) run(e *entry) *instance {
	if e.running != nil {
		return e.running
	}
	l.instances++
	in := &instance{lobby: l, entry: e, opened: l.Clock.Now(), serial: l.instances}
	in.room = room.New(l.Game, e.Options, in, &l.counters)
	key := roomKey(e.Name)
	if predecessor := l.latest[key]; predecessor != nil {
		predecessor.successor = in
	} else {
		l.Clock.Loop(in.room.Step)
	}
	e.running, l.latest[key], l.unfinished[in] = in, in, struct{}{}
	l.keepSweeping()
	return in
}

// stopIfIdle ends a room that nobody needs. Spectators do not hold up a drain.
func (l *Lobby) stopIfIdle(in *instance) {
	switch {
	case in.entry.running != in:
	case l.draining.Load() && in.players == 0:
		l.stop(in, shutdown)
	case len(in.seats) == 0 && !in.entry.AlwaysOn:
		l.stop(in, wire.Refuse(wire.CodeEnded, "the room has ended"))
	}
}

func (l *Lobby) stop(in *instance, why *wire.Refusal) {
	in.room.Stop(why)
	l.retire(in)
}

// retire takes a room that is ending out of reach, so that its name is free.
func (l *Lobby) retire(in *instance) {
	e := in.entry
	if e.running != in {
		return
	}
	e.running = nil
	if !e.numbered {
		l.removeEntry(e)
	}
	for _, s := range in.seats {
		delete(l.seats, s.inRoom.Token)
	}
}

func (l *Lobby) sweepRooms(now time.Duration) {
	for in := range l.unfinished {
		in.checkProgress()
		if now-in.opened >= firstPlayerTimeout {
			l.stopIfIdle(in)
		}
	}
}
