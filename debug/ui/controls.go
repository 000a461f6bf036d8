package ui

import (
	"image/color"
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// Pointer is the mouse or a finger during one tick.
type Pointer struct {
	X, Y    float64 // in pixels of the screen
	Down    bool
	Pressed bool // it went down in this tick, and may be up again
}

// ReadPointer returns the first finger, or else the mouse with its left button.
// Call it from the game's Update.
func ReadPointer() Pointer {
	if touches := ebiten.AppendTouchIDs(nil); len(touches) > 0 {
		x, y := ebiten.TouchPosition(touches[0])
		return Pointer{float64(x), float64(y), true, inpututil.TouchPressDuration(touches[0]) == 1}
	}
	x, y := ebiten.CursorPosition()
	const button = ebiten.MouseButtonLeft
	return Pointer{float64(x), float64(y), ebiten.IsMouseButtonPressed(button), inpututil.IsMouseButtonJustPressed(button)}
}

// Holding reports whether a press that began on a control is still under way.
func (c *Context) Holding() bool { return c.held != Rect{} }

// Hover reports whether the pointer is in r, and not busy with a control elsewhere.
func (c *Context) Hover(r Rect) bool {
	return r.Contains(c.pointer.X, c.pointer.Y) && (!c.Holding() || c.held == r)
}

// Click reports whether the pointer went down in r in this tick. A press goes to
// the first box that asks, which is then held until the pointer comes up. The
// second press of a double click goes to the same box or to none, so it cannot work
// a control that the first has moved under the pointer.
func (c *Context) Click(r Rect) bool {
	if !c.pointer.Pressed || c.Holding() || !c.Hover(r) {
		return false
	}
	now := click{r, c.pointer.X, c.pointer.Y, time.Now()}
	if first := c.clicked; now.doubles(first) && r != first.box && r.Contains(first.x, first.y) {
		return false
	}
	c.held, c.clicked = r, now
	return true
}

type click struct {
	box  Rect
	x, y float64
	at   time.Time
}

// doubles reports whether c makes a double click with first, as desktops judge it.
func (c click) doubles(first click) bool {
	const gap, slip = 400 * time.Millisecond, 4 // units
	return c.at.Sub(first.at) < gap && math.Hypot(c.x-first.x, c.y-first.y) <= slip
}

// controlStyle gives labels a size that suits the height of their control.
func controlStyle(r Rect, tint color.NRGBA, align Align) Style {
	return Style{Size: min(max(r.H*0.45, 11), 18), Color: tint, Align: align}
}

const controlRadius = 4

// Button reports whether it was pressed.
func (c *Context) Button(r Rect, label string) bool { return c.Toggle(r, label, false) }

// Toggle is a [Context.Button] that is lit while on, which also suits the one
// action that a screen suggests.
func (c *Context) Toggle(r Rect, label string, on bool) bool {
	pressed := c.Click(r)
	ground, ink := Edge, Ink
	if on {
		ground, ink = Accent, Backdrop
	}
	c.Round(r, controlRadius, ground)
	if c.held == r {
		c.Round(r, controlRadius, Fade(Backdrop, 0.3))
	} else if c.Hover(r) {
		c.Round(r, controlRadius, Fade(Ink, 0.15))
	}
	c.Label(r.Inset(2, 0), label, controlStyle(r, ink, Center))
	return pressed
}

// Checkbox flips *on when its box or label is pressed, and reports whether it did.
func (c *Context) Checkbox(r Rect, label string, on *bool) bool {
	pressed := c.Click(r)
	if pressed {
		*on = !*on
	}
	style := controlStyle(r, Ink, Left)
	side := style.Size + 1
	box := Rect{r.X, r.Y + (r.H-side)/2, side, side}
	switch {
	case *on:
		c.Round(box, 3, Accent)
		c.Line(box.X+0.22*side, box.Y+0.5*side, box.X+0.45*side, box.Y+0.74*side, side/7, Backdrop)
		c.Line(box.X+0.39*side, box.Y+0.74*side, box.X+0.8*side, box.Y+0.27*side, side/7, Backdrop)
	case c.Hover(r):
		c.Outline(box, 3, 1, Ink)
	default:
		c.Outline(box, 3, 1, Muted)
	}
	r.CutLeft(side + 5)
	c.Label(r, label, style)
	return pressed
}

// Slider sets *share, from 0 to 1, while it is dragged, and reports whether it is.
// The drag goes on outside r, which must not move meanwhile.
func (c *Context) Slider(r Rect, share *float64) bool {
	const knob = 5
	track := Rect{r.X + knob, r.Y + r.H/2 - 1.5, r.W - 2*knob, 3}
	dragged := c.Click(r) || c.held == r
	if dragged {
		*share = min(max((c.pointer.X-track.X)/track.W, 0), 1)
	}
	c.Round(track, 1.5, Edge)
	track.W *= min(max(*share, 0), 1)
	c.Round(track, 1.5, Accent)
	if dragged || c.Hover(r) {
		c.Mark(Disc, track.X+track.W, r.Y+r.H/2, knob+3, Fade(Accent, 0.3))
	}
	c.Mark(Disc, track.X+track.W, r.Y+r.H/2, knob, Ink)
	return dragged
}

// Choice is a row of segments, of which *chosen is lit; none is if it is out of
// range. A press sets *chosen and is reported. Longer labels get more of r.
func (c *Context) Choice(r Rect, labels []string, chosen *int) bool {
	const gap = 2
	style := controlStyle(r, Ink, Center)
	spare := r.W + gap
	for _, label := range labels {
		spare -= c.Measure(label, style) + gap
	}
	pressed := false
	for i, label := range labels {
		segment := r.CutLeft(c.Measure(label, style) + spare/float64(len(labels)))
		r.CutLeft(gap)
		if c.Toggle(segment, label, i == *chosen) {
			*chosen, pressed = i, true
		}
	}
	return pressed
}
