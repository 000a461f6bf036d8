package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// ackEvery is the least time between two acknowledgements of events. They only let the host free memory.
const ackEvery = 250 * time.Millisecond

// Send sends a command, or keeps it until there is a seat. If request is not nil, it gets the answer.
func (s *Session) Send(now time.Duration, command wire.Payload, request *stream.Request) error {
	switch w := s.view.welcome; {
	case s.state == ended:
		return s.err
	case s.state == offline:
		if request != nil {
			return errOffline
		}
		return nil
	case w != nil && !slices.Contains(w.Commands, command.Type):
		return fmt.Errorf("%s: %w", command.Type, stream.ErrUnsupported)
	}
	command.Epoch, command.Seen = s.view.epochSeen(now), s.view.picture.Moment.Render.Milliseconds()
	err := s.commands.Add(now, command, request)
	if err == nil && s.state == seated {
		s.flush(now)
	}
	return err
}

// Cancel fails a request for the given cause, unless it is done.
func (s *Session) Cancel(request *stream.Request, cause error) { s.commands.Cancel(request, cause) }

// Token lets another session go on where this one stands.
func (s *Session) Token() stream.Token {
	token := stream.Token{Secret: s.config.Hello.Token}
	if s.held {
		token.Events = new(s.view.events.shown())
		s.commands.Save(&token)
	}
	return token
}

// SeatsLost counts the times that the session came back to find its seat gone.
func (s *Session) SeatsLost() int { return s.seatsLost }

// Loading is the share of a set-up that has arrived, or 0 if none is under way.
func (s *Session) Loading() float64 {
	if s.state != seated {
		return 0
	}
	return s.connection.receiver.Loading()
}

// resumeStreams takes up both of the seat's streams where a welcome says.
func (s *Session) resumeStreams(now time.Duration, w *wire.Welcome) {
	c, events := s.connection, &s.view.events
	sameSeat := w.Resumed && w.Token == s.config.Hello.Token
	if s.held && !w.Resumed && !w.Spectator {
		s.seatsLost++
	}
	if !sameSeat || !s.placed || w.Position != events.received {
		events.restart(w.Position)
	}
	s.commands.Connect(w.Taken, sameSeat)
	s.config.Hello.Token, s.placed, s.held = w.Token, true, !w.Spectator
	c.receiver, c.acked, c.ackedAt = stream.NewReceiver(w), events.shown(), now
	s.flush(now)
}

// flush sends the commands and the acknowledgement that are due. A client that draws acknowledges
// only what its game has had, so that the host still has the rest after a crash.
func (s *Session) flush(now time.Duration) {
	c, events := s.connection, &s.view.events
	for message := s.commands.Next(now); message != nil; message = s.commands.Next(now) {
		c.link.SendMessage(message)
	}
	position := events.received
	if s.view.isDrawing(now) {
		position = events.shown()
	}
	if (position > c.acked || events.overflowed) && now-c.ackedAt >= ackEvery {
		c.link.SendMessage(wire.Message{Ack: &wire.Ack{Position: position, Missed: events.overflowed}}.Marshal())
		c.acked, c.ackedAt, events.overflowed = position, now, false
	}
}

// take deals with one item of the host's stream.
func (s *Session) take(now time.Duration, item stream.Item) (err error) {
	switch item.Kind {
	case stream.Ran:
		s.commands.Ack(item.Number)
	case stream.Missed:
		err = s.view.Message(now, wire.Message{Missed: item.Number}, 0)
		s.view.events.received += item.Number
		s.commands.Missed()
	case stream.Scene:
		err = s.view.Message(now, wire.Message{Scene: &item.Payload}, item.Size)
	case stream.Row:
		err = s.view.Message(now, wire.Message{Row: &item.Payload}, item.Size)
	case stream.Synced, stream.Chunk:
		err = s.view.Message(now, wire.Message{Synced: item.Kind == stream.Synced, Chunk: item.Chunk}, item.Size)
	case stream.Piece:
		err = s.readPiece(now, item.Piece, item.Number == 1)
	case stream.Answer:
		err = s.answer(item)
	case stream.Refused:
		var reason string
		if err = json.Unmarshal(item.Value, &reason); err == nil {
			s.commands.Answer(item.Number, nil, stream.RuleError(wire.CleanText(reason, wire.MaxReason)))
		}
	case stream.Unsupported:
		s.commands.Answer(item.Number, nil, fmt.Errorf("%w: %w", stream.ErrNotRun, stream.ErrUnsupported))
	default:
		err = s.view.Message(now, wire.Message{Event: &item.Payload}, item.Size)
	}
	if item.Kind.Numbered() {
		s.view.events.received++
	}
	return err
}

func (s *Session) answer(item stream.Item) error {
	answer, err := s.view.decode(&item.Payload)
	switch {
	case err != nil:
	case answer == nil && item.Type != "":
		unknown := wire.CleanText(item.Type, wire.MaxName)
		s.commands.Answer(item.Number, nil, fmt.Errorf("%w: its answer is a %s, which this version of the game lacks", stream.ErrUnanswered, unknown))
	default:
		s.commands.Answer(item.Number, answer, nil)
	}
	return err
}
