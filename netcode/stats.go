package netcode

import "time"

// Stats is all that a client knows of its link and its picture. It is a plain
// value that the caller owns. Each time in it is server time unless it says
// otherwise.
type Stats struct {
	RenderTime time.Duration // of the last frame
	// Now is the client's estimate of the time of a snapshot that arrives this
	// instant. The render time aims at Now less Delay.
	Now        time.Duration
	Delay      time.Duration // in force, which AutoDelay varies and a narrow line stretches
	ClockSpeed float64       // of the render time: 1 is even, 1.1 is catching up

	TickRate int   // ticks a second, as in [Game]
	Rate     int   // snapshots a second
	Buffered int   // snapshots that are ahead of the render time
	From, To int64 // the Seq of the two snapshots in use; To is -1 when starved

	RoundTrip time.Duration
	Jitter    time.Duration // mean deviation of arrivals from their schedule
	// Bandwidth is what the host finds the line to carry, in bits a second, while that is
	// too little for all that it has to send. Otherwise it is zero.
	Bandwidth int
	// BytesIn, BytesOut and FrameRate are for the last second.
	BytesIn, BytesOut int
	FrameRate         float64

	Timeline  []Snapshot // the last 240 snapshots, oldest first, with no Seq left out
	History   []Sample   // the last 10 seconds in steps of 50 ms, oldest first
	BadFrames []BadFrame // the last 32 runs of them, oldest first

	// Verdict says in one plain line how the last 5 seconds went, and why.
	Verdict string
	// Cause is what spoiled most frames in that time. Cure is the delay that would
	// have saved all that a delay can, or zero if the one in force does. Verdict warns
	// if it is beyond the reach of lag compensation.
	Cause Cause
	Cure  time.Duration

	// Watched follows the entity picked by [Client.Watch]. Its ID is zero if none is.
	Watched Watched

	Prediction Prediction

	Totals Totals
}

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

// Sample is one step of the graphs.
type Sample struct {
	// Margin is the least by which the newest snapshot was ahead of the render
	// time. Below zero, frames starved.
	Margin    time.Duration
	RoundTrip time.Duration
	BytesIn   int           // a second
	TickCost  time.Duration // the most that the host spent on a tick
	// Correction is the largest error of prediction, in the entity's own units.
	Correction float64
	Bandwidth  int // as in [Stats]
}

// Watched is one entity's way from snapshots to the screen. Its place is taken
// from the fields X and Y, or else from the first two that move linearly.
type Watched struct {
	ID   ID
	Dots []Dot // its place in the last 60 snapshots that brought it, oldest first
	// Trails holds, for each [Drawing], where that way put it in the frames of the
	// last 1.5 seconds, oldest first. Prediction plays no part in them.
	Trails [3][]Point
}

// Dot is an entity's place in one snapshot.
type Dot struct {
	Seq int64
	Point
}

// Point is a place in the world.
type Point struct {
	X, Y float64
	// Jump says that the entity teleported here: draw no line to it.
	Jump bool
}

// Totals are counts since the client was made, and the way by which it is connected.
type Totals struct {
	// Transport is what carried the latest snapshot: "udp", "webrtc", "websocket" or
	// "memory". Path is "direct", or "relay" if it came through a hub. Both are empty
	// before the first snapshot, and in a replay.
	Transport string `json:"transport"`
	Path      string `json:"path"`

	Frames        int64 `json:"frames"`
	StarvedFrames int64 `json:"starved_frames"`
	ClockJumps    int64 `json:"clock_jumps"`
	Reconnects    int64 `json:"reconnects"`

	// Snapshots counts those of which any part arrived; Late, Reordered and
	// Withheld count snapshots by their [Fate].
	Snapshots int64 `json:"snapshots"`
	Late      int64 `json:"late"`
	Reordered int64 `json:"reordered"`
	Withheld  int64 `json:"withheld"`
	// Packets, Dropped and Duplicates count datagrams. Dropped falls again when a
	// packet turns out to have been overtaken.
	Packets    int64 `json:"packets"`
	Dropped    int64 `json:"dropped"`
	Duplicates int64 `json:"duplicates"`

	BytesIn  int64 `json:"bytes_in"` // payload of UDP packets or WebSocket messages
	BytesOut int64 `json:"bytes_out"`

	// Predictions counts the inputs whose predicted result the server has since
	// reported, and Corrections those among them that it changed.
	Predictions int64 `json:"predictions"`
	Corrections int64 `json:"corrections"`

	// Bad frames by [Cause]. A starved frame is counted once its cause is known.
	LossFrames   int64 `json:"loss_frames"`
	JitterFrames int64 `json:"jitter_frames"`
	StallFrames  int64 `json:"stall_frames"`
	HitchFrames  int64 `json:"hitch_frames"`
	SparseFrames int64 `json:"sparse_frames"`
	NarrowFrames int64 `json:"narrow_frames"`
}
