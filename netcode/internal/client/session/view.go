package session

import (
	"errors"
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/client/tables"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Game is the game's types, seen as rows of integers.
type Game interface {
	// Bind sets the layout of the entity and input rows that follow.
	Bind(entity, input []wire.Field)
	// Decode returns the value of an event or a set-up.
	Decode(wire.Payload) (any, error)
}

// ViewConfig is what a view is made of.
type ViewConfig struct {
	Game    Game
	Rules   predict.Game // nil unless the game predicts
	Monitor *diagnose.Monitor
	// Recording, if set, is written all that the view is given.
	Recording *record.Writer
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

// View turns what a host has sent into frames, and the player's controls into inputs. It knows
// no connection: a Session or a replay gives it each Message and Datagram.
type View struct {
	Settings Settings
	Counts   Counts
	// Route is what carried the latest snapshot. It is zero before the first, and in a replay.
	Route link.Route
	// DropNext makes the view ignore the next snapshot, as if it were lost.
	DropNext bool
	// Skim makes it note the arrival of snapshots without decoding them.
	Skim bool
	// Clock is for reading.
	Clock timeline.Clock
	// Watch follows one entity for the statistics.
	Watch diagnose.Watch
	// Tables is for reading.
	Tables tables.Tables
	// Predictor is for reading. It is nil unless the game predicts.
	Predictor *predict.Predictor

	config  ViewConfig
	welcome *wire.Welcome // the latest; nil before the first
	feed    *feed         // nil between connections
	ended   bool          // nothing more will come

	auto     timeline.AutoDelay
	controls controls
	events   events
	picture  Picture
	drawnAt  time.Duration
	drawing  bool  // Frame has been called
	scene    scene // the latest that has come
}

// NewView returns a view that has been given nothing.
func NewView(config ViewConfig) *View {
	v := &View{config: config, controls: newControls(0)}
	if config.Rules != nil {
		v.Predictor = predict.New(config.Rules)
	}
	return v
}

// Welcome is the host's latest welcome, or nil.
func (v *View) Welcome() *wire.Welcome { return v.welcome }

// Message takes a message of that many bytes. An error says how the host broke the protocol.
// Messages and types that the view does not know are those of a later host, and are passed over.
func (v *View) Message(now time.Duration, m wire.Message, size int) (err error) {
	switch {
	case m.Welcome != nil:
		err = v.welcomed(now, m.Welcome)
	case v.feed == nil:
		err = errNoWelcome
	case m.Flow != nil:
		v.setFlow(*m.Flow)
	case m.Scene != nil:
		v.config.Monitor.Heard(now, m.Scene.Type, size)
		err = v.addScene(m.Scene)
	case m.Event != nil:
		v.config.Monitor.Heard(now, m.Event.Type, size)
		err = v.addEvent(m.Event, size)
	case m.Row != nil:
		v.config.Monitor.Heard(now, m.Row.Type, size)
		err = v.addRow(m.Row, size)
	case m.Synced:
		err = v.Tables.Add(tables.Change{})
	case m.Chunk != nil:
		v.config.Monitor.Heard(now, "Grid", size)
		scene, _ := v.feed.setups.find(m.Chunk.Epoch)
		err = scene.grid.Receive(m.Chunk)
	case m.Missed > 0:
		v.events.addGap(int(min(m.Missed, math.MaxInt32)))
	default:
		return nil
	}
	if err == nil && v.config.Recording != nil {
		v.config.Recording.AddMessage(now, m)
	}
	return err
}

var (
	errNoWelcome  = errors.New("a message came before the welcome")
	errBadWelcome = errors.New("its welcome makes no sense")
)

// welcomed starts a new feed of snapshots.
func (v *View) welcomed(now time.Duration, w *wire.Welcome) error {
	if !w.Valid() {
		return errBadWelcome
	}
	if v.welcome != nil {
		v.Counts.Reconnects++
	}
	// Server time goes on, unless the host was restarted or has changed.
	restarted := w.TickRate.Time(w.Tick)+timeline.CarryOn < v.Clock.Render() && !w.Resumed
	if v.Clock.Forget(); restarted || v.welcome != nil && w.Term != v.welcome.Term {
		v.Clock = timeline.Clock{}
	}
	if v.welcome != nil && !slices.Equal(v.welcome.Entity, w.Entity) {
		v.picture = Picture{} // its rows no longer fit
	}
	v.events.expedite()
	if v.Tables.Connect(); !w.Resumed {
		v.scene = scene{}
	}
	if v.welcome == nil || !slices.Equal(v.welcome.Input, w.Input) {
		v.controls = newControls(len(w.Input))
	}
	v.controls.forgetTaps()
	v.welcome = w
	v.config.Game.Bind(w.Entity, w.Input)
	v.feed = newFeed(now, w)
	v.connectPredictor(w)
	v.Watch = diagnose.Watch{}
	v.config.Monitor.Welcomed(w)
	return nil
}

// decode returns the value of an event or a set-up, or nil if the game lacks its type.
func (v *View) decode(p *wire.Payload) (any, error) {
	if !v.welcome.TickRate.Reaches(p.Tick) {
		return nil, errors.New("an event has an impossible time")
	}
	value, err := v.config.Game.Decode(*p)
	if errors.Is(err, schema.ErrUnknownType) {
		return nil, nil
	}
	return value, err
}

func (v *View) addScene(p *wire.Payload) error {
	setup, err := v.decode(p)
	if err != nil {
		return err
	}
	var earlier *tiles.Replica
	if v.scene.epoch == p.Epoch {
		earlier = v.scene.grid
	}
	v.scene = scene{epoch: p.Epoch, setup: setup, stepSetup: setup, grid: tiles.NewReplica(tiles.Of(setup), earlier)}
	if v.scene.grid != nil {
		v.scene.stepSetup = tiles.With(setup, v.scene.grid.Stepped)
	}
	v.feed.setups.add(v.scene)
	return nil
}

func (v *View) addRow(row *wire.Payload, size int) (err error) {
	change := tables.Change{Type: row.Type, Key: row.Key, Size: size, Time: v.welcome.TickRate.Time(row.Tick), Epoch: row.Epoch}
	if len(row.Value) > 0 {
		change.Value, err = v.decode(row)
	}
	if err != nil || row.Type == "" {
		return err
	}
	return v.Tables.Add(change)
}

func (v *View) addEvent(event *wire.Payload, size int) error {
	value, err := v.decode(event)
	if value != nil && !v.wasPredicted(event, value) {
		v.events.add(event, v.welcome.TickRate.Time(event.Tick), value, size)
	}
	return err
}

// SkipTo says that a recording goes on at a keyframe. The messages that the view has been
// given since the welcome are from before that.
func (v *View) SkipTo(k *record.Keyframe) {
	if s := v.feed; s != nil {
		s.seq, s.tick, s.newest = k.Seq, k.Tick, k.Packet-1
		s.arrived = ^uint64(0) // a straggler from before must not count as one drop fewer
		v.events.expedite()
	}
}
