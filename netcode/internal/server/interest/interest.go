// Package interest finds the entities near each player, in a time that follows their number
// and not the size of the world.
//
// For each snapshot, call Grid.Begin, Add or AddEverywhere for each entity, and Sort. Then call
// Grid.Look for each player.
package interest

import (
	"math"
	"slices"

	"example.com/hindsight/netcode/internal/snapshot"
)

// Area is a circle or a rectangle about the origin.
type Area struct {
	Round bool
	// ReachX and ReachY are from the centre to the edge. In a circle they are equal.
	ReachX, ReachY float64
	// Margin is how far beyond the edge an entity that was in sight stays so.
	Margin float64
}

// Contains reports whether a point is within the area or its margin.
func (a Area) Contains(x, y float64) bool { return a.within(x, y, a.Margin) == 1 }

// within returns 1 if a point is at most margin beyond the edge, and otherwise 0. It is a number
// so that Look needs no branch that depends on the point.
func (a *Area) within(x, y, margin float64) uint64 {
	if a.Round {
		return bit(x*x+y*y <= (a.ReachX+margin)*(a.ReachX+margin))
	}
	return bit(math.Abs(x) <= a.ReachX+margin) & bit(math.Abs(y) <= a.ReachY+margin)
}

func bit(is bool) uint64 {
	if is {
		return 1
	}
	return 0
}

const (
	// cellsOut is how many cells lie between a player's own and the end of the margin.
	cellsOut = 3
	// minSide is a power of two that is more than the cells across an area.
	minSide = 8
)

// Grid sorts entities into cells. It wraps round in both directions, so that the world needs no
// bounds: places that lie far apart may share a cell, which only costs a look at their entities.
type Grid struct {
	area           Area
	side           int     // in cells; a power of two
	scaleX, scaleY float64 // cells in one unit of length

	added, sorted []point
	starts        []int32 // by cell, in sorted; then its length
	everywhere    snapshot.Set
}

type point struct {
	x, y       float64
	slot, cell int32
}

// Begin empties the grid, for a world of that many slots.
func (g *Grid) Begin(area Area, slots int) {
	g.area, g.side = area, minSide
	for g.side*g.side*4 < slots {
		g.side *= 2
	}
	// A little over the exact size, so that rounding puts no entity in sight a cell further out.
	const cells = cellsOut * 0.999
	g.scaleX, g.scaleY = cells/(area.ReachX+area.Margin), cells/(area.ReachY+area.Margin)
	g.added = g.added[:0]
	g.starts = slices.Grow(g.starts[:0], g.side*g.side+1)[:g.side*g.side+1]
	clear(g.starts)
	g.everywhere.Reset(slots)
}

// cellAt returns the column and row of a place, not yet wrapped round.
func (g *Grid) cellAt(x, y float64) (column, row int) {
	return int(int64(math.Floor(x * g.scaleX))), int(int64(math.Floor(y * g.scaleY)))
}

func (g *Grid) index(column, row int) int { return row&(g.side-1)*g.side + column&(g.side-1) }

// Add adds an entity that is seen from nearby.
func (g *Grid) Add(slot int, x, y float64) {
	cell := g.index(g.cellAt(x, y))
	g.added = append(g.added, point{x, y, int32(slot), int32(cell)})
	g.starts[cell]++
}

// AddEverywhere adds an entity that is seen from anywhere.
func (g *Grid) AddEverywhere(slot int) { g.everywhere.Add(slot) }

// Sort makes the grid ready for Look.
func (g *Grid) Sort() {
	for cell := 1; cell < len(g.starts); cell++ {
		g.starts[cell] += g.starts[cell-1]
	}
	g.sorted = slices.Grow(g.sorted[:0], len(g.added))[:len(g.added)]
	for _, p := range g.added {
		g.starts[p.cell]--
		g.sorted[g.starts[p.cell]] = p
	}
}

// Sight is what one player has in range. The zero value is nowhere.
type Sight struct {
	x, y        float64
	placed      bool
	now, before snapshot.Set
}

// MoveTo sets the centre of the player's area.
func (s *Sight) MoveTo(x, y float64) { s.x, s.y, s.placed = x, y, true }

// Centre returns that, if it has been set.
func (s *Sight) Centre() (x, y float64, placed bool) { return s.x, s.y, s.placed }

// Covers reports whether a place is within the player's area or its margin.
func (s *Sight) Covers(area Area, x, y float64) bool { return s.placed && area.Contains(x-s.x, y-s.y) }

// Look returns the slots that a player has in range: those within the area, and those in its
// margin that were in range at the last look. The set holds until the next look.
func (g *Grid) Look(s *Sight) snapshot.Set {
	s.now, s.before = s.before, s.now
	s.now = append(s.now[:0], g.everywhere...)
	for len(s.before) < len(s.now) {
		s.before = append(s.before, 0)
	}
	if !s.placed {
		return s.now
	}
	ownColumn, ownRow := g.cellAt(s.x, s.y)
	for down := -cellsOut; down <= cellsOut; down++ {
		for across := -cellsOut; across <= cellsOut; across++ {
			cell := g.index(ownColumn+across, ownRow+down)
			s.lookAt(g.sorted[g.starts[cell]:g.starts[cell+1]], &g.area)
		}
	}
	return s.now
}

func (s *Sight) lookAt(points []point, area *Area) {
	margins := [2]float64{0, area.Margin}
	for _, p := range points {
		word, place := p.slot>>6, p.slot&63
		s.now[word] |= area.within(p.x-s.x, p.y-s.y, margins[s.before[word]>>place&1]) << place
	}
}
