package diagnose

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/stats"
)

const (
	// A run of bad frames counts towards the verdict for verdictSpan. Once runs that more delay
	// would have saved recur on a rough link, they count for roughSpan. Such a link starves a frame
	// only now and then, and the verdict would come and go.
	verdictSpan, roughSpan = 5 * time.Second, time.Minute
	// A link is rough while, in roughSeconds of the last secondsKept, a wait for a snapshot has used
	// up 1/roughShare of the buffer.
	roughSeconds, secondsKept, roughShare = 3, 5, 3
	// Worse waits are then still to come. The offered delay is half as long again
	// as the worst so far, and rounded up to roughStep, so that it seldom changes.
	roughStep = 25 * time.Millisecond
)

// roughness notes in which of the last seconds the buffer ran low.
type roughness struct {
	seconds [secondsKept]int64 // a ring; each holds the second's own number plus 1, if it was such
	since   time.Duration      // the server time at which the link last was not rough
}

// observe takes the first part of a new newest snapshot, of which one is due each interval.
func (r *roughness) observe(part *Arrival, interval time.Duration) {
	if !r.at(part.Time) {
		r.since = part.Time
	}
	if second := int64(part.Time / time.Second); part.Needed-interval > (part.Delay-interval)/roughShare {
		r.seconds[second%secondsKept] = second + 1
	}
}

// at reports whether the link is rough at a server time.
func (r *roughness) at(t time.Duration) bool {
	count := 0
	for _, second := range r.seconds {
		if second > 0 && second > int64(t/time.Second)+1-secondsKept {
			count++
		}
	}
	return count >= roughSeconds
}

// trouble sums up the runs of bad frames that count towards the verdict.
type trouble struct {
	cause  stats.Cause   // of most of the starved frames, or else a hitch
	frames int           // with that cause
	cure   time.Duration // the delay to offer, or 0
	cured  int           // starved frames that the delay has since been raised to cover
}

// trouble sums up the runs as of a render time, with the delay that is chosen by then.
func (c *causes) trouble(render, delay time.Duration, rough bool) (t trouble) {
	lasts := func(run stats.BadFrame) bool {
		return run.Cure > delay && run.Cause != stats.CauseStall && run.To > max(render-roughSpan, c.roughness.since-verdictSpan)
	}
	first := slices.IndexFunc(c.runs, lasts)
	recurs := rough && first >= 0 && slices.ContainsFunc(c.runs[first+1:], lasts)

	var frames [causeCount]int
	for _, run := range c.runs {
		recent := run.To > render-verdictSpan
		switch cured := run.Cure > 0 && run.Cure <= delay; {
		case cured && recent:
			t.cured += run.Frames
		case !cured && (recent || recurs && lasts(run)):
			frames[run.Cause] += run.Frames
			t.cure = max(t.cure, run.Cure)
		}
	}
	for cause, count := range frames {
		if count > t.frames && stats.Cause(cause) != stats.CauseHitch {
			t.cause, t.frames = stats.Cause(cause), count
		}
	}
	if hitches := frames[stats.CauseHitch]; t.frames == 0 && hitches > 0 {
		t.cause, t.frames = stats.CauseHitch, hitches
	}
	if recurs {
		t.cure = min((t.cure*3/2 + roughStep - 1).Truncate(roughStep), timeline.MaxDelay)
	}
	return t
}
