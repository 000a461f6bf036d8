package session

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// A client that has lost its host, and knows of an heir, dials both. The heir's server keeps it
// waiting until it has taken over, and whichever sends a welcome is the host from then on.

const (
	// takeOverAfter is how long the host must have been silent. It lets a dropout of 2 seconds pass,
	// with the time that it takes to reconnect.
	takeOverAfter = 3500 * time.Millisecond
	// askAfter is how long an heir waits for a majority before its player is asked.
	askAfter = 6 * time.Second
	// followWithin is how long the heir has to answer once the host has said that it is gone.
	followWithin = 15 * time.Second
)

// Estate is the server of a client that is willing to host. No method may wait.
type Estate interface {
	// Appoint starts the server, unless it stands by already.
	Appoint(*wire.Appointment)
	// Standing is the answer to the appointment, or nil while the server starts.
	Standing() *wire.Standing
	// Expect and HasMajority are those of lobby.Lobby.
	Expect(voters []string)
	HasMajority() bool
	// Fits reports whether the server could take over from a checkpoint.
	Fits(*checkpoint.Checkpoint) bool
	TakeOver(*checkpoint.Checkpoint) error
	// Release closes the server, unless it has taken over.
	Release()
}

// Succession is how a handover stands. See netcode.Succession.
type Succession struct {
	Heir, Host         string
	Moving, Undecided  bool
	Handovers, Rewinds int
}

// succession is a session's part in handovers.
type succession struct {
	heir     *wire.Heir // or nil
	knock    *Connection
	knockAt  time.Duration // of the next attempt
	lostAt   time.Duration // when the host was last heard
	hostGone bool          // it has said so, or this client has taken over

	// As the heir:
	appointed, owesStanding bool
	pieces                  []byte
	legacy                  *checkpoint.Checkpoint // the latest

	handovers, rewinds int
	followedTo         string // the address or invitation of the last heir that was followed
}

var errHeirGone = wire.Refuse(wire.CodeShutdown, "the host left, and nobody could take over")

// Succession says how a handover stands.
func (s *Session) Succession(now time.Duration) Succession {
	state := Succession{Host: s.followedTo, Handovers: s.handovers, Rewinds: s.rewinds}
	if s.heir != nil && s.state != ended {
		state.Heir, state.Moving = wire.CleanText(s.heir.Name, wire.MaxName), s.state != seated && s.hostGone
		state.Undecided = s.mayTakeOver() && now-s.lostAt >= askAfter
	}
	return state
}

func (s *Session) readSuccession(news *wire.Succession) {
	s.heir, s.owesStanding = news.Heir, news.Appointment != nil && s.config.Estate != nil
	if s.heir != nil {
		s.heir = s.heir.On(s.config.Hostname)
	}
	if s.appointed = s.owesStanding; s.appointed {
		s.config.Estate.Appoint(news.Appointment)
	} else {
		s.resign()
	}
}

func (s *Session) resign() {
	if s.legacy, s.pieces, s.appointed, s.owesStanding = nil, nil, false, false; s.config.Estate != nil {
		s.config.Estate.Release()
	}
}

// sendStanding answers an appointment, once the server has started.
func (s *Session) sendStanding() {
	if !s.owesStanding {
		return
	}
	if standing := s.config.Estate.Standing(); standing != nil {
		s.owesStanding = false
		s.connection.link.SendMessage(wire.Message{Standing: standing}.Marshal())
	}
}

// readPiece takes some of a checkpoint's bytes.
func (s *Session) readPiece(now time.Duration, piece []byte, last bool) error {
	if !s.appointed { // pieces may still be under way to an heir who has been dismissed
		return nil
	}
	if s.pieces = append(s.pieces, piece...); len(s.pieces) > checkpoint.MaxBequest {
		return errors.New("it sent a checkpoint that is too large")
	}
	if !last {
		return nil
	}
	legacy, err := checkpoint.Decode(s.pieces, s.legacy, checkpoint.MaxBequest)
	if s.pieces = nil; err != nil || legacy.Bequest == nil {
		return errors.Join(errors.New("it sent a checkpoint that cannot be read"), err)
	}
	if s.legacy == nil && !s.config.Estate.Fits(legacy) { // as when this is an older version of the game
		s.connection.link.SendMessage(wire.Message{Standing: &wire.Standing{}}.Marshal())
		s.resign()
		return nil
	}
	s.legacy = legacy
	s.config.Estate.Expect(legacy.Bequest.Voters)
	if legacy.Bequest.Final && s.heir != nil {
		s.connection.link.SendMessage(wire.Message{Bye: &wire.Refusal{Code: wire.CodeQuit}}.Marshal())
		s.drop(now, nil)
		s.TakeOver(now)
	}
	return nil
}

