package wire

import (
	"cmp"
	"time"
)

// Ticks is a game's tick rate: its simulation steps, and its inputs, in a second. Zero
// stands for TickRate, and is how that rate travels.
type Ticks int

const (
	// TickRate is the tick rate of a game that chooses none.
	TickRate = 60
	// MinTickRate is the least that a game may choose.
	MinTickRate = 10
	// MaxTickRate is the most.
	MaxTickRate = 128
	// maxSnapshotRate keeps a second's worth of snapshots in the window of baselines.
	maxSnapshotRate = 64
)

// TickLength is the time between ticks at TickRate.
const TickLength = time.Second / TickRate

// TickTime is the server time of a tick at TickRate.
func TickTime(tick int64) time.Duration { return Ticks(TickRate).Time(tick) }

// TickAt undoes TickTime.
func TickAt(t time.Duration) int64 { return Ticks(TickRate).At(t) }

// PerSecond is the rate as a number.
func (r Ticks) PerSecond() int { return cmp.Or(int(r), TickRate) }

// Valid reports whether a game may have the rate.
func (r Ticks) Valid() bool { return r.PerSecond() >= MinTickRate && r <= MaxTickRate }

// Length is the time between ticks, rounded. Time does not drift.
func (r Ticks) Length() time.Duration { return time.Second / time.Duration(r.PerSecond()) }

// Time is the server time of a tick.
func (r Ticks) Time(tick int64) time.Duration {
	n := int64(r.PerSecond())
	return time.Duration(tick/n)*time.Second + time.Duration(tick%n*int64(time.Second)/n)
}

// At is the latest tick whose time is not after t, for t >= 0.
func (r Ticks) At(t time.Duration) int64 {
	n := int64(r.PerSecond())
	return int64(t/time.Second)*n + (int64(t%time.Second+1)*n-1)/int64(time.Second)
}

// In is the number of whole ticks in a span of time.
func (r Ticks) In(span time.Duration) int64 { return int64(span / r.Length()) }

// MaxRate is the most snapshots that may be sent in a second.
func (r Ticks) MaxRate() int { return min(r.PerSecond(), maxSnapshotRate) }

// DefaultRate is a snapshot for each tick, or for every second one where that is too many.
func (r Ticks) DefaultRate() int {
	if r > maxSnapshotRate {
		return int(r) / 2
	}
	return r.PerSecond()
}

// Reaches reports whether a host can have reached the tick. The bound is the same time at lower rates.
func (r Ticks) Reaches(tick int64) bool {
	return ValidTick(tick) && tick*TickRate < maxTick*int64(r.PerSecond())
}
