// Package room runs one world and its seats, on one goroutine and with no lock.
//
// Everything from outside reaches a room through its mailbox: connections that arrive or
// end, their packets and commands, and tasks. Each tick reads the mailbox, applies one input
// for each seat, runs the World, and gives a snapshot to package replicate. What the outside
// needs to know goes to the room's Owner, or can be read from Status.
//
// The methods in mailbox.go, and Status, are safe on any goroutine. The rest belong to the room's.
package room

import (
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/blend"
	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/congestion"
	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// maxCatchUp is the longest stall whose ticks a room makes up for. After a longer one it
// skips them: server time stays in step with real time, so no client's clock is
// upset, and an overloaded room does not dig itself deeper.
const maxCatchUp = 250 * time.Millisecond

// World is a room's game, seen as rows of integers. See netcode.Rules.
type World interface {
	Join(*Seat)
	Away(*Seat)
	Back(*Seat)
	Leave(*Seat)
	// Dismiss is Leave for a seat that is still there when the room ends.
	Dismiss(*Seat)
	// Input sets a seat's input for this tick. fresh says that it is new, and move
	// that the avatar takes a step by it.
	Input(seat *Seat, input []int32, fresh, move bool)
	// Command takes a command. If that is a request, it sees to the answer.
	Command(*Seat, wire.Payload, Request) error
	// Missed says that a seat's client has lost events.
	Missed(*Seat)
	Tick()
	// Capture quantises the entity in a slot that is in use, or whose last step is kept.
	Capture(slot int, fields []int32)
	// Owners sets, for each slot that has one, the id of the seat that is sent its private fields.
	Owners(bySlot []uint16)
	// Withhold clears, in present, the slots whose entities nobody is to be sent.
	Withhold(present []bool)
	// Viewer returns what a seat may see.
	Viewer(*Seat) replicate.Viewer
	// Sent says that a snapshot has gone out, and the last steps with it.
	Sent()
	// Checkpoint starts one, as Room.Checkpoint does, and completes it.
	Checkpoint() func() *checkpoint.Checkpoint
	Drain()
	Close()
}

// Counters are totals over all rooms that share them.
type Counters struct {
	uplink congestion.Group

	Ticks, PacketsSent, PacketsLost atomic.Int64
	TickTime                        atomic.Int64 // real nanoseconds, whatever the clock
	// Late[i] counts the ticks that began more than 2^i ms after they were due.
	Late [8]atomic.Int64
}

func (c *Counters) countTick(late, took time.Duration) {
	c.Ticks.Add(1)
	c.TickTime.Add(int64(took))
	for i := 0; i < len(c.Late) && late > time.Millisecond<<i; i++ {
		c.Late[i].Add(1)
	}
}

// Game is what all rooms of a server have in common.
type Game struct {
	Entity, Input []wire.Field
	Events        stream.Catalog
	Commands      []string // the names of their types
	Ticks         wire.Ticks
	NewWorld      func(*Room) World
	Rate          int  // snapshots a second
	Budget        int  // bytes a second, for each client
	Idle          bool // see wire.Welcome.Idle
	Clock         clock.Clock
}

// Options are what sets one room apart. See netcode.RoomOptions.
type Options struct {
	Name       string
	Settings   any
	MaxPlayers int
	Private    bool
	AlwaysOn   bool
	// Restore, unless nil, is what the room starts from. It has been checked against the game.
	Restore *checkpoint.Checkpoint
	// Handover, unless nil, has the room keep an heir.
	Handover Handover
}

// Room runs one world.
type Room struct {
	// Options do not change.
	Options
	// Slots is for the World to fill.
	Slots Slots

	game     Game
	owner    Owner
	counters *Counters
	mailbox  mailbox

	// What Status reads.
	due     atomic.Int64 // the time of the next tick
	locked  atomic.Bool
	closing atomic.Bool
	listing atomic.Pointer[any]

	world  World
	seats  []*Seat
	mail   mail          // being read
	tick   int64         // the current one
	cost   time.Duration // of the last tick
	ending *wire.Refusal // why the room ends with this tick, or nil

	draining bool

	// shift is the ticks by which the room's time is ahead of the clock's, after a restore.
	shift int64
	// simulated is the last tick that the world has begun. It is behind while a tick reads its mail.
	simulated  int64
	succession succession

	epoch  uint8
	source *stream.Source
	// The set-up and what is published, for checkpoints.
	setup     wire.Payload
	published map[string]wire.Payload

	seq        int64 // of the latest snapshot
	history    *snapshot.History
	present    []bool // by slot: the latest snapshot has an entity there
	private    bool   // the entity has fields for its owner alone
	replicator *replicate.Replicator
	recipients []replicate.Recipient
	batch      link.Batch // what this tick sends
	fields     blend.Fields
	simulates  bool // see SetSimulates
	packet     wire.InputPacket
}

// New returns a room that takes mail, and runs once Step is given to a clock's Loop.
func New(game Game, options Options, owner Owner, counters *Counters) *Room {
	r := &Room{Options: options, game: game, owner: owner, counters: counters}
	r.due.Store(int64(game.Clock.Now()))
	// All rooms tick at the same instants, so that one wake-up serves them all.
	r.tick = game.Ticks.At(game.Clock.Now())
	r.simulated = r.tick
	r.source, r.published = stream.NewSource(game.Events, r.tick), map[string]wire.Payload{}
	if options.Restore != nil {
		r.restore(options.Restore)
	}
	r.seq = r.snapshotsBy(r.tick)
	r.fields = blend.Of(game.Entity)
	r.history = snapshot.NewHistory(len(game.Entity))
	r.history.Ticks = game.Ticks
	r.private = slices.ContainsFunc(game.Entity, func(f wire.Field) bool { return f.Owner })
	r.replicator = replicate.New(game.Entity, r.history, &counters.uplink)
	return r
}

// Status is what any goroutine may know of a room.
type Status struct {
	Due     time.Duration // the time of the next tick; it stands still while the rules hang
	Locked  bool
	Closing bool // the last rules, Leave and Close, have begun
	Listing any
}

// Status returns the room's status, without waiting for it.
func (r *Room) Status() Status {
	status := Status{Due: time.Duration(r.due.Load()), Locked: r.locked.Load(), Closing: r.closing.Load()}
	if listing := r.listing.Load(); listing != nil {
		status.Listing = *listing
	}
	return status
}

// SetLocked says whether new players are kept out.
func (r *Room) SetLocked(locked bool) { r.locked.Store(locked) }

// SetListing sets Status.Listing.
func (r *Room) SetListing(listing any) { r.listing.Store(&listing) }

// End ends the room when this tick is over. The first reason counts.
func (r *Room) End(why *wire.Refusal) {
	if r.ending == nil {
		r.ending = why
	}
}

// Time is the server time of this tick.
func (r *Room) Time() time.Duration { return r.game.Ticks.Time(r.tick) }

// onClock turns a server time into one of the host's clock.
func (r *Room) onClock(t time.Duration) time.Duration {
	return t - r.Time() + r.game.Ticks.Time(r.tick-r.shift)
}

func (r *Room) nextTickAt() time.Duration { return r.game.Ticks.Time(r.tick - r.shift + 1) }

// Step is the room's clock.Step.
func (r *Room) Step(now time.Duration) (next time.Duration, again bool) {
	if r.closing.Load() {
		return 0, false
	}
	r.guarded(func() { r.catchUp(now) })
	if r.ending != nil {
		r.finish()
	}
	return r.nextTickAt(), r.ending == nil
}

// catchUp runs the ticks that are due by now.
func (r *Room) catchUp(now time.Duration) {
	if r.world == nil {
		r.world = r.game.NewWorld(r)
	}
	r.End(r.mailbox.stopped())
	due := r.game.Ticks.At(now) + r.shift
	if due-r.tick > r.game.Ticks.In(maxCatchUp) {
		r.tick = due - 1
	}
	for r.tick < due && r.ending == nil {
		r.tick++
		r.source.Tick = r.tick
		r.runTick()
	}
}

func (r *Room) runTick() {
	now, realStart := r.game.Clock.Now(), time.Now()
	r.due.Store(int64(r.nextTickAt()))

	if r.readMail(now); r.succession.leaving {
		r.finishHandover(now)
		return
	}
	r.serveSeats(now)
	if r.ending != nil {
		return
	}
	r.simulated = r.tick
	r.world.Tick()
	r.tendHeir(now)
	r.sendMessages(now)
	if r.snapshotsBy(r.tick) != r.snapshotsBy(r.tick-1) {
		r.broadcast(r.capture())
		r.world.Sent()
	}
	r.batch.Flush()

	r.cost = r.game.Clock.Now() - now // this one travels, so it must repeat on a fake clock
	r.counters.countTick(now-r.onClock(r.Time()), time.Since(realStart))
}

// guarded runs the game's code. A panic in it ends the room.
func (r *Room) guarded(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.owner.Tell(Crashed{cause, debug.Stack()})
			r.End(wire.Refuse(wire.CodeCrashed, "the room crashed because of a fault in the game; join again for a new one"))
		}
	}()
	work()
}

// finish deals with the last mail, tells the players why the room ends, lets each leave, and
// closes the world.
func (r *Room) finish() {
	r.owner.Tell(Ended{r.ending})
	r.mailbox.close(&r.mail, r.ending)
	for r.mail.unread() {
		r.guarded(func() { r.deliver(r.mail.next(), 0) })
	}
	for _, seat := range r.seats {
		if !seat.Away() {
			seat.stream.Flush()
			seat.conn.End(r.ending)
		}
	}
	r.batch.Flush()
	r.closing.Store(true)
	for _, seat := range r.seats {
		if r.ending.Code != wire.CodeHandover && r.world != nil { // or else the seat lives on
			r.guarded(func() { r.world.Dismiss(seat) })
		}
		r.owner.Tell(Released{seat, seat.kicked})
	}
	if r.world != nil {
		r.guarded(r.world.Close)
	}
	r.owner.Tell(Finished{})
}
