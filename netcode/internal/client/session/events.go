package session

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxEventBytes bounds the events that wait for a frame, by the size of their lines and eventCost for each.
	maxEventBytes = 4 << 20
	eventCost     = 32
	// epochWait is how long an event of a later epoch waits for the picture to get there.
	epochWait = time.Second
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
	dropped int // since the last frame

	received   int64 // the position in the seat's stream: how many numbered messages have arrived
	overflowed bool  // events have been dropped here, and the host has not been told
}

type waitingEvent struct {
	Event
	kind     string
	epoch    uint8
	size     int
	overdue  bool  // from an earlier connection
	position int64 // the one before it
	missed   int   // if not 0, it is no event, but stands for that many
}

// shown is the position up to which frames have handed out the events.
func (e *events) shown() int64 {
	if len(e.waiting) > 0 {
		return e.waiting[0].position
	}
	return e.received
}

// restart goes on at a position that has nothing to do with the events that wait.
func (e *events) restart(position int64) {
	e.received = position
	for i := range e.waiting {
		e.waiting[i].position = position
	}
}

func (e *events) add(from *wire.Payload, at time.Duration, value any, size int) {
	e.push(waitingEvent{Event: Event{at, value}, kind: from.Type, epoch: from.Epoch, size: size})
}

// addGap notes that so many events are missing here.
func (e *events) addGap(missed int) { e.push(waitingEvent{missed: missed, overdue: true}) }

func (e *events) push(w waitingEvent) {
	w.position, w.size = e.received, w.size+eventCost
	e.waiting, e.bytes = append(e.waiting, w), e.bytes+w.size
	if e.bytes > maxEventBytes {
		e.shed()
	}
}

// shed drops the older half of the type that takes most room. A flood of effects thus costs
// no line of chat, and the latest of each type, which may be published state, always stays.
func (e *events) shed() {
	bytes, count, heaviest := map[string]int{}, map[string]int{}, ""
	for _, w := range e.waiting {
		bytes[w.kind] += w.size
		if count[w.kind]++; count[w.kind] > 1 && bytes[w.kind] > bytes[heaviest] {
			heaviest = w.kind
		}
	}
	left := count[heaviest] / 2
	e.overflowed = true
	e.waiting = slices.DeleteFunc(e.waiting, func(w waitingEvent) bool {
		if w.kind != heaviest || left == 0 {
			return false
		}
		left--
		e.dropped += max(w.missed, 1)
		e.bytes -= w.size
		return true
	})
}

// expedite makes all that wait due, since the times and epochs of a new connection may be
// those of another room.
func (e *events) expedite() {
	for i := range e.waiting {
		e.waiting[i].overdue = true
	}
}

// deliver moves the events up to render time t into the picture. Those of an epoch that is
// not on screen yet wait for it.
func (e *events) deliver(p *Picture, t time.Duration) {
	n := 0
	for _, w := range e.waiting {
		if !w.overdue && (w.Time > t || int8(w.epoch-p.Epoch) > 0 && t-w.Time < epochWait) {
			break
		}
		if e.dropped += w.missed; w.missed == 0 {
			p.Events = append(p.Events, w.Event)
		}
		e.bytes -= w.size
		n++
	}
	e.waiting = slices.Delete(e.waiting, 0, n)
	p.EventsDropped, e.dropped = e.dropped, 0
}
