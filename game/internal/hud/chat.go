package hud

import (
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/game/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// A line that floats over the world stays for linger, and fades in the last second of it.
const linger = 8 * time.Second

type chat struct {
	open  bool
	field form.Field
	back  float64 // how many lines the log is scrolled back
}

func (h *HUD) openChat() {
	h.chat.open, h.panel, h.form.Focus = true, noPanel, "chat"
	h.form.ConsumeKeys()
}

func (h *HUD) showChat(r ui.Rect) {
	f, c := &h.form, &h.chat
	if !h.layout.floating {
		f.Panel(r)
		r = r.Inset(10, 10)
	}
	if h.game.Playback == nil && (c.open || !h.layout.floating) {
		h.chatField(cutBottom(&r, 30))
		r.H -= 8
	}
	log := h.game.Room.Log
	if h.panel == noPanel && (c.open || !h.layout.floating) {
		c.back = min(max(c.back+f.Wheel(r, 4), 0), float64(max(len(log)-1, 0)))
	} else {
		c.back = 0
	}
	for i := len(log) - 1 - int(c.back); i >= 0; i-- {
		if !h.chatLine(&r, log[i]) {
			return
		}
	}
}

func (h *HUD) chatField(r ui.Rect) {
	f, c := &h.form, &h.chat
	if !c.open {
		f.Round(r, 4, ui.Fade(ui.Backdrop, 0.6))
		f.Label(r.Inset(10, 0), "Press Enter to chat", ui.Style{Size: 13, Color: ui.Fade(ui.Muted, 0.7)})
		if f.Click(r) {
			h.openChat()
		}
		return
	}
	pointer := h.now.Pointer
	switch {
	case f.Input("chat", r, &c.field):
		// Words that could not be sent stay in the field.
		if text := netcode.CleanText(c.field.Text(), scene.MaxSay); text == "" || h.send(scene.Say{Text: text}) {
			c.field.Set("")
			c.open, c.back = false, 0
		}
	case f.Back(), pointer.Pressed && !f.Hover(r):
		c.open = false
	}
}

// chatLine draws a line at the bottom of r and takes it off r. It reports whether
// older lines may follow.
func (h *HUD) chatLine(r *ui.Rect, line session.LogLine) bool {
	f, opacity := &h.form, 1.0
	if h.layout.floating && !h.chat.open {
		if opacity = min((line.Time + linger - h.now.Time).Seconds(), 1); opacity <= 0 {
			return false
		}
	}
	// A name has a line to itself, so that nobody's words can pass for another's or for a notice.
	style, head := ui.Style{Size: 12, Color: ui.Fade(ui.Muted, opacity)}, 0.0
	name := ui.Style{Size: 12, Bold: true, Color: ui.Fade(stage.PlayerColor(line.Player), opacity)}
	if line.Name != "" {
		style, head = ui.Style{Size: 13, Color: ui.Fade(ui.Ink, opacity)}, form.LineHeight(name)
	}
	const padding = 6
	lines := f.Wrap(line.Text, r.W-2*padding, style)
	fits := min(len(lines), int((r.H-head-padding)/form.LineHeight(style)))
	if fits < 1 {
		return false
	}
	box := cutBottom(r, head+float64(fits)*form.LineHeight(style)+padding)
	if h.layout.floating {
		width := f.Measure(line.Name, name)
		for _, l := range lines {
			width = max(width, f.Measure(l, style))
		}
		f.Round(ui.Rect{X: box.X, Y: box.Y + 1, W: min(width+2*padding, box.W), H: box.H - 2}, 6, ui.Fade(ui.Backdrop, 0.7*opacity))
	}
	box = box.Inset(padding, padding/2)
	f.Label(box.CutTop(head), line.Name, name)
	f.Lines(&box, lines[len(lines)-fits:], style)
	return fits == len(lines)
}
