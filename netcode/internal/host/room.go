package host

import (
	"runtime/debug"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/timeline"
	"example.com/hindsight/netcode/internal/wire"
)

// World is a room's game, seen as rows of integers. See netcode.Rules.
type World interface {
	Join(*Seat)
	Away(*Seat)
	Back(*Seat)
	Leave(*Seat)
	// Input sets a seat's input for this tick. fresh says that it is new, and move
	// that the avatar takes a step by it.
	Input(seat *Seat, input []int32, fresh, move bool)
	Command(*Seat, wire.Payload) error
	Tick()
	// Capture quantises the entity in a slot that is in use.
	Capture(slot int, fields []int32)
	// Hides reports whether Visible needs asking.
	Hides() bool
	Visible(seat *Seat, slot int) bool
	Importance(seat *Seat, slot int) float64
	Close()
}

// maxCatchUp is how many missed ticks a room makes up for. After a longer stall it
// skips them: server time stays in step with real time, so no client's clock is
// upset, and an overloaded room does not dig itself deeper.
const maxCatchUp = 15

// Room runs one world.
type Room struct {
	// Slots is for the World to fill.
	Slots Slots

	lobby *Lobby
	index int

	// Guarded by lobby.mu.
	taken    int // seats, those still arriving included
	arrivals []arrival
	due      time.Duration // of the next tick

	running sync.Mutex // held while the World runs
	ended   bool
	world   World
	seats   []*Seat
	now     int64 // the tick
	cost    time.Duration

	epoch     uint8
	scene     wire.Payload
	published []wire.Payload

	seq            int64
	history        *snapshot.History
	present, shown []bool // by slot: in the latest snapshot; and to one seat
	encoder        encoder
	fields         timeline.Fields
	seen           timeline.View
	inbox          inbox
	report         wire.InputPacket
}

type arrival struct {
	peer  *peer
	seat  *Seat
	hello *wire.Hello
}

func newRoom(l *Lobby, index int) *Room {
	// All rooms tick at the same instants, so that one wake-up serves them all.
	r := &Room{lobby: l, index: index, due: l.Clock.Now(), fields: timeline.FieldsOf(l.Entity)}
	r.now = wire.TickAt(r.due)
	r.seq = r.snapshotsBy(r.now)
	r.scene.Tick = r.now
	r.history = snapshot.NewHistory(len(l.Entity))
	r.encoder.codec = snapshot.NewCodec(l.Entity, r.history)
	return r
}

// Name is the room's name.
func (r *Room) Name() string { return roomName(r.index) }

// Time is the server time of this tick.
func (r *Room) Time() time.Duration { return wire.TickTime(r.now) }

func (r *Room) snapshotsBy(tick int64) int64 { return tick * int64(r.lobby.Rate) / wire.TickRate }

// step is the room's clock.Step.
func (r *Room) step(now time.Duration) (next time.Duration, again bool) {
	r.guarded(func() {
		if r.world == nil {
			r.world = r.lobby.NewWorld(r)
		}
		due := wire.TickAt(now)
		if due-r.now > maxCatchUp {
			r.now = due - 1
		}
		for r.now < due && !r.ended {
			r.now++
			r.tick()
		}
		next, again = wire.TickTime(r.now+1), !r.ended
	})
	return next, again
}

func (r *Room) tick() {
	l := r.lobby
	start := l.Clock.Now()

	l.mu.Lock()
	arrivals := r.arrivals
	r.arrivals, r.due = nil, wire.TickTime(r.now+1)
	empty := r.taken == 0 && (r.index > 0 || !l.AlwaysOn)
	if empty {
		l.rooms[r.index] = nil
	}
	l.mu.Unlock()
	if empty {
		r.end(nil)
		return
	}

	for _, a := range arrivals {
		r.seat(a, start)
	}
	for i := 0; i < len(r.seats); i++ {
		if !r.serve(r.seats[i], start) {
			r.unseat(i)
			i--
		}
	}
	r.world.Tick()
	if r.snapshotsBy(r.now) != r.snapshotsBy(r.now-1) {
		r.broadcast(r.capture())
	}

	r.cost = l.Clock.Now() - start
	l.journal.ticks.Add(1)
	l.journal.tickTime.Add(int64(r.cost))
}

// guarded runs work unless the room has ended. A panic in it ends the room.
func (r *Room) guarded(work func()) {
	r.running.Lock()
	defer r.running.Unlock()
	defer r.survive()
	if !r.ended {
		work()
	}
}

func (r *Room) survive() {
	if cause := recover(); cause != nil {
		r.lobby.journal.crashed(r.Name(), cause, debug.Stack())
		r.end(refusal(wire.CodeCrashed, "the room crashed because of a fault in the game; join again for a new one"))
	}
}

// stop ends the room between two ticks, and closes the channel when it has.
func (r *Room) stop() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.guarded(func() { r.end(shutdown) })
	}()
	return done
}

// end takes the room out of the lobby, and tells whoever is in it or on the way.
func (r *Room) end(why *wire.Refusal) {
	if r.ended {
		return
	}
	r.ended = true
	l := r.lobby
	l.mu.Lock()
	if l.rooms[r.index] == r {
		l.rooms[r.index] = nil
	}
	for token, seat := range l.tokens {
		if seat.room == r {
			delete(l.tokens, token)
		}
	}
	var peers []*peer
	for p := range l.peers {
		if p.room == r {
			peers = append(peers, p)
		}
	}
	l.mu.Unlock()

	for _, p := range peers {
		p.end(why)
	}
	if r.world != nil {
		defer r.survive()
		r.world.Close()
	}
}
