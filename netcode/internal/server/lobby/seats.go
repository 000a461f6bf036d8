package lobby

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// reloadGrace is how long an address's only waiting seat is safe from newcomers: enough
	// to reload a page in a full room.
	reloadGrace = 5 * time.Second
	// maxDeclined is how often quick play tries another room after one has handed it back.
	maxDeclined = 3
	// maxRevoked bounds the revoked tokens. One that finds no room comes back as a newcomer.
	maxRevoked = 1 << 16
)

var replaced = wire.Refuse(wire.CodeReplaced, "your seat was taken over from another window or device")

// seat is the lobby's record of a place in a room.
type seat struct {
	inRoom   *room.Seat // of which the lobby may read the Ticket
	instance *instance
	prefix   netip.Prefix // of its latest connection

	conn         *connection // nil while it waits for its player
	waitingSince time.Duration
	leaving      bool // it will not be held, and the room is about to release it
}

// revocation is the answer to a token whose client may have missed the goodbye.
type revocation struct {
	why   *wire.Refusal
	until time.Duration
}

// resume gives a connection the seat whose token it has shown.
func (l *Lobby) resume(c *connection, s *seat) *wire.Refusal {
	if s.conn != nil && c.opened < s.conn.opened {
		return replaced // the late hello of an attempt that its client has given up for a later one
	}
	if s.instance.hung() {
		return notAnswering
	}
	earlier := s.conn
	why := l.connect(c, s)
	if why == nil && earlier != nil {
		earlier.end(replaced)
	}
	return why
}

// place gives a newcomer a seat.
func (l *Lobby) place(c *connection) *wire.Refusal {
	if why := l.closedToNewcomers(); why != nil {
		return why
	}
	app := c.application
	e, displaced, why := l.pickRoomFor(c)
	if why != nil {
		return why
	}
	in := l.run(e)
	if in.hung() {
		return notAnswering
	}
	s := &seat{instance: in, inRoom: &room.Seat{Ticket: room.Ticket{
		Token: rand.Text(), WantedName: app.name, Identity: app.identity, Local: c.origin.Local, Spectator: app.spectator,
	}}}
	if displaced == nil && c.limited() {
		displaced = l.surplusSeat(c.prefix)
	}
	// The new seat comes first, so that the room is never taken for empty.
	l.seats[s.inRoom.Token] = s
	in.add(s)
	if displaced != nil {
		displaced.instance.room.Evict(displaced.inRoom)
		l.free(displaced)
	}
	return l.connect(c, s)
}

// connect sends a connection on to its seat's room.
func (l *Lobby) connect(c *connection, s *seat) *wire.Refusal {
	seated := &room.Connection{
		Seat: s.inRoom, Link: c.link, Origin: c.origin, End: c.end,
		Keyframes: c.application.keyframes,
	}
	if why := s.instance.room.Arrive(seated); why != nil {
		return why
	}
	for _, command := range c.application.commands {
		seated.Command(command) // these few fit any mailbox
	}
	c.application.commands = nil
	c.seat, s.conn, s.prefix = s, c, c.prefix
	c.seated.Store(seated)
	c.settle()
	return nil
}

// pickRoom finds the named room or, with no name, the first public one that has a place.
// If no seat is free, it also returns the waiting seat that is to yield.
func (l *Lobby) pickRoom(name string, spectator bool) (*entry, *seat, *wire.Refusal) {
	candidates, why := l.candidates(name, spectator)
	if why != nil {
		return nil, nil, why
	}
	var fallback *entry
	for _, e := range candidates {
		switch {
		case !l.hasPlace(e, spectator):
		case !e.running.hung() && (!spectator || e.running != nil && e.running.players > 0):
			return e, nil, nil
		case fallback == nil:
			fallback = e
		}
	}
	if fallback != nil {
		return fallback, nil, nil
	}
	if spectator {
		return nil, nil, wire.Refuse(wire.CodeFull, "there is no place for another spectator")
	}
	if s := l.yieldingSeat(candidates); s != nil {
		return s.instance.entry, s, nil
	}
	seats := 0
	for _, e := range candidates {
		seats += e.MaxPlayers
	}
	if name != "" {
		return nil, nil, wire.Refuse(wire.CodeFull, "room %s is full (%s)", candidates[0].Name, players(seats))
	}
	return nil, nil, wire.Refuse(wire.CodeFull, "the game is full (%s)", players(seats))
}

