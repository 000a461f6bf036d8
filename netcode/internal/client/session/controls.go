package session

import (
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// stale is how long controls stay in force without being set again.
	stale = 200 * time.Millisecond
	// notDrawing is the time without a frame after which there is taken to be no screen.
	notDrawing = time.Second
)

// controls turns input, given at any rate, into one for each tick. Its slices are rows of
// a wire.InputPacket.
type controls struct {
	given   []int32 // the latest
	pending []int32 // for the next tick
	taken   []int32 // by the last tick
	givenAt time.Duration
	pressed bool // pending holds a press, with the rest of the input as it was then
}

func newControls(fields int) controls {
	width := wire.InputFields + fields
	return controls{given: make([]int32, width), pending: make([]int32, width), taken: make([]int32, width)}
}

// set takes the input that is given at now, while seen and epoch are on screen. A tap that
// ends before the next tick is kept. So is the aim that went with it: once a field has
// left zero, only a further press changes the pending input.
func (c *controls) set(now time.Duration, input []int32, seen time.Duration, epoch uint8) {
	c.givenAt = now
	c.given[wire.InputSeen], c.given[wire.InputEpoch] = int32(seen.Milliseconds()), int32(epoch)
	copy(c.given[wire.InputFields:], input)
	press := false
	for i := wire.InputFields; i < len(c.given); i++ {
		press = press || c.given[i] != 0 && c.pending[i] == 0 && c.taken[i] == 0
	}
	if c.pressed && !press {
		return
	}
	c.pressed = press
	for i, value := range c.given {
		// A press makes the rest current, but for a field that has been to zero and back.
		undone := i >= wire.InputFields && value == c.taken[i] && (!press || value == 0 || c.pending[i] == 0)
		if !undone {
			c.pending[i] = value
		}
	}
}

// take fills row with the input for the tick at now.
func (c *controls) take(row []int32, now time.Duration) {
	if now-c.givenAt > stale {
		clear(c.given[wire.InputFields:])
		c.forgetTaps()
	}
	copy(row, c.pending)
	copy(c.taken, c.pending)
	c.forgetTaps()
}

func (c *controls) forgetTaps() {
	copy(c.pending, c.given)
	c.pressed = false
}

// SetInput gives the controls as they are at now.
func (v *View) SetInput(now time.Duration, input []int32) {
	v.makeInputs(now)
	v.controls.set(now, input, v.picture.Moment.Render, v.epochSeen(now))
}

// epochSeen is the epoch that input and commands are meant for: the one on screen or, for
// a client that draws no frames, the host's latest.
func (v *View) epochSeen(now time.Duration) uint8 {
	if v.feed != nil && !v.isDrawing(now) {
		return v.feed.latest.Epoch
	}
	return v.picture.Epoch
}

func (v *View) isDrawing(now time.Duration) bool { return v.drawing && now-v.drawnAt < notDrawing }
