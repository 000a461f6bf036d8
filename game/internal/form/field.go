package form

import (
	"image"
	"math"
	"strings"
	"time"

	"github.com/atotto/clipboard"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/exp/textinput"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/controls"
	"example.com/hindsight/game/internal/task"
)

// Field is one line of text that can be typed in any script. Do not copy it.
type Field struct {
	Limit  int    // characters
	Secret bool   // shown as dots
	Prompt string // shown while it is empty

	line           line
	ime            textinput.Composer
	draft          string          // what the input method is composing
	caret          image.Rectangle // in pixels, for the input method's own window
	scroll         int             // characters hidden at the left
	touched        time.Time       // the caret does not blink just after it
	paste          task.Queue
	clipboardError string // with the clipboard, shown in place of Prompt
}

// Text returns what has been typed.
func (t *Field) Text() string { return t.line.String() }

// Set replaces the text.
func (t *Field) Set(s string) {
	t.ime.Cancel()
	t.line = line{}
	t.line.insert(s, t.Limit)
}

// SelectAll makes the next thing typed replace the text.
func (t *Field) SelectAll() { t.line.selected = true }

func (t *Field) blur() {
	t.ime.Confirm()
	t.line.selected, t.scroll, t.clipboardError = false, 0, ""
}

// Input shows a field, and reports whether Enter was pressed in it.
func (f *Form) Input(id string, r ui.Rect, t *Field) (entered bool) {
	focused := f.register(id, r)
	f.Round(r, 4, ui.Backdrop)
	f.Outline(r, 4, 1, ui.Edge)
	words, style := r.Inset(10, 0), ui.Style{Size: min(r.H*0.44, 15)}
	if focused {
		f.edited = t
		if f.Click(r) {
			f.placeCaret(t, f.pointer.X/f.unit-words.X, style)
		}
		f.locateCaret(t, words, style) // the input method asks for it as its session starts
		f.edit(t)
		entered = f.confirmed()
	}
	f.show(t, words, style, focused)
	return entered
}

func (f *Form) edit(t *Field) {
	typed := func(s string) {
		if s == "" {
			return
		}
		t.touched = time.Now()
		if f.OnText != nil && !t.Secret {
			f.OnText(s)
		}
	}
	if t.ime.OnCommit == nil {
		// The input method is shown none of the text, which may be a password.
		t.ime.OnNewSession = func() *textinput.SessionOptions { return &textinput.SessionOptions{CaretBounds: t.caret} }
		t.ime.OnComposition = func(c *textinput.Composition) { t.draft = c.Text(); typed(t.draft) }
		t.ime.OnCommit = func(c *textinput.Commit) { t.line.insert(c.Text(), t.Limit); typed(c.Text()) }
	}
	composing := t.draft != ""
	if _, err := t.ime.Update(); err != nil {
		t.line.insert(string(ebiten.AppendInputChars(nil)), t.Limit) // plain typing still works
	}
	t.paste.Poll()
	if composing || t.draft != "" {
		f.ConsumeKeys() // Enter, Escape and the arrows pick among its candidates
		return
	}

	left, right := t.line.beside()
	// AltGr is reported as Control and Alt on Windows, and types letters.
	command := (ebiten.IsKeyPressed(ebiten.KeyControl) || ebiten.IsKeyPressed(ebiten.KeyMeta)) && !ebiten.IsKeyPressed(ebiten.KeyAlt)
	switch {
	case f.Key(ebiten.KeyBackspace):
		t.line.erase(left)
	case f.Key(ebiten.KeyDelete):
		t.line.erase(right)
	case f.Key(ebiten.KeyArrowLeft):
		t.line.moveTo(left)
	case f.Key(ebiten.KeyArrowRight):
		t.line.moveTo(right)
	case f.Key(ebiten.KeyHome):
		t.line.moveTo(0)
	case f.Key(ebiten.KeyEnd):
		t.line.moveTo(len(t.line.before) + len(t.line.after))
	case command && controls.Typed("a"):
		t.line.selected = true
	case command && controls.Typed("v") && !t.paste.Busy():
		t.paste.Add(func() func() {
			s, err := clipboard.ReadAll()
			return func() {
				if t.clipboardError = ""; err != nil {
					t.clipboardError = ClipboardError()
				}
				t.line.insert(strings.TrimSpace(s), t.Limit)
				typed(t.Text())
			}
		})
	default:
		return
	}
	t.touched = time.Now()
}

// ClipboardError says in a few words why the clipboard failed.
func ClipboardError() string {
	if clipboard.Unsupported {
		return "The clipboard needs xclip or xsel"
	}
	return "The clipboard did not answer"
}

// shown returns text as the field shows it.
func (t *Field) shown(text []rune) string {
	if t.Secret {
		return strings.Repeat("•", len(text))
	}
	return string(text)
}

// placeCaret moves the caret to the stop nearest to x, from the left of the text.
func (f *Form) placeCaret(t *Field, x float64, style ui.Style) {
	t.ime.Confirm()
	all := []rune(t.Text())
	best, least := len(all), math.Inf(1)
	for _, stop := range t.line.stops() {
		if stop < t.scroll {
			continue
		}
		miss := math.Abs(f.Measure(t.shown(all[t.scroll:stop]), style) - x)
		if miss > least {
			break
		}
		best, least = stop, miss
	}
	t.line.moveTo(best)
}

func (f *Form) show(t *Field, r ui.Rect, style ui.Style, focused bool) {
	if t.Text() == "" && t.draft == "" {
		prompt, faint := t.Prompt, ui.Style{Size: style.Size, Color: ui.Fade(ui.Muted, 0.7)}
		if t.clipboardError != "" {
			prompt, faint.Color = t.clipboardError, ui.Warn
		}
		f.Label(r, prompt, faint)
	}
	if !focused {
		f.Label(r, t.shown([]rune(t.Text())), style)
		return
	}
	visible, caret := f.locateCaret(t, r, style)
	visible = f.Fit(visible+t.shown(t.line.after), r.W, style)
	if t.line.selected {
		f.Fill(ui.Rect{X: r.X, Y: caret.Y, W: f.Measure(visible, style), H: caret.H}, ui.Fade(ui.Accent, 0.35))
	}
	f.Label(r, visible, style)
	if width := min(f.Measure(t.shown([]rune(t.draft)), style), caret.X-r.X); width > 0 {
		f.Fill(ui.Rect{X: caret.X - width, Y: caret.Y + caret.H, W: width, H: 1}, ui.Ink)
	}
	if time.Now().UnixMilli()%1000 < 600 || time.Since(t.touched) < time.Second/2 {
		f.Fill(caret, ui.Accent)
	}
}

// locateCaret scrolls the field, and returns the text that shows before the caret,
// and the caret's box.
func (f *Form) locateCaret(t *Field, r ui.Rect, style ui.Style) (string, ui.Rect) {
	// Scroll so that the caret stays in sight, with a little on either side of it.
	const context = 3 // characters
	head := []rune(string(t.line.before) + t.draft)
	t.scroll = min(t.scroll, max(0, len(head)-context))
	for t.scroll < len(head) && f.Measure(t.shown(head[t.scroll:]), style) > r.W-style.Size {
		t.scroll++
	}
	visible := t.shown(head[t.scroll:])
	caret := ui.Rect{X: r.X + f.Measure(visible, style), Y: r.Y + r.H*0.22, W: 1.5, H: r.H * 0.56}
	t.caret = image.Rect(0, 0, 1, int(caret.H*f.unit)).Add(image.Pt(int(caret.X*f.unit), int(caret.Y*f.unit)))
	return visible, caret
}
