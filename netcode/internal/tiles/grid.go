// Package tiles is a grid of small integers that a host keeps its clients supplied with.
//
// The grid is cut into chunks. The host's Grid notes which of them change, and a Reach says which
// one client is to have. On that client, a Replica holds them, and lays the edits of predicted steps
// over them. docs/protocol.md gives the bytes.
package tiles

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

const (
	// MaxSide bounds a grid. Terraria's large world has 20 million cells.
	MaxSide = 1 << 15
	// MaxCells bounds the two sides' product.
	MaxCells = 1 << 26

	// MaxChunks bounds its chunks, of which those at two edges may be partly outside it.
	MaxChunks = MaxCells/chunkCells + 2*MaxSide/chunkSide + 1

	chunkSide  = 32
	chunkCells = chunkSide * chunkSide
)

// Chunk is a square of cells, row by row. One that has been shared never changes.
type Chunk [chunkCells]uint16

// Grid is netcode.Grid.
type Grid struct {
	width, height int
	cellSize      float64
	// chunks is row by row. A nil one is all zeros on the host, and has not come on a client.
	chunks []*Chunk

	host    *original // nil on a client
	overlay []edit    // on a client: the predicted edits, oldest first
	step    int64     // the number that the next of them gets
	missed  bool      // a cell was read that has not come
}

// edit is a new value for a cell.
type edit struct {
	chunk, cell int
	value       uint16
	step        int64 // the number of the input that made it
}

// New returns a host's grid of zeros.
func New(width, height int, cellSize float64) (*Grid, error) {
	g := &Grid{width: width, height: height, cellSize: cellSize}
	if err := g.check(); err != nil {
		return nil, err
	}
	g.chunks, g.host = make([]*Chunk, g.count()), newOriginal(g.count())
	return g, nil
}

func (g *Grid) check() error {
	switch {
	case min(g.width, g.height) < 1 || max(g.width, g.height) > MaxSide || g.width*g.height > MaxCells:
		return fmt.Errorf("a grid of %d × %d cells is out of range: each side is from 1 to %d, and there are at most %d cells", g.width, g.height, MaxSide, MaxCells)
	case !(g.cellSize > 0) || math.IsInf(g.cellSize, 0):
		return fmt.Errorf("a grid's cells cannot have the size %v", g.cellSize)
	}
	return nil
}

func (g *Grid) columns() int { return (g.width + chunkSide - 1) / chunkSide }
func (g *Grid) rows() int    { return (g.height + chunkSide - 1) / chunkSide }
func (g *Grid) count() int   { return g.columns() * g.rows() }

// Width is in cells.
func (g *Grid) Width() int { return g.width }

// Height is in cells.
func (g *Grid) Height() int { return g.height }

// CellSize is a cell's side, in the units of the entities' places.
func (g *Grid) CellSize() float64 { return g.cellSize }

func (g *Grid) locate(x, y int) (chunk, cell int, inside bool) {
	chunk, cell = y/chunkSide*g.columns()+x/chunkSide, y%chunkSide*chunkSide+x%chunkSide
	return chunk, cell, x >= 0 && x < g.width && y >= 0 && y < g.height && chunk < len(g.chunks)
}

// At returns a cell. It is 0 outside the grid, and on a client where the cell has not come.
func (g *Grid) At(x, y int) uint16 {
	chunk, cell, inside := g.locate(x, y)
	if !inside {
		return 0
	}
	for _, e := range slices.Backward(g.overlay) {
		if e.cell == cell && e.chunk == chunk {
			return e.value
		}
	}
	if c := g.chunks[chunk]; c != nil {
		return c[cell]
	}
	if g.step > 0 { // other grids may be read by several goroutines
		g.missed = true
	}
	return 0
}

// Set changes a cell, unless it lies outside the grid. Call it from Game.Step or the rules.
func (g *Grid) Set(x, y int, value uint16) {
	switch chunk, cell, inside := g.locate(x, y); {
	case !inside || g.At(x, y) == value:
	case g.host != nil:
		g.host.set(g, edit{chunk: chunk, cell: cell, value: value})
	default:
		g.overlay = append(g.overlay, edit{chunk, cell, value, g.step})
	}
}

// Has reports whether all cells from x0, y0 up to and with x1, y1 have come, as far as they are in
// the grid. On the host they always have.
func (g *Grid) Has(x0, y0, x1, y1 int) bool {
	x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, g.width-1), min(y1, g.height-1)
	if g.host != nil || x0 > x1 || y0 > y1 {
		return true
	}
	for row := y0 / chunkSide; row <= y1/chunkSide; row++ {
		for i := row*g.columns() + x0/chunkSide; i <= row*g.columns()+x1/chunkSide; i++ {
			if i >= len(g.chunks) || g.chunks[i] == nil {
				return false
			}
		}
	}
	return true
}

// outline is a grid's JSON. The cells travel by themselves.
type outline struct {
	Grid struct {
		Width    int     `json:"width"`
		Height   int     `json:"height"`
		CellSize float64 `json:"cellSize"`
	} `json:"$grid"`
}

// MarshalJSON gives the grid's size alone.
func (g *Grid) MarshalJSON() ([]byte, error) {
	var o outline
	o.Grid.Width, o.Grid.Height, o.Grid.CellSize = g.width, g.height, g.cellSize
	return json.Marshal(o)
}

// UnmarshalJSON makes a grid of which no cell has come.
func (g *Grid) UnmarshalJSON(b []byte) error {
	var o outline
	if err := json.Unmarshal(b, &o); err != nil {
		return err
	}
	*g = Grid{width: o.Grid.Width, height: o.Grid.Height, cellSize: o.Grid.CellSize}
	return g.check()
}

var gridType = reflect.TypeFor[*Grid]()

// CheckType refuses a set-up's type that holds a grid anywhere but in one field of its own.
func CheckType(t reflect.Type) error {
	found := 0
	for field := range t.Fields() {
		if field.Type == gridType && field.IsExported() {
			found++
		} else if holdsGrid(field.Type, 0) {
			found += 2
		}
	}
	if found > 1 {
		return errors.New("it may have one grid, as a field of its own of type *netcode.Grid")
	}
	return nil
}

func holdsGrid(t reflect.Type, depth int) bool {
	switch kind := t.Kind(); {
	case t == gridType.Elem():
		return true
	case depth > 8: // a type may hold itself
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return holdsGrid(t.Elem(), depth+1)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() && holdsGrid(field.Type, depth+1) {
				return true
			}
		}
	}
	return false
}

// Of returns the grid of a set-up, which is a struct or nil. It is nil if there is none.
func Of(setup any) *Grid {
	if setup == nil {
		return nil
	}
	for field, value := range reflect.ValueOf(setup).Fields() {
		if field.Type == gridType && field.IsExported() {
			return value.Interface().(*Grid)
		}
	}
	return nil
}

// With returns a copy of a set-up that has a grid, with another in its place.
func With(setup any, g *Grid) any {
	copied := reflect.New(reflect.TypeOf(setup)).Elem()
	copied.Set(reflect.ValueOf(setup))
	for field, value := range copied.Fields() {
		if field.Type == gridType && field.IsExported() {
			value.Set(reflect.ValueOf(g))
		}
	}
	return copied.Interface()
}
