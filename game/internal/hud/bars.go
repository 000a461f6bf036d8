package hud

import (
	"strconv"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

// topBar has the scenes at its left and the panels' buttons at its right.
func (h *HUD) topBar() {
	f, screen := &h.form, h.now.Screen
	r := screen.CutTop(topHeight).Inset(margin, 9)
	button := func(label string, p panel) {
		box := r.CutRight(f.Measure(label, ui.Style{Size: 14}) + 22)
		r.CutRight(6)
		if f.Toggle(box, label, h.panel == p) {
			h.toggle(p)
		}
	}
	button("Menu", menuPanel)
	button("Help", helpPanel)
	button("Players", playersPanel)
	if h.canInvite() {
		button("Invite", invitePanel)
	}
	if h.Watching() && h.game.Playback == nil && f.Toggle(r.CutRight(56), "Play", true) {
		h.request = TakeSeat
	}
	if h.game.Settings.Muted {
		f.Label(r.CutRight(52), "Muted", ui.Style{Color: ui.Muted, Align: ui.Center})
	}
	h.sceneTabs(r)
}

func (h *HUD) sceneTabs(r ui.Rect) {
	const padding = 40 // the number, and room on either side
	f, titles := &h.form, h.game.Room.Roster.Scenes
	need := 0.0
	for _, title := range titles {
		need += f.Measure(title, ui.Style{Size: 14, Bold: true}) + padding
	}
	roomy := need <= r.W
	for i, title := range titles {
		style, shown := ui.Style{Size: 14, Bold: true, Color: ui.Muted}, title == h.game.Room.Manifest.Title
		width := 28.0
		if roomy || shown {
			width = f.Measure(title, style) + padding
		}
		if width > r.W {
			return
		}
		tab := r.CutLeft(width)
		switch {
		case shown:
			f.Round(tab, 6, ui.Surface)
			f.Outline(tab, 6, 1, ui.Edge)
			style.Color = ui.Ink
		case !h.picksScenes():
			style.Color = ui.Fade(ui.Muted, 0.5)
		case f.Hover(tab):
			style.Color = ui.Ink
		}
		if f.Click(tab) {
			h.switchScene(i)
		}
		number := ui.Style{Color: ui.Fade(style.Color, 0.6), Align: ui.Center}
		if h.picksScenes() {
			number.Color = ui.Accent
		}
		if f.Label(tab.CutLeft(28), strconv.Itoa(i+1), number); tab.W > 0 {
			f.Label(tab, title, style)
		}
	}
}

// bottomBar has the line of control hints, or a replay's controls.
func (h *HUD) bottomBar() {
	screen := h.now.Screen
	r := cutBottom(&screen, bottomHeight).Inset(margin, 8)
	if h.game.Playback != nil {
		h.playbackBar(r)
		return
	}
	hints := h.game.Room.Manifest.Hints
	if h.Watching() {
		hints = []scene.Hint{{Keys: "Watching", Action: "Play takes a seat"}}
	}
	for _, hint := range hints {
		hint.Keys = h.keys().Reword(hint.Keys)
		h.hint(r.CutLeft, r.W, hint)
	}
	for _, hint := range []scene.Hint{{Keys: "F1", Action: "help"}, {Keys: "F3", Action: "netcode"}, {Keys: "Enter", Action: "chat"}} {
		h.hint(r.CutRight, r.W, hint)
	}
}

// hint draws a hint in a box that it cuts from a bar, if there is room.
func (h *HUD) hint(cut func(width float64) ui.Rect, room float64, hint scene.Hint) {
	const gap = 16
	style := ui.Style{Size: 13, Color: ui.Muted}
	if width := h.keycapWidth(hint.Keys) + 6 + h.form.Measure(hint.Action, style) + gap; width <= room {
		r := cut(width)
		h.keycap(&r, hint.Keys)
		r.CutLeft(6)
		h.form.Label(r, hint.Action, style)
	}
}

var keycapStyle = ui.Style{Size: 12, Bold: true, Align: ui.Center}

func (h *HUD) keycapWidth(keys string) float64 { return h.form.Measure(keys, keycapStyle) + 14 }

// keycap draws the name of a key at the left of r, and takes it off r.
func (h *HUD) keycap(r *ui.Rect, keys string) {
	key := centred(r.CutLeft(h.keycapWidth(keys)), 1e3, 22)
	h.form.Round(key, 5, ui.Edge)
	key.H -= 2
	h.form.Round(key.Inset(1, 1), 4, ui.Surface)
	h.form.Label(key, keys, keycapStyle)
}
