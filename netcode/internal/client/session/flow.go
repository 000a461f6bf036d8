package session

import (
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// queueRoom is added to a stretched delay, for the short queue by which the host finds out
// whether the line has widened.
const queueRoom = 25 * time.Millisecond

// setFlow takes the host's word that it sends less. A line that is narrow one way mostly is
// the other way too, so input packets become as rare as snapshots.
func (v *View) setFlow(flow wire.Flow) {
	s := v.feed
	s.gap = time.Duration(min(max(flow.Gap, 0), wire.MaxGap)) * time.Millisecond
	s.inputs.spacePackets(s.gap)
	v.config.Monitor.Throttled(max(flow.Bandwidth, 0), s.stretch() > 0)
}

// stretch is what the delay needs beyond its setting while snapshots are held back.
func (s *feed) stretch() time.Duration {
	if s.gap <= s.interval {
		return 0
	}
	return s.gap - s.interval + queueRoom
}

// ExtraDelay is the part of the delay in force that is there because the host holds snapshots back.
func (v *View) ExtraDelay() time.Duration {
	switch s := v.feed; {
	case s == nil:
		return 0
	case v.Settings.AutoDelay:
		return v.Delay() - v.auto.Delay(s.interval)
	default:
		return v.Delay() - v.Settings.Delay
	}
}
