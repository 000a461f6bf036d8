package hud

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/hindsight/debug/ui"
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
)

// toggle opens a panel, or closes it if it is open.
func (h *HUD) toggle(p panel) {
	if h.panel == p {
		p = noPanel
	}
	h.panel, h.chat.open, h.kicking, h.form.Focus = p, false, scene.Kick{}, "close"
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
	const row, gap = 34, 10
	onOff := map[bool]string{true: "on", false: "off"}
	leave := "Leave the game"
	if len(h.game.Invitations) > 0 {
		leave = "End the game for everyone"
	} else if h.game.Playback != nil {
		leave = "Close the replay"
	}
	type item struct {
		label   string
		request Request
	}
	items := []item{
		{"Sound: " + onOff[!h.now.Muted], ToggleSound},
		{"Netcode overlay: " + onOff[h.now.Overlay], ToggleOverlay},
		{"Full screen", ToggleFullScreen},
		{leave, Leave},
	}
	if h.Watching() && h.game.Playback == nil {
		items = slices.Insert(items, 0, item{"Take a seat and play", TakeSeat})
	}
	r := h.dialog("Menu", 280, float64(len(items))*(row+gap))
	for i, item := range items {
		r.CutTop(gap)
		if h.form.Action("menu "+strconv.Itoa(i), r.CutTop(row), item.label, false) {
			h.request = item.request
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
		if h.leads() {
			own = append(own, scene.Hint{Keys: fmt.Sprintf("1 to %d", len(room.Roster.Scenes)), Action: "switch scene for everyone"})
		}
		if h.canInvite() {
			own = append(own, scene.Hint{Keys: "I", Action: "invite friends"})
		}
	}
	r := h.dialog("How to play", 580, float64(max(len(own), len(windowKeys)))*row+24+34)
	f.Label(cutBottom(&r, 24), "On a gamepad, the stick moves or points, A acts and Start opens the menu.", ui.Style{Size: 12, Color: ui.Muted})
	list := func(r ui.Rect, caption string, hints []scene.Hint) {
		f.Caption(&r, caption)
		keys := 0.0
		for _, hint := range hints {
			keys = max(keys, h.keycapWidth(hint.Keys))
		}
		for _, hint := range hints[:min(len(hints), max(int(r.H/row), 0))] {
			line := r.CutTop(row)
			key := line.CutLeft(keys + 10)
			h.keycap(&key, hint.Keys)
			f.Label(line, hint.Action, ui.Style{Size: 14})
		}
	}
	list(r.CutRight(180), "Anywhere", windowKeys)
	list(r, title, own)
}

func (h *HUD) players() {
	const row = 32
	f, room := &h.form, h.game.Room
	all := standings(room)
	// In a fixed order, so that no row moves away from under a Kick.
	slices.SortFunc(all, func(a, b standing) int { return a.Player - b.Player })
	seated := len(all)
	for _, spectator := range room.Roster.Spectators {
		all = append(all, standing{Member: spectator})
	}
	r := h.dialog("Players in room "+room.Roster.Room, 560, float64(min(len(all), 12))*row+24)
	mayKick := h.game.Playback == nil && room.Roster.Host == h.now.Player
	rounds := room.Board.Phase != ""

	// cells cuts a line into its columns, of which those not in use have no width.
	cells := func(line ui.Rect) (who, wins, points, ping, kick ui.Rect) {
		if mayKick {
			kick = line.CutRight(136)
			kick.CutLeft(16)
		}
		ping = line.CutRight(64)
		if rounds {
			points, wins = line.CutRight(56), line.CutRight(48)
		}
		return line, wins, points, ping, kick
	}
	_, wins, points, ping, _ := cells(r.CutTop(24))
	small, number := ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right}, ui.Style{Size: 14, Align: ui.Right}
	f.Label(ping, "Ping", small)
	if rounds {
		f.Label(wins, "Wins", small)
		f.Label(points, "Points", small)
	}

	ids := make([]string, len(all))
	for i, s := range all {
		ids[i] = "kick " + strconv.Itoa(s.Player)
	}
	first, rows := f.Scroll(&h.playerList, r, ids, row)
	for i := first; i < first+rows; i++ {
		s, line := all[i], r.CutTop(row)
		f.Fill(ui.Rect{X: line.X, Y: line.Y, W: line.W, H: 1}, ui.Fade(ui.Edge, 0.6))
		who, wins, points, ping, kick := cells(line)
		if s.Player == room.Roster.Leader {
			f.Label(who.CutRight(72), "picks scenes", ui.Style{Size: 11, Color: ui.Accent, Align: ui.Right})
		}
		h.who(who, s, 14)
		if i >= seated {
			f.Label(ping, "watching", small)
		} else {
			h.ping(ping, s.Member)
		}
		if rounds && i < seated {
			f.Label(wins, strconv.Itoa(s.wins), number)
			f.Label(points, strconv.Itoa(s.points), number)
		}
		if mayKick && s.Player != h.now.Player {
			kick = kick.Inset(0, 5)
			h.kickButton(ids[i], "Kick", kick.Column(0, 2, 8), scene.Kick{Player: s.Player})
			if !s.Bot { // the host's own bots have no address
				h.kickButton("ban "+strconv.Itoa(s.Player), "Ban", kick.Column(1, 2, 8), scene.Kick{Player: s.Player, Ban: true})
			}
		}
	}
}

// kickButton asks before it kicks. A double click is no answer.
func (h *HUD) kickButton(id, label string, r ui.Rect, kick scene.Kick) {
	if h.kicking != kick {
		if h.form.Action(id, r, label, false) {
			h.kicking = kick
			h.form.Debounce()
		}
	} else if h.form.Action(id, r, "Sure?", true) {
		h.send(kick)
		h.kicking = scene.Kick{}
	}
}
