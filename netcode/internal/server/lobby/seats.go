package lobby

import (
	"crypto/rand"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxDeclined is how often quick play tries another room after one has handed it back.
	maxDeclined = 3
	// maxRevoked bounds the revoked tokens. One that finds no room comes back as a newcomer.
	maxRevoked = 1 << 16
)

var (
	replaced  = wire.Refuse(wire.CodeReplaced, "your seat was taken over from another window or device")
	loggedIn  = wire.Refuse(wire.CodeReplaced, "your account has logged in from another window or device")
	nowPlays  = wire.Refuse(wire.CodeReplaced, "you have stopped watching, and taken a seat")
	notYours  = wire.Refuse(wire.CodeDenied, "that seat is the host's own")
	madeSpace = wire.Refuse(wire.CodeKicked, "your seat went to a newcomer")
)

type seatState uint8

const (
	held     seatState = iota // it waits for its player
	occupied                  // it has a connection
	leaving                   // it cannot be resumed, and its room is about to release it
)

// seat is a player's or spectator's place, from admission until its room has called Leave.
type seat struct {
	inRoom   *room.Seat // of which the lobby may read the Terms
	instance *instance
	token    string // resumes it
	local    bool
	// unchecked says that it is restored, and its player has yet to pass Admit.
	unchecked bool

	state     seatState
	vacated   bool         // it is leaving, and a newcomer has its place already
	conn      *connection  // or nil
	prefix    netip.Prefix // of its latest connection
	heldSince time.Duration
	next      *connection // of the same account, queued until this seat is free
}

// revocation is the answer to a token whose client may have missed the goodbye.
type revocation struct {
	why   *wire.Refusal
	until time.Duration
}

// place finds a seat for a connection that has passed Admit.
func (l *Lobby) place(c *connection) *wire.Refusal {
	if s := l.seats[c.hello.Token]; s != nil && s.unchecked && s.state != leaving {
		return l.resume(c, s)
	}
	own := l.accounts[c.login.Account]
	if own != nil && own.state != leaving && (c.hello.Room == "" || l.rooms[roomKey(c.hello.Room)] == own.instance) {
		return l.resume(c, own)
	}
	if why := l.closing.Load(); why != nil {
		return why
	}
	in, displaced, why := l.pickRoomFor(c)
	switch {
	case why != nil:
		return why
	case in.hung():
		return notAnswering
	case own != nil:
		l.queue(c, own)
		return nil
	case displaced == nil && c.limited():
		displaced = l.surplusSeat(c.prefix)
	}
	l.start(in)
	s := l.addSeat(in, &room.Seat{
		Terms:     room.Terms{WantedName: c.hello.Name, Spectator: c.hello.Spectate, Account: c.login.Account, Yields: c.login.Yields},
		Admission: room.Admission{Identity: c.login.Identity, Local: c.origin.Local},
	}, rand.Text())
	if displaced != nil {
		l.evict(displaced, madeSpace)
		displaced.instance.vacate(displaced)
	}
	return l.connect(c, s)
}

// addSeat makes a seat that is held until a connection comes to it.
func (l *Lobby) addSeat(in *instance, inRoom *room.Seat, token string) *seat {
	s := &seat{inRoom: inRoom, instance: in, token: token, local: inRoom.Local, heldSince: l.Clock.Now()}
	in.add(s)
	l.seats[token] = s
	if inRoom.Account != "" {
		l.accounts[inRoom.Account] = s
	}
	return s
}

// queue has a connection wait while its account's seat is given up. The rules thus hear
// Leave before the next Join, also in another room, and can save what the player had.
func (l *Lobby) queue(c *connection, own *seat) {
	if own.state != leaving {
		l.revoke(own, loggedIn)
		l.evict(own, loggedIn)
	}
	if own.next != nil {
		own.next.end(loggedIn)
	}
	own.next, c.state, c.deadline = c, queued, l.Clock.Now()+hookTimeout
}

// resume gives a connection the seat that its token or its account names.
func (l *Lobby) resume(c *connection, s *seat) *wire.Refusal {
	earlier, why := s.conn, replaced
	switch {
	case earlier != nil && c.opened < earlier.opened && c.origin.Transport != link.WebRTC:
		// This is the late hello of an attempt that its client has given up for a later one.
		// A WebRTC link is different: it is set up beside the WebSocket that it replaces, and
		// sends nothing once its client has closed it.
		return replaced
	case s.local && !c.origin.Local && c.hello.Token == s.token:
		// An earlier host of this game can work out the tokens, and this seat may have the right to ban.
		return notYours
	case s.instance.hung():
		return notAnswering
	case c.hello.Token != s.token:
		// The first client may be cut off just now, and must not take the seat back.
		why = loggedIn
		l.revoke(s, why)
		delete(l.seats, s.token)
		s.token = rand.Text()
		l.seats[s.token] = s
	}
	refused := l.connect(c, s)
	if refused == nil && earlier != nil {
		earlier.end(why)
	}
	return refused
}

// connect sends a connection on to its seat's room.
func (l *Lobby) connect(c *connection, s *seat) *wire.Refusal {
	if watched := l.seats[c.hello.Token]; watched != nil && watched != s && watched.inRoom.Spectator {
		l.evict(watched, nowPlays) // first, so that the name is free
	}
	toRoom := &room.Connection{Seat: s.inRoom, Token: s.token, Link: c.link, Origin: c.origin, End: c.end, Keyframes: c.hello.Keyframes, Willing: c.hello.Willing}
	if s.unchecked {
		toRoom.Admitted = &room.Admission{Identity: c.login.Identity, Local: c.origin.Local}
		s.unchecked, s.local = false, c.origin.Local
	}
	if c.hello.Token == s.token { // or else its position is that of another seat
		toRoom.Received = c.hello.Received
	}
	if why := s.instance.room.Arrive(toRoom); why != nil {
		return why
	}
	c.state, c.seat = seated, s
	s.state, s.conn, s.prefix = occupied, c, c.prefix
	c.toRoom.Store(toRoom)
	c.settle()
	return nil
}

// evict has a seat's room release it, and tells its client why, if it has one.
func (l *Lobby) evict(s *seat, why *wire.Refusal) {
	s.state = leaving
	s.instance.room.Evict(s.inRoom)
	if s.conn != nil {
		s.conn.end(why)
	}
}

// free forgets a seat, and ends its room if that is no longer needed.
func (l *Lobby) free(s *seat) {
	delete(l.seats, s.token)
	if l.accounts[s.inRoom.Account] == s {
		delete(l.accounts, s.inRoom.Account)
	}
	s.instance.remove(s)
	if c := s.next; c != nil && !c.ended.Load() {
		c.endIf(l.place(c))
	}
	l.stopIfIdle(s.instance)
}

// declined finds another room for a newcomer whom one has handed back, or refuses it.
func (l *Lobby) declined(s *seat, why *wire.Refusal) {
	c := s.conn
	if c == nil || c.ended.Load() {
		return
	}
	s.conn, c.seat = nil, nil
	c.toRoom.Store(nil)
	if c.declined++; c.hello.Room == "" && c.declined <= maxDeclined && why.Code != wire.CodeCrashed {
		why = l.place(c)
	}
	c.endIf(why)
}

// revoke refuses a seat's token for as long as its client may try to resume.
func (l *Lobby) revoke(s *seat, why *wire.Refusal) {
	if len(l.revoked) < maxRevoked {
		l.revoked[s.token] = revocation{why, l.Clock.Now() + wire.SeatWaits}
	}
}
