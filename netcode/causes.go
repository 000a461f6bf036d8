package netcode

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client"
	"example.com/hindsight/netcode/internal/timeline"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// stragglers is how long a missing snapshot may take to turn up. Until then
	// nobody can tell loss from jitter.
	stragglers = 500 * time.Millisecond
	// A frame is a hitch if it took hitchOver, and hitchFactor times the usual.
	hitchOver   = 50 * time.Millisecond
	hitchFactor = 2.5
	// verdictSeconds is how far back the verdict looks.
	verdictSeconds = 5
	runsKept       = 32
)

// causes finds out why frames went bad. A run of starved frames is judged by the
// snapshot that ends it, and by what became of those before that one.
type causes struct {
	open      BadFrame // still starving, if it has frames
	suspects  []suspect
	runs      []BadFrame
	seconds   [verdictSeconds]tally // a ring, by second of render time
	usualStep time.Duration
	outage    Cause // of the last reconnection
}

// tally sums up runs of bad frames.
type tally struct {
	second int64
	frames [CauseSparse + 1]int
	cure   time.Duration
}

func (t *tally) add(cause Cause, frames int, cure time.Duration) {
	t.frames[cause] += frames
	t.cure = max(t.cure, cure)
}

// suspect is a run that has ended, with a cause that stragglers may yet change.
type suspect struct {
	BadFrame
	after, until int64 // the snapshots on either side of the wait
	due          time.Duration
}

func (c *causes) starved(render time.Duration) {
	if c.open.Frames == 0 {
		c.open.From = render
	}
	c.open.To = render
	c.open.Frames++
}

// hitched reports, and notes, whether a frame came far later than frames do here.
func (c *causes) hitched(m timeline.Moment, totals *Totals) bool {
	if c.usualStep == 0 {
		c.usualStep = min(m.Elapsed, time.Second)
	}
	limit := max(hitchOver, time.Duration(hitchFactor*float64(c.usualStep)))
	c.usualStep += (min(m.Elapsed, limit) - c.usualStep) / 8
	if m.Elapsed <= limit {
		return false
	}
	c.note(BadFrame{From: m.Render - m.Elapsed, To: m.Render, Frames: 1, Cause: CauseHitch}, totals)
	return true
}

// fed ends the open run with a new newest snapshot, which marks does not have yet.
func (c *causes) fed(now time.Duration, part *client.Arrival, marks *marks, delay time.Duration) {
	if c.open.Frames == 0 {
		return
	}
	s := suspect{BadFrame: c.open, after: marks.newest, until: part.Snapshot, due: now}
	c.open = BadFrame{}
	s.To = max(s.To, part.Time-delay) // what the picture missed while it held
	if !marks.started {
		s.Cause = c.outage
		c.suspects = append(c.suspects, s)
		return
	}
	const round = 5 * time.Millisecond
	if cure := (part.Needed + round).Truncate(round); cure > delay && cure <= MaxDelay {
		s.Cure = cure
	}

	interval := time.Second / time.Duration(marks.rate)
	gap, steps := part.Time-marks.newestTime, time.Duration(s.until-s.after)
	missing := steps - 1 - time.Duration(part.Skipped)
	switch {
	case part.Stalled && part.Late > part.Lateness/2, gap > steps*interval+2*wire.TickLength:
		s.Cause = CauseStall
	case missing > 0:
		s.Cause, s.due = CauseLoss, now+stragglers
		if part.Lateness > gap {
			s.Cause = CauseJitter // they would not have come in time either
		}
	case part.Skipped > 0 || gap > delay:
		s.Cause = CauseSparse
	default:
		s.Cause = CauseJitter
	}
	c.suspects = append(c.suspects, s)
}

// reconnected takes a welcome, while marks are still those of the old connection. If
// the host made few snapshots in the gap, the gap was its own doing.
func (c *causes) reconnected(welcome *wire.Welcome, marks *marks, totals *Totals) {
	c.conclude(math.MaxInt64, marks, totals)
	c.outage = CauseLoss
	made := time.Duration(welcome.Seq-marks.newest) * time.Second / time.Duration(welcome.Rate)
	if welcome.Resumed && made < (wire.TickTime(welcome.Tick)-marks.newestTime)/2 {
		c.outage = CauseStall
	}
}

