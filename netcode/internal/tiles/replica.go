package tiles

import (
	"slices"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// editPatience is for how many inputs a predicted edit outlasts the snapshot of its step. Chunks
	// travel reliably, so after a loss the host's copy of the edit comes later than that snapshot.
	editPatience = 30
	// maxWaiting is the arrivals that wait for a frame, beyond two for each chunk, at which all but
	// the latest of each are dropped.
	maxWaiting = 1024
)

// Replica is a client's copy of one scene's grid. A nil Replica stands for a scene without one.
//
// A game reads Shown between frames with no lock, so only what runs within a frame may change the
// chunks or Shown: ApplyUntil, Confirm and Show.
type Replica struct {
	// Shown is the grid of the frames, and Stepped that of predicted steps. They share their chunks.
	Shown, Stepped *Grid

	latest   []*Chunk  // as they have arrived
	standIns []*Chunk  // those of an earlier connection, until Synced
	waiting  []arrival // for their tick
	stale    bool      // chunks have changed since the steps were run
}

type arrival struct {
	tick  int64
	index int
	chunk *Chunk // nil if it is out of reach
}

// NewReplica makes g, which has come in a set-up, the Shown of a replica. If earlier is that of the
// same scene on an earlier connection, its chunks stand in until the host has sent them again.
func NewReplica(g *Grid, earlier *Replica) *Replica {
	if g == nil {
		return nil
	}
	g.chunks = make([]*Chunk, g.count())
	if earlier != nil && earlier.Shown.width == g.width && earlier.Shown.height == g.height {
		copy(g.chunks, earlier.latest)
	}
	stepped := *g
	return &Replica{Shown: g, Stepped: &stepped, latest: slices.Clone(g.chunks), standIns: slices.Clone(g.chunks)}
}

// Receive takes the host's word on a chunk.
func (r *Replica) Receive(m *wire.Chunk) (err error) {
	var c *Chunk
	switch {
	case r == nil:
		return nil // the host's version of the game has a grid, and ours has none
	case m.Index == Synced:
		for index, standIn := range r.standIns {
			if standIn != nil && standIn == r.latest[index] {
				r.arrive(m.Tick, index, nil)
			}
		}
		r.standIns = nil
		return nil
	case m.Index < 0 || m.Index >= len(r.latest):
		return errCells
	case m.Patch && r.latest[m.Index] == nil:
		return nil // a replay has jumped past what it builds on
	case m.Patch:
		c, err = patched(r.latest[m.Index], m.Cells)
	case len(m.Cells) > 0:
		c, err = Decode(m.Cells)
	}
	if err == nil {
		r.arrive(m.Tick, m.Index, c)
	}
	return err
}

func (r *Replica) arrive(tick int64, index int, c *Chunk) {
	r.latest[index] = c
	if r.waiting = append(r.waiting, arrival{tick, index, c}); len(r.waiting) > 2*len(r.latest)+maxWaiting {
		r.waiting = r.waiting[:0]
		for index, c := range r.latest {
			r.waiting = append(r.waiting, arrival{tick, index, c})
		}
	}
}

// ApplyUntil brings the chunks up to a tick, or as far as they have come.
func (r *Replica) ApplyUntil(tick int64) {
	if r == nil {
		return
	}
	n := 0
	for ; n < len(r.waiting) && r.waiting[n].tick <= tick; n++ {
		r.Shown.chunks[r.waiting[n].index], r.stale = r.waiting[n].chunk, true
	}
	r.waiting = slices.Delete(r.waiting, 0, n)
}

// Confirm says that a snapshot of that tick has the inputs up to applied. It reports whether the
// steps after those would now read other cells than they did.
func (r *Replica) Confirm(applied, tick int64) (stale bool) {
	if r == nil {
		return false
	}
	r.ApplyUntil(tick)
	g := r.Stepped
	kept := g.overlay[:0]
	for i, e := range g.overlay {
		overwritten := slices.ContainsFunc(g.overlay[i+1:], func(later edit) bool {
			return later.step <= applied && later.chunk == e.chunk && later.cell == e.cell
		})
		switch c := g.chunks[e.chunk]; {
		case e.step <= applied && (overwritten || c != nil && c[e.cell] == e.value):
		case applied-e.step > editPatience:
			r.stale = true // the host has not made it
		default:
			kept = append(kept, e)
		}
	}
	stale, r.stale, g.overlay = r.stale, false, kept
	return stale
}

// BeginStep drops the edits of that input and of later ones, and has the next count as its own.
func (r *Replica) BeginStep(number int64) {
	if r != nil {
		r.DropFrom(number)
		r.Stepped.step, r.Stepped.missed = number, false
	}
}

// Missed reports whether the step has read a cell that has not come.
func (r *Replica) Missed() bool { return r != nil && r.Stepped.missed }

// DropFrom drops the edits of the input with that number, and of later ones.
func (r *Replica) DropFrom(number int64) {
	if r != nil {
		r.Stepped.overlay = slices.DeleteFunc(r.Stepped.overlay, func(e edit) bool { return e.step >= number })
	}
}

// Show gives Shown the edits of the inputs up to that number.
func (r *Replica) Show(number int64) {
	if r != nil {
		r.DropFrom(number + 1)
		r.Shown.overlay = append(r.Shown.overlay[:0], r.Stepped.overlay...)
	}
}
