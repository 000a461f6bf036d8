package hud

import (
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/scenes/scene"
)

// Lengths, in units.
const (
	topHeight    = 48
	bottomHeight = 40
	margin       = 12
	matchHeight  = 44

	// The scoreboard and chat get a column of between these widths, or else a strip of leastStrip.
	leastColumn, mostColumn = 172, 228
	leastStrip              = 104
)

// Body returns the part of a screen that lies between the bars.
func Body(screen ui.Rect) ui.Rect {
	screen.CutTop(topHeight)
	screen.H -= bottomHeight
	return screen
}

// layout shares out the room between the bars.
type layout struct {
	free  ui.Rect // all that the debug overlay leaves
	match ui.Rect // above the world; it has no height in a demo
	world ui.Rect
	// scores and chat may be one box, of which chat then gets what is left.
	scores, chat ui.Rect
}

// arrange puts the scoreboard and chat beside the world or below it, whichever leaves the world larger.
func arrange(free ui.Rect, overlay bool, manifest scene.Manifest) layout {
	room := free.Inset(margin, 0)
	if overlay {
		room.CutTop(margin / 2)
	}
	bar := 0.0
	if manifest.Contest != nil {
		bar = matchHeight
	}
	fit := func(r ui.Rect) layout {
		r.CutTop(bar)
		world := stage.Fit(manifest, r).Rect(1)
		return layout{free: free, world: world, match: ui.Rect{X: r.X, Y: world.Y - bar, W: r.W, H: bar}}
	}

	column := min(max(room.W/4, leastColumn), mostColumn)
	beside := fit(ui.Rect{X: room.X, Y: room.Y, W: room.W - column - margin, H: room.H})
	below := fit(ui.Rect{X: room.X, Y: room.Y, W: room.W, H: room.H - leastStrip - margin})
	if beside.world.W >= below.world.W {
		beside.match.X, beside.match.W = beside.world.X, beside.world.W
		beside.scores = ui.Rect{X: beside.world.X + beside.world.W + margin, Y: beside.match.Y, W: column, H: bar + beside.world.H}
		beside.chat = beside.scores
		return beside
	}
	below.match.Y, below.world.Y = room.Y, room.Y+bar
	room.CutTop(bar + below.world.H + margin)
	below.scores, below.chat = room.Column(0, 2, margin), room.Column(1, 2, margin)
	return below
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
