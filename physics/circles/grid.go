package circles

import "slices"

// maxCells bounds the grid along each side, for a wide world of tiny circles.
const maxCells = 512

// grid is the broad phase. Its cells are as wide as the largest circle, so that
// a circle can touch only those in its own cell and the eight around it. A rim of
// empty cells spares the checks at the edges.
type grid struct {
	cell, perCell float64 // the side of a cell, and its inverse
	columns, rows int     // with the rim

	spots  []spot  // as added
	sorted []spot  // by cell, row after row
	starts []int32 // by cell: where it begins in sorted
	pairs  [][2]int32
}

// spot is a circle's place, copied so that neighbours lie together in memory.
type spot struct {
	x, y, radius float64
	index, cell  int32
}

// fit makes the cells at least diameter wide.
func (g *grid) fit(width, height, diameter float64) {
	if diameter <= g.cell {
		return
	}
	g.cell = max(diameter, width/maxCells, height/maxCells)
	g.perCell = 1 / g.cell
	g.columns, g.rows = int(width*g.perCell)+3, int(height*g.perCell)+3
	g.starts = make([]int32, g.columns*g.rows+1)
}

func (g *grid) clear() {
	g.spots = g.spots[:0]
	clear(g.starts)
}

// add files a circle under the next index. One outside the world goes into the
// nearest cell.
func (g *grid) add(x, y, radius float64) {
	column := 1 + max(0, min(int(x*g.perCell), g.columns-3))
	row := 1 + max(0, min(int(y*g.perCell), g.rows-3))
	cell := row*g.columns + column
	g.spots = append(g.spots, spot{x, y, radius, int32(len(g.spots)), int32(cell)})
	g.starts[cell]++
}

// overlaps returns the indexes of each pair that overlaps, the lesser first.
func (g *grid) overlaps() [][2]int32 {
	g.sort()
	g.pairs = g.pairs[:0]
	for i := range g.sorted {
		// Each pair is seen once: from the circle that is further up or left.
		a := &g.sorted[i]
		below := int(a.cell) + g.columns
		g.match(a, g.sorted[i+1:g.starts[a.cell+2]])
		g.match(a, g.sorted[g.starts[below-1]:g.starts[below+2]])
	}
	return g.pairs
}

// sort is a counting sort. It turns the counts in starts into positions.
func (g *grid) sort() {
	var total int32
	for cell, count := range g.starts {
		total += count
		g.starts[cell] = total
	}
	g.sorted = slices.Grow(g.sorted[:0], len(g.spots))[:len(g.spots)]
	for i := range g.spots {
		s := &g.spots[i]
		g.starts[s.cell]--
		g.sorted[g.starts[s.cell]] = *s
	}
}

func (g *grid) match(a *spot, others []spot) {
	for i := range others {
		b := &others[i]
		if dx, dy, reach := b.x-a.x, b.y-a.y, a.radius+b.radius; dx*dx+dy*dy < reach*reach {
			g.pairs = append(g.pairs, [2]int32{min(a.index, b.index), max(a.index, b.index)})
		}
	}
}
