// Package session is the client's state machine. It has no socket, goroutine, lock
// or clock: its owner calls one method at a time, and says what time it is.
//
// Step opens a connection, and what arrives on that goes to its Message and
// Datagram. SetInput takes the controls, Step numbers them and sends them, and
// Frame gives the picture. When a connection breaks, Step opens another and
// resumes the seat.
package session

import (
	"errors"
	"fmt"
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Why a machine ends, when it is not by a *wire.Refusal.
var (
	ErrNoAnswer = errors.New("no answer")
	ErrLost     = errors.New("the connection to the host was lost")
	ErrClosed   = errors.New("the client is closed")
)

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

// Game is the game's types, seen as rows of integers.
type Game interface {
	// Bind sets the layout of the entity and input rows that follow.
	Bind(entity, input []wire.Field)
	// Decode returns the value of an event or a set-up.
	Decode(wire.Payload) (any, error)
	// Move advances an avatar's fields by one input. Only Settings.Predict calls for it.
	Move(avatar, input []int32, setup any)
}

// Config is what a machine is made of.
type Config struct {
	Host        string // for error messages
	Hello       wire.Hello
	Description *wire.Description // of the game, for a hello that has a fingerprint
	Game        Game
	World       predict.Game // nil unless the game has a step function, which then does all predicting
	Monitor     *diagnose.Monitor
	// AnswerWithin gives a slow transport longer than the usual time to bring a welcome.
	AnswerWithin time.Duration
	// Recording, if set, is given all that arrives.
	Recording *record.Writer
	// Dial starts a connection, like a link.Dialer. If it is nil the machine is
	// passive: it sends nothing, and takes a recording through Playback.
	Dial func(*Connection) link.Link
}

// Settings may be changed between calls. See netcode.Settings.
type Settings struct {
	Delay     time.Duration
	AutoDelay bool
	Predict   bool
	Drawing   timeline.Drawing
}

// Counts are totals over all connections. See netcode.Totals.
type Counts struct {
	Packets, Dropped, Duplicates int64
	Predictions, Corrections     int64
	ClockJumps, Reconnects       int64
}

// Machine is one player's end of a game: the connection, the inputs and the picture.
type Machine struct {
	Settings Settings
	Counts   Counts
	// Route is what carried the latest snapshot. It is zero before the first, and in a replay.
	Route link.Route
	// DropNext makes the machine ignore the next snapshot, as if it were lost.
	DropNext bool
	// Skim makes it note the arrival of snapshots without decoding them.
	Skim bool
	// Clock is for reading.
	Clock timeline.Clock
	// Watch follows one entity for the statistics.
	Watch diagnose.Watch

	config Config
	err    error

	connection *Connection   // nil between attempts
	retryAt    time.Duration // of the next attempt
	lostAt     time.Duration // when the last stream of snapshots ended
	welcome    *wire.Welcome // the latest; nil before the first
	stream     *stream       // nil unless connection has brought a welcome

	adopting bool // the hello has the host's fingerprint, and no welcome has answered it yet
	auto     timeline.AutoDelay
	controls controls
	events   events
	picture  Picture
	drawnAt  time.Duration
	drawing  bool // Frame has been called

	commands  [][]byte // waiting for a connection
	allowance clock.Allowance
}

// New returns a machine that connects in its first Step.
func New(config Config) *Machine {
	return &Machine{
		config: config, controls: newControls(0),
		allowance: clock.Allowance{Burst: wire.CommandBurst, Every: wire.CommandEvery},
	}
}

// Err is why the machine has ended, or nil.
func (m *Machine) Err() error { return m.err }

// Welcome is the host's latest welcome, or nil.
func (m *Machine) Welcome() *wire.Welcome { return m.welcome }

// Step does what is due at now, and returns when it next has something to do.
func (m *Machine) Step(now time.Duration) (next time.Duration) {
	if m.err == nil && m.config.Dial != nil {
		m.keepConnected(now)
		if m.stream != nil {
			return m.sendInputs(now)
		}
	}
	return now + idleStep
}

func (m *Machine) keepConnected(now time.Duration) {
	c := m.connection
	switch {
	case m.stream != nil:
		if now-m.stream.heard > silence+2*m.stream.interval {
			m.drop(now, nil)
		}
	case m.welcome != nil && now-m.lostAt > wire.SeatWaits:
		m.end(ErrLost)
	case c != nil && now-c.opened >= max(answerWithin, m.config.AnswerWithin):
		m.drop(now, nil)
	case c == nil && now >= m.retryAt:
		m.dial(now)
	}
}

func (m *Machine) dial(now time.Duration) {
	m.connection = &Connection{machine: m, opened: now}
	m.connection.link = m.config.Dial(m.connection)
	m.connection.link.SendMessage(wire.Message{Hello: &m.config.Hello}.Marshal())
}

// drop gives up the connection, for the given cause if one is known. A client that
// has had a seat tries again, unless it was refused for good.
func (m *Machine) drop(now time.Duration, cause error) {
	var refusal *wire.Refusal
	refused := errors.As(cause, &refusal)
	switch {
	case m.config.Dial == nil: // the recording says what came next
	case refused && refusal.Code == wire.CodeSchema:
		m.hangUp()
		if m.err = m.adoptVersion(refusal); m.err == nil {
			m.dial(now)
		}
	case refused && (m.welcome == nil || refusal.Code != wire.CodeTimeout && refusal.Code != wire.CodeBusy):
		m.end(refusal)
	case m.welcome == nil && errors.Is(cause, link.ErrRedial):
		m.hangUp()
	case m.welcome == nil && cause != nil:
		m.end(unreached{fmt.Errorf("cannot connect to %s: %w", m.config.Host, cause)})
	case m.welcome == nil:
		m.end(fmt.Errorf("%w from %s: check the address, that the host is running, and that its port is open", ErrNoAnswer, m.config.Host))
	default:
		if m.stream != nil {
			// If this process was suspended, the wait for the seat starts only now.
			m.lostAt = max(m.stream.heard, now-silence)
		}
		m.retryAt = max(now, m.connection.opened+retryAfter)
		m.hangUp()
	}
}

// hangUp closes the connection, if there is one, and returns a channel that closes
// when its last messages have left.
func (m *Machine) hangUp() <-chan struct{} {
	var last link.Link = link.Nowhere{}
	if c := m.connection; c != nil && c.link != nil {
		last = c.link
		last.Close()
	}
	m.connection, m.stream = nil, nil
	return last.Done()
}

func (m *Machine) end(err error) {
	m.err = err
	m.hangUp()
}

// Close says goodbye and ends the machine. The channel closes when the goodbye has
// left.
func (m *Machine) Close() <-chan struct{} {
	return m.Quit(ErrClosed)
}

// Quit is Close with a reason for Err to give, unless the machine has ended already.
func (m *Machine) Quit(reason error) <-chan struct{} {
	if c := m.connection; c != nil && c.link != nil {
		c.link.SendMessage(wire.Message{Bye: &wire.Refusal{Code: wire.CodeQuit}}.Marshal())
	}
	if m.err == nil {
		m.err = reason
	}
	return m.hangUp()
}

// Send sends a command, or keeps it until there is a seat.
func (m *Machine) Send(now time.Duration, command wire.Payload) error {
	switch {
	case m.err != nil:
		return m.err
	case m.config.Dial == nil:
		return nil
	case len(m.commands) == wire.CommandBurst:
		return fmt.Errorf("%d commands are waiting for the connection already", wire.CommandBurst)
	case !m.allowance.Take(now):
		return fmt.Errorf("too many commands: the limit is %d a second", time.Second/wire.CommandEvery)
	}
	command.Epoch, command.Seen = m.epochSeen(now), m.picture.Moment.Render.Milliseconds()
	m.commands = append(m.commands, wire.Message{Command: &command}.Marshal())
	m.flushCommands()
	return nil
}

func (m *Machine) flushCommands() {
	if m.stream == nil {
		return
	}
	for _, command := range m.commands {
		m.connection.link.SendMessage(command)
	}
	m.commands = nil
}
