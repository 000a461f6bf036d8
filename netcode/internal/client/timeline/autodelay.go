package timeline

import (
	"slices"
	"time"
)

const (
	// headroom is kept above the worst need seen: about one more lost snapshot.
	headroom = 18 * time.Millisecond
	// maxAutoDelay stops an outage from being mistaken for the link's nature.
	maxAutoDelay = 300 * time.Millisecond
)

// AutoDelay finds the smallest delay that would have starved no frame in the last seconds. The zero
// value has seen nothing.
type AutoDelay struct {
	worst  [8]time.Duration // in each of the last seconds
	second int64
}

// Observe takes the delay that would just have bridged the wait for the snapshot
// that arrived at now.
func (a *AutoDelay) Observe(now, needed time.Duration) {
	second, n := int64(now/time.Second), int64(len(a.worst))
	for a.second = max(a.second, second-n); a.second < second; {
		a.second++
		a.worst[a.second%n] = 0
	}
	a.worst[second%n] = max(a.worst[second%n], needed)
}

// Delay is the delay to use, where a snapshot is sent each interval.
func (a *AutoDelay) Delay(interval time.Duration) time.Duration {
	return max(min(slices.Max(a.worst[:]), maxAutoDelay), interval) + headroom
}
