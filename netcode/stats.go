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

// stats adds what the machine knows to its monitor's report. The caller holds the lock.
func (c *Client[E, I]) stats(now time.Duration) Stats {
	machine, counts := c.machine, c.machine.Counts
	s := c.monitor.Report(now, diagnose.State{
		Render: machine.Clock.Render(), Now: machine.Clock.Now(now), Delay: machine.Delay(),
		Drawn: machine.Picture().Drawn, Drawing: machine.Settings.Drawing,
	})
	s.ClockSpeed, s.Jitter, s.TickRate = machine.Clock.Speed(), machine.Clock.Jitter(), c.game.ticks.PerSecond()
	s.Watched, s.Prediction = machine.Watch.Report(machine.Buffer()), c.prediction()

	t := &s.Totals
	t.Transport, t.Path = machine.Route.Transport, machine.Route.Path()
	t.ClockJumps, t.Reconnects = counts.ClockJumps, counts.Reconnects
	t.Packets, t.Dropped, t.Duplicates = counts.Packets, counts.Dropped, counts.Duplicates
	t.Predictions, t.Corrections = counts.Predictions, counts.Corrections
	return s
}
