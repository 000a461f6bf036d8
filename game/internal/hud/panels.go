package hud

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/scenes/scene"
)

// panel is a box over the game, which goes on behind it. One is open at a time.
type panel int

const (
	noPanel panel = iota
	menuPanel
	helpPanel
	playersPanel
	invitePanel
	setupPanel
	settingsPanel
	questionPanel
)

// toggle opens a panel, or closes it if it is open.
func (h *HUD) toggle(p panel) {
	if h.panel == p {
		p = noPanel
	}
	h.panel, h.chat.open, h.kicking, h.form.Focus = p, false, scene.Kick{}, "close"
	h.settings.binding = ""
	h.settings.name.Set(h.game.Settings.Name)
	h.form.ConsumeKeys()
}

func (h *HUD) showPanel() {
	switch h.panel {
	case menuPanel:
		h.menu()
	case helpPanel:
		h.help()
	case playersPanel:
		h.players()
	case invitePanel:
		h.invite()
	case setupPanel:
		h.setup()
	case settingsPanel:
		h.showSettings()
	case questionPanel:
		h.showQuestion()
	}
}

// dialog draws the open panel's frame around room of at most a size, and returns that room.
func (h *HUD) dialog(title string, width, height float64) ui.Rect {
	const head, padding = 44, 18
	f := &h.form
	r := centred(h.layout.free.Inset(margin, 0), width+2*padding, height+head+1.5*padding)
	f.Fill(h.layout.free, ui.Fade(ui.Backdrop, 0.6))
	f.Round(r, 10, ui.Surface)
	f.Outline(r, 10, 1, ui.Edge)
	missed := !f.Hover(r) && f.Click(h.layout.free)
	r = r.Inset(padding, padding/2)
	r.H -= padding / 2
	bar := r.CutTop(head).Inset(0, 8)
	if f.Action("close", bar.CutRight(64), "Close", false) || missed {
		h.toggle(h.panel)
	}
	f.Label(bar, title, ui.Style{Size: 19, Bold: true})
	return r
}

func (h *HUD) menu() {
	const row, gap = 32, 8
	type item struct {
		label string
		shown bool
		do    func()
	}
	request := func(r Request) func() { return func() { h.request = r } }
	open := func(p panel) func() { return func() { h.toggle(p) } }
	live, hosting := h.game.Playback == nil, len(h.game.Invitations) > 0
	heir, hasHeir := h.game.Room.Member(h.game.Room.Roster.Heir)
	items := slices.DeleteFunc([]item{
		{"Take a seat and play", live && h.Watching(), request(TakeSeat)},
		{"Set up the match and its bots", h.leads(), open(setupPanel)},
		{"Save that round", live, request(SaveRound)},
		{"Settings", true, open(settingsPanel)},
		{"Netcode overlay: " + map[bool]string{true: "on", false: "off"}[h.now.Overlay], true, request(ToggleOverlay)},
		{"Full screen", true, request(ToggleFullScreen)},
		{"Close the replay", !live, request(Leave)},
		{"Leave the game", live && !hosting, request(Leave)},
		{"Leave, and let " + heir.Name + " host", hosting && hasHeir, request(Leave)},
		{"End the game for everyone", hosting, func() {
			h.ask("End the game?", "Everyone is sent out, and the evening's wins are gone.", "End it", request(End))
		}},
	}, func(i item) bool { return !i.shown })
	r := h.dialog("Menu", 280, float64(len(items))*(row+gap))
	for i, item := range items {
		r.CutTop(gap)
		if h.form.Action("menu "+strconv.Itoa(i), r.CutTop(row), item.label, false) {
			item.do()
		}
	}
}

var windowKeys = []scene.Hint{
	{Keys: "Tab", Action: "players"},
	{Keys: "M", Action: "sound on or off"},
	{Keys: "F", Action: "full screen"},
	{Keys: "F3", Action: "netcode overlay"},
	{Keys: "F1", Action: "this help"},
	{Keys: "Esc", Action: "menu, and leave"},
}

func (h *HUD) help() {
	const row = 28
	f, room := &h.form, h.game.Room
	title, own := room.Manifest.Title, slices.Clone(room.Manifest.Hints)
	if h.game.Playback != nil {
		title, own = "Replay", playbackKeys
	} else {
		own = append(own, scene.Hint{Keys: "Enter", Action: "chat"})
		if room.Manifest.Contest != nil {
			own = append(own, scene.Hint{Keys: "R", Action: "get ready"})
		}
		if room.Manifest.Contest != nil && h.leads() {
			own = append(own, scene.Hint{Keys: "P", Action: "pause"})
		}
		if h.picksScenes() {
			own = append(own, scene.Hint{Keys: fmt.Sprintf("1 to %d", len(room.Roster.Scenes)), Action: "switch scene for everyone"})
		}
		if h.canInvite() {
			own = append(own, scene.Hint{Keys: "I", Action: "invite friends"})
		}
	}
	goal, style := "This scene is a demo: there is nothing to win.", ui.Style{Size: 14}
	if contest := room.Manifest.Contest; contest != nil {
		goal = contest.HowToWin
	}
	r := h.dialog("How to play", 580, float64(max(len(own), len(windowKeys)))*row+24+34+2*form.LineHeight(style))
	f.Lines(&r, f.Wrap(goal, r.W, style), style)
	f.Label(cutBottom(&r, 24), "On a gamepad, the stick moves or points, A acts, Y gets ready and Start opens the menu.", ui.Style{Size: 12, Color: ui.Muted})
	list := func(r ui.Rect, caption string, hints []scene.Hint) {
		f.Caption(&r, caption)
		keys := 0.0
		for _, hint := range hints {
			keys = max(keys, h.keycapWidth(h.keys().Reword(hint.Keys)))
		}
		for _, hint := range hints[:min(len(hints), max(int(r.H/row), 0))] {
			line := r.CutTop(row)
			key := line.CutLeft(keys + 10)
			h.keycap(&key, h.keys().Reword(hint.Keys))
			f.Label(line, hint.Action, ui.Style{Size: 14})
		}
	}
	list(r.CutRight(180), "Anywhere", windowKeys)
	list(r, title, own)
}
