package diagnose

import (
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

// marksKept is the length of stats.Client.Timeline.
const marksKept = 240

// marks keeps the fate of each recent snapshot of one connection.
type marks struct {
	rate          int
	ticks         wire.Ticks
	ring          [marksKept]mark
	started       bool
	first, newest int64
	newestTime    time.Duration // outlives the connection
}

type mark struct {
	stats.Snapshot
	arrived, parts uint8 // how many of its parts have come, and how many it has
	stalled        bool  // the host sent it late
	resent         bool  // it was lost, and WebRTC sent it again
}

// at returns a snapshot's mark, or nil if it is not kept.
func (m *marks) at(seq int64) *mark {
	if !m.started || seq < m.first || seq > m.newest || seq <= m.newest-marksKept {
		return nil
	}
	return &m.ring[seq%marksKept]
}

// add enters one part. The first part of a snapshot decides its fate.
func (m *marks) add(part *Arrival, totals *stats.Totals) {
	if !m.started {
		m.started, m.first, m.newest = true, part.Snapshot, part.Snapshot-1
	}
	overtaken := part.Snapshot < m.newest
	if part.Snapshot > m.newest {
		m.extend(part, totals)
	}
	mark := m.at(part.Snapshot)
	if mark == nil {
		return
	}
	if mark.arrived == 0 {
		totals.Snapshots++
		mark.Time, mark.Lateness, mark.stalled = part.Time, part.Lateness, part.Stalled
		mark.parts, mark.resent = part.Parts, part.Transport == link.WebRTC && part.Lateness >= part.RoundTrip
		switch {
		case part.Passed:
			mark.Fate = stats.Late
			totals.Late++
		case part.Thinned:
			mark.Fate = stats.Withheld
			totals.Withheld++
		case overtaken:
			mark.Fate = stats.Reordered
			totals.Reordered++
		default:
			mark.Fate = stats.OnTime
		}
	}
	mark.arrived++
	mark.Bytes += part.Bytes
}

// extend adds marks up to a new newest snapshot. Those passed over are dropped,
// unless the host says that it never sent them.
func (m *marks) extend(part *Arrival, totals *stats.Totals) {
	from, span := m.newestTime, part.Snapshot-m.newest
	for seq := max(m.newest+1, part.Snapshot-marksKept+1); seq <= part.Snapshot; seq++ {
		before := part.Snapshot - seq
		missing := stats.Snapshot{Seq: seq, Fate: stats.Dropped, Time: part.Time - (part.Time-from)/time.Duration(span)*time.Duration(before)}
		if before > 0 && before <= int64(part.Skipped) {
			missing.Fate = stats.Withheld
			totals.Withheld++
		}
		m.ring[seq%marksKept] = mark{Snapshot: missing}
	}
	m.newest, m.newestTime = part.Snapshot, part.Time
}

// timeline returns the marks, oldest first. A snapshot that still lacks a part when a
// later one has come counts as dropped.
func (m *marks) timeline() []stats.Snapshot {
	timeline := make([]stats.Snapshot, 0, marksKept)
	for seq := m.newest - marksKept + 1; seq <= m.newest; seq++ {
		if mark := m.at(seq); mark != nil {
			s := mark.Snapshot
			if mark.arrived < mark.parts && seq < m.newest {
				s.Fate = stats.Dropped
			}
			timeline = append(timeline, s)
		}
	}
	return timeline
}
