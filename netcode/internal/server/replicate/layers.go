package replicate

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Temporal layers, as in scalable video coding (H.264 annex G). One snapshot in each period is
// an anchor, coded against what the client has acked. Those between are coded against the last
// two anchors, acked or not:
//
//	A . . A . . A . .      a period of 3
//	╰─────┴─┴─╯            these two depend on the two anchors before them
//
// They are small, since their baselines are young, and the same for all clients, so they are
// encoded once. Nothing depends on them. The price is that a lost anchor takes the rest of its
// period with it, so the period is chosen for each client from its loss and its delay.

const (
	// starvedBudget is the share of frames that a client is expected to lack a snapshot for, at most,
	// with the period that it is given.
	starvedBudget = 0.0007
	// lossMemory is the number of packets over which loss is averaged.
	lossMemory = 512
	// lateAfter is by how many packets one may be overtaken before it counts as lost, as in RFC 9002.
	// WebRTC resends most lost ones, but an anchor is of no use a round trip later.
	lateAfter = 3
	// doubt is how many packets count as lost before any is sent, so that a link has to prove itself.
	doubt = 2
	// mostBuffer is the most that is counted on: that of the usual delay. A client with an automatic delay
	// raises it for each gap, and longer periods would then make longer gaps.
	mostBuffer = 75 * time.Millisecond
	// bufferSmoothing is the inverse of a new sample's weight in the buffer's mean and deviation.
	bufferSmoothing = 32
)

// layers chooses the layer of each snapshot to one client.
type layers struct {
	packets, lost, inRow float64 // fading counts; inRow is of the losses that followed another
	// The time by which the client's picture is behind the snapshots that reach it.
	buffer, deviation time.Duration

	anchors    uint64 // bit n says that the snapshot n before the latest went out as an anchor
	seq        int64  // of the latest
	pauseUntil int64  // a seq
}

// layer is a snapshot's place among the layers. The zero value is an anchor.
type layer struct{ period int64 }

// ages returns those of the two anchors on which snapshot seq depends.
func (l layer) ages(seq int64) (near, far int64) { return wire.Anchors(seq, l.period) }

// observeLoss takes the fates of some packets.
func (l *layers) observeLoss(packets, lost, inRow int64) {
	if l.packets == 0 {
		l.lost = doubt
	}
	keep := max(1-float64(packets)/lossMemory, 0)
	l.packets, l.lost = l.packets*keep+float64(packets), l.lost*keep+float64(lost)
	l.inRow = l.inRow*keep + float64(inRow)
}

// observeBuffer takes a sample of the client's buffer.
func (l *layers) observeBuffer(sample time.Duration) {
	sample = min(max(sample, 0), time.Second) // a client that draws nothing has no render time
	if l.buffer == 0 {
		l.buffer = sample
	}
	l.deviation += ((sample - l.buffer).Abs() - l.deviation) / bufferSmoothing
	l.buffer += (sample - l.buffer) / bufferSmoothing
}

// starved estimates the share of frames that find no snapshot. If k anchors in a row are lost,
// k periods and one interval pass without one, and the buffer covers only so much of that.
func (l *layers) starved(period int64, interval time.Duration) float64 {
	if l.packets == 0 {
		return 1
	}
	loss, span := min(l.lost/l.packets, 1), time.Duration(period)*interval
	// Where losses come in bursts, as in Gilbert's model, a lost anchor makes the next one's loss likelier.
	again := loss
	if l.inRow > 0 {
		again = max(loss, math.Pow(l.inRow/l.lost, float64(period)))
	}
	share, chance := 0.0, 1.0
	for k := range time.Duration(4) {
		uncovered := max(k*span+interval-min(l.buffer-2*l.deviation, mostBuffer), 0)
		share += chance * float64(uncovered) / float64(span)
		chance, loss = chance*loss, again
	}
	return share
}

// next returns the layer of snapshot seq, which is going to be sent. Unless wanted, it is an anchor.
func (l *layers) next(seq int64, interval time.Duration, wanted bool) layer {
	l.anchors, l.seq = l.anchors<<(seq-l.seq), seq
	for period := int64(wire.MaxPeriod); wanted && seq >= l.pauseUntil && period > 1; period-- {
		if l.starved(period, interval) > starvedBudget {
			continue
		}
		near, far := wire.Anchors(seq, period)
		if both := uint64(1<<near | 1<<far); near != 0 && l.anchors&both == both {
			return layer{period}
		}
		break
	}
	l.anchors |= 1
	return layer{}
}

// inUse reports whether a recent snapshot was no anchor.
func (l *layers) inUse() bool { return l.anchors&0b1111 != 0b1111 }

// reset forgets the anchors, as the baselines have.
func (l *layers) reset() { l.anchors = 0 }

// overBudget notes that snapshot seq did not fit the budget. An entity that is sent only now
// and then needs each of those times as a baseline, so layers pause.
func (l *layers) overBudget(seq int64) { l.pauseUntil = seq + budgetPause }
