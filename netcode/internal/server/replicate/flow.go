package replicate

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// A client is told at once of a longer gap, of a shorter one when it has lasted for
	// gapMemory, and again each flowEvery so that a replay has it soon after a seek.
	gapMemory = time.Second
	flowEvery = 2 * time.Second
	// bandwidthStep is the change of the bandwidth, as a share, that is told at once.
	bandwidthStep = 0.2
)

// flow is what the client has been told of its congestion.
type flow struct {
	gaps      [2]time.Duration // the longest in this and the last gapMemory
	gapsSince time.Duration
	told      wire.Flow
	toldAt    time.Duration
}

// tellFlow tells the client of the bandwidth, and of the gap that its delay has to bridge.
// skipped is the snapshots held back before the one that has just gone.
func (s *Stream) tellFlow(now time.Duration, skipped int) {
	f := &s.flow
	if now-f.gapsSince >= gapMemory {
		f.gaps, f.gapsSince = [2]time.Duration{0, f.gaps[0]}, now
	}
	switch {
	case !s.congestion.Congested():
		clear(f.gaps[:])
	case skipped > 0 && s.messageShare() != setupShare:
		f.gaps[0] = max(f.gaps[0], min(time.Duration(skipped+1)*s.interval, maxGap))
	}
	next := wire.Flow{Gap: int(max(f.gaps[0], f.gaps[1]).Milliseconds()), Bandwidth: int(8 * s.congestion.Bandwidth())}
	moved := math.Abs(float64(next.Bandwidth-f.told.Bandwidth)) > bandwidthStep*float64(f.told.Bandwidth)
	if next.Gap != f.told.Gap || moved || next != (wire.Flow{}) && now-f.toldAt >= flowEvery {
		f.told, f.toldAt = next, now
		s.SendNow(wire.Message{Flow: &f.told}.Marshal()) // &next would allocate on every call
	}
}
