package hud

import (
	"slices"
	"strconv"
	"strings"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

const playerRow = 32

// players lists everyone, with the leader's buttons to move, kick and ban them, and to lift bans.
func (h *HUD) players() {
	f, room := &h.form, h.game.Room
	all := standings(room)
	// In a fixed order, so that no row moves away from under a Kick.
	slices.SortFunc(all, func(a, b standing) int { return a.Player - b.Player })
	seated := len(all)
	for _, spectator := range room.Roster.Spectators {
		all = append(all, standing{Member: spectator})
	}
	var ids []string
	for _, s := range all {
		ids = append(ids, "kick "+strconv.Itoa(s.Player))
	}
	footer := 0.0
	if h.leads() {
		footer = 24
		for _, ban := range room.Moderation.Bans {
			ids = append(ids, "lift "+strconv.Itoa(ban.ID))
		}
	}
	r := h.dialog("Players in room "+room.Roster.Room, 600, float64(min(len(ids), 12))*playerRow+24+footer)
	if note := cutBottom(&r, footer); h.kicking.Ban {
		f.Label(note, h.reachOfBan(h.kicking.Player), ui.Style{Size: 12, Color: ui.Warn})
	}

	head, small := h.playerCells(r.CutTop(24)), ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right}
	f.Label(head.ping, "Ping", small)
	f.Label(head.wins, "Wins", small)
	if room.Board.Phase != "" {
		f.Label(head.points, "Score", small)
	}
	first, rows := f.Scroll(&h.playerList, r, ids, playerRow)
	for i := first; i < first+rows; i++ {
		line := r.CutTop(playerRow)
		f.Fill(ui.Rect{X: line.X, Y: line.Y, W: line.W, H: 1}, ui.Fade(ui.Edge, 0.6))
		if cells := h.playerCells(line); i < len(all) {
			h.player(cells, all[i], i >= seated)
		} else {
			ban := room.Moderation.Bans[i-len(all)]
			f.Label(cells.who, ban.Name, ui.Style{Size: 14, Color: ui.Muted})
			f.Label(cells.ping, "banned", small)
			if f.Action(ids[i], cells.buttons, "Lift the ban", false) {
				h.send(scene.Unban{ID: ban.ID})
			}
		}
	}
}

// playerCells are the columns of a line. Those not in use have no width.
type playerCells struct{ who, wins, points, ping, buttons ui.Rect }

func (h *HUD) playerCells(line ui.Rect) (c playerCells) {
	if h.leads() {
		c.buttons = line.CutRight(168).Inset(0, 5)
		line.CutRight(12)
	}
	if c.ping = line.CutRight(60); h.game.Room.Board.Phase != "" {
		c.points = line.CutRight(52)
	}
	c.wins = line.CutRight(44)
	c.who = line
	return c
}

func (h *HUD) player(cells playerCells, s standing, watching bool) {
	f, room, number := &h.form, h.game.Room, ui.Style{Size: 14, Align: ui.Right}
	if s.Player == room.Roster.Leader {
		f.Label(cells.who.CutRight(44), "leader", ui.Style{Size: 11, Color: ui.Accent, Align: ui.Right})
	}
	if s.Player == room.Roster.Heir {
		f.Label(cells.who.CutRight(60), "next host", ui.Style{Size: 11, Color: ui.Muted, Align: ui.Right})
	}
	h.who(cells.who, s, 14)
	if watching {
		f.Label(cells.ping, "watching", ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right})
	} else {
		h.ping(cells.ping, s.Member)
		f.Label(cells.wins, strconv.Itoa(s.Wins), number)
	}
	if !watching && room.Board.Phase != "" {
		f.Label(cells.points, strconv.Itoa(s.points), number)
	}
	if !h.leads() || s.Player == h.now.Player {
		return
	}
	id := strconv.Itoa(s.Player)
	if s.Team != 0 && betweenMatches(room.Board) && f.Action("move "+id, cells.buttons.Column(0, 3, 8), "Move", false) {
		h.send(scene.Pick{Player: s.Player, Team: s.Team.Other()})
	}
	h.kickButton("kick "+id, "Kick", cells.buttons.Column(1, 3, 8), scene.Kick{Player: s.Player})
	if !s.Bot { // the host's own bots have no address
		h.kickButton("ban "+id, "Ban", cells.buttons.Column(2, 3, 8), scene.Kick{Player: s.Player, Ban: true})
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

// reachOfBan says whom a ban of a player would keep out.
func (h *HUD) reachOfBan(player int) string {
	room := h.game.Room
	var others []string
	for _, household := range room.Moderation.Households {
		if slices.Contains(household, player) && slices.Contains(household, h.now.Player) {
			return "They share your address, so only their name is kept out."
		}
		for _, m := range slices.Concat(room.Roster.Members, room.Roster.Spectators) {
			if m.Player != player && slices.Contains(household, player) && slices.Contains(household, m.Player) {
				others = append(others, m.Name)
			}
		}
	}
	if len(others) > 0 {
		return "The address is shared, so this also keeps out " + strings.Join(others, ", ") + " after leaving."
	}
	return "Nobody from their address can join this room. You can lift the ban here."
}
