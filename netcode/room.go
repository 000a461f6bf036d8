package netcode

import (
	"fmt"
	"iter"
	"time"

	"example.com/hindsight/netcode/internal/server/interest"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// Room is one world and its players. Use it only from the function that makes
// its [Rules], which may already spawn and publish, and from those rules. Other
// goroutines go through [Room.Post].
type Room[E, I any] struct {
	game       *contract[E, I]
	core       *room.Room
	rules      Rules[E, I]
	entities   []*E // by slot; nil where free
	players    []*Player[I]
	spectators []*Player[I]
	joined     int // players and spectators, ever
	bySeat     map[*room.Seat]*Player[I]
	setup      any
	cells      tiles.Host // the set-up's grid, if it has one
	rows       roomRows
	stepper    *stepper[E, I]
	roundings  []*rounded[E] // by slot; nil until needed

	owned map[int]ownership[E, I] // by slot
	// Since the last snapshot:
	removals      map[int]*removal[E, I] // by slot
	avatarRemoved bool

	grid       interest.Grid // for Rules.Interest
	gridFilled bool          // for the snapshot that is being sent
}

// Name is the room's name: "1", "2" and so on, or what [Server.OpenRoom] returned.
func (r *Room[E, I]) Name() string { return r.core.Name }

// Time is the server time of this tick, on the scale of [Frame.Time]. It skips
// ahead after the host has stalled, so count ticks to time a round.
func (r *Room[E, I]) Time() time.Duration { return r.core.Time() }

// Players returns the players in the order in which they joined, those who are
// away included. Do not change the slice.
func (r *Room[E, I]) Players() []*Player[I] { return r.players }

// Spectators is [Room.Players] for those who watch.
func (r *Room[E, I]) Spectators() []*Player[I] { return r.spectators }

// everyone yields the players, and then the spectators.
func (r *Room[E, I]) everyone(yield func(*Player[I]) bool) {
	for _, group := range [...][]*Player[I]{r.players, r.spectators} {
		for _, p := range group {
			if !yield(p) {
				return
			}
		}
	}
}

// Setup is the value given to [Room.Reset], as [Game.Move] gets it, or nil.
func (r *Room[E, I]) Setup() any { return r.setup }

// Spawn adds an entity. Change it through the returned pointer, which holds until
// the entity is removed, and every player sees that. Spawn panics if the room holds
// [MaxEntities] already, or has used up its IDs.
func (r *Room[E, I]) Spawn(e E) (ID, *E) {
	slot, ok := r.core.Slots.Take(r.Time())
	if !ok {
		panic(fmt.Sprintf("netcode: a room holds at most %d entities at once, and 2^30 in its life", MaxEntities))
	}
	if slot == len(r.entities) {
		r.entities = append(r.entities, nil)
	}
	r.entities[slot] = &e
	return ID(r.core.Slots.ID(slot)), &e
}

// Get returns an entity, or nil if there is none with that id.
func (r *Room[E, I]) Get(id ID) *E {
	if held, e := r.inSlot(id.slot()); held == id {
		return e
	}
	return nil
}

// inSlot returns the entity in a slot, or zero and nil.
func (r *Room[E, I]) inSlot(slot int) (ID, *E) {
	if slot < 0 || slot >= len(r.entities) || r.entities[slot] == nil {
		return 0, nil
	}
	return ID(r.core.Slots.ID(slot)), r.entities[slot]
}

// All yields each entity. They keep their order, in which a new one may take the place of one
// that was removed. The loop may spawn and remove.
func (r *Room[E, I]) All() iter.Seq2[ID, *E] {
	return func(yield func(ID, *E) bool) {
		for slot := range len(r.entities) {
			if id, e := r.inSlot(slot); e != nil && !yield(id, e) {
				return
			}
		}
	}
}

// Remove takes an entity out of the world, if it is there. If it was spawned or
// changed since the last snapshot, the next one still shows it as it is now.
func (r *Room[E, I]) Remove(id ID) {
	e := r.Get(id)
	if e == nil {
		return
	}
	removed := &removal[E, I]{entity: e, last: *e}
	for _, p := range r.players {
		if p.controls(id) {
			removed.owner, r.avatarRemoved = p, true
		}
	}
	r.removals[id.slot()] = removed
	r.core.Slots.KeepLastStep(id.slot())
	r.remove(id)
}

// remove is Remove without the last step.
func (r *Room[E, I]) remove(id ID) {
	if r.Get(id) == nil {
		return
	}
	r.rows.orphan(id)
	r.entities[id.slot()] = nil
	r.core.Slots.Free(id.slot(), r.Time())
	for _, p := range r.players {
		if p.controls(id) {
			p.control(p.body, p.vehicle)
		}
	}
}

// Teleport says that an entity jumped in this tick, so that no client draws it
// on the way, even one that misses this snapshot.
func (r *Room[E, I]) Teleport(id ID) {
	if r.Get(id) != nil {
		r.core.Slots.Teleport(id.slot())
	}
}

// Reset begins a new scene: it removes all entities, empties the tables, and forgets what was
// published with [Room.Publish]. Players stay. setup, which is nil or a value of
// one of the types in [Game.Events], reaches them as [Frame.Setup] together with
// the new world. It is a frozen copy, but for a [Grid] in it: later changes reach nobody.
func (r *Room[E, I]) Reset(setup any) {
	var payload wire.Payload
	if setup != nil {
		payload = r.encode(setup)
	}
	if err := r.useSetup(payload, tiles.Of(setup)); err != nil {
		panic(fmt.Errorf("netcode: cannot use the set-up: %w", err))
	}
	r.entities = nil
	r.rows.reset()
	for p := range r.everyone {
		p.sight, p.reach = interest.Sight{}, tiles.Reach{}
		p.SetAvatar(0)
	}
	r.core.Reset(payload)
}

// useSetup takes a set-up as it travels, which is how both ends of Move get it, with its grid or nil.
func (r *Room[E, I]) useSetup(payload wire.Payload, grid *Grid) (err error) {
	r.setup, _ = r.game.events.Decode(payload) // it is nil for no set-up
	if r.cells, err = tiles.HostOf(grid); grid != nil {
		r.setup = tiles.With(r.setup, grid)
	}
	return err
}

// Kick ends a player's connection with [ErrKicked] and the given reason.
// [Rules.Leave] or [Rules.Unwatch] follows by the next tick. One who is kicked during
// [Rules.Join] or [Rules.Watch] is sent nothing but the reason. The player may join
// anew: to ban, refuse its [Player.Identity] there or in [ServerOptions.Admit].
func (r *Room[E, I]) Kick(p *Player[I], reason string) { r.core.Kick(p.seat, reason) }
