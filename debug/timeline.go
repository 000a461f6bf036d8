package debug

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

var (
	violet         = color.NRGBA{0xb0, 0xa6, 0xff, 0xff}
	plotBackground = ui.Fade(ui.Backdrop, 0.7) // the ground of the timeline and the graphs
	badFrameTint   = ui.Fade(ui.Bad, 0.45)     // bad frames
)

type glyph struct {
	shape ui.Shape
	color color.NRGBA
}

// fates tells the fates apart by shape as well as colour.
var fates = [...]glyph{
	stats.OnTime:    {ui.Disc, ui.Good},
	stats.Late:      {ui.Triangle, ui.Warn},
	stats.Reordered: {ui.Diamond, violet},
	stats.Dropped:   {ui.Cross, ui.Bad},
	stats.Withheld:  {ui.Ring, ui.Muted},
}

const (
	// span is how far back the timeline goes: netcode.Stats.Timeline holds 4 s at
	// the highest rate.
	span = 3800 * ms
	// earlyRoom is the width kept past "now", for snapshots that come early.
	earlyRoom  = 30
	markRadius = 4
)

var ticks = [...]struct {
	age   time.Duration
	label string
}{{250 * ms, "250 ms"}, {500 * ms, "500 ms"}, {1000 * ms, "1 s"}, {2000 * ms, "2 s"}, {3000 * ms, "3 s ago"}}

// axis maps server time to places. It is logarithmic in age: snapshots stand well
// apart while they are in the buffer, then slow down and crowd together, so that
// a fault stays in view for seconds.
type axis struct {
	now         time.Duration
	knee        float64 // the age, in seconds, at which they have slowed to half
	edge, reach float64 // the place of now, and the width of one e-fold of age
}

func axisOf(s *netcode.Stats, lane ui.Rect) axis {
	// 80 ms gives the default delay a sixth of the width.
	knee := max(0.08, 3/float64(max(s.Rate, 1)))
	width := lane.W - earlyRoom
	return axis{s.Now, knee, lane.X + width, width / math.Log1p(span.Seconds()/knee)}
}

func (a axis) x(t time.Duration) float64 {
	age := (a.now - t).Seconds() / a.knee
	if age > 0 {
		age = math.Log1p(age)
	}
	return a.edge - a.reach*age
}

// bands returns the timeline's three rows: captions, marks and numbers.
func (l *layout) bands() (above, lane, below ui.Rect) {
	r := l.timeline
	return r.CutTop(14), r.CutTop(26), r.CutTop(14)
}

func (o *Overlay) drawTimeline() {
	c, s := &o.live, &o.stats
	above, lane, below := o.layout.bands()
	c.Round(lane, 3, plotBackground)
	if len(s.Timeline) == 0 {
		c.Label(lane, "No snapshot has come yet", ui.Style{Size: 11, Color: ui.Muted, Align: ui.Center})
		return
	}
	a := axisOf(s, lane)
	cursor := min(max(a.x(s.RenderTime), lane.X), lane.X+lane.W)

	c.Fill(ui.Rect{X: cursor, Y: lane.Y, W: a.edge - cursor, H: lane.H}, ui.Fade(ui.Accent, 0.16))
	o.drawBadFrames(a, above, lane, o.drawCaptions(above, cursor, a.edge))
	c.Fill(ui.Rect{X: a.edge, Y: above.Y + 2, W: 1, H: above.H + lane.H - 2}, ui.Accent)
	c.Fill(ui.Rect{X: cursor - 1, Y: above.Y + 2, W: 2, H: above.H + lane.H - 2}, ui.Ink)
	o.drawMarks(a, lane)

	taken := o.drawPair(a, lane, below, cursor)
	for _, tick := range ticks {
		x := a.x(s.Now - tick.age)
		if half := c.Measure(tick.label, note) / 2; x+half+6 < taken && x-half >= lane.X {
			c.Fill(ui.Rect{X: x, Y: below.Y - 3, W: 1, H: 3}, ui.Muted)
			taken = x - half
			c.Text(tick.label, taken, below.Y+below.H/2, note)
		}
	}
}

