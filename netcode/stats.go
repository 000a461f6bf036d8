package netcode

import (
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/stats"
)

// Stats is all that a client knows of its link and its picture.
type Stats = stats.Client

// Totals are the counts of [Stats] since the client was made.
type Totals = stats.Totals

// stats adds what the view knows to its monitor's report. The caller holds the lock.
func (c *Client[E, I]) stats(now time.Duration) Stats {
	view, counts := c.view, c.view.Counts
	s := c.monitor.Report(now, diagnose.State{
		Render: view.Clock.Render(), Now: view.Clock.Now(now), Delay: view.Delay(), ExtraDelay: view.ExtraDelay(),
		Drawn: view.Picture().Drawn, Drawing: view.Settings.Drawing,
	})
	s.ClockSpeed, s.Jitter, s.TickRate = view.Clock.Speed(), view.Clock.Jitter(), c.game.ticks.PerSecond()
	s.Watched, s.Prediction = view.Watch.Report(view.Buffer()), c.prediction()

	t := &s.Totals
	t.Transport, t.Path = view.Route.Transport, view.Route.Path()
	t.ClockJumps, t.Reconnects = counts.ClockJumps, counts.Reconnects
	t.Packets, t.Dropped, t.Duplicates = counts.Packets, counts.Dropped, counts.Duplicates
	t.Predictions, t.Corrections = counts.Predictions, counts.Corrections
	return s
}
