package debug

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

// ways gives each way of drawing a look.
var ways = [...]glyph{
	netcode.Interpolated: {ui.Disc, ui.Good},
	netcode.Extrapolated: {ui.Triangle, ui.Bad},
	netcode.Newest:       {ui.Square, ui.Warn},
}

const tagHeight = 16

// drawWorld shows the watched entity's snapshots, and where it is drawn among them.
func (o *Overlay) drawWorld() {
	if x, y := o.pointer.X, o.pointer.Y; o.picking && !o.layout.covers(x, y) {
		o.live.Mark(ui.Ring, x/o.layout.scale, y/o.layout.scale, 12, ui.Accent)
	}
	if o.stats.Watched.ID == 0 {
		return
	}
	if o.comparing {
		for way := range slices.Backward(ways[:]) {
			o.drawTrail(netcode.Drawing(way))
		}
	}
	o.drawDots()
	o.drawHeads()
	if !o.comparing {
		o.drawMagnifier()
	}
}

// onScreen returns a place of the world in the overlay's units.
func (o *Overlay) onScreen(p stats.Point) (x, y float64) {
	x, y = o.worldToScreen.Apply(p.X, p.Y)
	return x / o.layout.scale, y / o.layout.scale
}

// drawTrail joins the places of the last frames. Those of the newest snapshot are
// left apart, for it does not pass between them.
func (o *Overlay) drawTrail(way netcode.Drawing) {
	trail, look := o.stats.Watched.Trails[way], ways[way]
	for i := 1; i < len(trail); i++ {
		tint := ui.Fade(look.color, 0.35+0.65*float64(i+1)/float64(len(trail)))
		x, y := o.onScreen(trail[i])
		switch {
		case trail[i] == trail[i-1]:
		case way == netcode.Newest:
			o.live.Mark(look.shape, x, y, 7, tint)
		case !trail[i].Jump:
			fromX, fromY := o.onScreen(trail[i-1])
			o.live.Line(fromX, fromY, x, y, 2, tint)
		}
	}
}

func (o *Overlay) drawDots() {
	c, dots := &o.live, o.stats.Watched.Dots
	// At a low rate, older dots would litter the world long after the trails have gone.
	dots = dots[max(len(dots)-max(2*o.stats.Rate, 4+o.stats.Buffered), 0):]
	before, _ := around(dots, o.stats.From, o.stats.To)
	for i, dot := range dots {
		x, y := o.onScreen(dot.Point)
		radius := 3.0
		if i > 0 { // smaller where they crowd, so that they can still be counted
			lastX, lastY := o.onScreen(dots[i-1].Point)
			radius = min(max(0.35*math.Hypot(x-lastX, y-lastY), 1), radius)
		}
		tint := ui.Fade(dotColor(i, before), 0.3+0.7*float64(i+1)/float64(len(dots)))
		c.Mark(ui.Disc, x, y, radius+1, ui.Fade(ui.Backdrop, 0.6))
		c.Mark(ui.Disc, x, y, radius, tint)
	}
}

// dotColor sets the dots that are still in the buffer apart from those up to the
// index before, which the picture has passed.
func dotColor(i, before int) color.NRGBA {
	if i > before {
		return ui.Accent
	}
	return ui.Ink
}

// drawHeads marks where the way in use, or each of the three, puts the entity in
// this frame. A label that would cover the one above it moves down.
func (o *Overlay) drawHeads() {
	type head struct {
		way  int
		x, y float64
	}
	heads := make([]head, 0, len(ways))
	for way, trail := range o.stats.Watched.Trails {
		if len(trail) > 0 && (o.comparing || netcode.Drawing(way) == o.settings.Drawing) {
			x, y := o.onScreen(trail[len(trail)-1])
			heads = append(heads, head{way, x, y})
		}
	}
	slices.SortStableFunc(heads, func(a, b head) int { return cmp.Compare(a.y, b.y) })
	labelY := o.layout.strip.Y + o.layout.strip.H - tagHeight/2
	for _, h := range heads {
		labelY = max(h.y, labelY+tagHeight+2)
		o.tag(drawingNames[h.way], h.x, h.y, labelY, ways[h.way])
	}
}

// tag marks a place, and leads a line from it to a label at the height labelY: on
// its right, or on its left where the column is in the way.
func (o *Overlay) tag(label string, x, y, labelY float64, g glyph) {
	const reach = 32
	c := &o.live
	style := ui.Style{Size: 11, Color: g.color, Align: ui.Center}
	box := ui.Rect{X: x + reach, Y: labelY - tagHeight/2, W: c.Measure(label, style) + 10, H: tagHeight}
	end := box.X
	if box.X+box.W > o.layout.column.X {
		box.X, end = x-reach-box.W, x-reach
	}
	c.Line(x, y, end, labelY, 1, ui.Fade(g.color, 0.7))
	c.Mark(g.shape, x, y, 6.5, ui.Backdrop)
	c.Mark(g.shape, x, y, 4.5, g.color)
	c.Round(box, 4, ui.Fade(ui.Backdrop, 0.85))
	c.Label(box, label, style)
}
