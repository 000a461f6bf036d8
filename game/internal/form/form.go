// Package form adds to debug/ui what menus need: controls that the keyboard and a
// gamepad can reach, and a text field.
package form

import (
	"image/color"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/controls"
)

// Form is a [ui.Context] in which one control has the focus. Controls are known by
// an id, and the focus moves through them in the order in which they are drawn.
// Use it from Update. The zero value is ready for [Form.Begin].
type Form struct {
	ui.Context
	// Focus is the id of the control that the keys go to.
	Focus string
	// OnText, if set, hears each text that is typed, so that fonts can be found.
	OnText func(string)

	unit    float64
	pointer ui.Pointer
	order   []string
	// editing is the field that had the focus in the last frame, and edited the one
	// that has had it in this.
	editing, edited *Field
	keysConsumed    bool // this frame's keys have been acted on

	debounceUntil time.Time

	repeating ebiten.Key
	repeatAt  time.Time
}

// Begin starts a frame, at unit pixels to a unit.
func (f *Form) Begin(unit float64, pointer ui.Pointer) {
	pointer.Pressed = pointer.Pressed && !f.debouncing()
	f.Context.Begin(unit, pointer)
	f.unit, f.pointer, f.order, f.edited, f.keysConsumed = unit, pointer, f.order[:0], nil, false
}

// debounceTime is about the usual longest gap in a double click.
const debounceTime = 400 * time.Millisecond

// Debounce ignores clicks and Enter for a moment. Call it when a press replaces the
// controls, so that a double click or a second Enter does not work the new ones.
func (f *Form) Debounce() { f.debounceUntil = time.Now().Add(debounceTime) }

func (f *Form) debouncing() bool { return time.Now().Before(f.debounceUntil) }

// Entered reports whether Enter was pressed, other than just after [Form.Debounce].
func (f *Form) Entered() bool { return controls.Entered() && !f.debouncing() }

// End moves the focus as the keys say. Call it after the last control.
func (f *Form) End() {
	if f.editing != f.edited {
		f.Blur()
	}
	f.editing = f.edited
	if len(f.order) == 0 {
		return
	}
	step := 0
	switch tab := f.Key(ebiten.KeyTab); {
	case f.Key(ebiten.KeyArrowUp), f.pad(ebiten.StandardGamepadButtonLeftTop), tab && ebiten.IsKeyPressed(ebiten.KeyShift):
		step = -1
	case f.Key(ebiten.KeyArrowDown), f.pad(ebiten.StandardGamepadButtonLeftBottom), tab:
		step = 1
	}
	f.Focus = next(f.order, f.Focus, step)
}

// next returns the id that is step places on from focus, or the first if focus has gone.
func next(order []string, focus string, step int) string {
	i := slices.Index(order, focus)
	if i < 0 {
		return order[0]
	}
	return order[(i+step+len(order))%len(order)]
}

// ConsumeKeys keeps this frame's keys from the controls that follow.
func (f *Form) ConsumeKeys() { f.keysConsumed = true }

// Blur ends typing until the next frame. Call it when there will be none for a
// while, or the input method goes on taking keys for the field.
func (f *Form) Blur() {
	if f.editing != nil {
		f.editing.blur()
		f.editing = nil
	}
}

// A held key repeats as on most desktops.
const repeatDelay, repeatEvery = 400 * time.Millisecond, 40 * time.Millisecond

// Key reports whether a key went down in this frame, or repeats in it, and no
// control has used the frame's keys. Ask once a frame for each key.
func (f *Form) Key(key ebiten.Key) bool {
	switch now := time.Now(); {
	case f.keysConsumed:
		return false
	case controls.Pressed(key):
		f.repeating, f.repeatAt = key, now.Add(repeatDelay)
		return true
	case key == f.repeating && !f.repeatAt.IsZero() && ebiten.IsKeyPressed(key) && now.After(f.repeatAt):
		f.repeatAt = now.Add(repeatEvery)
		return true
	}
	return false
}

// Back reports whether Escape or a gamepad's second button was pressed, and not used.
func (f *Form) Back() bool {
	return !f.keysConsumed && controls.Pressed(ebiten.KeyEscape) || f.pad(ebiten.StandardGamepadButtonRightRight)
}

func (f *Form) pad(button ebiten.StandardGamepadButton) bool {
	return !f.keysConsumed && controls.PadPressed(button)
}

