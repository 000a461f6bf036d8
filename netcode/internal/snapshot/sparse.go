package snapshot

// A row of more than wire.MaxFields fields is wide. Its struct most likely serves many kinds of
// entity, so most fields are zero or at rest. The code then lists the fields that differ
// from the baseline, and says nothing of the others. Fields that are moving need no listing,
// since the baselines show the receiver which they are.

// sparse is the state of the code for wide rows.
type sparse struct {
	// The distance to the next listed column, by the column after the last one listed.
	wholeGaps, changeGaps []numbers

	zeros  []int32
	moving []column
	skip   []bool // by column: it is in moving, or private
}

func newSparse(width int) *sparse {
	return &sparse{
		wholeGaps: make([]numbers, width+1), changeGaps: make([]numbers, width+1),
		zeros: make([]int32, width), skip: make([]bool, width),
	}
}

// sparseRow codes a wide row. For a whole one, near is nil. It reports whether the list made sense.
func (c *Codec) sparseRow(row, near, far []int32) bool {
	s := c.sparse
	s.moving = s.moving[:0]
	clear(s.skip)
	for _, i := range c.private {
		s.skip[i] = true
	}
	if far != nil && far[Generation] == near[Generation] {
		for _, column := range c.blended {
			if near[column.index] != far[column.index] {
				s.moving, s.skip[column.index] = append(s.moving, column), true
			}
		}
	}
	if !c.listedFields(row, near) {
		return false
	}
	if near != nil {
		c.blendedFields(s.moving, row, near, far)
	}
	return true
}

// listedFields codes each field that is not moving and differs from near: how far on it is,
// then the difference. A distance of zero ends the list.
func (c *Codec) listedFields(row, near []int32) bool {
	s, whole := c.sparse, near == nil
	gaps := s.changeGaps
	if whole {
		gaps, near = s.wholeGaps, s.zeros
	}
	if c.coder.reading {
		copy(row, near)
	}
	for from := 0; ; {
		var gap int32
		for i := from; !c.coder.reading && gap == 0 && i < len(row); i++ {
			if row[i] != near[i] && !s.skip[i] {
				gap = int32(i - from + 1)
			}
		}
		if gap = c.coder.number(&gaps[from], gap); gap <= 0 || int(gap) > len(row)-from {
			c.charge(Generation)
			return gap == 0
		}
		from += int(gap)
		i := from - 1
		model := &c.fields[i].fromPoint
		if whole {
			model = &c.fields[i].fromNothing
		}
		c.coder.change(model, &row[i], near[i])
		c.charge(i)
	}
}
