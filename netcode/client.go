package netcode

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/client/session"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Client is one player's end of a game. It does its networking on goroutines of its
// own, so a game that stops drawing stays connected. When the link breaks it tries
// for 40 seconds to resume the seat.
//
// It is safe for concurrent use, though only one goroutine should take frames. No
// method but Wait and Close blocks.
type Client[E, I any] struct {
	clock clock.Clock
	sim   *link.Simulator
	meter link.Meter

	replay    bool           // it draws a recording, and has no link
	recording *record.Writer // or nil

	seated, ended chan struct{}

	mu       sync.Mutex
	game     boundGame[E, I]
	settings Settings
	session  *session.Session
	estate   *estate // nil unless the player is willing to host
	view     *session.View
	monitor  *diagnose.Monitor
	frame    Frame[E]
	input    I
}

func blankClient[E, I any](game *contract[E, I], c clock.Clock, settings Settings) *Client[E, I] {
	return &Client[E, I]{
		clock: c, sim: link.NewSimulator(link.Conditions(settings.Link), c.Seed()),
		seated: make(chan struct{}), ended: make(chan struct{}),
		game: boundGame[E, I]{contract: game, bound: game.entity, boundInput: game.input.Rebind(nil)}, settings: settings,
	}
}

// newView gives the client a new view.
func (c *Client[E, I]) newView() {
	c.monitor = diagnose.NewMonitor(&c.meter, c.replay)
	config := session.ViewConfig{Game: &c.game, Monitor: c.monitor, Recording: c.recording}
	if c.game.predicts() && !c.replay {
		config.Rules = newForecaster(&c.game)
	}
	c.view = session.NewView(config)
	c.tune(c.settings)
}

// locked runs work under the lock, and then wakes whoever waits for a seat or for the end.
func (c *Client[E, I]) locked(work func(now time.Duration)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work(c.clock.Now())
	if c.game.panicked != nil {
		c.session.Quit(c.game.panicked)
	}
	closeOnce(c.seated, c.view.Welcome() != nil)
	closeOnce(c.ended, c.session.Err() != nil)
}

func closeOnce(signal chan struct{}, happened bool) {
	if !happened {
		return
	}
	select {
	case <-signal:
	default:
		close(signal)
	}
}

// Wait waits until the player has a seat. Frames stay [Connecting] a little longer,
// until the first snapshot is due. It returns [Client.Err] if the client has
// ended, which for a host that does not answer is within 5 seconds, or ctx's error.
func (c *Client[E, I]) Wait(ctx context.Context) error {
	select {
	case <-c.seated:
	case <-c.ended:
	case <-ctx.Done():
		return ctx.Err()
	}
	return c.Err()
}

// Done returns a channel that closes when the client has ended.
func (c *Client[E, I]) Done() <-chan struct{} { return c.ended }

// Err is nil until the client has ended, and then says why. See [ErrHostLeft] and
// those beside it.
func (c *Client[E, I]) Err() (err error) {
	c.locked(func(time.Duration) { err = c.session.Err() })
	return err
}

// Frame returns what to draw now. Call it once for each frame drawn, at any rate.
// In the steady state it does not allocate.
func (c *Client[E, I]) Frame() (frame Frame[E]) {
	c.locked(func(now time.Duration) {
		p := c.view.Frame(now)
		f := &c.frame
		f.State, f.Time, f.Starved, f.Setup = c.state(p), p.Moment.Render, p.Starved, p.Setup
		f.Own, f.Predicted = ID(p.Own), p.Predicted
		f.Loading, f.tables = c.session.Loading(), c.view.Tables.Shown
		if welcome := c.view.Welcome(); welcome != nil {
			f.Player = welcome.Player
		}
		f.Entities = entitiesOf(f.Entities, &p.View, c.game.bound)
		f.Ahead = f.Ahead[:0]
		for _, id := range p.Ahead {
			f.Ahead = append(f.Ahead, ID(id))
		}
		f.Events, f.EventsDropped = f.Events[:0], p.EventsDropped
		for _, event := range p.Events {
			f.Events = append(f.Events, Event(event))
		}
		frame = *f
	})
	return frame
}

func (c *Client[E, I]) state(p *session.Picture) State {
	switch {
	case c.session.Err() != nil:
		return Ended
	case p.Live:
		return Playing
	case p.Drawn:
		return Reconnecting
	default:
		return Connecting
	}
}

// SetInput gives the controls as they are now. Call it at least once a frame: after
// 200 ms without a call, the input is the zero I. A change that is undone before
// the next tick, such as a short tap, still counts for one tick. A press, which
// is a field leaving zero, reaches the rules with the aim that it was given with.
func (c *Client[E, I]) SetInput(input I) {
	c.locked(func(now time.Duration) {
		c.input = input
		c.game.boundInput.Load(c.game.row, &c.input)
		c.view.SetInput(now, c.game.row)
	})
}

