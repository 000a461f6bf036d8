package tiles

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// Reach is the chunks that one client has, and those that it is still to get. The zero value has none.
type Reach struct {
	has    map[int]bool
	area   image.Rectangle // in chunks
	wanted []int           // the nearest last
	synced bool
}

// Has reports whether the client has been sent a chunk.
func (r *Reach) Has(chunk int) bool { return r.has[chunk] }

// Aim says where the client looks, and how far to each side, in the units of the entities' places.
// It returns the chunks that the client is to forget, which lie more than a chunk beyond that.
func (r *Reach) Aim(g *Grid, x, y, reachX, reachY float64) (left []int) {
	toChunk := func(place float64) int {
		return int(math.Floor(min(max(place/g.cellSize, -2*MaxSide), 2*MaxSide) / chunkSide))
	}
	if math.IsNaN(x + y) {
		return nil
	}
	area := image.Rect(toChunk(x-reachX), toChunk(y-reachY), toChunk(x+reachX)+1, toChunk(y+reachY)+1)
	if area == r.area {
		return nil
	}
	place := func(chunk int) image.Point { return image.Pt(chunk%g.columns(), chunk/g.columns()) }
	for chunk := range r.has {
		if !place(chunk).In(area.Inset(-1)) {
			delete(r.has, chunk)
			left = append(left, chunk)
		}
	}
	slices.Sort(left)

	r.area, r.wanted = area, r.wanted[:0]
	area = area.Intersect(image.Rect(0, 0, g.columns(), g.rows()))
	for row := area.Min.Y; row < area.Max.Y; row++ {
		for chunk := row*g.columns() + area.Min.X; chunk < row*g.columns()+area.Max.X; chunk++ {
			if !r.has[chunk] {
				r.wanted = append(r.wanted, chunk)
			}
		}
	}
	distance := func(chunk int) int {
		d := place(chunk).Sub(image.Pt(toChunk(x), toChunk(y)))
		return d.X*d.X + d.Y*d.Y
	}
	slices.SortStableFunc(r.wanted, func(a, b int) int { return cmp.Compare(distance(b), distance(a)) })
	return left
}

// Synced stands for a chunk, once a connection has brought all that are in reach. The client then
// forgets those that it has only from an earlier connection.
const Synced = -1

// Next returns the nearest chunk that the client lacks, and counts it as sent.
func (r *Reach) Next() (chunk int, ok bool) {
	if len(r.wanted) == 0 {
		ok, r.synced = !r.synced, true
		return Synced, ok
	}
	if r.has == nil {
		r.has = map[int]bool{}
	}
	chunk, r.wanted = r.wanted[len(r.wanted)-1], r.wanted[:len(r.wanted)-1]
	r.has[chunk] = true
	return chunk, true
}
