package client

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Bounds on the events that wait while no frames are drawn. Past them the oldest
// goes that a later one of its type follows, so published state is never lost.
const (
	maxEvents     = 1000
	maxEventBytes = 4 << 20
)

// Event is netcode.Event.
type Event struct {
	Time  time.Duration
	Value any
}

// events holds events until the render time reaches them.
type events struct {
	waiting []waitingEvent
	bytes   int
	ofType  map[string]int
}

type waitingEvent struct {
	Event
	kind    string
	epoch   uint8
	size    int
	overdue bool // from an earlier connection
}

func (e *events) add(from *wire.Payload, value any, size int) {
	if e.ofType == nil {
		e.ofType = map[string]int{}
	}
	e.waiting = append(e.waiting, waitingEvent{Event{wire.TickTime(from.Tick), value}, from.Type, from.Epoch, size, false})
	e.bytes += size
	e.ofType[from.Type]++
	for len(e.waiting) > maxEvents || e.bytes > maxEventBytes {
		i := slices.IndexFunc(e.waiting, func(w waitingEvent) bool { return e.ofType[w.kind] > 1 })
		if i < 0 {
			return
		}
		e.remove(i, i+1)
	}
}

func (e *events) remove(from, to int) {
	for _, w := range e.waiting[from:to] {
		e.bytes -= w.size
		e.ofType[w.kind]--
	}
	e.waiting = slices.Delete(e.waiting, from, to)
}

// expedite makes all that wait due, since the epochs of a new connection may be
// those of another room.
func (e *events) expedite() {
	for i := range e.waiting {
		e.waiting[i].overdue = true
	}
}

// due appends the events up to render time t. Those of an epoch that is not on
// screen yet wait for it.
func (e *events) due(into []Event, t time.Duration, epoch uint8) []Event {
	n := 0
	for _, w := range e.waiting {
		if !w.overdue && (w.Time > t || int8(w.epoch-epoch) > 0 && t-w.Time < time.Second) {
			break
		}
		into = append(into, w.Event)
		n++
	}
	e.remove(0, n)
	return into
}