// register gives a control its place in the order, rings it if it has the focus,
// and reports whether it has.
func (f *Form) register(id string, r ui.Rect) bool {
	f.order = append(f.order, id)
	if f.pointer.Pressed && r.Contains(f.pointer.X/f.unit, f.pointer.Y/f.unit) {
		f.Focus = id
	}
	if f.Focus == id {
		f.Outline(r.Inset(-3, -3), 7, 1.5, ui.Accent)
	}
	return f.Focus == id
}

// confirmed reports whether Enter, a gamepad's main button or one of the other keys
// was pressed, and consumes the frame's keys if so.
func (f *Form) confirmed(others ...ebiten.Key) bool {
	if f.keysConsumed || f.debouncing() {
		return false
	}
	f.keysConsumed = controls.Entered() || controls.Pressed(others...) || f.pad(ebiten.StandardGamepadButtonRightBottom)
	return f.keysConsumed
}

func (f *Form) sideways() int {
	switch {
	case f.Key(ebiten.KeyArrowLeft), f.pad(ebiten.StandardGamepadButtonLeftLeft):
		return -1
	case f.Key(ebiten.KeyArrowRight), f.pad(ebiten.StandardGamepadButtonLeftRight):
		return 1
	}
	return 0
}

// Action is a button that reports whether it was pressed. The one that a screen
// suggests is lit.
func (f *Form) Action(id string, r ui.Rect, label string, lit bool) bool {
	focused := f.register(id, r)
	return f.Toggle(r, label, lit) || focused && f.confirmed(ebiten.KeySpace)
}

// Check is a checkbox, which flips *on.
func (f *Form) Check(id string, r ui.Rect, label string, on *bool) {
	if f.register(id, r) && f.confirmed(ebiten.KeySpace) {
		*on = !*on
	}
	f.Checkbox(r.Inset(2, -3), label, on) // a taller box gets a larger label
}

// Row is an entry in a list, with a remark at its right. It reports whether it was picked.
func (f *Form) Row(id string, r ui.Rect, label, remark string) bool {
	focused := f.register(id, r)
	ground := ui.Fade(ui.Edge, 0.4)
	if f.Hover(r) {
		ground = ui.Edge
	}
	f.Round(r, 4, ground)
	words, small := r.Inset(10, 0), ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right}
	if remark != "" {
		f.Label(words.CutRight(min(f.Measure(remark, small)+8, words.W*0.65)), remark, small)
	}
	f.Label(words, label, ui.Style{Size: 13})
	return f.Click(r) || focused && f.confirmed(ebiten.KeySpace)
}

// Spinner shows label between two arrows, and returns the step that they or the
// keys ask for: -1, 0 or 1.
func (f *Form) Spinner(id string, r ui.Rect, label string) (step int) {
	if f.register(id, r) {
		step = f.sideways()
	}
	f.Round(r, 4, ui.Backdrop)
	if f.Button(r.CutLeft(r.H), "−") {
		step = -1
	}
	if f.Button(r.CutRight(r.H), "+") {
		step = 1
	}
	f.Label(r, label, ui.Style{Size: 15, Align: ui.Center})
	return step
}

// Lines writes lines at the top of r, and takes them off it.
func (f *Form) Lines(r *ui.Rect, lines []string, style ui.Style) {
	for _, line := range lines {
		f.Label(r.CutTop(LineHeight(style)), line, style)
	}
}

// LineHeight is the room that [Form.Lines] gives to a line.
func LineHeight(style ui.Style) float64 { return style.Size * 1.4 }

// Caption writes the small heading of a control at the top of r, and takes it off r.
func (f *Form) Caption(r *ui.Rect, words string) {
	f.Label(r.CutTop(24), words, ui.Style{Size: 12, Color: ui.Muted})
}

// Notice writes wrapped words in a tinted box at the top of r, and takes it off r.
func (f *Form) Notice(r *ui.Rect, words string, tint color.NRGBA) {
	const maxLines = 3
	style := ui.Style{Size: 14, Align: ui.Center}
	lines := f.Wrap(words, r.W-28, style)
	lines = lines[:min(len(lines), maxLines)]
	box := r.CutTop(float64(len(lines))*LineHeight(style) + 16)
	f.Round(box, 8, ui.Fade(ui.Backdrop, 0.92))
	f.Round(box, 8, ui.Fade(tint, 0.16))
	f.Outline(box, 8, 1, tint)
	box = box.Inset(10, 8)
	f.Lines(&box, lines, style)
}
