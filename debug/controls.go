package debug

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

const ms = time.Millisecond

var (
	presetNames = []string{"None", "LAN", "Wi-Fi", "Mobile", "Awful"}
	presets     = []netcode.Link{
		{},
		{Lag: 1 * ms, Jitter: ms / 2},
		{Lag: 10 * ms, Jitter: 8 * ms, Loss: 0.01},
		{Lag: 50 * ms, Jitter: 20 * ms, Loss: 0.03, Burst: 2},
		{Lag: 150 * ms, Jitter: 60 * ms, Loss: 0.15},
	}

	// drawingNames is in the order of netcode.Drawing.
	drawingNames = []string{"Interpolated", "Extrapolated", "Newest"}
)

// The right ends of the link's sliders, past which no game is playable.
const (
	mostLag    = 500 * ms
	mostJitter = 200 * ms
	mostLoss   = 50 // per cent
	mostKbits  = 2000
	mostQueue  = 3 * time.Second
	// leastKbits is the narrowest line on offer. At the far left there is no limit.
	leastKbits = 16
)

// updateControls lays out the panels and applies the pointer to their controls.
func (o *Overlay) updateControls(pointer ui.Pointer) {
	c, l := &o.controls, &o.layout
	l.arrange(o.recent, o.folded)
	c.Begin(l.scale, pointer)
	c.Panel(l.strip)
	c.Panel(l.column)

	o.help = ""
	o.settings = o.client.Settings()
	before := o.settings
	o.verdict()
	o.buttons(row(l.buttons, 0))
	for s := range sectionCount {
		o.header(s)
	}
	o.explainInstruments()
	o.countTraffic(o.explain(l.bodies[traffic], "Bytes from the host, by field and by type of event.").H > 0)
	if r := l.bodies[link]; r.H > 0 {
		o.linkControls(r)
	}
	if r := l.bodies[picture]; r.H > 0 {
		o.pictureControls(r)
	}
	if o.settings != before {
		o.tuneError = o.client.Tune(o.settings)
	}
}

// explain makes help the footnote while the pointer is in r, and returns r.
func (o *Overlay) explain(r ui.Rect, help string) ui.Rect {
	if o.controls.Hover(r) {
		o.help = help
	}
	return r
}

func (o *Overlay) explainInstruments() {
	if r := o.layout.bodies[figures]; r.H > 0 {
		for i, g := range gauges {
			o.explain(figure(r, i), g.help)
		}
	}
	if r := o.layout.bodies[graphs]; r.H > 0 {
		for i, chart := range charts {
			o.explain(graph(r, i), chart.help)
		}
	}
}

func (o *Overlay) verdict() {
	c, r, said := &o.controls, o.layout.verdict, &o.readout
	if said.suggestion > o.delay() {
		button := o.explain(o.layout.suggestion(), cmp.Or(o.rewindWarning(), "Set the delay that would have saved those frames."))
		if c.Toggle(button, "Use "+millis(said.suggestion), true) {
			o.setDelay(min(said.suggestion, netcode.MaxDelay))
		}
		r.CutRight(button.W + 4)
	}
	light := r.CutLeft(14)
	switch {
	case said.unhealthy:
		c.Mark(ui.Triangle, light.X+5, light.Y+light.H/2, 5, ui.Bad)
	case said.throttled:
		c.Mark(ui.Diamond, light.X+5, light.Y+light.H/2, 5, ui.Warn)
	default:
		c.Mark(ui.Disc, light.X+5, light.Y+light.H/2, 4, ui.Good)
	}
	if style := (ui.Style{Size: 13}); c.Measure(said.verdict, style) <= r.W {
		c.Label(r, said.verdict, style)
		return
	}
	style := ui.Style{Size: 11}
	if said.lines == nil || said.linesWidth != r.W {
		said.lines, said.linesWidth = twoLines(c, said.verdict, r.W, style), r.W
	}
	height := r.H / float64(len(said.lines))
	for _, line := range said.lines {
		c.Label(r.CutTop(height), line, style)
	}
}