// conclude notes the suspects that are due by now.
func (c *causes) conclude(now time.Duration, marks *marks, totals *Totals) {
	n := 0
	for ; n < len(c.suspects) && c.suspects[n].due <= now; n++ {
		s := &c.suspects[n]
		for seq := max(s.after+1, s.until-marksKept); seq < s.until && s.Cause == CauseLoss; seq++ {
			switch mark := marks.at(seq); {
			case mark == nil || mark.arrived == 0:
			case mark.stalled:
				s.Cause = CauseStall
			default:
				s.Cause = CauseJitter
			}
		}
		c.note(s.BadFrame, totals)
	}
	c.suspects = slices.Delete(c.suspects, 0, n)
}

func (c *causes) note(run BadFrame, totals *Totals) {
	*[...]*int64{
		CauseLoss: &totals.LossFrames, CauseJitter: &totals.JitterFrames, CauseStall: &totals.StallFrames,
		CauseHitch: &totals.HitchFrames, CauseSparse: &totals.SparseFrames,
	}[run.Cause] += int64(run.Frames)
	second := int64(max(run.To, 0) / time.Second)
	t := &c.seconds[second%verdictSeconds]
	if t.second != second {
		*t = tally{second: second}
	}
	t.add(run.Cause, run.Frames, run.Cure)

	if len(c.runs) == runsKept {
		c.runs = slices.Delete(c.runs, 0, 1)
	}
	at := len(c.runs)
	for at > 0 && c.runs[at-1].To > run.To {
		at--
	}
	c.runs = slices.Insert(c.runs, at, run)
}

// report fills in the bad frames and the verdict. quiet is for how long no new
// snapshot has come.
func (c *causes) report(s *Stats, quiet time.Duration, drawn bool) {
	s.BadFrames = slices.Clone(c.runs)
	var sum tally
	for _, t := range c.seconds {
		if age := int64(s.RenderTime/time.Second) - t.second; age >= 0 && age < verdictSeconds {
			for cause, frames := range t.frames {
				sum.add(Cause(cause), frames, t.cure)
			}
		}
	}
	s.Cause, s.Cure = Cause(slices.Index(sum.frames[:], slices.Max(sum.frames[:]))), sum.cure
	if s.Cure <= s.Delay {
		s.Cure = 0 // it has been taken
	}
	switch {
	case !drawn:
		s.Verdict = "Waiting for the first snapshots."
	case c.open.Frames > 0 && quiet > s.Delay+stragglers+time.Second/time.Duration(s.Rate):
		s.Verdict = fmt.Sprintf("Nothing has come from the host for %.1f s.", quiet.Seconds())
	case s.Cause != NoCause:
		s.Verdict = verdict(s.Cause, sum.frames[s.Cause], s.Cure)
	case c.open.Frames > 0 || len(c.suspects) > 0:
		s.Verdict = "Frames have just starved; the cause will show in a moment."
	case slices.ContainsFunc(s.Timeline[max(len(s.Timeline)-s.Rate, 0):], func(m Snapshot) bool { return m.Fate == Withheld }):
		s.Verdict = "The host is sending less than all, to spare the link: some entities are guessed."
	default:
		s.Verdict = "Smooth: every frame lay between two snapshots."
	}
}

func verdict(cause Cause, frames int, cure time.Duration) string {
	count := fmt.Sprint(frames, " frames")
	if frames == 1 {
		count = "1 frame"
	}
	text := count + [...]string{
		CauseLoss:   " starved because snapshots were lost.",
		CauseJitter: " starved because snapshots came late (jitter).",
		CauseStall:  " starved because the host stalled.",
		CauseHitch:  " came late because this machine hitched. The network is not to blame.",
		CauseSparse: " starved because snapshots are sent too rarely.",
	}[cause]
	if cure > 0 {
		text += fmt.Sprintf(" A delay of %d ms would have hidden it.", cure.Milliseconds())
	}
	return text
}
