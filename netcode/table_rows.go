package netcode

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"

	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// roomRows is the rows of all of a room's tables. It sends each to its audience, and tells a player
// who drops out of that audience that the row is gone.
type roomRows struct {
	types   schema.Types
	core    *room.Room
	readers iter.Seq[*reader]
	sees    func(*reader, ID) bool // false for an entity that is gone

	byTable      map[string]map[string]*row
	count, bytes int
	// bySlot holds the rows for those who see an entity, and watched the same slots as a set.
	bySlot  map[int][]*row
	watched snapshot.Set
}

// row never changes.
type row struct {
	wire.Payload
	to      Audience
	message *stream.Message
}

func (r *row) size() int { return len(r.Key) + len(r.Value) }

// reader is a player or a spectator, as tables know them.
type reader struct {
	seat   *room.Seat
	serial int
	// inSight holds those watched slots whose rows it is sent.
	inSight snapshot.Set
}

func (p *reader) reads(r *row) bool {
	return r != nil && (r.to.everyone || slices.Contains(r.to.players, p.serial) || r.to.entity != 0 && p.inSight.Has(r.to.entity.slot()))
}

func (t *roomRows) reset() {
	t.byTable, t.bySlot, t.count, t.bytes = map[string]map[string]*row{}, map[int][]*row{}, 0, 0
	t.watched.Reset(wire.MaxEntities)
}

func (t *roomRows) set(value wire.Payload, to Audience) error {
	if to.entity != 0 && !t.sees(nil, to.entity) {
		to.entity = 0
	}
	old, next := t.byTable[value.Type][value.Key], &row{Payload: value, to: to}
	count, size := t.count+1, t.bytes+next.size()
	if old != nil {
		count, size = count-1, size-old.size()
	}
	if count > wire.MaxRows || size > wire.MaxRowBytes {
		return fmt.Errorf("a room's tables hold at most %d rows, and %d MB", wire.MaxRows, wire.MaxRowBytes>>20)
	}
	if old != nil && bytes.Equal(old.Value, value.Value) {
		next.message = old.message
	} else {
		next.message = t.core.Source().Row(value)
	}
	if t.byTable[value.Type] == nil {
		t.byTable[value.Type] = map[string]*row{}
	}
	t.byTable[value.Type][value.Key], t.count, t.bytes = next, count, size
	t.replace(old, next)
	return nil
}

func (t *roomRows) delete(table, key string) {
	if old := t.byTable[table][key]; old != nil {
		delete(t.byTable[table], key)
		t.count, t.bytes = t.count-1, t.bytes-old.size()
		t.replace(old, nil)
	}
}

// replace tells the readers of two versions of a row. Either may be nil.
func (t *roomRows) replace(old, next *row) {
	if next != nil && next.to.entity != 0 {
		t.watch(next)
	}
	for p := range t.readers {
		switch had, has := p.reads(old), p.reads(next); {
		case has && (!had || old.message != next.message):
			p.seat.Send(next.message)
		case had && !has:
			t.withdraw(p, old)
		}
	}
	if old != nil && old.to.entity != 0 {
		slot := old.to.entity.slot()
		if t.bySlot[slot] = slices.DeleteFunc(t.bySlot[slot], func(r *row) bool { return r == old }); len(t.bySlot[slot]) == 0 {
			delete(t.bySlot, slot)
			t.watched.Remove(slot)
		}
	}
}

func (t *roomRows) withdraw(p *reader, r *row) {
	p.seat.Send(t.core.Source().Row(wire.Payload{Type: r.Type, Key: r.Key}))
}

func (t *roomRows) watch(r *row) {
	slot := r.to.entity.slot()
	if t.bySlot[slot] = append(t.bySlot[slot], r); !t.watched.Has(slot) {
		t.watched.Add(slot)
		for p := range t.readers {
			t.glance(p, r.to.entity)
		}
	}
}

// glance finds out between snapshots whether a reader sees an entity.
func (t *roomRows) glance(p *reader, entity ID) {
	if p.inSight.Remove(entity.slot()); t.sees(p, entity) {
		p.inSight.Add(entity.slot())
	}
}

// look follows what a reader is shown in a snapshot.
func (t *roomRows) look(p *reader, visible snapshot.Set) {
	if len(t.bySlot) == 0 {
		return
	}
	for slot := range t.watched.All() {
		switch was, is := p.inSight.Has(slot), visible.Has(slot); {
		case is && !was:
			p.inSight.Add(slot)
			for _, r := range t.bySlot[slot] {
				p.seat.Send(r.message)
			}
		case was && !is:
			p.inSight.Remove(slot)
			for _, r := range t.bySlot[slot] {
				t.withdraw(p, r)
			}
		}
	}
}

// orphan leaves the rows of a removed entity without an audience.
func (t *roomRows) orphan(entity ID) {
	for _, r := range slices.Clone(t.bySlot[entity.slot()]) {
		_ = t.set(r.Payload, Audience{}) // it is no larger than it was
	}
}

// all yields the rows in a fixed order.
func (t *roomRows) all(yield func(*row) bool) {
	for _, table := range slices.Sorted(maps.Keys(t.byTable)) {
		for _, key := range slices.Sorted(maps.Keys(t.byTable[table])) {
			if !yield(t.byTable[table][key]) {
				return
			}
		}
	}
}

// connect gives a reader's new connection its rows.
func (t *roomRows) connect(p *reader) {
	for slot := range t.watched.All() {
		t.glance(p, t.bySlot[slot][0].to.entity)
	}
	for r := range t.all {
		if p.reads(r) {
			p.seat.Send(r.message)
		}
	}
}

// startRows gives a room its tables.
func (r *Room[E, I]) startRows() {
	r.rows = roomRows{types: r.game.events, core: r.core}
	r.rows.readers = func(yield func(*reader) bool) {
		r.everyone(func(p *Player[I]) bool { return yield(&p.reader) })
	}
	r.rows.sees = func(p *reader, id ID) bool {
		e := r.Get(id)
		return e != nil && (p == nil || r.sees(r.bySeat[p.seat], e))
	}
	r.rows.reset()
}
