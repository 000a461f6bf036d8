package session

import (
	"time"

	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/wire"
)

// worldPrediction is the prediction of a game that has a step function. Its work is done as
// frames are drawn, so several snapshots between two frames cost one rollback.
type worldPrediction struct {
	*predict.Predictor       // nil until the first frame
	seq                int64 // of the newest snapshot
	parts              int   // of it that have come
	news               bool  // one has come since the last frame
}

// notePart counts a part of the newest snapshot.
func (w *worldPrediction) notePart(seq int64) {
	if seq != w.seq {
		w.seq, w.parts = seq, 0
	}
	w.parts++
	w.news = true
}

// drawWorld puts the predicted entities in the picture. It returns the avatar's id if that is one
// of them, or else 0.
func (v *View) drawWorld(picture *Picture, now time.Duration) uint16 {
	s := v.feed
	w, q := &s.world, &s.inputs
	if w.Predictor == nil {
		w.Predictor = predict.New(v.config.World, v.welcome.Entity, s.buffer, q.row)
	}
	if !v.Settings.Predict {
		w.Stop()
		return 0
	}
	w.Advance(q.made)
	// The old scene is predicted for as long as it is on show.
	if newest := s.buffer.Newest(); w.news && newest.Epoch == picture.Epoch && s.latest.Applied == uint16(q.applied) {
		w.news = false
		inputs, miss := w.Reconcile(predict.Confirmation{
			Snapshot: newest, Whole: w.parts >= int(s.latest.Parts) && !s.latest.Thinned,
			Applied: q.applied, Avatar: s.latest.Avatar, Setup: picture.Setup,
		}, q.made)
		v.Counts.Predictions += inputs
		if miss.Entity != 0 && inputs > 0 {
			v.Counts.Corrections++
			v.config.Monitor.Corrected(miss.By)
		}
	}
	if !w.Running(picture.Epoch) {
		return 0
	}
	frame := predict.Frame{
		Moment: picture.Moment, Pending: v.controls.pending, Along: min(float64(now-q.madeAt)/float64(q.period), 1),
		Lead: time.Duration(q.made-q.applied)*q.period + v.Delay(),
	}
	if q.paused {
		frame.Along = 1
	}
	picture.Ahead = w.Draw(&picture.View, picture.Ahead, frame)
	if picture.row(w.Avatar()) == nil {
		return 0
	}
	return w.Avatar()
}

// alignSeen moves an input's render time on from the last frame to its tick, at which the screen
// has the step's result. A projectile is then judged against the picture that it flew through.
func (v *View) alignSeen(input []int32, tick time.Duration) {
	if v.isDrawing(tick) && v.picture.Live {
		input[wire.InputSeen] = int32((v.picture.Moment.Render + min(tick-v.drawnAt, stale)).Round(time.Millisecond).Milliseconds())
	}
}

// deliverPredicted adds the events that steps have emitted to the picture.
func (v *View) deliverPredicted(p *Picture) {
	if w := v.Predictor(); w != nil {
		for _, value := range w.TakeEvents() {
			p.Events = append(p.Events, Event{p.Moment.Render, value})
		}
	}
}

// wasPredicted reports whether an event from the host has been delivered already, by a step.
func (v *View) wasPredicted(from *wire.Payload, value any) bool {
	w := v.Predictor()
	return w != nil && from.Input != 0 && w.Predicted(from.Subject, from.Input, value)
}

// Predictor returns the prediction of a game that has a step function, or nil.
func (v *View) Predictor() *predict.Predictor {
	if v.feed == nil {
		return nil
	}
	return v.feed.world.Predictor
}
