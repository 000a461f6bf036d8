package debug

import (
	"image/color"
	"math"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode/stats"
)

// graphSteps is the length of a full netcode.Stats.History.
const graphSteps = 200

// chart is one of the graphs.
type chart struct {
	name, unit, help string
	color            color.NRGBA
	// least is the lowest that the top of the graph goes, so that noise looks small.
	least float64
	// lowIsBad makes the caption give the minimum, and leaves room below zero.
	lowIsBad bool
	value    func(*stats.Sample) float64
	// limit, unless nil, is drawn as a line where it is not zero.
	limit func(*stats.Sample) float64
}

var charts = [...]chart{
	{"buffer margin", " ms", "How far the newest snapshot was ahead. Below zero, frames starve.", ui.Good, 25, true,
		func(s *stats.Sample) float64 { return inMillis(s.Margin) }, nil},
	{"round trip", " ms", "The time to the host and back.", ui.Accent, 25, false,
		func(s *stats.Sample) float64 { return inMillis(s.RoundTrip) }, nil},
	{"received", " kB/s", "Payload that came from the host. A line marks what a narrow link carries.", ui.Accent, 5, false,
		func(s *stats.Sample) float64 { return kilo(s.BytesIn) },
		func(s *stats.Sample) float64 { return kilo(s.Bandwidth / 8) }},
	{"host tick", " ms", "The host's work for one tick. Beyond 16.7 ms it falls behind.", violet, 2, false,
		func(s *stats.Sample) float64 { return inMillis(s.TickCost) }, nil},
	{"prediction error", "", "How far the host corrected your avatar, in the world's units.", ui.Warn, 1, false,
		func(s *stats.Sample) float64 { return s.Correction }, nil},
}

// extremes returns the least and the greatest value, of a history that is not empty.
func (c *chart) extremes(history []stats.Sample) (low, high float64) {
	low = c.value(&history[0])
	high = low
	for i := range history {
		v := c.value(&history[i])
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

// caption gives the latest value and the worst.
func (c *chart) caption(history []stats.Sample) string {
	if len(history) == 0 {
		return ""
	}
	latest := brief(c.value(&history[len(history)-1])) + c.unit
	low, high := c.extremes(history)
	if c.lowIsBad {
		return latest + ", least " + brief(low)
	}
	return latest + ", most " + brief(high)
}

func (o *Overlay) drawGraphs(r ui.Rect) {
	history := o.stats.History
	history = history[max(len(history)-graphSteps, 0):]
	for i := range charts {
		box := graph(r, i)
		title := box.CutTop(13)
		o.live.Label(title, charts[i].name, note)
		o.live.Label(title, o.readout.graphs[i], ui.Style{Size: note.Size, Align: ui.Right})
		o.live.Fill(box, plotBackground)
		if len(history) > 0 {
			charts[i].plot(&o.live, box, history)
		}
	}
}

// plot draws a bar for each sample, the newest at the right. Those below zero
// hang down, in red.
func (c *chart) plot(to *ui.Context, r ui.Rect, history []stats.Sample) {
	// The top doubles rather than follow each peak, which would make the graph pump.
	_, high := c.extremes(history)
	for i := 0; c.limit != nil && i < len(history); i++ {
		high = max(high, c.limit(&history[i]))
	}
	top := c.least
	for 0.9*top < high {
		top *= 2
	}
	zero := r.Y + r.H
	if c.lowIsBad {
		zero -= r.H / 4
	}
	step, perUnit := r.W/graphSteps, (zero-r.Y)/top
	// Heights go by half units, so that neighbours often share one and one bar.
	height := func(i int) float64 {
		h := c.value(&history[i]) * perUnit
		return math.Copysign(math.Ceil(2*math.Abs(h))/2, h)
	}
	for i := 0; i < len(history); {
		h, bar := height(i), ui.Rect{X: r.X + r.W - float64(len(history)-i)*step}
		for ; i < len(history) && (bar.W == 0 || height(i) == h); i++ {
			bar.W += step
		}
		if h > 0 {
			bar.Y, bar.H = zero-h, h
			to.Fill(bar, ui.Fade(c.color, 0.4))
			to.Fill(bar.CutTop(min(h, 1)), c.color)
		} else if h < 0 {
			bar.Y, bar.H = zero, min(max(-h, 2), r.H/4)
			to.Fill(bar, ui.Bad)
		}
	}
	for i := 0; c.limit != nil && i < len(history); i++ {
		if limit := c.limit(&history[i]); limit > 0 {
			to.Fill(ui.Rect{X: r.X + r.W - float64(len(history)-i)*step, Y: zero - limit*perUnit, W: step, H: 1.5}, ui.Warn)
		}
	}
}
