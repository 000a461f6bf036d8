package netcode

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"

	"example.com/hindsight/netcode/internal/client/tables"
	"example.com/hindsight/netcode/internal/wire"
)

// Table is a room's values of type V, by key: inventories by account, say, or chests by number.
// Only rows that change travel, and only to their [Audience]. As with [Room.Publish], a newer value
// replaces one that has not left yet, and those who join or come back get the current ones.
// [Room.Reset] empties it. Use it from the room's rules alone.
type Table[V any] struct {
	rows *roomRows
	name string
}

// TableOf returns the room's table for V, which is one of the types in [Game.Events]. It panics
// if it is not.
func TableOf[V, E, I any](r *Room[E, I]) Table[V] { return Table[V]{&r.rows, r.encode(*new(V)).Type} }

// Audience is who is sent a row. Nothing of it reaches the others. The zero value is nobody.
type Audience struct {
	everyone bool
	players  []int // by Player.Serial
	entity   ID
}

// Everyone is all players and spectators.
func Everyone() Audience { return Audience{everyone: true} }

// Only is those players, until they leave.
func Only[I any](players ...*Player[I]) Audience {
	var a Audience
	for _, p := range players {
		a.players = append(a.players, p.serial)
	}
	return a
}

// Seeing is those to whom an entity is visible, from moment to moment, until it is removed.
func Seeing(entity ID) Audience { return Audience{entity: entity} }

// Set stores a copy of value. It fails, and changes nothing, for a key that is not UTF-8 or over 256
// bytes, for a value over 256 kB, and past 65,536 rows or 64 MB in all of the room's tables.
func (t Table[V]) Set(key string, value V, to Audience) error {
	if len(key) > wire.MaxKey || !utf8.ValidString(key) {
		return fmt.Errorf("netcode: the key of a row must be UTF-8, of at most %d bytes", wire.MaxKey)
	}
	const keyRoom = 6 * wire.MaxKey // JSON may escape each byte
	payload, err := t.rows.types.Encode(value, wire.MaxEvent-keyRoom)
	if payload.Key = key; err == nil {
		err = t.rows.set(payload, to)
	}
	if err != nil {
		return fmt.Errorf("netcode: cannot set the row %q: %w", key, err)
	}
	return nil
}

// Get returns a copy of a row. Changing it changes nothing until it is Set.
func (t Table[V]) Get(key string) (value V, ok bool) {
	if row := t.rows.byTable[t.name][key]; row != nil {
		decoded, _ := t.rows.types.Decode(row.Payload) // it was encoded from a V
		value, ok = decoded.(V)
	}
	return value, ok
}

// Delete removes a row, if it is there.
func (t Table[V]) Delete(key string) { t.rows.delete(t.name, key) }

// All yields copies of the rows, in the order of their keys. The loop may set and delete.
func (t Table[V]) All() iter.Seq2[string, V] { return inOrder(t.rows.byTable[t.name], t.Get) }

func inOrder[V, R any](rows map[string]R, get func(string) (V, bool)) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			if value, ok := get(key); ok && !yield(key, value) {
				return
			}
		}
	}
}

// Rows is a [Table] as one client may see it, at the moment that a frame shows. It holds until the
// client's next frame. Do not change the lists and maps in its values.
type Rows[V any] struct{ table tables.Table }

// RowsOf returns a frame's rows of type V.
//
//	bag, ok := netcode.RowsOf[Bag](frame).Get(name)
func RowsOf[V, E any](f Frame[E]) (rows Rows[V]) {
	if table := f.tables[reflect.TypeFor[V]().Name()]; table != nil {
		rows.table = *table
	}
	return rows
}

// Get returns a row.
func (r Rows[V]) Get(key string) (value V, ok bool) {
	value, ok = r.table.Rows[key].Value.(V)
	return value, ok
}

// Len is the number of rows.
func (r Rows[V]) Len() int { return len(r.table.Rows) }

// All yields the rows in the order of their keys.
func (r Rows[V]) All() iter.Seq2[string, V] { return inOrder(r.table.Rows, r.Get) }

// Changed returns, in order, the keys of the rows that have come, changed or gone since the last frame.
// After a reconnection those are all.
func (r Rows[V]) Changed() []string { return r.table.Changed }
