package hud

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/scenes/scene"
)

// banner writes over the world: how to win, the countdown, a pause, a goal, and the podium.
func (h *HUD) banner() {
	room := h.game.Room
	switch board := room.Board; {
	case board.Paused:
		leader, _ := room.Member(room.Roster.Host)
		h.headline("Paused", ui.Ink, leader.Name+" can resume the match")
	case board.Phase == scene.Lobby && room.Manifest.Contest != nil:
		style, r := ui.Style{Size: 13, Align: ui.Center}, centred(h.layout.world.Inset(8, 8), 460, 1e4)
		lines := h.form.Wrap(room.Manifest.Contest.HowToWin, r.W-24, style)
		r.H = float64(len(lines))*form.LineHeight(style) + 14
		h.form.Round(r, 8, ui.Fade(ui.Backdrop, 0.75))
		r = r.Inset(12, 7)
		h.form.Lines(&r, lines, style)
	case board.Phase == scene.Countdown:
		h.headline(strconv.Itoa(max(SecondsLeft(board, h.now.Time), 1)), ui.Ink, fmt.Sprint("Round ", board.Round))
	case board.Phase == scene.Scored:
		h.headline("GOAL!", stage.TeamColor(board.Goal.Team), credit(board.Goal))
	case board.Phase == scene.Result:
		h.result()
	}
}

// headline keeps clear of the middle, and is faint, so that players can find themselves.
func (h *HUD) headline(words string, tint color.NRGBA, detail string) {
	f, world := &h.form, h.layout.world
	large, small := ui.Style{Size: 52, Color: tint, Bold: true, Align: ui.Center}, ui.Style{Size: 15, Align: ui.Center}
	r := centred(world, max(f.Measure(words, large), f.Measure(detail, small))+56, 108)
	r.Y = world.Y + world.H*0.1
	f.Round(r, 16, ui.Fade(ui.Backdrop, 0.75))
	r = r.Inset(8, 10)
	f.Label(r.CutTop(64), words, large)
	f.Label(r, detail, small)
}

func credit(goal scene.Goal) string {
	switch {
	case goal.Scorer != "" && goal.Own:
		return "Own goal by " + goal.Scorer
	case goal.Assist != "":
		return goal.Scorer + ", from " + goal.Assist
	}
	return goal.Scorer
}

func (h *HUD) result() {
	const headline, button = 46, 40
	f, room := &h.form, h.game.Room
	best := slices.DeleteFunc(standings(room), func(s standing) bool { return s.points <= 0 })
	steps := 124.0
	if len(best) == 0 || h.layout.world.H < 240 {
		steps = 0
	}
	r := centred(h.layout.world, 380, headline+steps+button+24)
	words, tint := h.verdict()
	f.Round(r, 12, ui.Fade(ui.Backdrop, 0.9))
	f.Outline(r, 12, 2, tint)
	r = r.Inset(16, 12)
	style := ui.Style{Size: 30, Color: tint, Bold: true, Align: ui.Center}
	if f.Measure(words, style) > r.W {
		style.Size = 18
	}
	f.Label(r.CutTop(headline), words, style)
	if steps > 0 {
		h.podium(r.CutTop(steps), best)
	}
	if r.CutTop(10); h.game.Playback == nil && h.panel == noPanel && f.Button(centred(r, 150, 30), "Save that round") {
		h.request = SaveRound
	}
}

// podium shows the first three of best. Equal points share a place.
func (h *HUD) podium(r ui.Rect, best []standing) {
	f, unit := &h.form, "points"
	if contest := h.game.Room.Manifest.Contest; contest != nil {
		unit = contest.Unit
	}
	for i, s := range best[:min(len(best), 3)] {
		place := 1 + slices.IndexFunc(best, func(other standing) bool { return other.points == s.points })
		column := r.Column([]int{1, 0, 2}[i], 3, 6)
		step := cutBottom(&column, 96-20*float64(place))
		f.Round(step, 5, stage.MemberColor(s.Member))
		f.Label(step, strconv.Itoa(place), ui.Style{Size: 22, Color: ui.Backdrop, Bold: true, Align: ui.Center})
		f.Label(cutBottom(&column, 22), plural(s.points, unit), ui.Style{Size: 12, Color: ui.Muted, Align: ui.Center})
		f.Label(cutBottom(&column, 18), s.Name, ui.Style{Size: 14, Bold: true, Align: ui.Center})
	}
}

// verdict says who won the match.
func (h *HUD) verdict() (words string, tint color.NRGBA) {
	board := h.game.Room.Board
	winners, won := board.Winners, slices.Contains(board.Winners, h.now.Player)
	name := func(i int) string {
		if member, ok := h.game.Room.Member(winners[i]); ok {
			return member.Name
		}
		return "A player who left"
	}
	switch {
	case (board.Winner == 1 || board.Winner == 2) && len(board.Goals) == 2:
		if words = h.teamName(board.Winner) + " wins"; won {
			words = "You win"
		}
		return fmt.Sprintf("%s %d–%d", words, board.Goals[board.Winner-1], board.Goals[2-board.Winner]), stage.TeamColor(board.Winner)
	case len(winners) == 0:
		return "No winner", ui.Ink
	case len(winners) > 2:
		return fmt.Sprintf("%d players tie", len(winners)), ui.Ink
	case len(winners) == 2:
		return name(0) + " and " + name(1) + " tie", ui.Ink
	case won:
		return "You win!", stage.PlayerColor(winners[0])
	}
	return name(0) + " wins", stage.PlayerColor(winners[0])
}
