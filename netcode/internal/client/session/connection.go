package session

import (
	"time"

	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Connection takes what arrives on one link. Once the session has moved on to
// another, it ignores everything.
type Connection struct {
	session *Session
	link    link.Link
	opened  time.Duration
	heard   time.Duration // when the host last gave a sign of life

	// From the welcome on:
	receiver *stream.Receiver
	acked    int64 // the position in the host's stream
	ackedAt  time.Duration
}

// Closed says that the link has ended by itself.
func (c *Connection) Closed(now time.Duration, err error) {
	if s := c.session; s.connection == c {
		s.drop(now, err)
	} else if s.knock == c {
		s.stopKnocking()
	}
}

// Datagram takes a part of a snapshot.
func (c *Connection) Datagram(now time.Duration, b []byte) {
	if s := c.session; s.connection == c && s.state == seated {
		s.view.Route = c.link.Route()
		if s.view.Datagram(now, b) {
			c.heard = now
		}
	}
}

// Message takes a reliable message.
func (c *Connection) Message(now time.Duration, b []byte) {
	if s := c.session; s.connection == c {
		if err := c.read(now, b); err != nil && s.connection == c {
			s.drop(now, Violation(err))
		}
	} else if s.knock == c {
		s.readKnock(now, b)
	}
}

// Violation is the reason to end a session whose host has broken the protocol.
func Violation(how error) error {
	return &wire.Refusal{Code: wire.CodeProtocol, Text: "the host broke the protocol: " + how.Error()}
}

func (c *Connection) read(now time.Duration, b []byte) error {
	s := c.session
	if s.state == seated && stream.IsChunk(b) {
		c.heard = now
		return c.receiver.Read(b, func(item stream.Item) error {
			if s.connection != c { // an earlier item has ended it
				return nil
			}
			return s.take(now, item)
		})
	}
	switch m, err := wire.ParseMessage(b); {
	case err != nil:
		return err
	case m.Bye != nil:
		s.drop(now, m.Bye.Cleaned())
		return nil //nolint:nilerr // a goodbye is an error value, but no fault in the message
	case m.Welcome != nil:
		return s.welcomed(now, m.Welcome)
	case m.Succession != nil && s.state == seated:
		s.readSuccession(m.Succession)
		return nil
	default:
		return s.view.Message(now, wire.Message{Flow: m.Flow}, len(b))
	}
}

// welcomed seats the player.
func (s *Session) welcomed(now time.Duration, w *wire.Welcome) error {
	if s.state == seated || !w.Valid() {
		return errBadWelcome
	}
	s.followed(w)
	if err := s.view.Message(now, wire.Message{Welcome: w}, 0); err != nil {
		return err
	}
	s.state, s.connection.heard, s.adopting = seated, now, false
	if w.Spectator { // whose place is not held, so the token does not lead back
		s.config.Hello.Room = w.Room
	}
	s.resumeStreams(now, w)
	s.view.steer(now, s.connection.link.SendDatagram)
	return nil
}