// candidates returns the rooms, at least one, that a newcomer may enter if they have a place.
func (l *Lobby) candidates(name string, spectator bool) ([]*entry, *wire.Refusal) {
	locked := func(e *entry) bool { return !spectator && e.running != nil && e.running.room.Status().Locked }
	switch e := l.rooms[roomKey(name)]; {
	case spectator && l.MaxSpectators == 0:
		return nil, wire.Refuse(wire.CodeFull, "this game takes no spectators")
	case name == "":
		open := slices.DeleteFunc(slices.Clone(l.ordered), func(e *entry) bool { return e.Private || locked(e) })
		if len(open) == 0 {
			return nil, wire.Refuse(wire.CodeFull, "no room is open to new players")
		}
		return open, nil
	case e == nil:
		return nil, l.noSuchRoom(name)
	case locked(e):
		return nil, wire.Refuse(wire.CodeLocked, "room %s is locked", e.Name)
	default:
		return []*entry{e}, nil
	}
}

func (l *Lobby) hasPlace(e *entry, spectator bool) bool {
	switch in := e.running; {
	case in == nil:
		return true
	case spectator:
		return len(in.seats)-in.players < l.MaxSpectators
	default:
		return in.players < e.MaxPlayers
	}
}

func players(n int) string {
	if n == 1 {
		return "1 player"
	}
	return fmt.Sprint(n, " players")
}

// waiting reports whether the seat is a remote player's, and has no connection.
func (s *seat) waiting() bool { return s.conn == nil && !s.inRoom.Local && !s.inRoom.Spectator }

// yieldingSeat returns the waiting seat in those rooms that a newcomer may take, or nil. It is
// the longest waiting, of the address that has most.
func (l *Lobby) yieldingSeat(rooms []*entry) *seat {
	count := map[netip.Prefix]int{}
	for _, s := range l.seats {
		if s.waiting() && s.prefix.IsValid() {
			count[s.prefix]++
		}
	}
	var worst *seat
	for _, e := range rooms {
		for _, s := range e.running.seats {
			switch {
			case !s.waiting():
			case count[s.prefix] <= 1 && !s.leaving && l.Clock.Now()-s.waitingSince < reloadGrace:
			case worst == nil, count[s.prefix] > count[worst.prefix],
				count[s.prefix] == count[worst.prefix] && s.waitingSince < worst.waitingSince:
				worst = s
			}
		}
	}
	return worst
}

// surplusSeat returns an address's longest waiting seat, if the address has all the seats
// that it may. Its connections alone cannot exceed that.
func (l *Lobby) surplusSeat(prefix netip.Prefix) *seat {
	var oldest *seat
	held := 0
	for _, s := range l.seats {
		if s.prefix != prefix {
			continue
		}
		if held++; s.waiting() && (oldest == nil || s.waitingSince < oldest.waitingSince) {
			oldest = s
		}
	}
	if held < l.MaxPerAddress {
		return nil
	}
	return oldest
}

// free forgets a seat, and ends its room if that is no longer needed.
func (l *Lobby) free(s *seat) {
	delete(l.seats, s.inRoom.Token)
	s.instance.remove(s)
	l.stopIfIdle(s.instance)
}

// declined finds another room for a newcomer whom one has handed back, or refuses it.
func (l *Lobby) declined(s *seat, why *wire.Refusal) {
	c := s.conn
	if c == nil {
		return
	}
	s.conn, c.seat = nil, nil
	c.seated.Store(nil)
	app := c.application
	if app.declined++; app.room == "" && app.declined <= maxDeclined && why.Code != wire.CodeCrashed {
		why = l.place(c)
	}
	if why != nil {
		c.end(why)
	}
}

// revoke refuses a token for as long as its client may try to resume.
func (l *Lobby) revoke(token string, why *wire.Refusal) {
	if len(l.revoked) < maxRevoked {
		l.revoked[token] = revocation{why, l.Clock.Now() + wire.SeatWaits}
	}
}

func (l *Lobby) sweepRevoked(now time.Duration) {
	maps.DeleteFunc(l.revoked, func(_ string, r revocation) bool { return now >= r.until })
}
