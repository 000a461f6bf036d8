package netcode

import (
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
)

// stats gathers the public figures from the machine and its monitor. The caller holds
// the lock.
func (c *Client[E, I]) stats(now time.Duration) Stats {
	machine, counts := c.machine, c.machine.Counts
	state := diagnose.State{
		Render: machine.Clock.Render(), Now: machine.Clock.Now(now), Delay: machine.Delay(),
		Drawn: machine.Picture().Drawn, Drawing: machine.Settings.Drawing,
	}
	r := c.monitor.Report(now, state)
	t := r.Totals
	return Stats{
		RenderTime: state.Render, Now: state.Now, Delay: state.Delay, ClockSpeed: machine.Clock.Speed(),
		TickRate: c.game.ticks.PerSecond(), Rate: r.Rate, Buffered: r.Buffered, From: r.From, To: r.To,
		RoundTrip: r.RoundTrip, Jitter: machine.Clock.Jitter(), Bandwidth: r.Bandwidth,
		BytesIn: r.BytesIn, BytesOut: r.BytesOut, FrameRate: r.FrameRate,
		Timeline: convert(r.Timeline, func(s diagnose.Snapshot) Snapshot {
			return Snapshot{s.Seq, s.Time, Fate(s.Fate), s.Bytes, s.Lateness}
		}),
		History: convert(r.History, func(s diagnose.Sample) Sample { return Sample(s) }),
		BadFrames: convert(r.BadFrames, func(b diagnose.BadFrame) BadFrame {
			return BadFrame{b.From, b.To, b.Frames, Cause(b.Cause), b.Cure}
		}),
		Verdict: r.Verdict, Cause: Cause(r.Cause), Cure: r.Cure,
		Watched:    watchedOf(machine.Watch.Report(machine.Buffer())),
		Prediction: c.prediction(),
		Totals: Totals{
			Transport: machine.Route.Transport, Path: machine.Route.Path(),
			Frames: t.Frames, StarvedFrames: t.StarvedFrames, ClockJumps: counts.ClockJumps, Reconnects: counts.Reconnects,
			Snapshots: t.Snapshots, Late: t.Late, Reordered: t.Reordered, Withheld: t.Withheld,
			Packets: counts.Packets, Dropped: counts.Dropped, Duplicates: counts.Duplicates,
			BytesIn: c.meter.In.Load(), BytesOut: c.meter.Out.Load(),
			Predictions: counts.Predictions, Corrections: counts.Corrections,
			LossFrames: t.BadFrames[diagnose.Loss], JitterFrames: t.BadFrames[diagnose.Jitter],
			StallFrames: t.BadFrames[diagnose.Stall], HitchFrames: t.BadFrames[diagnose.Hitch],
			SparseFrames: t.BadFrames[diagnose.Sparse], NarrowFrames: t.BadFrames[diagnose.Narrow],
		},
	}
}

func watchedOf(w diagnose.Watched) Watched {
	watched := Watched{ID: ID(w.ID), Dots: convert(w.Dots, func(d diagnose.Dot) Dot { return Dot{d.Seq, Point(d.Point)} })}
	for way, trail := range w.Trails {
		watched.Trails[way] = convert(trail, func(p diagnose.Point) Point { return Point(p) })
	}
	return watched
}

// convert returns the result of f for each item, and nil for nil.
func convert[From, To any](items []From, f func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}