// inputLag is how much older the picture has grown when the host takes a click on it: a round
// trip, about a tick until the input is sent, and another in the host's queue.
func inputLag(s *netcode.Stats) time.Duration {
	return s.RoundTrip + 2*time.Second/time.Duration(cmp.Or(s.TickRate, netcode.TickRate))
}

// rewindWarning says so if the delay in force, or the one on offer, shows a world
// older than the host can rewind to.
func (o *Overlay) rewindWarning() string {
	if delay := max(o.delay()+o.readout.extraDelay, o.readout.suggestion); delay+o.readout.inputLag > netcode.MaxRewind {
		return "At " + millis(delay) + " clicks may miss: the host rewinds " + millis(netcode.MaxRewind) + " at most."
	}
	return ""
}

// twoLines wraps s, and leaves on the second line all that does not fit the first.
func twoLines(c *ui.Context, s string, width float64, style ui.Style) []string {
	lines := c.Wrap(s, width, style)
	for len(lines) > 2 {
		lines[1] += " " + lines[2]
		lines = slices.Delete(lines, 2, 3)
	}
	return lines
}

// delay is the one asked for, or the one that AutoDelay has chosen.
func (o *Overlay) delay() time.Duration {
	if o.settings.AutoDelay {
		return o.readout.delay - o.readout.extraDelay
	}
	return cmp.Or(o.settings.Delay, netcode.DefaultDelay)
}

func (o *Overlay) setDelay(d time.Duration) {
	// Not zero, which would mean the default.
	o.settings.Delay, o.settings.AutoDelay = max(d, ms), false
}

func (o *Overlay) buttons(r ui.Rect) {
	freeze := o.explain(r.Column(0, 2, 4), "Hold the instruments still, to read them. The game goes on.")
	if o.controls.Toggle(freeze, "Freeze timeline", o.frozen) {
		o.frozen, o.refreshed = !o.frozen, time.Time{}
	}
	drop := o.explain(r.Column(1, 2, 4), "Lose one snapshot. Its neighbours are blended across the gap.")
	if o.controls.Button(drop, "Drop next snapshot") {
		o.client.DropNext()
	}
}

func (o *Overlay) header(s section) {
	c, r, open := &o.controls, o.layout.headers[s], o.layout.bodies[s].H > 0
	if c.Click(r) {
		if o.folded[s] = open; !open {
			copy(o.recent[1:], o.recent[:slices.Index(o.recent[:], s)])
			o.recent[0] = s
		}
	}
	style := ui.Style{Size: 11, Bold: true, Color: ui.Muted}
	if c.Hover(r) {
		style.Color = ui.Ink
	}
	x, y := r.X+4, r.Y+r.H/2
	if open {
		c.Line(x-3.5, y-2, x+0.5, y+2, 1.5, style.Color)
		c.Line(x-0.5, y+2, x+3.5, y-2, 1.5, style.Color)
	} else {
		c.Line(x-2, y-3.5, x+2, y+0.5, 1.5, style.Color)
		c.Line(x+2, y-0.5, x-2, y+3.5, 1.5, style.Color)
	}
	r.CutLeft(13)
	r.CutLeft(c.Text(sections[s].title, r.X, y, style) + 6)
	c.Fill(ui.Rect{X: r.X, Y: y, W: r.W, H: 1}, ui.Edge)
}

func (o *Overlay) bandwidthControls(width, queue ui.Rect) {
	l, label := &o.settings.Link, "no limit"
	if l.Bandwidth > 0 {
		label = strconv.Itoa(l.Bandwidth/1000) + " kbit"
	}
	if kbits, ok := o.slider(width, "Width", label, float64(l.Bandwidth)/1000, mostKbits, "The line's kbit a second. The host finds out, and sends less."); ok {
		if l.Bandwidth = 0; kbits > 0 {
			l.Bandwidth = 1000 * max(int(math.Round(kbits)), leastKbits)
		}
	}
	if d, ok := o.timeSlider(queue, "Queue", cmp.Or(l.Queue, time.Second), mostQueue, "Packets wait up to this long for a narrow line. Later ones are lost."); ok {
		l.Queue = max(d, ms)
	}
}

