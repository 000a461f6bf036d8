package tiles

import (
	"errors"
	"iter"
	"slices"
)

// maxPatch is the changed cells from which a whole chunk is about as small as their list.
const maxPatch = 48

// original is what a host's grid has beside its cells.
type original struct {
	notes   []chunkNote // by chunk
	changed []int       // the chunks with changed cells
	// journal holds the old values since Rehearse began, while it runs.
	journal    []edit
	journaling bool
}

type chunkNote struct {
	cells   []uint16 // changed since the last call of Changes; up to maxPatch of them
	encoded []byte   // or nil
	shared  bool     // Share has given it away, so it is copied before it is changed
}

func newOriginal(chunks int) *original { return &original{notes: make([]chunkNote, chunks)} }

func (o *original) set(g *Grid, e edit) {
	note, c := &o.notes[e.chunk], g.chunks[e.chunk]
	if c == nil {
		c = new(Chunk)
	} else if note.shared {
		c = new(*c)
	}
	if o.journaling {
		o.journal = append(o.journal, edit{chunk: e.chunk, cell: e.cell, value: c[e.cell]})
	}
	if len(note.cells) == 0 {
		o.changed = append(o.changed, e.chunk)
	}
	if len(note.cells) < maxPatch {
		note.cells = append(note.cells, uint16(e.cell))
	}
	c[e.cell], g.chunks[e.chunk], note.encoded, note.shared = e.value, c, nil, false
}

// Host is a host's view of its grid. Its methods are not the Grid's, which a game sees.
type Host struct{ *Grid }

// HostOf returns the zero Host for nil. It fails for a grid that New has not made.
func HostOf(g *Grid) (Host, error) {
	if g != nil && g.host == nil {
		return Host{}, errors.New("its grid is not one of netcode.NewGrid")
	}
	return Host{g}, nil
}

// Whole returns a chunk as Encode does.
func (h Host) Whole(chunk int) []byte {
	note := &h.host.notes[chunk]
	if note.encoded == nil {
		note.encoded = Encode(h.chunks[chunk])
	}
	return note.encoded
}

// Changes yields each chunk that has changed since the last call, with its patch. That is nil if
// too much has changed for one.
func (h Host) Changes() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for _, chunk := range h.host.changed {
			var patch []byte
			if cells := h.host.notes[chunk].cells; len(cells) < maxPatch {
				patch = encodePatch(h.chunks[chunk], cells)
			}
			h.host.notes[chunk].cells = nil
			yield(chunk, patch)
		}
		h.host.changed = h.host.changed[:0]
	}
}

// Share returns the chunks as they are now, for any goroutine to read. A nil one is all zeros.
func (h Host) Share() []*Chunk {
	for i := range h.host.notes {
		h.host.notes[i].shared = true
	}
	return slices.Clone(h.chunks)
}

// Restore returns a host's grid of the same size as g, with chunks that Share has returned.
func Restore(g *Grid, chunks []*Chunk) (*Grid, error) {
	restored, err := New(g.width, g.height, g.cellSize)
	if err != nil {
		return nil, err
	}
	if copy(restored.chunks, chunks); len(chunks) != len(restored.chunks) {
		return nil, errors.New("its grid's cells do not fit that grid's size")
	}
	Host{restored}.Share()
	return restored, nil
}

// Rehearse runs a function, undoes what it did to the grid, and runs another. It reports whether the
// two left the cells alike.
func (h Host) Rehearse(first, second func()) (alike bool) {
	if h.Grid == nil {
		first()
		second()
		return true
	}
	o := h.host
	run := func(f func()) (undo, result []edit) {
		o.journal, o.journaling = nil, true
		f()
		o.journaling = false
		for _, e := range o.journal {
			e.value = h.chunks[e.chunk][e.cell]
			result = append(result, e)
		}
		return o.journal, result
	}
	undo, want := run(first)
	for _, e := range slices.Backward(undo) {
		o.set(h.Grid, e)
	}
	_, got := run(second)
	return slices.Equal(got, want)
}