// drawCaptions names the cursor, the edge and the delay between them, and returns
// the left end of what it wrote.
func (o *Overlay) drawCaptions(r ui.Rect, cursor, edge float64) float64 {
	c, y := &o.live, r.Y+r.H/2
	style := ui.Style{Size: note.Size, Color: ui.Accent}
	c.Text("now", max(edge, cursor)+5, y, style)

	style.Align = ui.Center
	delay := millis(o.readout.delay)
	for _, label := range [...]string{delay + " delay", delay} {
		if rule := (edge-cursor-c.Measure(label, style))/2 - 3; rule > 0 {
			c.Text(label, (cursor+edge)/2, y, style)
			c.Fill(ui.Rect{X: cursor, Y: y, W: rule, H: 1}, ui.Accent)
			c.Fill(ui.Rect{X: edge - rule, Y: y, W: rule, H: 1}, ui.Accent)
			break
		}
	}
	style = ui.Style{Size: note.Size, Bold: true, Align: ui.Right}
	end := max(min(edge, cursor)-5, r.X+c.Measure("drawing", style))
	return end - c.Text("drawing", end, y, style)
}

// drawBadFrames shades each run of them, and writes its cause above it unless a
// newer one's is in the way. All from taken rightwards is written on already.
func (o *Overlay) drawBadFrames(a axis, above, lane ui.Rect, taken float64) {
	c := &o.live
	style := ui.Style{Size: note.Size, Color: ui.Bad, Bold: true}
	for _, bad := range slices.Backward(o.stats.BadFrames) {
		left, right := max(a.x(bad.From)-1, lane.X), min(a.x(bad.To)+1, lane.X+lane.W)
		if right <= left {
			continue
		}
		c.Fill(ui.Rect{X: left, Y: lane.Y, W: right - left, H: lane.H}, badFrameTint)
		width := c.Measure(bad.Cause.String(), style)
		if x := min(max((left+right-width)/2, lane.X), taken-5-width); x+width >= left && x >= lane.X {
			c.Text(bad.Cause.String(), x, above.Y+above.H/2, style)
			taken = x
		}
	}
}

// drawMarks draws the snapshots. Those on time shrink as they crowd together; the
// others keep a size that can be read, and go on top.
func (o *Overlay) drawMarks(a axis, lane ui.Rect) {
	interval := time.Second / time.Duration(max(o.stats.Rate, 1))
	for _, faults := range [...]bool{false, true} {
		for _, s := range o.stats.Timeline {
			if (s.Fate != stats.OnTime) != faults || int(s.Fate) >= len(fates) {
				continue
			}
			x := a.x(s.Time)
			if x < lane.X+markRadius || x > lane.X+lane.W-markRadius {
				continue
			}
			radius, g := min(max(0.4*(x-a.x(s.Time-interval)), 1), markRadius), fates[s.Fate]
			y := lane.Y + lane.H/2
			if faults {
				// Where they would hide each other, the kinds part into rows.
				y += (markRadius - radius) * faultRow[s.Fate]
				radius = min(radius+2, markRadius+1)
			} else if s.Seq < o.stats.From {
				g.color = ui.Fade(g.color, 0.6)
			}
			o.live.Mark(g.shape, x, y, radius, g.color)
		}
	}
}

var faultRow = [len(fates)]float64{stats.Late: -2.6, stats.Reordered: -2.6, stats.Dropped: 2.6, stats.Withheld: 2.6}

