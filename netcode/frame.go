package netcode

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/tables"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/schema"
)

// State is where a client's connection stands.
type State int

// The states of a client.
const (
	Connecting   State = iota // no picture yet
	Playing                   // frames show the world
	Reconnecting              // the link is down; frames keep the last picture
	Ended                     // for good; see [Client.Err]
)

// String returns the state in a word.
func (s State) String() string {
	if s < Connecting || s > Ended {
		return "unknown"
	}
	return [...]string{"connecting", "playing", "reconnecting", "ended"}[s]
}

// Frame is what to draw now. Its slices belong to the client and hold until the
// next call of [Client.Frame]; until then the caller may change them.
type Frame[E any] struct {
	State State
	// Time is the render time: the moment of server time that the frame shows. It
	// never runs backwards, unless a replay is wound back or a restarted host is
	// joined anew.
	Time time.Duration
	// Starved says that no snapshot from Time or later has arrived, so the frame
	// is a guess.
	Starved bool
	// Setup is the value that the scene on show was given by [Room.Reset], or nil.
	Setup any
	// Loading is the share, between 0 and 1, of the next scene's set-up that has arrived. It
	// is zero unless a big one is under way.
	Loading float64
	// Entities is in the order of [Room.All]. Angles are from 0 to 2π.
	Entities []Entity[E]
	// Events holds those whose time has come since the last frame, in order.
	Events []Event
	// EventsDropped counts those that are missing since the last frame; see [Rules.Missed]. The
	// host keeps 4 MB for a client that it cannot reach. The client keeps 4 MB while no frames
	// are drawn, and then drops older ones of the type that takes most room, but never the
	// latest of a type.
	EventsDropped int
	// Player is this client's [Player.ID], and Own its avatar or zero.
	Player int
	Own    ID
	// Predicted says that Own is drawn ahead of the rest, by [Game.Move] or [Game.Step].
	Predicted bool
	// Ahead lists, in order, the entities that are drawn wholly or partly as they are
	// predicted.
	Ahead []ID

	tables map[string]*tables.Table // see RowsOf
}

// Get returns the entity with that id, such as Own, or nil if the frame has none.
func (f Frame[E]) Get(id ID) *E {
	i, found := slices.BinarySearchFunc(f.Entities, id, func(e Entity[E], id ID) int { return e.ID.compareSlots(id) })
	if !found || f.Entities[i].ID != id {
		return nil
	}
	return &f.Entities[i].State
}

// Entity is one entity as it is drawn.
type Entity[E any] struct {
	ID    ID
	State E
}

// Event is something that the rules sent.
type Event struct {
	Time  time.Duration // the server time at which it happened
	Value any           // of one of the types in [Game.Events]
}

// entitiesOf turns a view into typed entities, reusing the space of into.
func entitiesOf[E any](into []Entity[E], view *timeline.View, fields *schema.Struct[E]) []Entity[E] {
	into = slices.Grow(into[:0], len(view.Slots))[:len(view.Slots)]
	clear(into)
	for i := range view.Slots {
		into[i].ID = ID(view.ID(i))
		fields.StoreBlended(&into[i].State, view.Row(i))
	}
	return into
}
