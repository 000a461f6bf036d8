package lobby

import (
	"fmt"
	"sync"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

// maxFailures bounds the crashes that Drain and Close report.
const maxFailures = 16

// event is something that happened where nobody may wait for the lobby's lock.
type event interface{ isEvent() }

type connectionEnded struct {
	conn *connection
	why  *wire.Refusal // nil if its link just broke
}

type roomEvent struct {
	from *instance
	room.Event
}

func (connectionEnded) isEvent() {}
func (roomEvent) isEvent()       {}

// eventQueue is bounded by the connections, seats and rooms, each of which ends once.
type eventQueue struct {
	mu      sync.Mutex
	pending []event
}

// post queues an event, to be handled soon and in order. It does not wait.
func (l *Lobby) post(e event) {
	l.events.mu.Lock()
	defer l.events.mu.Unlock()
	if l.events.pending = append(l.events.pending, e); len(l.events.pending) == 1 {
		l.Clock.At(l.Clock.Now(), func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.handleEvents()
		})
	}
}

// handleEvents brings the records up to date. Call it before deciding or reporting anything,
// so that the lobby never acts on older facts than a client could know.
func (l *Lobby) handleEvents() {
	l.events.mu.Lock()
	pending := l.events.pending
	l.events.pending = nil
	l.events.mu.Unlock()
	for _, e := range pending {
		switch e := e.(type) {
		case connectionEnded:
			l.connectionEnded(e.conn, e.why)
		case roomEvent:
			l.handleRoomEvent(e.from, e.Event)
		}
	}
}

// routine marks the ends of a connection that are no refusal.
var routine = map[wire.Code]bool{
	wire.CodeQuit: true, wire.CodeShutdown: true, wire.CodeReplaced: true, wire.CodeEnded: true, wire.CodeNoWebRTC: true,
	wire.CodeHandover: true, wire.CodeStandby: true,
}

func (l *Lobby) connectionEnded(c *connection, why *wire.Refusal) {
	l.removeConnection(c)
	if why != nil && !routine[why.Code] {
		l.countRefusal(c.origin.Addr, why)
	}
	s := c.seat
	if s == nil || s.conn != c {
		return
	}
	s.conn, s.heldSince = nil, l.Clock.Now()
	if s.state == occupied && room.Resumable(why) {
		s.state = held
	} else {
		s.state = leaving
	}
	c.toRoom.Load().Ended(why)
}

func (l *Lobby) handleRoomEvent(in *instance, e room.Event) {
	switch e := e.(type) {
	case room.Declined:
		if e.Why.Code != wire.CodeLocked {
			l.retire(in)
		}
		if s := in.find(e.Seat); s != nil {
			l.free(s)
			l.declined(s, e.Why)
		}
	case room.Released:
		if s := in.find(e.Seat); s != nil {
			if e.Kicked != nil {
				l.revoke(s, e.Kicked)
			}
			l.free(s)
		}
	case room.Crashed:
		l.log.crashed("room crashed", e.Cause, e.Stack, "room", in.loggedName())
		if l.closing.Load() != nil && len(l.failures) < maxFailures {
			l.failures = append(l.failures, fmt.Errorf("the rules of room %s panicked: %v", in.Name, e.Cause))
		}
	case room.Ended:
		l.retire(in)
		if e.Why == room.HandedOver { // it happens once, since no room starts afterwards
			l.closing.CompareAndSwap(nil, room.HandedOver) // or a latecomer would start a second game
			close(l.moved)
		}
		if e.Why.Code == wire.CodeEnded { // a player who is away hears the reason too
			for _, s := range in.seats {
				l.revoke(s, e.Why)
			}
		}
	case room.Finished:
		l.finish(in)
	}
}
