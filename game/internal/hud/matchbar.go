package hud

import (
	"fmt"
	"strconv"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/scenes/scene"
)

// underWay reports whether a match has begun, and has no result yet.
func underWay(board scene.Board) bool { return board.Phase != "" && !betweenMatches(board) }

// betweenMatches reports whether players may pick teams and get ready.
func betweenMatches(board scene.Board) bool {
	return board.Phase == scene.Lobby || board.Phase == scene.Result
}

// lengthText writes a match's length as "90 s" or "3 min".
func lengthText(seconds int) string {
	if seconds%60 != 0 {
		return fmt.Sprint(seconds, " s")
	}
	return fmt.Sprint(seconds/60, " min")
}

// mayGetReady reports whether the player has a say in when the next match starts.
func (h *HUD) mayGetReady() bool {
	board := h.game.Room.Board
	return betweenMatches(board) && !board.Closing && h.game.Playback == nil && !h.Watching()
}

func (h *HUD) toggleReady() {
	if own, _ := h.game.Room.Member(h.now.Player); h.mayGetReady() {
		h.send(scene.Ready{Ready: !own.Ready})
	}
}

func (h *HUD) togglePause() {
	if board := h.game.Room.Board; h.leads() && board.Phase == scene.Play {
		h.send(scene.Pause{Paused: !board.Paused})
	}
}

// matchBar says who is ready or how the match stands, and has the buttons that move the evening on.
func (h *HUD) matchBar() {
	room, r := h.game.Room, h.layout.match
	if room.Manifest.Contest == nil || room.Board.Phase == "" {
		return
	}
	r.H -= 6
	if underWay(room.Board) {
		h.scoreLine(r)
		label := map[bool]string{false: "Pause", true: "Resume"}[room.Board.Paused]
		if h.leads() && room.Board.Phase == scene.Play && h.barButton(&r, label, room.Board.Paused) {
			h.togglePause()
		}
		return
	}

	if own, _ := room.Member(h.now.Player); h.mayGetReady() {
		label := map[scene.Phase]string{scene.Lobby: "Ready (R)", scene.Result: "Rematch (R)"}[room.Board.Phase]
		if own.Ready {
			label = "Not ready"
		}
		if h.barButton(&r, label, !own.Ready) {
			h.toggleReady()
		}
		if h.leads() && h.barButton(&r, "Start", false) {
			h.send(scene.Start{})
		}
		if h.leads() && h.barButton(&r, "Set up", false) {
			h.toggle(setupPanel)
		}
		if other := own.Team.Other(); own.Team != 0 && h.barButton(&r, "Join "+h.teamName(other), false) {
			h.send(scene.Pick{Team: other})
		}
	}
	h.lobbyLine(r)
}

// barButton takes a button off the right of r, if there is room. An open panel has the pointer.
func (h *HUD) barButton(r *ui.Rect, label string, lit bool) bool {
	width := h.form.Measure(label, ui.Style{Size: 14}) + 20
	if width > r.W || h.panel != noPanel {
		return false
	}
	box := r.CutRight(width).Inset(0, 4)
	r.CutRight(6)
	return h.form.Toggle(box, label, lit)
}

func (h *HUD) teamName(team scene.Team) string {
	if contest := h.game.Room.Manifest.Contest; contest != nil && team >= 1 && int(team) <= len(contest.Teams) {
		return contest.Teams[team-1]
	}
	return fmt.Sprint("Team ", team)
}

func (h *HUD) lobbyLine(r ui.Rect) {
	room := h.game.Room
	people, ready := 0, 0
	for _, m := range room.Roster.Members {
		if !m.Bot && !m.Away {
			people++
		}
		if !m.Bot && !m.Away && m.Ready {
			ready++
		}
	}
	heading, detail := fmt.Sprintf("%d of %d ready", ready, people), lengthText(room.Terms.Length)+" to play"
	if limit := room.Terms.Limit; limit > 0 {
		detail = lengthText(room.Terms.Length) + ", first to " + plural(limit, room.Manifest.Contest.Unit)
	}
	switch {
	case room.Board.Closing:
		heading, detail = "No more matches", "The host is shutting down"
	case room.Board.Phase == scene.Lobby && room.Board.Ends != 0:
		heading = fmt.Sprint("Starts in ", max(SecondsLeft(room.Board, h.now.Time), 1))
	case people == 1:
		heading = "Ready?"
	}
	h.form.Label(r.CutTop(21), heading, ui.Style{Size: 16, Bold: true})
	h.form.Label(r, detail, ui.Style{Size: 12, Color: ui.Muted})
}

// scoreLine has the clock in its middle, between the teams' goals.
func (h *HUD) scoreLine(r ui.Rect) {
	f, room := &h.form, h.game.Room
	board, seconds := room.Board, SecondsLeft(room.Board, h.now.Time)
	style := ui.Style{Size: 24, Bold: true, Align: ui.Center}
	switch {
	case board.Phase == scene.Countdown:
		seconds, style.Color = room.Terms.Length, ui.Muted
	case board.Phase != scene.Play || board.Paused:
		seconds, style.Color = int((board.Clock+999)/1000), ui.Muted
	case seconds <= Hurry:
		style.Color = ui.Warn
	}
	words := clock(time.Duration(seconds) * time.Second)
	if board.Golden {
		words, style.Size, style.Color = "Golden goal", 15, ui.Warn
	}
	middle := centred(r, 104, r.H)
	f.Label(middle, words, style)
	if len(board.Goals) != 2 {
		f.Label(r, fmt.Sprint("Round ", board.Round), ui.Style{Size: 13, Color: ui.Muted, Bold: true})
		return
	}
	const plate = 40
	for i, goals := range board.Goals {
		team, box := scene.Team(i+1), ui.Rect{X: middle.X - plate, Y: r.Y + 3, W: plate, H: r.H - 6}
		name, align := ui.Rect{X: r.X, Y: r.Y, W: box.X - r.X - 10, H: r.H}, ui.Right
		if team == 2 {
			box.X = middle.X + middle.W
			name.X, align = box.X+plate+10, ui.Left
		}
		f.Round(box, 6, stage.TeamColor(team))
		f.Label(box, strconv.Itoa(goals), ui.Style{Size: 22, Color: ui.Backdrop, Bold: true, Align: ui.Center})
		f.Label(name, h.teamName(team), ui.Style{Size: 15, Color: stage.TeamColor(team), Bold: true, Align: align})
	}
}
