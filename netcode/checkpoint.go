package netcode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/natefinch/atomic"

	"example.com/hindsight/netcode/internal/checkpoint"
)

// Checkpoint is a room at one tick: its entities with their IDs and the unrounded values of the fields
// that are sent, its set-up and grid, what is published, its tables, its players, its time, and what
// [Rules.Save] returned. It never changes, and is safe for concurrent use. Start a room from one by
// [ServerOptions.Checkpoint] or [RoomOptions.Checkpoint].
type Checkpoint struct{ value func() *checkpoint.Checkpoint }

// Checkpoint takes one. That only copies memory, so leave [Checkpoint.WriteFile] to another goroutine,
// or to [Rules.Close].
func (r *Room[E, I]) Checkpoint() *Checkpoint { return &Checkpoint{sync.OnceValue(r.checkpoint())} }

// checkpoint copies the room, and returns the function that makes a checkpoint of that on any goroutine.
func (r *Room[E, I]) checkpoint() func() *checkpoint.Checkpoint {
	var data json.RawMessage
	if r.rules.Save != nil {
		var err error
		if data, err = json.Marshal(r.rules.Save()); err != nil {
			panic(fmt.Errorf("netcode: cannot keep what Rules.Save returned: %w", err))
		}
	}
	c, seats := r.core.Checkpoint()
	c.Game, c.Joined, c.Data = r.game.name, r.joined, data
	for i, seat := range seats {
		p := r.bySeat[seat]
		c.Seats[i].Serial, c.Seats[i].Body, c.Seats[i].Vehicle = p.serial, int32(p.body), int32(p.vehicle)
	}
	for slot, o := range r.owned {
		if id, e := r.inSlot(slot); e == o.entity {
			if i := slices.Index(seats, o.player.seat); i >= 0 {
				c.Seats[i].Owns = append(c.Seats[i].Owns, int32(id))
			}
		}
	}
	if r.cells.Grid != nil {
		c.Chunks = r.cells.Share()
	}
	entities, rows := make([]E, len(c.Slots)), make([]*row, 0, r.rows.count)
	for i, slot := range c.Slots {
		entities[i] = *r.entities[slot]
	}
	for _, table := range r.rows.byTable {
		for _, row := range table {
			rows = append(rows, row)
		}
	}

	return func() *checkpoint.Checkpoint {
		width := len(c.Fields)
		c.Values, c.Rows = make([]float64, width*len(entities)), map[checkpoint.RowName]checkpoint.Row{}
		for i := range entities {
			r.game.entity.LoadExact(c.Values[i*width:], &entities[i])
		}
		for _, row := range rows {
			c.Rows[checkpoint.RowName{Table: row.Type, Key: row.Key}] = checkpoint.Row{
				Value: row.Value, Everyone: row.to.everyone, Players: row.to.players, Entity: int32(row.to.entity),
			}
		}
		for i := range c.Seats {
			slices.Sort(c.Seats[i].Owns)
		}
		return c
	}
}

// WriteFile saves the checkpoint in a file that only its user can read. It replaces an earlier file
// at once, so a crash leaves the old one or the new.
func (c *Checkpoint) WriteFile(path string) error {
	encoded, err := checkpoint.Encode(c.value(), nil, checkpoint.MaxBytes)
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(encoded))
	}
	if err != nil {
		return fmt.Errorf("netcode: cannot save the game: %w", err)
	}
	return nil
}

// ReadCheckpoint reads a file of [Checkpoint.WriteFile]. Its error matches [os.ErrNotExist] if there is
// none, and else says whether the file is cut off, damaged, of a newer format or no saved game at all.
func ReadCheckpoint(path string) (*Checkpoint, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("netcode: cannot load the game: %w", err)
	}
	defer file.Close()
	var c *checkpoint.Checkpoint
	encoded, err := io.ReadAll(io.LimitReader(file, checkpoint.MaxBytes))
	if err == nil {
		c, err = checkpoint.Decode(encoded, nil, checkpoint.MaxBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("netcode: cannot load %s: %w", path, err)
	}
	return &Checkpoint{func() *checkpoint.Checkpoint { return c }}, nil
}
