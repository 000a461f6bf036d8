package netcode

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// Restored reports whether the room has started from a [Checkpoint], or has been handed over. If so it
// decodes what [Rules.Save] returned into saved, unless that is nil, and panics if it does not fit.
//
// Ask in the function that makes the rules. The world is then there already, so do not build it again.
// So are the players, who are all away: each gets Back or Leave, and no Join. [Player.Identity] is nil
// until Back. Those of a saved game come back by their [JoinRequest.Account], for which their seats wait
// until a newcomer finds no other; guests leave in the first tick.
func (r *Room[E, I]) Restored(saved any) bool {
	c := r.core.Restore
	if c != nil && saved != nil && len(c.Data) > 0 {
		if err := json.Unmarshal(c.Data, saved); err != nil {
			panic(fmt.Errorf("netcode: what Rules.Save returned does not fit a %T: %w", saved, err))
		}
	}
	return c != nil
}

// Rewound reports whether the room was handed over by a crash, and so goes on from up to 1.5 seconds
// before that. What happened since is undone within the room, but not elsewhere, as in a database.
func (r *Room[E, I]) Rewound() bool { return r.core.Rewound() }

// admit returns a checkpoint, which may be nil, as a room of this game can start from it. Its values
// are encoded anew, since the game's types may have gained fields.
func (g *contract[E, I]) admit(c *checkpoint.Checkpoint, seats int) (_ *checkpoint.Checkpoint, err error) {
	switch {
	case c == nil:
		return nil, nil
	case c.Game != g.name:
		return nil, fmt.Errorf("it is of the game %q, not %q", CleanText(c.Game, maxAbout), g.name)
	case c.TickRate.PerSecond() != g.ticks.PerSecond():
		return nil, fmt.Errorf("it has %d ticks a second, and the game %d", c.TickRate.PerSecond(), g.ticks.PerSecond())
	case slices.ContainsFunc(c.Seats, func(s checkpoint.Seat) bool { return s.ID > seats }):
		return nil, fmt.Errorf("it has more seats than the room's %d", seats)
	}
	renew := func(p wire.Payload) wire.Payload {
		value, failed := g.events.Decode(p)
		renewed := wire.Payload{}
		if failed == nil {
			renewed, failed = g.events.Encode(value, wire.MaxEvent)
		}
		if failed != nil && err == nil {
			err = fmt.Errorf("its %s: %w", CleanText(p.Type, maxAbout), failed)
		}
		return renewed
	}
	admitted := *c
	admitted.Published, admitted.Rows = nil, map[checkpoint.RowName]checkpoint.Row{}
	if c.Setup.Type != "" {
		admitted.Setup = renew(c.Setup)
	}
	for _, value := range c.Published {
		admitted.Published = append(admitted.Published, renew(value))
	}
	for name, row := range c.Rows {
		row.Value = renew(wire.Payload{Type: name.Table, Value: row.Value}).Value
		admitted.Rows[name] = row
	}
	if err == nil {
		_, err = g.gridOf(&admitted)
	}
	return &admitted, err
}

// admitSaved is admit for a checkpoint that a game has given as an option.
func (g *contract[E, I]) admitSaved(saved *Checkpoint, seats int) (*checkpoint.Checkpoint, error) {
	if saved == nil {
		return nil, nil
	}
	c, err := g.admit(saved.value(), seats)
	if err != nil {
		return nil, fmt.Errorf("netcode: cannot start from the checkpoint: %w", err)
	}
	return c, nil
}

// gridOf returns a new grid with a checkpoint's cells, or nil if its set-up has none.
func (g *contract[E, I]) gridOf(c *checkpoint.Checkpoint) (*Grid, error) {
	setup, _ := g.events.Decode(c.Setup) // it is nil for no set-up
	if size := tiles.Of(setup); size != nil {
		return tiles.Restore(size, c.Chunks)
	}
	return nil, nil
}

// restore gives the room the typed part of a checkpoint that has been admitted.
func (r *Room[E, I]) restore(c *checkpoint.Checkpoint) {
	grid, _ := r.game.gridOf(c)
	_ = r.useSetup(c.Setup, grid)
	layout, width := r.game.entity.Rebind(c.Fields), len(c.Fields)
	for i, slot := range c.Slots {
		r.entities = append(append(r.entities, make([]*E, slot-len(r.entities))...), new(E))
		layout.StoreExact(r.entities[slot], c.Values[i*width:])
	}
	for name, row := range c.Rows {
		value := wire.Payload{Type: name.Table, Key: name.Key, Value: row.Value}
		if err := r.rows.set(value, Audience{row.Everyone, row.Players, ID(row.Entity)}); err != nil {
			panic(fmt.Errorf("netcode: cannot restore the tables: %w", err))
		}
	}
	for i, seat := range r.core.RestoredSeats() {
		p := r.addPlayer(seat, c.Seats[i].Serial)
		p.control(ID(c.Seats[i].Body), ID(c.Seats[i].Vehicle))
		for _, id := range c.Seats[i].Owns {
			r.SetOwner(ID(id), p)
		}
	}
	if r.joined = c.Joined; r.Rewound() {
		r.joined += maxSeats // past those who joined in the time that was lost
	}
}
