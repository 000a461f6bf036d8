package form

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
)

// List is how far a list is scrolled. The zero value is its top.
type List struct {
	top   float64 // rows; a touch pad scrolls by fractions
	focus string  // when the list last followed it
}

// Scroll returns the rows of a list that show in r, and draws its scroll bar. ids
// holds the id of each row's control. The list follows the wheel, Page Up and Page
// Down, and keeps a row on either side of the focus in sight, for the keys to reach.
func (f *Form) Scroll(l *List, r ui.Rect, ids []string, rowHeight float64) (first, rows int) {
	rows = min(len(ids), max(int(r.H/rowHeight), 1))
	l.top -= f.Wheel(r, float64(rows))
	if i := slices.Index(ids, f.Focus); i >= 0 && f.Focus != l.focus {
		l.top = min(max(l.top, float64(i+2-rows)), float64(i-1))
	}
	l.top, l.focus = min(max(l.top, 0), float64(len(ids)-rows)), f.Focus
	if rows < len(ids) {
		each := float64(rows) * rowHeight / float64(len(ids))
		f.Round(ui.Rect{X: r.X + r.W + 7, Y: r.Y + l.top*each, W: 3, H: float64(rows) * each}, 1.5, ui.Muted)
	}
	return int(l.top), rows
}

// Wheel returns how many rows up the player scrolls in this frame: by the wheel
// over r, or by a page with the keys.
func (f *Form) Wheel(r ui.Rect, page float64) float64 {
	switch _, turn := ebiten.Wheel(); {
	case f.Key(ebiten.KeyPageUp):
		return page
	case f.Key(ebiten.KeyPageDown):
		return -page
	case f.Hover(r):
		return turn
	}
	return 0
}
