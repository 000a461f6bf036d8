package diagnose

import (
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

const (
	// reorderWindow is how long a missing snapshot may take to turn up. Until then
	// loss cannot be told from jitter.
	reorderWindow = 500 * time.Millisecond
	// A frame is a hitch if it took hitchOver, and hitchFactor times the usual.
	hitchOver   = 50 * time.Millisecond
	hitchFactor = 2.5
	// runsKept covers roughSpan on a very bad link, and runsShown is the length of stats.Client.BadFrames.
	runsKept, runsShown = 240, 32
	// slewFactor is how many times longer than a change of the delay the picture takes to follow it.
	slewFactor = 12
	// cureStep is what a suggested delay is rounded up to.
	cureStep = 5 * time.Millisecond

	causeCount = stats.CauseNarrow + 1
)

// causes finds out why frames went bad. A run of starved frames is judged by the
// snapshot that ends it, and by what became of those before that one.
type causes struct {
	open      stats.BadFrame // the run that is still starving, if it has frames
	suspects  []suspect
	runs      []stats.BadFrame // whose cause is settled, in the order of their ends
	roughness roughness
	// The picture takes until slewUntil to fall back to a raised delay, and may starve meanwhile.
	delay, slewUntil time.Duration
	usualStep        time.Duration // between frames, smoothed
	drewAt           time.Duration // on the client's clock
	narrow           bool          // the host finds the line too narrow
	throttled        bool          // the host holds snapshots back, and the delay is raised for that
	outage           stats.Cause   // of the last reconnection
}

// suspect is a run that has ended, with a cause that a late snapshot may yet change.
type suspect struct {
	stats.BadFrame
	after, until int64         // the snapshots on either side of the wait
	due          time.Duration // when its cause is final, on the client's clock
}

// starved adds a frame to the open run.
func (c *causes) starved(render time.Duration) {
	if c.open.Frames == 0 {
		c.open.From = render
	}
	c.open.To = render
	c.open.Frames++
}

// checkHitch reports whether a frame took far longer than usual, and if so records it.
func (c *causes) checkHitch(m timeline.Moment, totals *stats.Totals) bool {
	if c.usualStep == 0 {
		c.usualStep = min(m.Elapsed, time.Second)
	}
	limit := max(hitchOver, time.Duration(hitchFactor*float64(c.usualStep)))
	c.usualStep += (min(m.Elapsed, limit) - c.usualStep) / 8
	if m.Elapsed <= limit {
		return false
	}
	c.record(stats.BadFrame{From: m.Render - m.Elapsed, To: m.Render, Frames: 1, Cause: stats.CauseHitch}, totals)
	return true
}

// followDelay takes the delay in force.
func (c *causes) followDelay(now, delay time.Duration) {
	if c.delay > 0 && delay > c.delay {
		c.slewUntil = max(c.slewUntil, now+slewFactor*(delay-c.delay))
	}
	c.delay = delay
}

// endRun ends the open run, if there is one, and finds its likely cause. part is of a
// new newest snapshot, which marks does not have yet.
func (c *causes) endRun(now time.Duration, part *Arrival, marks *marks) {
	if c.open.Frames == 0 {
		return
	}
	s := suspect{BadFrame: c.open, after: marks.newest, until: part.Snapshot, due: now}
	c.open = stats.BadFrame{}
	s.To = max(s.To, part.Time-part.Delay) // what the picture missed while it held
	if !marks.started {
		s.Cause = c.outage
		c.suspects = append(c.suspects, s)
		return
	}
	// A page reads no packet during a long frame, so that much of the wait may be its own.
	own := max(now-c.drewAt-max(hitchOver, c.usualStep), 0)
	needed := part.Needed - own
	if now >= c.slewUntil {
		needed = max(needed, part.Delay)
	}
	if cure := (max(needed, 0) + cureStep).Truncate(cureStep); cure <= timeline.MaxDelay && !c.throttled {
		s.Cure = cure
	}

	interval := time.Second / time.Duration(marks.rate)
	gap, steps := part.Time-marks.newestTime, time.Duration(s.until-s.after)
	missing := steps - 1 - time.Duration(part.Skipped)
	switch {
	case part.Stalled && part.Late > part.Lateness/2, gap > steps*interval+2*marks.ticks.Length():
		s.Cause = stats.CauseStall
	case own > 0 && part.Needed-own <= part.Delay:
		s.Cause, s.Cure = stats.CauseHitch, 0
	case c.narrow:
		s.Cause, s.Cure = stats.CauseNarrow, 0 // the delay stretches by itself
	case missing > 0:
		s.Cause, s.due = stats.CauseLoss, now+reorderWindow
		if part.Lateness > gap {
			s.Cause = stats.CauseJitter // they would not have come in time either
		}
	case part.Skipped > 0 && 2*gap > part.Delay || gap > part.Delay:
		s.Cause = stats.CauseSparse
	default:
		s.Cause = stats.CauseJitter
	}
	c.suspects = append(c.suspects, s)
}

// reconnected finds the cause of the outage that a welcome ends: a stall if the host
// made few snapshots during it, and else loss. marks are still the old connection's.
func (c *causes) reconnected(welcome *wire.Welcome, marks *marks, totals *stats.Totals) {
	c.conclude(math.MaxInt64, marks, totals)
	c.outage = stats.CauseLoss
	made := time.Duration(welcome.Seq-marks.newest) * time.Second / time.Duration(welcome.Rate)
	if welcome.Resumed && made < (welcome.TickRate.Time(welcome.Tick)-marks.newestTime)/2 {
		c.outage = stats.CauseStall
	}
}

// conclude records the suspects that are due by now. A snapshot that was missing and
// has turned up since was late, not lost.
func (c *causes) conclude(now time.Duration, marks *marks, totals *stats.Totals) {
	n := 0
	for ; n < len(c.suspects) && c.suspects[n].due <= now; n++ {
		s := &c.suspects[n]
		for seq := max(s.after+1, s.until-marksKept); seq < s.until && s.Cause == stats.CauseLoss; seq++ {
			switch mark := marks.at(seq); {
			case mark == nil || mark.arrived == 0 || mark.resent:
			case mark.stalled:
				s.Cause = stats.CauseStall
			default:
				s.Cause = stats.CauseJitter
			}
		}
		c.record(s.BadFrame, totals)
	}
	c.suspects = slices.Delete(c.suspects, 0, n)
}

// record enters a run whose cause is settled.
func (c *causes) record(run stats.BadFrame, totals *stats.Totals) {
	*[causeCount]*int64{
		stats.CauseLoss: &totals.LossFrames, stats.CauseJitter: &totals.JitterFrames, stats.CauseStall: &totals.StallFrames,
		stats.CauseHitch: &totals.HitchFrames, stats.CauseSparse: &totals.SparseFrames, stats.CauseNarrow: &totals.NarrowFrames,
	}[run.Cause] += int64(run.Frames)

	if len(c.runs) == runsKept {
		c.runs = slices.Delete(c.runs, 0, 1)
	}
	at := len(c.runs)
	for at > 0 && c.runs[at-1].To > run.To {
		at--
	}
	c.runs = slices.Insert(c.runs, at, run)
}
