package session

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/wire"
)

// news is what has come of the newest snapshot. It is reconciled when a frame is drawn, so several
// snapshots between two frames cost one rollback.
type news struct {
	seq    int64
	parts  int
	unread bool
}

func (n *news) notePart(seq int64) {
	if seq != n.seq {
		n.seq, n.parts = seq, 0
	}
	n.parts++
	n.unread = true
}

// connectPredictor gives the predictor, if the game has one, a new feed.
func (v *View) connectPredictor(w *wire.Welcome) {
	if s := v.feed; v.Predictor != nil {
		v.Predictor.Connect(predict.Source{Fields: w.Entity, Buffer: s.buffer, Input: s.inputs.row, Since: w.Tick, Resumed: w.Resumed})
	}
}

// predict takes the input that was just made, and reports whether the host may wait for the next
// ones. pressed says that it holds a press, which keeps the picture that it was aimed by.
func (v *View) predict(pressed bool) (atRest bool) {
	p, q := v.Predictor, &v.feed.inputs
	if p == nil {
		return true
	}
	if !p.MovesOnly() && !pressed && v.isDrawing(q.madeAt) && v.picture.Live {
		// The render time moves on from the last frame to the input's tick, at which the screen has
		// the step's result. A projectile is then judged against the picture that it flew through.
		seen := v.picture.Moment.Render + min(q.madeAt-v.drawnAt, stale)
		q.row(q.made)[wire.InputSeen] = int32(seen.Round(time.Millisecond).Milliseconds())
	}
	p.Advance(q.made)
	return p.AtRest()
}

// drawPredicted puts the predicted entities in the picture.
func (v *View) drawPredicted(picture *Picture, scene scene, now time.Duration) {
	p, s, q := v.Predictor, v.feed, &v.feed.inputs
	if p == nil {
		return
	}
	// The old scene is predicted for as long as it is on show.
	if newest := s.buffer.Newest(); s.news.unread && newest.Epoch == picture.Epoch && s.latest.Applied == uint16(q.applied) {
		s.news.unread = false
		inputs, miss := p.Reconcile(predict.Confirmation{
			Snapshot: newest, Whole: s.news.parts >= int(s.latest.Parts) && !s.latest.Thinned,
			Applied: q.applied, Avatar: int(s.latest.Avatar) - 1, Setup: scene.stepSetup, Grid: scene.grid, Off: !v.Settings.Predict,
		}, q.made)
		v.Counts.Predictions += inputs
		if miss.By > 0 && inputs > 0 {
			v.Counts.Corrections++
			v.config.Monitor.Corrected(miss.By)
		}
	}
	frame := predict.Frame{
		Epoch: picture.Epoch, Elapsed: picture.Moment.Elapsed, Pending: v.controls.pending,
		Along: min(float64(now-q.madeAt)/float64(q.period), 1), Lead: time.Duration(q.made-q.applied)*q.period + v.Delay(),
	}
	if q.paused {
		frame.Along = 1
	}
	picture.Ahead = p.Draw(&picture.View, picture.Ahead[:0], frame)
	if picture.Predicted = slices.Contains(picture.Ahead, p.Avatar()); picture.Predicted {
		picture.Own = p.Avatar()
	}
}

// deliverPredicted adds the events that steps have emitted to the picture.
func (v *View) deliverPredicted(p *Picture) {
	if v.Predictor != nil {
		for _, value := range v.Predictor.TakeEvents() {
			p.Events = append(p.Events, Event{p.Moment.Render, value})
		}
	}
}

// wasPredicted reports whether an event from the host has been delivered already, by a step.
func (v *View) wasPredicted(from *wire.Payload, value any) bool {
	return v.Predictor != nil && from.Subject != 0 && v.Predictor.Predicted(from.Subject, from.Input, from.Tick, value)
}
