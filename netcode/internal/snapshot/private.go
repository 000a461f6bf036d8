package snapshot

import "example.com/hindsight/netcode/internal/wire"

// mask hides private fields from all but an entity's owner. It lies between the host's history
// and the encoder, baselines included. To a client those fields are plainly zero in each
// snapshot in which it was not the owner, so it needs no rule of its own, and not even the
// length of its packets depends on them.
type mask struct {
	private []int  // columns
	player  uint16 // for whom rows are masked
	scratch [3][]int32
}

func newMask(fields []wire.Field) mask {
	var m mask
	for i, field := range fields {
		if field.Owner {
			m.private = append(m.private, Fields+i)
		}
	}
	return m
}

// row is s.Row as the player may know it. The result holds until the next call with that use.
func (m *mask) row(use int, s *Snapshot, slot int) []int32 {
	row := s.Row(slot)
	if m.private == nil || row == nil || m.player != 0 && slot < len(s.Owners) && s.Owners[slot] == m.player {
		return row
	}
	row = append(m.scratch[use][:0], row...)
	for _, i := range m.private {
		row[i] = 0
	}
	m.scratch[use] = row
	return row
}

// Private reports whether the game has fields for an entity's owner alone.
func (c *Codec) Private() bool { return c.mask.private != nil }