func (s *Session) mayTakeOver() bool {
	return s.legacy != nil && s.heir != nil && (s.state == waiting || s.state == dialing)
}

// TakeOver makes this heir the host, if it has lost the old one.
func (s *Session) TakeOver(now time.Duration) {
	if !s.mayTakeOver() {
		return
	}
	if err := s.config.Estate.TakeOver(s.legacy); err != nil {
		s.end(fmt.Errorf("%w: %w", errHeirGone, err))
		return
	}
	s.legacy = nil
	s.leaveHost(now)
}

// leaveHost stops dialling a host that has gone for good.
func (s *Session) leaveHost(now time.Duration) {
	if s.heir == nil {
		s.end(wire.Refuse(wire.CodeShutdown, "the host left"))
		return
	}
	s.hangUp()
	s.hostGone, s.giveUpAt, s.giveUpWith = true, now+followWithin, errHeirGone
	s.seekHeir(now)
}

// seekHeir does what is due while the host is lost.
func (s *Session) seekHeir(now time.Duration) {
	switch {
	case s.heir == nil:
	case s.knock == nil && now >= s.knockAt:
		s.knock, s.knockAt = &Connection{session: s, opened: now}, now+retryAfter
		s.knock.link = s.config.Follow(s.heir, s.knock)
		hello := s.hello()
		hello.Token, hello.Schema = "", "" // the heir's game has been found to fit the host's
		s.knock.link.SendMessage(wire.Message{Hello: hello}.Marshal())
	case s.knock != nil && now-s.knock.opened >= followWithin:
		s.stopKnocking()
	case s.mayTakeOver() && (s.hostGone || now-s.lostAt >= takeOverAfter && s.config.Estate.HasMajority()):
		s.TakeOver(now)
	}
}

func (s *Session) stopKnocking() {
	if s.knock != nil {
		s.knock.link.Close()
		s.knock = nil
	}
}

// readKnock takes the heir's answer.
func (s *Session) readKnock(now time.Duration, b []byte) {
	switch m, _ := wire.ParseMessage(b); {
	case m.Welcome != nil:
		s.hangUp()
		s.state, s.connection, s.knock = dialing, s.knock, nil
		s.connection.Message(now, b)
	case m.Bye == nil || s.temporary(m.Bye) || m.Bye.Code == wire.CodeShutdown && !s.hostGone:
		s.stopKnocking()
	case m.Bye.Code == wire.CodeHandover:
		s.end(wire.Refuse(wire.CodeShutdown, "the game has changed its host twice while you were away; join it anew"))
	default:
		s.end(m.Bye.Cleaned())
	}
}

// followed is told of each welcome, before anything else is. If that comes from the heir, the heir
// is the host from now on.
func (s *Session) followed(w *wire.Welcome) {
	heir, earlier := s.heir, s.view.welcome
	s.stopKnocking()
	s.heir, s.hostGone, s.pieces = nil, false, nil
	if heir == nil || w.Term <= earlier.Term {
		if !w.Resumed {
			s.resign()
		}
		return
	}
	if s.handovers++; w.Rewound {
		s.rewinds++
	}
	s.config.Dial = func(c *Connection) link.Link { return s.config.Follow(heir, c) }
	s.config.Hello.Token, s.config.Hello.Schema = heir.Ticket, ""
	s.followedTo = cmp.Or(heir.Invitation, heir.Address)
	s.config.Hostname, _, _ = net.SplitHostPort(heir.Address)
	if w.Resumed {
		s.commands.HandedOver(w.Taken)
	}
}
