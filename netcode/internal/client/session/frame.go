package session

import (
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
)

// Picture is a frame, in rows. See netcode.Frame.
type Picture struct {
	// Live says that it was drawn just now. If not, it is the last one that was.
	Live bool
	// Drawn says that there has been one at all.
	Drawn   bool
	Moment  timeline.Moment
	Starved bool

	Epoch     uint8
	Setup     any
	View      timeline.View
	Own       int32   // the id of the player's avatar, or 0
	Predicted bool    // the avatar is drawn by prediction
	Ahead     []int32 // the ids of the entities that are

	Events        []Event
	EventsDropped int
}

// Scene returns the picture as a diagnose.Watch reads it.
func (p *Picture) Scene() diagnose.Scene {
	return diagnose.Scene{Epoch: p.Epoch, Moment: p.Moment, View: &p.View}
}

// Frame moves the picture on to now. It holds until the next call.
func (v *View) Frame(now time.Duration) *Picture {
	p := &v.picture
	clear(p.Events)
	p.Events, p.EventsDropped = p.Events[:0], 0
	v.Tables.BeginFrame()
	if v.Redraw(now) {
		v.Tables.Advance(p.Moment.Render, p.Epoch)
		v.events.deliver(p, p.Moment.Render)
		v.deliverPredicted(p)
	} else if v.ended { // the final events may say why the game ended
		v.events.expedite()
		v.events.deliver(p, 0)
	}
	if p.Drawn && !v.ended {
		v.config.Monitor.Drew(now, diagnose.Frame{Moment: p.Moment, Live: p.Live, Starved: p.Starved})
		if p.Live {
			v.Watch.Follow(p.Scene(), v.feed.buffer)
		}
	}
	return p
}

// Redraw is Frame without the events and the statistics. It reports whether it drew a new
// picture; if not, the last one stays.
func (v *View) Redraw(now time.Duration) bool {
	p := &v.picture
	p.Live, p.Starved = false, p.Drawn
	var elapsed time.Duration
	if v.drawing {
		elapsed = now - v.drawnAt
	}
	v.drawing, v.drawnAt = true, now
	s := v.feed
	if s == nil || s.buffer.Newest() == nil {
		return false
	}

	newest := s.buffer.Newest().Time()
	moment := timeline.Moment{Now: v.Clock.Now(now), Elapsed: elapsed}
	moment.Jumped = v.Clock.Advance(now, v.Delay(), newest)
	moment.Render = v.Clock.Render()
	if moment.Jumped {
		v.Counts.ClockJumps++
	}
	if !s.buffer.Seek(moment) {
		p.Starved = false // the first snapshot is here, and not due yet
		return false
	}
	p.Live, p.Moment, p.Starved = true, moment, moment.Render > newest

	// Under loss a scene's snapshots can outrun its set-up. The old picture then stays.
	passed, _ := s.buffer.Passed()
	scene, known := s.setups.find(passed.Epoch)
	if !known {
		p.Live = p.Drawn
		return false
	}
	p.Drawn, p.Epoch, p.Setup = true, passed.Epoch, scene.setup
	scene.grid.ApplyUntil(v.welcome.TickRate.At(moment.Render))
	s.buffer.Draw(&p.View, moment, v.Settings.Drawing)

	v.makeInputs(now)
	v.drawPredicted(p, scene, now)
	// The host names a new avatar before the picture has it. Until then the old one is the own.
	switch next := int(s.latest.Avatar) - 1; {
	case p.Predicted:
	case s.latest.Epoch == p.Epoch && (next < 0 || p.View.IDAt(next) != 0):
		p.Own = p.View.IDAt(next)
	case p.View.IDAt(snapshot.Slot(p.Own)) != p.Own:
		p.Own = 0
	}
	return true
}

// Picture returns the last frame.
func (v *View) Picture() *Picture { return &v.picture }

// Delay is the delay in force.
func (v *View) Delay() time.Duration {
	switch s := v.feed; {
	case s == nil:
		return v.Settings.Delay
	case v.Settings.AutoDelay:
		return v.auto.Delay(s.interval + s.stretch())
	default:
		return min(v.Settings.Delay+s.stretch(), timeline.MaxDelay)
	}
}

// Buffer returns the snapshots for reading, or nil while there is no connection.
func (v *View) Buffer() *timeline.Buffer {
	if v.feed == nil {
		return nil
	}
	return v.feed.buffer
}
