package stage

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	// A replay shows a goal from replayLead before it to replayTail after it.
	replayLead, replayTail = 2100 * time.Millisecond, 400 * time.Millisecond
	// replayTime is how long that takes, at half speed.
	replayTime = 2 * (replayLead + replayTail)
	// footageTime covers replayLead and the cheer that comes before the replay.
	footageTime = 6 * time.Second
	// minStillGap and maxStillShapes bound the footage, whatever the display and the host.
	minStillGap, maxStillShapes = 8 * time.Millisecond, 64
	// maxGlide, in px, is further than anything moves between two stills but by a teleport.
	maxGlide = 60
)

// still is one frame as it was drawn.
type still struct {
	time     time.Duration
	setup    any
	entities []netcode.Entity[scene.Shape]
	effects  []effect
}

// replay shows each goal again, from the frames that were drawn. Nothing is sent for it.
type replay struct {
	footage []still // oldest first
	skipped bool
}

// watch takes in a frame. While a replay is on it returns the still to draw instead, and the share
// of the replay that is over.
func (r *replay) watch(frame scene.Frame, effects []effect, board scene.Board, button bool) (shown still, done float64, on bool) {
	if board.Phase != scene.Replay {
		r.skipped = false
		r.record(frame, effects)
		return still{}, 0, false
	}
	r.skipped = r.skipped || button
	done = clamp(1 - (float64(board.Ends)-float64(frame.Time)/float64(time.Millisecond))/float64(replayTime.Milliseconds()))
	goal := time.Duration(board.Goal.Time) * time.Millisecond
	// One who came after the goal, or drew nothing then, has nothing to show.
	if r.skipped || len(r.footage) == 0 || r.footage[0].time > goal || r.footage[len(r.footage)-1].time < goal {
		return still{}, 0, false
	}
	return r.at(goal - replayLead + time.Duration(done*float64(replayLead+replayTail))), done, true
}

func (r *replay) record(frame scene.Frame, effects []effect) {
	r.footage = slices.DeleteFunc(r.footage, func(s still) bool { return s.time > frame.Time || frame.Time-s.time > footageTime })
	if n := len(r.footage); n == 0 || frame.Time-r.footage[n-1].time >= minStillGap {
		entities := frame.Entities[:min(len(frame.Entities), maxStillShapes)]
		r.footage = append(r.footage, still{frame.Time, frame.Setup, slices.Clone(entities), slices.Clone(effects)})
	}
}

// at blends the two stills around a time.
func (r *replay) at(when time.Duration) still {
	i, _ := slices.BinarySearchFunc(r.footage, when, func(s still, t time.Duration) int { return cmp.Compare(s.time, t) })
	from, to := r.footage[max(i-1, 0)], r.footage[min(i, len(r.footage)-1)]
	if from.time == to.time {
		return from
	}
	share, next := float64(when-from.time)/float64(to.time-from.time), scene.Frame{Entities: to.entities}
	from.time, from.entities = when, slices.Clone(from.entities)
	for i := range from.entities {
		a, b := &from.entities[i].State, next.Get(from.entities[i].ID)
		if b != nil && math.Hypot(b.X-a.X, b.Y-a.Y) < maxGlide {
			a.X, a.Y = a.X+(b.X-a.X)*share, a.Y+(b.Y-a.Y)*share
		}
	}
	return from
}

// caption marks a replay as one, with bars as in a cinema.
func (p painter) caption(done float64) {
	const bar = 26 // units
	world := p.View.Rect(p.Unit)
	top, bottom := ui.Rect{X: world.X, Y: world.Y, W: world.W, H: bar}, ui.Rect{X: world.X, Y: world.Y + world.H - bar, W: world.W, H: bar}
	p.tags.Fill(top, ui.Fade(ui.Backdrop, 0.85))
	p.tags.Fill(bottom, ui.Fade(ui.Backdrop, 0.85))
	p.tags.Fill(ui.Rect{X: bottom.X, Y: bottom.Y, W: bottom.W * done, H: 2}, TeamColor(p.Room.Board.Goal.Team))
	p.tags.Label(bottom.Inset(10, 0), "REPLAY", ui.Style{Size: 13, Color: ui.Ink, Bold: true})
	if p.Aim != nil {
		p.tags.Label(bottom.Inset(10, 0), p.manifest.Button+" to skip", ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right})
	}
}
