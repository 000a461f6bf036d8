// Package stats defines what a netcode client knows of its link and its picture. Its types are
// plain values, which an overlay only has to draw. The Stats method of a client or a replay
// returns a [Client].
package stats

import "time"

// Client is all that a client knows of its link and its picture. It is a plain
// value that the caller owns. Each time in it is server time unless it says
// otherwise.
type Client struct {
	RenderTime time.Duration // of the last frame
	// Now is the client's estimate of the time of a snapshot that arrives this
	// instant. The render time aims at Now less Delay.
	Now        time.Duration
	Delay      time.Duration // in force: the chosen or automatic one, plus ExtraDelay
	ExtraDelay time.Duration // added while the host holds snapshots back
	ClockSpeed float64       // of the render time: 1 is even, 1.1 is catching up

	TickRate int   // ticks a second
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

	// Verdict says in one plain line how the last 5 seconds went, and why. On a link that keeps
	// the buffer low, it covers up to a minute.
	Verdict string
	// Cause is what starved most frames in that time, or CauseHitch if frames were only late.
	// Cure is a delay that would have saved them, with room for worse on such a link, or zero
	// if the chosen one does. Verdict warns if it is beyond the reach of lag compensation.
	Cause Cause
	Cure  time.Duration

	// Traffic says where the bytes from the host went in the last 5 to 10 seconds, the largest
	// use first. It is empty unless the client's CountTraffic is set.
	Traffic []Use

	// Watched follows the entity picked by the client's Watch. Its ID is zero if none is.
	Watched Watched

	Prediction Prediction

	Totals Totals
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
	Bandwidth  int // as in [Client]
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

// Use is the bytes from the host that carry one thing.
type Use struct {
	Kind string // UseField, UseEvent or UseOther
	// Name is that of the entity's field, or of the type of an event, a published value or a set-up.
	// The others are "entities", which says which exist and have changed, and "headers", which is
	// all the rest.
	Name  string
	Bytes int // a second
}

// The kinds of a [Use].
const (
	UseField = "field"
	UseEvent = "event"
	UseOther = "other"
)
