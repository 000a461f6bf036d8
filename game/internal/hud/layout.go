package hud

import "example.com/hindsight/debug/ui"

// Lengths, in units.
const (
	topHeight    = 48
	bottomHeight = 40
	margin       = 12
	columnWidth  = 228
	// minDocked is the narrowest room in which the column stands beside the world.
	minDocked = 960
	// The debug overlay keeps to this much of the body's top and right.
	overlayTop, overlayRight = 114, 246
)

// Body returns the part of a screen that lies between the bars.
func Body(screen ui.Rect) ui.Rect {
	screen.CutTop(topHeight)
	screen.H -= bottomHeight
	return screen
}

// layout shares out the room between the bars.
type layout struct {
	free   ui.Rect // all that the debug overlay leaves
	arena  ui.Rect // for the world
	column ui.Rect // for the scoreboard and chat
	// floating says that the column lies over the world, and must hide little of it.
	floating bool
}

func arrange(screen ui.Rect, overlay bool) layout {
	free := Body(screen)
	if overlay {
		free.CutTop(overlayTop)
		free.CutRight(overlayRight)
	}
	l := layout{free: free, arena: free.Inset(margin, 0), floating: free.W < minDocked}
	if !l.floating {
		l.arena.CutRight(columnWidth + margin)
	}
	return l
}

// hug puts the column by the world, once that is fitted into the arena.
func (l *layout) hug(world ui.Rect) {
	if !l.floating {
		l.column = ui.Rect{X: world.X + world.W + margin, Y: world.Y, W: columnWidth, H: world.H}
		return
	}
	const width = 176
	inner := ui.Rect{X: l.arena.X, Y: world.Y, W: l.arena.W, H: world.H}.Inset(6, 6)
	l.column = inner.CutRight(width)
}

// centred returns a box of at most a size in the middle of r.
func centred(r ui.Rect, width, height float64) ui.Rect {
	return r.Inset(max(r.W-width, 0)/2, max(r.H-height, 0)/2)
}

// cutBottom takes a strip of that height off the bottom of r, and returns it.
func cutBottom(r *ui.Rect, height float64) ui.Rect {
	r.H -= height
	return ui.Rect{X: r.X, Y: r.Y + r.H, W: r.W, H: height}
}
