package replicate

import (
	"math"
	"time"
)

const (
	// thinFrom is the gap between snapshots from which entities are left out instead.
	thinFrom = time.Second / 20
	// maxGap is the longest that the rate holds a snapshot back. Its ack is the only news of the path.
	maxGap = time.Second / 4
	// minSnapshot is the least that a snapshot is thinned to, in bytes with its headers.
	minSnapshot = 2 * partOverhead
	// firstFlight is the bytes that may be under way before any is acked. Each acked byte
	// allows two more, so a first world does not flood a path of which nothing is known.
	firstFlight = 12 << 10

	// The shares of the rate that waiting messages can count on. The client can draw no snapshot
	// of a scene before it has the set-up.
	eventShare, setupShare = 0.5, 0.9
	// messageBurst is the bytes of messages that may go at once on a path that is not congested.
	messageBurst = 4 << 10
)

// allowance divides the rate that congestion control allows between snapshots and messages. Each
// has a share, and gets what the other leaves of its own.
type allowance struct {
	snapshots, messages float64 // bytes of credit; the next may go once the debt of the last is paid
	earnedAt            time.Duration
	limited             bool // something has been held back since the last ack
}

// messageShare is the share of the rate that is kept for the messages that wait.
func (s *Stream) messageShare() float64 {
	switch bytes, setup := s.messages.Waiting(); {
	case bytes == 0:
		return 0
	case setup:
		return setupShare
	default:
		return eventShare
	}
}

// earn adds the credit up to now.
func (s *Stream) earn(now time.Duration) {
	a, rate := &s.allowance, s.congestion.Rate()
	earned, share := rate*min(now-a.earnedAt, time.Second).Seconds(), s.messageShare()
	a.earnedAt = now

	mostSnapshots, mostMessages := rate*s.interval.Seconds(), max(earned, rate*thinFrom.Seconds())
	if !s.congestion.Congested() {
		mostMessages = max(mostMessages, messageBurst)
	}
	a.snapshots = max(a.snapshots, -rate*maxGap.Seconds()) + (1-share)*earned
	a.messages = min(a.messages+share*earned+max(a.snapshots-mostSnapshots, 0), mostMessages)
	a.snapshots = min(a.snapshots, mostSnapshots)
}

// metered reports whether snapshots keep to the rate.
func (s *Stream) metered() bool { return s.congestion.Congested() || s.messageShare() == setupShare }

// paced reports whether the path has room for a snapshot, that long after the last, and bounds
// its size.
func (s *Stream) paced(now, idle time.Duration) bool {
	s.earn(now)
	s.budget.ceiling = math.MaxInt
	if room := firstFlight + 2*s.acked - (s.sent - s.acked); room < maxBurst {
		s.budget.ceiling = max(int(room), minSnapshot)
		if room <= 0 && idle < noBaselineEvery {
			return false
		}
	}
	a := &s.allowance
	if !s.metered() {
		a.snapshots = max(a.snapshots, 0)
		return true
	}
	rate := s.congestion.Rate() * (1 - s.messageShare())
	s.budget.ceiling = min(s.budget.ceiling, max(int(rate*max(thinFrom, s.interval).Seconds()), minSnapshot))
	held := a.snapshots < 0 && idle < maxGap
	a.limited = a.limited || held
	return !held
}

// chargeSnapshot takes the bytes of a snapshot that has gone.
func (s *Stream) chargeSnapshot(bytes int, thinned bool) {
	s.allowance.snapshots -= float64(bytes)
	if thinned && s.metered() && s.budget.ceiling < s.budget.credit {
		s.allowance.limited = true
	}
	s.budget.earn(bytes)
}
