package snapshot

import (
	"encoding/binary"
	"slices"

	"example.com/hindsight/netcode/internal/wire"
)

// A part's body holds no private field, so all clients can share it. Each client's datagram
// adds a tail of its own, which lists the private fields that differ from their baselines as
// that client knows them: zero wherever it is not the owner. So no byte that a client gets, and
// not even the length of its packets, depends on another's private fields.

const (
	// sharedTail is the room that a shared body leaves for a tail. It holds a dozen changes.
	sharedTail = 64
	// tailPrefix is the most bytes that the length of a tail takes.
	tailPrefix = 2
)

// Tail is one client's changes of private fields in one snapshot.
type Tail struct {
	changes []privateChange // by slot, then by field
	size    int
}

type privateChange struct {
	slot, field int // field counts among the private ones
	by          int32
}

// size is at least the bytes of the change: its distance from the one before, then by.
func (p privateChange) size() int {
	var b [binary.MaxVarintLen32]byte
	return 3 + binary.PutVarint(b[:], int64(p.by))
}

// Small reports whether the tail fits after any body. If not, it needs an Encoding of its own.
func (t *Tail) Small() bool { return t.size <= sharedTail }

// within returns the changes of the slots from first up to end. t may be nil.
func (t *Tail) within(first, end int) []privateChange {
	if t == nil {
		return nil
	}
	bySlot := func(p privateChange, slot int) int { return p.slot - slot }
	from, _ := slices.BinarySearchFunc(t.changes, first, bySlot)
	to, _ := slices.BinarySearchFunc(t.changes, end, bySlot)
	return t.changes[from:to]
}

// FindTail sets t to the tail of a player who is sent s by those spans and blanks.
func (c *Codec) FindTail(t *Tail, s *Snapshot, spans Spans, blanks *Blanks, player uint16) {
	t.changes, t.size = t.changes[:0], 0
	if c.private == nil {
		return
	}
	known := func(s *Snapshot, slot int) []int32 {
		if s.owner(slot) != player || blanks.At(s.Seq).Has(slot) {
			return c.blankRow
		}
		return s.Row(slot)
	}
	first := 0
	for _, span := range spans {
		var near *Snapshot
		if age, _ := span.Plan.ages(s.Seq); age != 0 {
			near = c.history.At(s.Seq - age)
		}
		for slot := first; slot < span.End && span.Plan.Present(); slot++ {
			// A blank slot is cleared by the body, if it was not blank already.
			if (s.owner(slot) == player || near.owner(slot) == player) && !blanks.At(s.Seq).Has(slot) {
				t.add(slot, c.private, known(s, slot), known(near, slot))
			}
		}
		first = span.End
	}
}

func (t *Tail) add(slot int, private []int, row, near []int32) {
	for field, i := range private {
		if change := (privateChange{slot, field, row[i] - near[i]}); change.by != 0 {
			t.changes, t.size = append(t.changes, change), t.size+change.size()
		}
	}
}

// owner returns the player who is sent a slot's private fields, or 0. s may be nil.
func (s *Snapshot) owner(slot int) uint16 {
	if s == nil || slot >= len(s.Owners) {
		return 0
	}
	return s.Owners[slot]
}

// AppendPart appends what follows a part's header. If the game has private fields, that is the
// length of the tail, the body and the tail. Otherwise it is the body alone.
func (c *Codec) AppendPart(b []byte, e *Encoding, part Part, t *Tail) []byte {
	body := e.Bytes[part.Start:part.End]
	if c.private == nil {
		return append(b, body...)
	}
	tail, next := c.tail[:0], part.First*len(c.private)
	for _, change := range t.within(part.First, part.First+part.Count) {
		at := change.slot*len(c.private) + change.field
		tail = binary.AppendVarint(binary.AppendUvarint(tail, uint64(at-next)), int64(change.by))
		next = at + 1
	}
	c.tail = tail
	return append(append(binary.AppendUvarint(b, uint64(len(tail))), body...), tail...)
}

// splitTail is the reverse of AppendPart.
func (c *Codec) splitTail(b []byte) (body, tail []byte, err error) {
	if c.private == nil {
		return b, nil, nil
	}
	length, n := binary.Uvarint(b)
	if n <= 0 || n > tailPrefix || int(length) > len(b)-n {
		return nil, nil, wire.ErrMalformed
	}
	end := len(b) - int(length)
	return b[n:end], b[end:], nil
}

// readTail applies a part's tail to the slots from first up to end, whose private fields the
// body has left as they are in their baselines.
func (c *Codec) readTail(s *Snapshot, first, end int, tail []byte) error {
	for at := first * len(c.private); len(tail) > 0; at++ {
		gap, n := binary.Uvarint(tail)
		by, m := binary.Varint(tail[max(n, 0):])
		if n <= 0 || n > 3 || m <= 0 || m > binary.MaxVarintLen32 {
			return wire.ErrMalformed
		}
		at, tail = at+int(gap), tail[n+m:]
		slot, column := at/len(c.private), c.private[at%len(c.private)]
		if slot >= end || s.Row(slot) == nil {
			return wire.ErrMalformed
		}
		s.Row(slot)[column] += int32(by)
		if c.bits != nil {
			c.bits[column] += 8 * float64(n+m)
		}
	}
	return nil
}
