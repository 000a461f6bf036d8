package room

import (
	"maps"
	"slices"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// Checkpoint returns one with all that the room knows, for its World to complete. Its seats are
// those that are returned, in the same order.
func (r *Room) Checkpoint() (*checkpoint.Checkpoint, []*Seat) {
	c := &checkpoint.Checkpoint{
		TickRate: r.game.Ticks, Tick: r.simulated, Epoch: r.epoch, Locked: r.locked.Load(),
		Generations: slices.Clone(r.Slots.generation), Fields: r.game.Entity, Setup: r.setup,
	}
	for slot, used := range r.Slots.used {
		if used {
			c.Slots = append(c.Slots, slot)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.published)) {
		c.Published = append(c.Published, r.published[name])
	}
	seats := slices.DeleteFunc(slices.Clone(r.seats), func(s *Seat) bool { return s.Spectator })
	for _, s := range seats {
		saved := checkpoint.Seat{ID: s.ID, Name: s.Name, Account: s.Account, Yields: s.Yields}
		if !s.gone { // one who has been kicked leaves in the restored room's first tick
			saved.Events, saved.Commands = s.sender.Positions()
		} else {
			saved.Account = ""
		}
		c.Seats = append(c.Seats, saved)
	}
	return c, seats
}

// restore takes the room's own part of a checkpoint, before its first tick. All players are away.
func (r *Room) restore(c *checkpoint.Checkpoint) {
	r.shift, r.tick, r.simulated, r.source.Tick = c.Tick-r.tick, c.Tick, c.Tick, c.Tick
	r.epoch, r.setup, r.published = c.Epoch, c.Setup, map[string]wire.Payload{}
	r.source.Reset(c.Epoch, c.Setup)
	for _, value := range c.Published {
		r.Publish(value)
	}
	if c.Bequest != nil {
		r.succession.term, r.succession.rewound = c.Bequest.Term, !c.Bequest.Final
	}
	r.locked.Store(c.Locked)
	r.Slots.restore(c, r.Rewound())
	for _, s := range c.Seats {
		r.seats = append(r.seats, &Seat{
			Terms: Terms{WantedName: s.Name, Account: s.Account, Yields: s.Yields}, ID: s.ID, Name: s.Name, Token: s.Ticket,
			hasToken: true, saved: s.Ticket == "", awaySince: r.game.Clock.Now(), sender: stream.Inherit(s.Events, s.Commands),
		})
	}
}

// RestoredSeats returns the seats of Options.Restore, in its order. Call it before the first tick.
func (r *Room) RestoredSeats() []*Seat { return r.seats }

// Rewound reports whether the room was handed over from a moment before its last host's end.
func (r *Room) Rewound() bool { return r.succession.rewound }
