// Package chat follows a player's lines until they are in the log, and keeps them within
// the host's rate limit. The page's outbox.js does the same.
//
// The client delivers each command once and in order, whatever happens to the connection.
// A line carries a random ref only so that its echo in the log can be recognised.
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
	// The host takes five lines at once, and then one a second.
	burst = 5
	every = time.Second
	// patience is how long a line may take to come back on a live connection. One that
	// takes longer went with a lost seat.
	patience = 10 * time.Second
	// maxLines bounds an outbox. The oldest line that failed makes way.
	maxLines = 25
)

// ErrTooFast is why Add refuses a line, as the player reads it.
var ErrTooFast = errors.New("you are writing too fast")

// Line is one of the player's lines that is not in the log.
type Line struct {
	scene.Say
	Time   time.Duration // the render time at which it was written, or failed
	Failed bool

	sent   bool
	waited time.Duration // on a live connection
}

// Outbox holds the player's lines until they are in the log. Its zero value is ready to use.
type Outbox struct {
	Lines []Line // oldest first

	now    time.Duration
	rested time.Duration // when the host allows the whole burst again, to judge by the log
}

// Add queues a line that has been through netcode.CleanText.
func (o *Outbox) Add(text string) error {
	// The lines that are on their way may all reach the host at once, as after an outage.
	rested := max(o.rested, o.now) + every
	for _, line := range o.Lines {
		if !line.Failed {
			rested += every
		}
	}
	if rested-o.now > burst*every {
		return ErrTooFast
	}
	say := scene.Say{Text: text, Ref: 1 + rand.Int32N(math.MaxInt32)}
	o.Lines = append(o.Lines[max(0, len(o.Lines)+1-maxLines):], Line{Say: say, Time: o.now})
	return nil
}

// Update sends the new lines, and drops those that have arrived. Call it in every frame,
// after room has read that frame. live says that the connection is up.
func (o *Outbox) Update(room *session.News, player int, now time.Duration, live bool, send func(command any) error) {
	elapsed := max(now-o.now, 0) // time starts again on a host that was restarted
	o.now, o.rested = now, 0
	for _, logged := range room.Log {
		if logged.Player == player && logged.Name != "" {
			o.rested = max(o.rested, min(logged.Time, now)) + every
			o.Lines = slices.DeleteFunc(o.Lines, func(line Line) bool { return line.Ref == logged.Ref })
		}
	}
	for i := range o.Lines {
		line := &o.Lines[i]
		line.Time = min(line.Time, now)
		switch {
		case !line.sent:
			line.sent, line.Failed = true, send(line.Say) != nil
		case live && !line.Failed:
			if line.waited += elapsed; line.waited > patience {
				line.Failed, line.Time = true, now
			}
		}
	}
}
