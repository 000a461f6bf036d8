package debug

import (
	"image"
	"math"

	"example.com/hindsight/debug/ui"
)

// section is a part of the column that folds away.
type section int

const (
	figures section = iota
	graphs
	link
	picture
	traffic
	sectionCount
)

var sections = [sectionCount]struct {
	title  string
	height float64
}{
	figures: {"Figures", 4 * figureHeight},
	graphs:  {"Last 10 seconds", graphHeight * float64(len(charts))},
	link:    {"Simulated link, each way", 6 * rowHeight},
	picture: {"Picture", 4 * rowHeight},
	traffic: {"Where the bytes go", usesShown * useHeight},
}

// Sizes, in the units of package ui.
const (
	margin       = 6 // around the panels
	padding      = 8 // within them
	columnWidth  = 244
	rowHeight    = 21 // of a control, with the gap below it
	headerHeight = 19
	figureHeight = 28
	graphHeight  = 34

	verdictHeight  = 26
	timelineHeight = 54
	footnoteHeight = 14

	// columnShare is the most of the screen that the column covers, unless a single
	// section needs more. The rest belongs to the game.
	columnShare = 0.27
)

// The panels fit the smallest screen at one pixel a unit, and grow with screens
// beyond the roomy one.
var smallest, roomy = image.Pt(640, 400), image.Pt(1440, 810)

// layout places a strip with the timeline at the top left, and a column of
// sections at the top right.
type layout struct {
	scale                       float64
	screen, strip, column       ui.Rect
	verdict, timeline, footnote ui.Rect
	buttons                     ui.Rect
	headers, bodies             [sectionCount]ui.Rect // a closed section's body is empty
}

// fit sets the screen and the pixels a unit. These move in eighths, so that
// resizing a window does not rasterise the fonts anew at each step.
func (l *layout) fit(bounds image.Rectangle, density float64) {
	width, height := float64(bounds.Dx()), float64(bounds.Dy())
	times := func(p image.Point) float64 { return min(width/float64(p.X), height/float64(p.Y)) }
	scale := min(max(1, density, times(roomy)), times(smallest))
	l.scale = max(math.Floor(scale*8), 1) / 8
	l.screen = ui.Rect{X: float64(bounds.Min.X) / l.scale, Y: float64(bounds.Min.Y) / l.scale, W: width / l.scale, H: height / l.scale}
}

// arrange opens as many of the sections that are not folded as have room, in the
// order of recent.
func (l *layout) arrange(recent [sectionCount]section, folded [sectionCount]bool) {
	left, top, width, height := l.screen.X+margin, l.screen.Y+margin, l.screen.W, l.screen.H

	l.strip = ui.Rect{
		X: left, Y: top,
		W: width - columnWidth - 3*margin, H: verdictHeight + timelineHeight + footnoteHeight + padding,
	}
	rest := l.strip.Inset(padding, padding/2)
	l.verdict, l.timeline, l.footnote = rest.CutTop(verdictHeight), rest.CutTop(timelineHeight), rest.CutTop(footnoteHeight)

	const closed = 1.5*padding + rowHeight + headerHeight*float64(sectionCount)
	room := min(height-2*margin, columnShare*width*height/columnWidth)
	used := closed
	var heights [sectionCount]float64
	for _, s := range recent {
		if h := sections[s].height; !folded[s] && (used == closed || used+h <= room) {
			heights[s], used = h, used+h
		}
	}
	l.column = ui.Rect{X: left + width - 2*margin - columnWidth, Y: top, W: columnWidth, H: used}
	rest = l.column.Inset(padding, padding)
	l.buttons = rest.CutTop(rowHeight)
	for s, h := range heights {
		l.headers[s], l.bodies[s] = rest.CutTop(headerHeight), rest.CutTop(h)
	}
}

// covers reports whether a pixel is on a panel.
func (l *layout) covers(x, y float64) bool {
	x, y = x/l.scale, y/l.scale
	return l.strip.Contains(x, y) || l.column.Contains(x, y)
}

// row returns the box of the i-th control from the top of r.
func row(r ui.Rect, i int) ui.Rect {
	return ui.Rect{X: r.X, Y: r.Y + float64(i)*rowHeight, W: r.W, H: rowHeight - 3}
}

// suggestion returns the box of the button that applies the verdict's delay.
func (l *layout) suggestion() ui.Rect {
	r := l.verdict.Inset(0, 4)
	return r.CutRight(76)
}

// magnifier returns the box of the close-up, below the column, or else below the strip.
func (l *layout) magnifier() ui.Rect {
	const width, height = 176, 66
	if top := l.column.Y + l.column.H + margin; top+height <= l.screen.Y+l.screen.H {
		return ui.Rect{X: l.column.X, Y: top, W: l.column.W, H: height}
	}
	return ui.Rect{X: l.strip.X, Y: l.strip.Y + l.strip.H + margin, W: width, H: height}
}

// figure returns the box of the i-th figure in r.
func figure(r ui.Rect, i int) ui.Rect {
	r.Y, r.H = r.Y+float64(i/3)*figureHeight, figureHeight
	return r.Column(i%3, 3, 2)
}

// graph returns the box of the i-th graph in r.
func graph(r ui.Rect, i int) ui.Rect {
	return ui.Rect{X: r.X, Y: r.Y + float64(i)*graphHeight, W: r.W, H: graphHeight - 2}
}
