package room

import (
	"time"

	"example.com/hindsight/netcode/internal/blend"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// Shown remembers which entities one player was shown in each recent snapshot. The zero value
// has none.
type Shown [snapshot.Window]struct {
	seq   int64
	slots snapshot.Set
}

// NoteShown remembers the slots that a player may see in the snapshot that is being sent.
func (r *Room) NoteShown(shown *Shown, slots snapshot.Set) {
	s := &shown[r.seq%snapshot.Window]
	s.seq, s.slots = r.seq, append(s.slots[:0], slots...)
}

// RenderTime is the server time that a seat's screen showed when its client gave the input
// or command being handled, held within wire.MaxRewind of this tick.
func (r *Room) RenderTime(seat *Seat) time.Duration {
	return min(max(seat.renderTime, r.Time()-wire.MaxRewind), r.Time())
}

// Screen is the world as one player's client interpolated it at one moment. It holds until the
// next snapshot.
type Screen struct {
	room     *Room
	from, to sight
	along    float64
}

// sight is a snapshot as one player was sent it.
type sight struct {
	*snapshot.Snapshot
	slots snapshot.Set
}

func (s sight) row(slot int) []int32 {
	if slot < 0 || !s.slots.Has(slot) {
		return nil
	}
	return s.Row(slot)
}

// Screen returns a seat's screen at its RenderTime. Before the oldest snapshot that the seat was
// sent it takes that one.
func (r *Room) Screen(seat *Seat, shown *Shown) Screen {
	t, screen := r.RenderTime(seat), Screen{room: r}
	for seq := r.seq; seq > 0 && (screen.from.Snapshot == nil || screen.from.Time() > t); seq-- {
		s := r.history.At(seq)
		if s == nil || s.Epoch != r.epoch {
			break
		}
		if sent := &shown[seq%snapshot.Window]; sent.seq == seq {
			screen.from, screen.to = sight{s, sent.slots}, screen.from
		}
	}
	if screen.to.Snapshot != nil {
		screen.along = max(blend.Fraction(t, screen.from.Time(), screen.to.Time()), 0)
	}
	return screen
}

// Entity sets out to the values of the entity in a slot, and returns its id. That is 0 if the
// screen had none there, or it has teleported since: the life that was seen is over.
func (s *Screen) Entity(out []float64, slot int) int32 {
	row, next := s.from.row(slot), s.to.row(slot)
	if row == nil || snapshot.HasTeleported(row[snapshot.Generation], s.room.Slots.generation[slot]) {
		return 0
	}
	if next == nil || next[snapshot.Generation] != row[snapshot.Generation] {
		next = row
	}
	s.room.fields.Mix(out, row, next, s.along)
	return snapshot.ID(slot, row[snapshot.Generation])
}
