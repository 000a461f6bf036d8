package host

import (
	"slices"
	"time"
)

const (
	// tolerated is the round trip up to which a stream is not taken for clogged. It
	// is above that of any link worth playing on.
	tolerated = 450 * time.Millisecond
	// probeEvery is the longest wait between snapshots, in case all those under way
	// were thrown away.
	probeEvery = time.Second
)

// window keeps snapshots from piling up on a stream, whose kernel buffers hold
// megabytes. It bounds those that are unconfirmed, and lowers the bound while they
// come back slowly. A slow reader thus gets fewer snapshots, but recent ones.
type window struct {
	underWay []int64 // seqs, ascending
	size     int
	most     int
}

func newWindow(rate int) *window {
	size := rate/2 + 2 // half a second's worth
	return &window{size: size, most: 2 * size}
}

// admit reports whether there is room for a snapshot, that long after the last.
func (w *window) admit(quiet time.Duration) bool {
	return len(w.underWay) < w.size || quiet >= probeEvery
}

func (w *window) sent(seq int64) { w.underWay = append(w.underWay, seq) }

func (w *window) confirmed(seq int64, roundTrip, quickest time.Duration) {
	w.underWay = slices.DeleteFunc(w.underWay, func(s int64) bool { return s <= seq })
	switch {
	case roundTrip > max(tolerated, quickest+tolerated/2):
		w.size = max(w.size*3/4, 2)
	case len(w.underWay) >= w.size/2: // it grows only while it is in use
		w.size = min(w.size+1, w.most)
	}
}
