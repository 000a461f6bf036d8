package stats

import "time"

// Fate is what became of a snapshot.
type Fate int

// The fates of a snapshot.
const (
	OnTime    Fate = iota
	Late           // arrived after the render time had passed it
	Reordered      // arrived in time, but after a later one
	Dropped        // all or part of it has not arrived, though a later one has
	Withheld       // the host left out all or part of it, for a narrow line or the budget
)

// String returns the fate in plain words.
func (f Fate) String() string {
	return word(int(f), "on time", "late", "reordered", "dropped", "withheld")
}

// Snapshot is one mark on the timeline.
type Snapshot struct {
	Seq  int64
	Time time.Duration // estimated, if none of it arrived
	Fate Fate
	// Bytes is its size, and Lateness how far behind its schedule it came. Both are
	// zero if none of it arrived.
	Bytes    int
	Lateness time.Duration
}

// Cause is why a frame was starved or came late.
type Cause int

// The causes of a bad frame.
const (
	NoCause     Cause = iota
	CauseLoss         // the snapshots that it needed were dropped
	CauseJitter       // they came late
	CauseStall        // the host made them late, or not at all
	CauseHitch        // this machine stopped drawing for a moment
	CauseSparse       // the host sends them too rarely for the delay
	CauseNarrow       // the line carries less than the host has to send
)

// String returns the cause in a word.
func (c Cause) String() string {
	return word(int(c), "none", "loss", "jitter", "stall", "hitch", "sparse", "narrow")
}

func word(i int, words ...string) string {
	if i < 0 || i >= len(words) {
		return "unknown"
	}
	return words[i]
}

// BadFrame is a run of bad frames with one cause.
type BadFrame struct {
	From, To time.Duration // render times
	Frames   int
	Cause    Cause
	Cure     time.Duration // the delay that would have avoided it, or zero
}
