// Package checkpoint is all of a room at one tick, and its bytes. Written to a file it is a saved
// game, and sent to an heir it lets the game outlive its host. docs/protocol.md gives the format.
package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// Checkpoint never changes once it is whole.
type Checkpoint struct {
	Game     string     `json:"game"`
	TickRate wire.Ticks `json:"tickRate,omitempty"`
	Tick     int64      `json:"tick"`
	Epoch    uint8      `json:"epoch"`
	Locked   bool       `json:"locked,omitempty"`

	// Generations has that of each slot's latest entity, and Slots those that are in use, ascending.
	Generations []int32 `json:"generations"`
	Slots       []int   `json:"slots"`
	// Values has a row for each of Slots, with the unrounded value of each of Fields.
	Fields []wire.Field `json:"fields"`
	Values []float64    `json:"-"`

	Setup     wire.Payload    `json:"setup"`
	Published []wire.Payload  `json:"published,omitempty"`
	Rows      map[RowName]Row `json:"-"`
	Chunks    []*tiles.Chunk  `json:"-"` // of the set-up's grid

	Seats  []Seat `json:"seats,omitempty"`
	Joined int    `json:"joined"` // the last Serial

	Data json.RawMessage `json:"data,omitempty"` // the rules' own

	// Bequest is nil but in a checkpoint for an heir.
	Bequest *Bequest `json:"bequest,omitempty"`
}

// Bequest is what only an heir is told.
type Bequest struct {
	Term int `json:"term"` // that the heir's will be
	// Voters holds the tickets of all who play or watch from other machines than the host's.
	Voters []string `json:"voters"`
	// Final says that the host has stopped at this tick.
	Final bool `json:"final,omitempty"`
	// Deed lets the heir take over the host's invitation.
	Deed []byte `json:"deed,omitempty"`
}

// RowName names a row of a table.
type RowName struct {
	Table string `json:"table"`
	Key   string `json:"key"`
}

// Row is its value, and its audience.
type Row struct {
	Value    json.RawMessage `json:"value,omitempty"`
	Everyone bool            `json:"everyone,omitempty"`
	Players  []int           `json:"players,omitempty"` // by Serial
	Entity   int32           `json:"entity,omitempty"`
}

// Seat is a player. It has no address, and no token that its host would take.
type Seat struct {
	ID      int    `json:"id"`
	Serial  int    `json:"serial"`
	Name    string `json:"name"`
	Account string `json:"account,omitempty"`
	Yields  bool   `json:"yields,omitempty"`
	Ticket  string `json:"ticket,omitempty"` // see wire.Heir
	// Events and Commands are its positions in its two streams.
	Events   int64 `json:"events,omitempty"`
	Commands int64 `json:"commands,omitempty"`

	Body    int32   `json:"body,omitempty"`
	Vehicle int32   `json:"vehicle,omitempty"`
	Owns    []int32 `json:"owns,omitempty"`
}

// maxSeats is that of any room.
const maxSeats = 1024

// check finds what a room could not start from, as far as that does not depend on the game's types.
func (c *Checkpoint) check() error {
	switch {
	case !c.TickRate.Valid() || !c.TickRate.Reaches(c.Tick):
		return errors.New("its time is impossible")
	case !wire.ValidEntity(c.Fields) || len(c.Values) != len(c.Slots)*len(c.Fields):
		return errors.New("its entities do not fit their fields")
	case len(c.Generations) > wire.MaxEntities || len(c.Seats) > maxSeats || len(c.Rows) > wire.MaxRows:
		return errors.New("it has more entities, seats or rows than a room can")
	case c.Joined < 0 || c.Joined > 1<<40:
		return errors.New("its count of players is impossible")
	}
	for _, generation := range c.Generations {
		if !snapshot.ValidGeneration(generation) {
			return errors.New("an entity has an impossible ID")
		}
	}
	last := -1
	for _, slot := range c.Slots {
		if slot <= last || slot >= len(c.Generations) {
			return errors.New("its entities are out of order")
		}
		last = slot
	}
	taken := map[any]bool{}
	twice := func(what string, value any) bool {
		key := [2]any{what, value}
		defer func() { taken[key] = true }()
		return value != "" && taken[key]
	}
	for _, s := range c.Seats {
		if s.ID < 1 || s.ID > maxSeats || s.Serial < 1 || s.Serial > c.Joined || !wire.ValidTick(s.Events) || !wire.ValidTick(s.Commands) ||
			s.Name == "" || s.Name != wire.CleanText(s.Name, wire.MaxName) ||
			twice("id", s.ID) || twice("serial", s.Serial) || twice("account", s.Account) || twice("ticket", s.Ticket) {
			return fmt.Errorf("its seat %d makes no sense", s.ID)
		}
	}
	return nil
}
