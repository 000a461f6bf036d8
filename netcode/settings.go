package netcode

import (
	"cmp"
	"fmt"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Bounds of [Settings.Delay].
const (
	DefaultDelay = 75 * time.Millisecond
	MaxDelay     = time.Second
)

// defaultDelay bridges one lost snapshot at any tick rate.
func defaultDelay(ticks wire.Ticks) time.Duration {
	return max(DefaultDelay, time.Duration(2250/ticks.PerSecond())*time.Millisecond)
}

// Settings are the choices that a client can change while it runs. The zero
// value is ready to use.
type Settings struct {
	// Delay is how far behind the arrival of snapshots the picture is drawn, up to
	// [MaxDelay]. Zero means [DefaultDelay], or 2¼ ticks in a game with under 30 a second.
	// The ExtraDelay of [Stats] is added while the host holds snapshots back.
	Delay time.Duration
	// AutoDelay sets Delay aside, and keeps to the least that the link has borne
	// in the last few seconds.
	AutoDelay bool
	// NoPrediction draws the own avatar, and what [Game.Step] would predict, in the past like all else.
	NoPrediction bool
	// Drawing picks how frames are made from snapshots.
	Drawing Drawing
	// CountTraffic fills in the Traffic of [Stats], which slows the decoding of snapshots a little.
	CountTraffic bool
	// Link simulates a bad network between this client and its host.
	Link Link
}

// Drawing is a way to make a frame from snapshots. All but the first exist to
// show why it is the first.
type Drawing int

// The ways to draw.
const (
	Interpolated Drawing = iota // the past, between two snapshots
	Extrapolated                // the present, guessed from the two newest
	Newest                      // the newest snapshot as it is
)

// Link describes a simulated network. Each figure applies to each direction. The
// zero value is a perfect link.
type Link struct {
	Lag       time.Duration // added to each packet, so half the round trip; up to 5 s
	Jitter    time.Duration // each packet is up to this much earlier or later, up to 5 s
	Loss      float64       // share of packets lost, from 0 to 1
	Burst     float64       // mean length of a run of losses; up to 1, they are independent
	Duplicate float64       // share of packets that arrive twice
	Reorder   float64       // share of packets held back until a later one has passed

	// Bandwidth is in bits a second, the headers of UDP and IP included: at least 8,000, or
	// zero for no limit. Packets queue for it, and one that would wait longer than Queue
	// is lost. Queue is up to 10 s; zero means one second.
	Bandwidth int
	Queue     time.Duration
}

func (l Link) check() error {
	return cmp.Or(
		checkDuration("Link.Lag", l.Lag, 5*time.Second),
		checkDuration("Link.Jitter", l.Jitter, 5*time.Second),
		within("Link.Loss", l.Loss, 0, 1),
		within("Link.Burst", l.Burst, 0, 1000),
		within("Link.Duplicate", l.Duplicate, 0, 1),
		within("Link.Reorder", l.Reorder, 0, 1),
		within("Link.Bandwidth, in bits a second,", cmp.Or(l.Bandwidth, 8000), 8000, 1<<30),
		checkDuration("Link.Queue", l.Queue, 10*time.Second),
	)
}

func (s Settings) check() error {
	return cmp.Or(
		checkDuration("Settings.Delay", s.Delay, MaxDelay),
		within("Settings.Drawing", s.Drawing, Interpolated, Newest),
		s.Link.check(),
	)
}

// checkDuration also catches a number of milliseconds that was given no unit.
func checkDuration(name string, d, most time.Duration) error {
	if d > 0 && d <= most/time.Millisecond {
		return fmt.Errorf("netcode: %s is %v; did you mean %d*time.Millisecond?", name, d, d)
	}
	return within(name, d, 0, most)
}