func (o *Overlay) linkControls(r ui.Rect) {
	l := &o.settings.Link
	preset := slices.Index(presets, *l)
	if o.controls.Choice(o.explain(row(r, 0), "Add a typical network's faults to those of the real one."), presetNames, &preset) {
		*l = presets[preset]
	}
	if lag, ok := o.timeSlider(row(r, 1), "Lag", l.Lag, mostLag, "Each packet takes this much longer. Lag alone starves no frame."); ok {
		l.Lag = lag
	}
	if jitter, ok := o.timeSlider(row(r, 2), "Jitter", l.Jitter, mostJitter, "Each packet comes up to this much earlier or later."); ok {
		l.Jitter = jitter
	}
	o.bandwidthControls(row(r, 4), row(r, 5))
	if loss, ok := o.slider(row(r, 3), "Loss", percent(l.Loss), 100*l.Loss, mostLoss, "This share of the packets never arrives."); ok {
		l.Loss = loss / 100
	}
}

func (o *Overlay) pictureControls(r ui.Rect) {
	c, s := &o.controls, &o.settings
	const help = "More delay hides a worse link, but shows an older world."
	if n, ok := o.slider(row(r, 0), "Delay", delayText(o.delay(), o.readout.extraDelay), inMillis(o.delay()), inMillis(netcode.MaxDelay), help); ok {
		o.setDelay(time.Duration(n) * ms)
	}
	c.Checkbox(o.explain(row(r, 1).Column(0, 2, 4), "Use the least delay that the link has lately needed."), "Auto delay", &s.AutoDelay)
	predict := !s.NoPrediction
	c.Checkbox(o.explain(row(r, 1).Column(1, 2, 4), "Move your own avatar at once, without waiting for the host."), "Prediction", &predict)
	s.NoPrediction = !predict

	drawing := int(s.Drawing)
	c.Choice(o.explain(row(r, 2), "Draw the past between snapshots, a guess at now, or the last one."), drawingNames, &drawing)
	s.Drawing = netcode.Drawing(drawing)

	c.Checkbox(o.explain(row(r, 3).Column(0, 2, 4), "Trace where each way of drawing puts one entity."), "Compare all three", &o.comparing)
	pick := row(r, 3).Column(1, 2, 4)
	if o.stats.Watched.ID != 0 && !o.picking && !o.comparing {
		if c.Button(pick, "Stop watching") {
			o.client.Unwatch()
			o.stats.Watched = stats.Watched{}
		}
	} else if c.Toggle(o.explain(pick, "Then click an entity, to see its snapshots as dots in the world."), "Pick an entity", o.picking) {
		o.picking, o.frozen = !o.picking, false
	}
}

// track returns the part of a slider's row that is dragged.
func track(r ui.Rect) ui.Rect {
	r.CutLeft(34)
	r.CutRight(54)
	return r
}

// slider returns a whole number from 0 to most while it is dragged. Its scale is
// quadratic, because the small values are the interesting ones.
func (o *Overlay) slider(r ui.Rect, name, shown string, value, most float64, help string) (float64, bool) {
	c := &o.controls
	c.Label(r, name, ui.Style{Size: 11})
	c.Label(r, shown, ui.Style{Size: 11, Align: ui.Right})
	share := math.Sqrt(value / most)
	dragged := c.Slider(o.explain(track(r), help), &share)
	return math.Round(most * share * share), dragged
}

func (o *Overlay) timeSlider(r ui.Rect, name string, value, most time.Duration, help string) (time.Duration, bool) {
	n, dragged := o.slider(r, name, millis(value), inMillis(value), inMillis(most), help)
	return time.Duration(n) * ms, dragged
}
