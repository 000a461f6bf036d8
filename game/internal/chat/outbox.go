// Package chat sees a player's lines to the host: each shows once, or is marked as
// unsent. The page's outbox.js does the same.
//
// A line carries a random ref, and has arrived when the log holds a line with that
// ref. One line is on its way at a time, which keeps their order across an outage.
// When the host sends a [scene.Recap] the seat has been resumed, and that line is
// sent again. The host ignores a ref that it has just had.
package chat

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/scenes/scene"
)

const (
	// The host takes five lines at once, and then one a second. This is a little
	// slower, so that jitter does not push a line over the host's limit.
	burst = 5
	every = 1250 * time.Millisecond
	// patience is how long a line may take to come back on a live connection.
	patience = 5 * time.Second
	// maxLines bounds an outbox. The oldest line that failed makes way.
	maxLines = 25
)

// Why Add refuses a line, as the player reads it.
var (
	ErrTooFast = errors.New("you are writing too fast")
	ErrBacklog = errors.New("your earlier lines are still on their way")
)

// Line is one of the player's lines that is not in the log.
type Line struct {
	scene.Say
	Time   time.Duration // the render time at which it was written, or failed
	Failed bool          // it is not tried again

	sent bool
}

// Outbox holds the player's lines until they are in the log. Its zero value is ready to use.
type Outbox struct {
	Lines []Line // oldest first

	now    time.Duration
	waited time.Duration // by the line that is on its way, on a live connection
	rested time.Duration // when the whole burst is allowed again
	recaps int
}

// Add queues a line that has been through netcode.CleanText.
func (o *Outbox) Add(text string) error {
	if next := o.next(); next >= 0 && len(o.Lines)-next >= burst {
		return ErrBacklog
	}
	rested := max(o.rested, o.now) + every
	if rested-o.now > burst*every {
		return ErrTooFast
	}
	o.rested = rested
	say := scene.Say{Text: text, Ref: 1 + rand.Int32N(math.MaxInt32)}
	o.Lines = append(o.Lines[max(0, len(o.Lines)+1-maxLines):], Line{Say: say, Time: o.now})
	return nil
}

// next returns the index of the first line that has not failed, or -1. None after it has.
func (o *Outbox) next() int {
	return slices.IndexFunc(o.Lines, func(l Line) bool { return !l.Failed })
}

// Update drops the lines that have arrived, and sends the next. Call it in every frame,
// after room has read that frame. live says that the connection is up.
func (o *Outbox) Update(room *session.News, player int, now time.Duration, live bool, send func(command any) error) {
	elapsed, resumed := now-o.now, room.Recaps != o.recaps
	o.now, o.recaps = now, room.Recaps
	if elapsed < 0 { // the host was restarted
		o.rested, elapsed = 0, 0
		for i := range o.Lines {
			o.Lines[i].Time = 0
		}
	}
	o.Lines = slices.DeleteFunc(o.Lines, func(line Line) bool {
		return slices.ContainsFunc(room.Log, func(logged session.LogLine) bool { return logged.Player == player && logged.Ref == line.Ref })
	})

	next := o.next()
	if next < 0 {
		return
	}
	line := &o.Lines[next]
	line.sent = line.sent && !resumed
	switch {
	case !live:
		o.waited = 0
	case !line.sent:
		o.waited, line.sent, line.Failed = 0, true, send(line.Say) != nil
	default:
		if o.waited += elapsed; o.waited > patience {
			line.Failed, line.Time = true, now
		}
	}
}
