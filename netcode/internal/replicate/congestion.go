package replicate

import (
	"slices"
	"time"
)

const (
	// toleratedRTT is the RTT up to which an ordered link is not taken for congested. It
	// is above that of any link worth playing on.
	toleratedRTT = 450 * time.Millisecond
	// probeEvery is the longest wait between snapshots, in case all those in flight were
	// thrown away.
	probeEvery = time.Second
)

// congestionWindow keeps snapshots from piling up on an ordered link, whose kernel buffers
// hold megabytes. It bounds those that are not acked, and lowers the bound while acks come
// slowly. A slow reader thus gets fewer snapshots, but recent ones.
type congestionWindow struct {
	inFlight      []int64 // seqs, ascending
	size, maxSize int     // in snapshots
}

func newCongestionWindow(rate int) *congestionWindow {
	size := rate/2 + 2 // half a second's worth
	return &congestionWindow{size: size, maxSize: 2 * size}
}

// allows reports whether there is room for a snapshot, that long after the last.
func (w *congestionWindow) allows(idle time.Duration) bool {
	return len(w.inFlight) < w.size || idle >= probeEvery
}

func (w *congestionWindow) sent(seq int64) { w.inFlight = append(w.inFlight, seq) }

func (w *congestionWindow) acked(seq int64, rtt, minRTT time.Duration) {
	w.inFlight = slices.DeleteFunc(w.inFlight, func(s int64) bool { return s <= seq })
	switch {
	case rtt > max(toleratedRTT, minRTT+toleratedRTT/2):
		w.size = max(w.size*3/4, 2)
	case len(w.inFlight) >= w.size/2: // it grows only while it is in use
		w.size = min(w.size+1, w.maxSize)
	}
}
