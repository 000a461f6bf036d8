package debug

import (
	"math"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

const (
	// pairSpan is how far apart the magnifier shows the two snapshots in use.
	pairSpan = 44
	// mostZoom stops it from blowing up the rounding of an entity at rest.
	mostZoom = 100
)

// drawMagnifier magnifies the watched entity's place between two snapshots. At the
// full rate they lie a pixel or two apart in the world, under its own mark.
func (o *Overlay) drawMagnifier() {
	c, dots := &o.live, o.stats.Watched.Dots
	before, after := around(dots, o.stats.From, o.stats.To)
	if before < 0 {
		return
	}
	// While starved, it shows the last two, and the guess running on from them.
	first, second := max(before-1, 0), before
	if after >= 0 {
		first, second = before, after
	}
	x0, y0 := o.onScreen(dots[first].Point)
	x1, y1 := o.onScreen(dots[second].Point)
	zoom := min(pairSpan/math.Hypot(x1-x0, y1-y0), mostZoom)

	c.Panel(o.layout.magnifier())
	glass := o.layout.magnifier().Inset(padding, padding/2)
	title := ui.Rect{X: glass.X, Y: glass.Y, W: glass.W, H: 14}
	c.Label(title, "close up", note)
	c.Label(title, "×"+brief(zoom), ui.Style{Size: note.Size, Color: note.Color, Align: ui.Right})
	magnify := func(p stats.Point) (x, y float64, visible bool) {
		x, y = o.onScreen(p)
		x, y = glass.X+glass.W/2+zoom*(x-(x0+x1)/2), glass.Y+glass.H/2+zoom*(y-(y0+y1)/2)
		return x, y, glass.Contains(x, y)
	}

	x, y, _ := magnify(dots[first].Point)
	toX, toY, _ := magnify(dots[second].Point)
	if !dots[second].Jump {
		c.Line(x, y, toX, toY, 1.5, ui.Muted)
	}
	// The numbers go beyond the ends of the line, the older on the side it comes from.
	side := math.Copysign(1, toX-x)
	dot := func(i int, x, y, side float64) {
		c.Mark(ui.Disc, x, y, 3, dotColor(i, before))
		label, style := seqLabel(dots[i].Seq), ui.Style{Size: note.Size, Color: dotColor(i, before), Align: ui.Center}
		c.Text(label, x+side*(7+c.Measure(label, style)/2), y, style)
	}
	dot(first, x, y, -side)
	dot(second, toX, toY, side)
	if trail := o.stats.Watched.Trails[netcode.Interpolated]; len(trail) > 0 {
		if x, y, visible := magnify(trail[len(trail)-1]); visible {
			c.Mark(ui.Disc, x, y, 4.5, ways[netcode.Interpolated].color)
		}
	}
}

// around returns the indexes of the dots that the entity is drawn between, or -1
// for one that is missing. They are the snapshots from and to, unless the host
// left the entity out of those.
func around(dots []stats.Dot, from, to int64) (before, after int) {
	before, after = -1, -1
	for i, dot := range dots {
		if dot.Seq <= from {
			before = i
		} else if after < 0 && to >= 0 && dot.Seq >= to {
			after = i
		}
	}
	return before, after
}
