package netcode

import (
	"fmt"
	"math"

	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/tiles"
)

// Grid is a map of cells, each a uint16, that changes while it is played on. Put one in a field of
// a set-up, and give that to [Room.Reset]:
//
//	type Level struct{ Tiles *netcode.Grid }
//
// The rest of a set-up is a frozen copy, but its grid stays alive wherever that set-up is handed out.
// [Game.Move] reads it by At. [Game.Step] and the rules also change it by Set, and what the own
// avatar's Step changes is predicted. [Frame.Setup] has it as it is to be drawn, until the next frame.
//
// A client is sent the cells within [Rules.Interest], nearest first, or without one all of them. Has
// says whether they have come. A predicted step that reads one which has not leaves all as it is.
type Grid = tiles.Grid

// NewGrid returns a grid of zeros. Each side is at most 32,768 cells, and there are at most 2²⁶ in
// all. Cell 0, 0 begins at the place 0, 0, and cellSize is in the units of [Interest.Position].
func NewGrid(width, height int, cellSize float64) (*Grid, error) {
	g, err := tiles.New(width, height, cellSize)
	if err != nil {
		return nil, fmt.Errorf("netcode: %w", err)
	}
	return g, nil
}

// chunkBacklog is how many bytes may wait for a client before no more new chunks are added. It is
// small, so that they are still the nearest when they leave, and no event waits long behind them.
const chunkBacklog = 4 << 10

// sendCells gives each client what has changed in the chunks that it has, and the next of those that
// it lacks.
func (r *Room[E, I]) sendCells() {
	if r.cells.Grid == nil {
		return
	}
	source := r.core.Source()
	for chunk, patch := range r.cells.Changes() {
		var whole, patched *stream.Message
		for p := range r.everyone {
			switch {
			case !p.reach.Has(chunk):
			case patch != nil && !p.seat.Waits(stream.ChunkKey(chunk)): // a patch cannot replace what waits
				if patched == nil {
					patched = source.Chunk(chunk, patch, true)
				}
				p.seat.Send(patched)
			default:
				if whole == nil {
					whole = source.Chunk(chunk, r.cells.Whole(chunk), false)
				}
				p.seat.Send(whole)
			}
		}
	}
	for p := range r.everyone {
		if !p.Away() {
			r.extendReach(p)
		}
	}
}

func (r *Room[E, I]) extendReach(p *Player[I]) {
	x, y, placed, reachX, reachY := 0.0, 0.0, true, math.MaxFloat64, math.MaxFloat64
	if in := &r.rules.Interest; in.Position != nil {
		r.aim(p)
		area := in.area()
		x, y, placed = p.sight.Centre()
		reachX, reachY = area.ReachX+area.Margin, area.ReachY+area.Margin
	}
	if !placed {
		return
	}
	for _, chunk := range p.reach.Aim(r.cells.Grid, x, y, reachX, reachY) {
		p.seat.Send(r.core.Source().Chunk(chunk, nil, false))
	}
	for p.seat.Backlog() < chunkBacklog {
		chunk, ok := p.reach.Next()
		if !ok {
			return
		}
		var cells []byte
		if chunk != tiles.Synced {
			cells = r.cells.Whole(chunk)
		}
		p.seat.Send(r.core.Source().Chunk(chunk, cells, false))
	}
}