// drawPair rings and numbers the two snapshots in use, and returns the left end
// of what it wrote.
func (o *Overlay) drawPair(a axis, lane, below ui.Rect, cursor float64) float64 {
	c, s, y := &o.live, &o.stats, below.Y+below.H/2
	ring := func(seq int64) {
		if i := seq - s.Timeline[0].Seq; i >= 0 && i < int64(len(s.Timeline)) {
			x := min(max(a.x(s.Timeline[i].Time), lane.X), lane.X+lane.W)
			c.Outline(ui.Rect{X: x - 7, Y: lane.Y + lane.H/2 - 7, W: 14, H: 14}, 7, 1.25, ui.Ink)
		}
	}
	ring(s.From)
	// The numbers stand by the cursor: by their marks they would shake too much to read.
	next, style := "starved", ui.Style{Size: note.Size, Color: ui.Bad}
	if s.To >= 0 {
		ring(s.To)
		next, style.Color = seqLabel(s.To), ui.Ink
	}
	from := seqLabel(s.From)
	middle := min(max(cursor, below.X+c.Measure(from, style)+4), below.X+below.W-c.Measure(next, style)-4)
	c.Text(next, middle+4, y, style)
	return middle - 4 - c.Text(from, middle-4, y, ui.Style{Size: note.Size, Align: ui.Right})
}

func seqLabel(seq int64) string { return "#" + strconv.FormatInt(seq, 10) }

var helpStyle = ui.Style{Size: 11}

// drawFootnote explains what the pointer is on, or else the marks.
func (o *Overlay) drawFootnote() {
	c, r := &o.live, o.layout.footnote
	if words := o.footnote(); words != "" {
		c.Label(r, words, helpStyle)
		return
	}
	y := r.Y + r.H/2
	for fate, g := range fates {
		c.Mark(g.shape, r.X+markRadius, y, markRadius, g.color)
		r.CutLeft(11 + c.Text(stats.Fate(fate).String(), r.X+11, y, note) + 8)
	}
	c.Fill(ui.Rect{X: r.X, Y: y - 5, W: 6, H: 10}, badFrameTint)
	r.CutLeft(9 + c.Text("bad frames", r.X+9, y, note) + 8)
	if hint := "Point at anything to have it explained. F3 hides."; c.Measure(hint, note) <= r.W {
		c.Label(r, hint, ui.Style{Size: note.Size, Color: note.Color, Align: ui.Right})
	}
}

func (o *Overlay) footnote() string {
	_, lane, _ := o.layout.bands()
	x, y := o.pointer.X/o.layout.scale, o.pointer.Y/o.layout.scale
	switch {
	case o.tuneError != nil:
		return o.tuneError.Error()
	case o.picking:
		return "Click an entity to watch it."
	case (o.help == "" || o.controls.Holding()) && !lane.Contains(x, y) && o.rewindWarning() != "":
		return o.rewindWarning()
	case o.controls.Holding() || !lane.Contains(x, y) || len(o.stats.Timeline) == 0:
		return o.help
	case !o.frozen:
		return "Each mark is a snapshot. Freeze the timeline to ask about one."
	}
	return describe(&o.stats, axisOf(&o.stats, lane), x)
}

// describe tells of the run of bad frames at x, or else of the nearest snapshot.
func describe(s *netcode.Stats, a axis, x float64) string {
	for _, bad := range s.BadFrames {
		if x >= a.x(bad.From)-2 && x <= a.x(bad.To)+2 {
			words := fmt.Sprintf("Bad frames: %d. Cause: %v.", bad.Frames, bad.Cause)
			if bad.Cure > 0 {
				words += " Delay needed: " + millis(bad.Cure) + "."
			}
			return words
		}
	}
	nearest := s.Timeline[0]
	for _, snapshot := range s.Timeline {
		if math.Abs(a.x(snapshot.Time)-x) < math.Abs(a.x(nearest.Time)-x) {
			nearest = snapshot
		}
	}
	words := fmt.Sprintf("Snapshot %s: %v", seqLabel(nearest.Seq), nearest.Fate)
	switch {
	case nearest.Bytes == 0:
		return words + "."
	case nearest.Lateness < 0:
		return fmt.Sprintf("%s, %d bytes, %s ahead of schedule.", words, nearest.Bytes, millis(-nearest.Lateness))
	}
	return fmt.Sprintf("%s, %d bytes, %s behind schedule.", words, nearest.Bytes, millis(nearest.Lateness))
}