// Send sends a value of one of the types in [Game.Commands] to [Rules.Command]. While the
// seat is held it arrives once and in order, however often the link breaks; see [Seat.Lost].
// Send fails for another type, a command over 4 kB, more than 20 a second after a burst of 60,
// or a client that has ended. Once there is a seat, it fails with [ErrUnsupported] for a
// type that the host lacks.
func (c *Client[E, I]) Send(command any) error {
	if err := c.send(command, nil); err != nil {
		return fmt.Errorf("netcode: cannot send the command: %w", err)
	}
	return nil
}

func (c *Client[E, I]) send(command any, request *stream.Request) error {
	payload, err := c.game.commands.Encode(command, wire.MaxCommand)
	if err == nil {
		c.locked(func(now time.Duration) { err = c.session.Send(now, payload, request) })
	}
	return err
}

// Settings returns the settings in force, with Delay filled in.
func (c *Client[E, I]) Settings() (settings Settings) {
	c.locked(func(time.Duration) { settings = c.settings })
	return settings
}

// Tune changes the settings. If one is out of range it changes nothing.
func (c *Client[E, I]) Tune(settings Settings) error {
	err := settings.check()
	if err == nil {
		c.locked(func(time.Duration) { c.tune(settings) })
	}
	return err
}

func (c *Client[E, I]) tune(s Settings) {
	s.Delay = cmp.Or(s.Delay, defaultDelay(c.game.ticks))
	c.settings = s
	c.sim.Set(link.Conditions(s.Link))
	c.monitor.CountTraffic(s.CountTraffic)
	c.view.Settings = session.Settings{
		Delay: s.Delay, AutoDelay: s.AutoDelay, Drawing: timeline.Drawing(s.Drawing),
		Predict: !s.NoPrediction,
	}
}

// Stats returns the client's figures. It copies some 20 kB, so call it only while
// they are on show.
func (c *Client[E, I]) Stats() (stats Stats) {
	c.locked(func(now time.Duration) { stats = c.stats(now) })
	return stats
}

// DropNext throws the next snapshot away, as if the link had lost it. A replay
// ignores it, since the recorded snapshots build on each other.
func (c *Client[E, I]) DropNext() {
	c.locked(func(time.Duration) { c.view.DropNext = !c.replay })
}

// Watch makes [Stats.Watched] follow the entity that is nearest to a place in the
// last frame, for as long as it exists. It passes over an own avatar that is the
// player's pointer: one whose place is that of two fields of the input.
func (c *Client[E, I]) Watch(x, y float64) {
	c.locked(func(time.Duration) { c.view.Pick(x, y) })
}

// Unwatch ends what [Client.Watch] began.
func (c *Client[E, I]) Unwatch() {
	c.locked(func(time.Duration) { c.view.Watch = diagnose.Watch{} })
}

// Close gives up the seat, and waits up to a second for the goodbye to leave. It
// finishes the recording, and returns the error that cut that short, if any. It may
// be called more than once.
func (c *Client[E, I]) Close() error {
	var left <-chan struct{}
	c.locked(func(time.Duration) { left = c.session.Quit(ErrClosed) })
	select {
	case <-left:
	case <-time.After(2 * link.Linger):
	}
	if c.recording != nil {
		c.recording.Close()
	}
	return c.RecordErr()
}

// RecordErr is nil until the recording to [ClientOptions.Record] has stopped early, and
// then says why. Play goes on. It is set within half a second of a full disk, and is
// cheap enough to call in each frame.
func (c *Client[E, I]) RecordErr() error {
	if c.recording == nil || c.recording.Err() == nil {
		return nil
	}
	return fmt.Errorf("netcode: the recording is incomplete: %w", c.recording.Err())
}

// boundGame shows a typed Game to the view, which knows only rows of integers.
type boundGame[E, I any] struct {
	*contract[E, I]
	// The host's layouts, which differ from ours if it has another version of the game.
	bound      *schema.Struct[E]
	boundInput *schema.Struct[I]
	row        []int32 // of an input

	// panicked is set if Move or Step has panicked. A set-up or an avatar from a broken host can
	// cause that, on a goroutine where the game could not recover.
	panicked error
}

func (g *boundGame[E, I]) Bind(entity, input []wire.Field) {
	g.bound, g.boundInput = g.entity.Rebind(entity), g.input.Rebind(input)
	g.row = make([]int32, len(input))
}

func (g *boundGame[E, I]) Decode(p wire.Payload) (any, error) { return g.events.Decode(p) }
