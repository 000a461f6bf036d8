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
	columnWidth  = 228

	floatingWidth, floatingChatWidth = 156, 300
	// minBeside is the narrowest room in which the world shrinks for the column, and
	// minBelow the least room under the world that is of use.
	minBeside, minBelow = 960, 170
)

// floatingOpacity is that of the backing of text that lies over the world. With
// less, small text is lost on a bright shape.
const floatingOpacity = 0.9

// Body returns the part of a screen that lies between the bars.
func Body(screen ui.Rect) ui.Rect {
	screen.CutTop(topHeight)
	screen.H -= bottomHeight
	return screen
}

// layout shares out the room between the bars.
type layout struct {
	free  ui.Rect // all that the debug overlay leaves
	world ui.Rect
	// scores and chat may be one box, of which chat then gets what is left.
	scores, chat ui.Rect
	// floating says that they lie over the world, and must hide little of it.
	floating bool
}

// arrange puts the scoreboard and chat beside the world if the window is wide,
// below it if the window is tall, and else over it.
func arrange(free ui.Rect, overlay bool, manifest scene.Manifest) layout {
	l := layout{free: free}
	room := free.Inset(margin, 0)
	if overlay {
		room.CutTop(margin / 2)
	}
	fit := func(r ui.Rect) ui.Rect { return stage.Fit(manifest, r).Rect(1) }
	switch l.world = fit(room); {
	case free.W >= minBeside || room.W-l.world.W >= columnWidth+margin:
		room.CutRight(columnWidth + margin)
		l.world = fit(room)
		l.scores = ui.Rect{X: l.world.X + l.world.W + margin, Y: l.world.Y, W: columnWidth, H: l.world.H}
		l.chat = l.scores
	case room.H-l.world.H >= minBelow:
		l.world = room.CutTop(l.world.H)
		room.CutTop(margin)
		l.scores, l.chat = room.Column(0, 2, margin), room.Column(1, 2, margin)
	default:
		l.floating = true
		if overlay {
			l.world.X = room.X // under the timeline, which leaves the scoreboard most room
		}
		const inset = 6
		l.scores = ui.Rect{X: room.X + room.W - floatingWidth - inset, Y: l.world.Y + inset, W: floatingWidth, H: l.world.H}
		l.chat = l.world.Inset(inset, inset)
		l.chat.W = min(l.chat.W, floatingChatWidth)
		l.chat.CutTop(l.chat.H / 2)
	}
	return l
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
