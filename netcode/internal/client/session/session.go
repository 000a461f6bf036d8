// Package session is one player's end of a game. It has no socket, goroutine, lock or clock:
// its owner calls one method at a time, and says what time it is.
//
// A Session keeps the seat. Its Step opens a connection, and another when that breaks. What
// arrives on a Connection goes on to the View, whose Frame gives the picture. The View's SetInput
// takes the controls, and the Session's Step sends them. A replay drives a View by itself.
package session

import (
	"errors"
	"fmt"
	"time"

	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Why a session ends, when it is not by a *wire.Refusal.
var (
	ErrNoAnswer = errors.New("no answer")
	ErrLost     = errors.New("the connection to the host was lost")
	ErrClosed   = errors.New("the client is closed")
)

var errOffline = errors.New("a replay has no host")

// unreached matches ErrNoAnswer but keeps its own text, because "no answer" would
// mislead where a wrong server or a bad certificate did answer.
type unreached struct{ error }

func (u unreached) Unwrap() []error { return []error{ErrNoAnswer, u.error} }

const (
	// answerWithin is how long a connection may take to bring a welcome.
	answerWithin = 4500 * time.Millisecond
	// silence, plus two snapshot intervals, is how long a host may send nothing before
	// the client reconnects. Reconnecting also covers a change of the client's address.
	silence = 2 * time.Second
	// retryAfter spaces out attempts that fail at once.
	retryAfter = 500 * time.Millisecond
	// idleStep is how often Step wants to run while there is nothing to send.
	idleStep = 100 * time.Millisecond
)

// state is where a session stands.
type state uint8

const (
	waiting state = iota // for the time of the next attempt
	dialing              // the hello has gone, and no welcome has come
	seated
	ended   // for good
	offline // it never connects, because its view shows a recording
)

// Config is what a session is made of.
type Config struct {
	Host        string // for error messages
	Hostname    string // of the host's machine, if it is known
	Hello       wire.Hello
	Token       stream.Token      // of the seat to reclaim, or zero
	Description *wire.Description // of the game, for a hello that has a fingerprint
	// AnswerWithin gives a slow transport longer than the usual time to bring a welcome.
	AnswerWithin time.Duration
	// Dial starts a connection, like a link.Dialer.
	Dial func(*Connection) link.Link
	// Follow is Dial for a host's heir.
	Follow func(*wire.Heir, *Connection) link.Link
	// Estate is nil unless the player is willing to host.
	Estate Estate
}

// Session keeps a player's seat over any number of connections.
type Session struct {
	config Config
	view   *View

	state      state
	connection *Connection   // while dialing or seated
	err        error         // once ended
	retryAt    time.Duration // of the next attempt
	giveUpAt   time.Duration // when to stop trying; 0 while a newcomer has no reason to try again
	giveUpWith error
	adopting   bool // the hello has the host's fingerprint, and no welcome has answered it yet

	commands  *stream.Commands
	placed    bool // the view's events have a known position in the stream of the hello's token
	held      bool // the token is that of a player's seat, which the host holds for a while
	seatsLost int

	succession
}

// New returns a session that connects in its first Step.
func New(config Config, view *View) *Session {
	config.Hello.Token = config.Token.Secret
	s := &Session{config: config, view: view, commands: stream.NewCommands(config.Token)}
	if position := config.Token.Events; position != nil {
		s.placed, s.held = true, true
		view.events.restart(*position)
	}
	return s
}

// Offline returns the session of a view that shows a recording. It sends nothing.
func Offline(view *View) *Session {
	s := New(Config{}, view)
	s.state = offline
	return s
}

// Err is why the session has ended, or nil.
func (s *Session) Err() error { return s.err }

// Step does what is due at now, and returns when it next has something to do.
func (s *Session) Step(now time.Duration) (next time.Duration) {
	switch c := s.connection; {
	case s.state == ended || s.state == offline:
	case s.state == seated:
		if now-c.heard <= silence+2*s.view.feed.interval {
			s.flush(now)
			s.sendStanding()
			return s.view.sendInputs(now)
		}
		s.drop(now, nil)
	case s.giveUpAt > 0 && now > s.giveUpAt:
		s.end(s.giveUpWith)
	case s.state == dialing && now-c.opened >= max(answerWithin, s.config.AnswerWithin):
		s.drop(now, nil)
	case s.state == waiting && now >= s.retryAt && !s.hostGone:
		s.dial(now)
	}
	if s.state == waiting || s.state == dialing {
		s.seekHeir(now)
	}
	return now + idleStep
}

func (s *Session) dial(now time.Duration) {
	c := &Connection{session: s, opened: now}
	s.state, s.connection = dialing, c
	c.link = s.config.Dial(c)
	c.link.SendMessage(wire.Message{Hello: s.hello()}.Marshal())
}

func (s *Session) hello() *wire.Hello {
	hello := s.config.Hello
	if hello.Willing = s.config.Estate != nil; s.placed {
		hello.Received = &s.view.events.received
	}
	if s.heir != nil { // the host's invitation may lead to the heir by now
		hello.Ticket = s.heir.Ticket
	}
	return &hello
}

// drop gives up the connection, for the given cause if one is known. Another follows, unless
// the refusal is final or a newcomer has found no host.
func (s *Session) drop(now time.Duration, cause error) {
	c := s.connection
	if s.state == seated {
		// If this process was suspended, the wait for the seat starts only now.
		s.giveUpAt, s.giveUpWith = max(c.heard, now-silence)+wire.SeatWaits, ErrLost
		s.lostAt = max(c.heard, now-silence)
	}
	s.hangUp()
	s.retryAt = max(now, c.opened+retryAfter)
	refusal, refused := errors.AsType[*wire.Refusal](cause)
	switch {
	case refused && refusal.Code == wire.CodeHandover:
		s.leaveHost(now)
	case refused && refusal.Code == wire.CodeSchema:
		if err := s.adoptVersion(refusal); err != nil {
			s.end(err)
		} else {
			s.dial(now)
		}
	case refused && !s.temporary(refusal):
		s.end(refusal)
	case s.giveUpAt > 0:
	case refused:
		s.giveUpAt, s.giveUpWith = now+wire.SeatWaits, refusal
	case errors.Is(cause, link.ErrRedial):
		s.retryAt = now
	case cause != nil:
		s.end(unreached{fmt.Errorf("cannot connect to %s: %w", s.config.Host, cause)})
	default:
		s.end(fmt.Errorf("%w from %s: check the address, that the host is running, and that its port is open", ErrNoAnswer, s.config.Host))
	}
}

// temporary reports whether a refusal means "try again". To a newcomer "busy" may mean too many
// wrong passwords, which the player should hear at once.
func (s *Session) temporary(refusal *wire.Refusal) bool {
	return refusal.Code == wire.CodeTimeout || (refusal.Code == wire.CodeBusy || refusal.Code == wire.CodeStandby) && s.config.Hello.Token != ""
}

// hangUp closes the connection, if there is one, and returns a channel that closes
// when its last messages have left.
func (s *Session) hangUp() <-chan struct{} {
	var last link.Link = link.Nowhere{}
	if s.connection != nil {
		last = s.connection.link
		last.Close()
	}
	s.state, s.connection, s.view.feed = waiting, nil, nil
	return last.Done()
}

// end ends the session. An earlier reason stands.
func (s *Session) end(reason error) <-chan struct{} {
	if s.state != ended {
		s.err = reason
	}
	left := s.hangUp()
	s.state, s.view.ended = ended, true
	s.commands.End(s.err)
	s.stopKnocking()
	s.resign()
	return left
}

// Quit says goodbye and ends the session, with a reason for Err to give. The channel closes
// when the goodbye has left.
func (s *Session) Quit(reason error) <-chan struct{} {
	if s.connection != nil {
		s.connection.link.SendMessage(wire.Message{Bye: &wire.Refusal{Code: wire.CodeQuit}}.Marshal())
	}
	return s.end(reason)
}
