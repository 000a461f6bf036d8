package hud

import (
	"cmp"
	"slices"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/chat"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// slowLine is how long one's own line may take before it is shown as being on its way.
const slowLine = 500 * time.Millisecond

type chatBox struct {
	outbox chat.Outbox
	open   bool
	field  form.Field
	back   float64 // how many lines the log is scrolled back
}

func (h *HUD) openChat() {
	h.chat.open, h.panel, h.form.Focus = true, noPanel, "chat"
	h.form.ConsumeKeys()
}

func (h *HUD) showChat(r ui.Rect) {
	f, c := &h.form, &h.chat
	f.Panel(r)
	r = r.Inset(10, 10)
	if h.game.Playback == nil {
		h.chatField(cutBottom(&r, 30))
		r.H -= 8
	}
	log := h.chatLog()
	if h.panel == noPanel {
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

// sendChat runs in every frame, whether or not the chat is on show.
func (h *HUD) sendChat() {
	h.chat.outbox.Update(h.game.Room, h.now.Player, h.now.Time, h.now.State == netcode.Playing, h.game.Send)
}

// chatLog returns the log, with a notice for each of the player's lines that is not in it:
// a failed one in its place in time, and those on their way at the end.
func (h *HUD) chatLog() []session.LogLine {
	log := slices.Clip(h.game.Room.Log) // so that additions go to a copy
	for _, line := range h.chat.outbox.Lines {
		switch {
		case line.Failed:
			at, _ := slices.BinarySearchFunc(log, line.Time+1, func(l session.LogLine, t time.Duration) int { return cmp.Compare(l.Time, t) })
			log = slices.Insert(log, at, session.LogLine{Line: scene.Line{Text: "Not sent: " + line.Text}, Time: line.Time})
		case h.now.State != netcode.Playing || h.now.Time-line.Time > slowLine:
			log = append(log, session.LogLine{Line: scene.Line{Text: "Sending: " + line.Text}, Time: h.now.Time})
		}
	}
	return log
}

// submitChat queues the field's words. Those that are refused stay in it.
func (h *HUD) submitChat() {
	if text := netcode.CleanText(h.chat.field.Text(), scene.MaxSay); text != "" {
		if err := h.chat.outbox.Add(text); err != nil {
			h.Toast("Not sent: " + err.Error())
			return
		}
	}
	h.closeChat()
}

func (h *HUD) closeChat() {
	h.chat.field.Set("")
	h.chat.open, h.chat.back = false, 0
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
		h.submitChat()
	case h.back():
		h.closeChat()
	case pointer.Pressed && !f.Hover(r):
		c.open = false // a stray click keeps the draft
	}
}

// chatLine draws a line at the bottom of r and takes it off r. It reports whether
// older lines may follow.
func (h *HUD) chatLine(r *ui.Rect, line session.LogLine) bool {
	f := &h.form
	// A name has a line to itself, so that nobody's words can pass for another's or for a notice.
	style, head := ui.Style{Size: 12, Color: ui.Muted}, 0.0
	name := ui.Style{Size: 12, Bold: true, Color: stage.PlayerColor(line.Player)}
	if line.Name != "" {
		style, head = ui.Style{Size: 13, Color: ui.Ink}, form.LineHeight(name)
	}
	const padding = 6
	lines := f.Wrap(line.Text, r.W-2*padding, style)
	fits := min(len(lines), int((r.H-head-padding)/form.LineHeight(style)))
	if fits < 1 {
		return false
	}
	box := cutBottom(r, head+float64(fits)*form.LineHeight(style)+padding)
	box = box.Inset(padding, padding/2)
	f.Label(box.CutTop(head), line.Name, name)
	f.Lines(&box, lines[len(lines)-fits:], style)
	return fits == len(lines)
}
