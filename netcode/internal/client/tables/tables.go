// Package tables is a client's copy of a room's tables. Rows wait until the picture reaches the tick
// in which they were set.
package tables

import (
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Table is the rows of one type, as of the last frame.
type Table struct {
	Rows map[string]Row
	// Changed holds the keys that were set or deleted in that frame, in order.
	Changed []string
}

// Row is a value of a table's type.
type Row struct {
	Value      any
	connection int // that brought it
}

// Change is news of one row. The zero Change says that a connection has brought every row.
type Change struct {
	Type, Key string
	Value     any // nil if the row is gone
	Size      int // its bytes on the wire
	Time      time.Duration
	Epoch     uint8
}

type name struct{ table, key string }

// Tables is all of them. A game reads Shown between frames with no lock, so only Advance changes it.
// The zero value has none.
type Tables struct {
	Shown map[string]*Table // by type

	epoch      uint8 // of Shown
	connection int
	waiting    []Change

	// The size of each row that the host has last told of, in its latest epoch.
	sizes     map[name]int
	bytes     int
	sizeEpoch uint8
	backlog   int // bytes that wait
}

// Connect starts on a new connection, which brings all rows again.
func (t *Tables) Connect() {
	t.connection++
	t.waiting, t.backlog, t.sizes, t.bytes = nil, 0, nil, 0
}

var errTooMany = fmt.Errorf("%w: its tables are larger than the limit", wire.ErrMalformed)

// Add queues a change.
func (t *Tables) Add(c Change) error {
	if c.Type != "" {
		if t.sizes == nil || c.Epoch != t.sizeEpoch {
			t.sizes, t.bytes, t.sizeEpoch = map[name]int{}, 0, c.Epoch
		}
		row := name{c.Type, c.Key}
		t.bytes -= t.sizes[row]
		if delete(t.sizes, row); c.Value != nil {
			t.sizes[row], t.bytes = c.Size, t.bytes+c.Size
		}
	}
	// A row's end may come after the row that took its place, so there is room to spare.
	if len(t.sizes) > 2*wire.MaxRows || t.bytes > 4*wire.MaxRowBytes {
		return errTooMany
	}
	t.waiting, t.backlog = append(t.waiting, c), t.backlog+c.Size
	if len(t.waiting) > 2*len(t.sizes)+1024 || t.backlog > 2*t.bytes+wire.MaxEvent {
		t.compact()
	}
	return nil
}

// compact keeps, for a client that draws no frames, only the changes that will count.
func (t *Tables) compact() {
	last := map[name]int{}
	for i, c := range t.waiting {
		last[name{c.Type, c.Key}] = i
	}
	kept := t.waiting[:0]
	t.backlog = 0
	for i, c := range t.waiting {
		_, shown := t.table(c.Type).Rows[c.Key]
		if last[name{c.Type, c.Key}] == i && (c.Type == "" || c.Epoch == t.sizeEpoch && (c.Value != nil || shown)) {
			kept, t.backlog = append(kept, c), t.backlog+c.Size
		}
	}
	clear(t.waiting[len(kept):])
	t.waiting = kept
}

func (t *Tables) table(of string) *Table {
	if table := t.Shown[of]; table != nil {
		return table
	}
	return &Table{}
}

// BeginFrame forgets what the last frame changed.
func (t *Tables) BeginFrame() {
	for _, table := range t.Shown {
		table.Changed = table.Changed[:0]
	}
}

// Advance applies the changes up to the moment that a frame shows.
func (t *Tables) Advance(render time.Duration, epoch uint8) {
	if epoch != t.epoch {
		t.epoch = epoch
		t.deleteIf(func(Row) bool { return true })
	}
	n := 0
	for ; n < len(t.waiting); n++ {
		c := &t.waiting[n]
		if c.Type != "" && (int8(c.Epoch-epoch) > 0 || c.Epoch == epoch && c.Time > render) {
			break
		}
		if t.backlog -= c.Size; c.Type == "" {
			t.deleteIf(func(row Row) bool { return row.connection != t.connection })
		} else if c.Epoch == epoch {
			t.apply(c)
		}
	}
	t.waiting = slices.Delete(t.waiting, 0, n)
	for _, table := range t.Shown {
		slices.Sort(table.Changed)
		table.Changed = slices.Compact(table.Changed)
	}
}

func (t *Tables) apply(c *Change) {
	table := t.table(c.Type)
	_, had := table.Rows[c.Key]
	switch {
	case c.Value == nil && !had:
		return
	case c.Value == nil:
		delete(table.Rows, c.Key)
	case table.Rows == nil:
		if t.Shown == nil {
			t.Shown = map[string]*Table{}
		}
		t.Shown[c.Type], table.Rows = table, map[string]Row{}
		fallthrough
	default:
		table.Rows[c.Key] = Row{c.Value, t.connection}
	}
	table.Changed = append(table.Changed, c.Key)
}

func (t *Tables) deleteIf(gone func(Row) bool) {
	for _, table := range t.Shown {
		for key, row := range table.Rows {
			if gone(row) {
				delete(table.Rows, key)
				table.Changed = append(table.Changed, key)
			}
		}
	}
}
