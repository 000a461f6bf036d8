package hud

import (
	"slices"
	"strconv"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

// The rows of the panels that hold settings.
const settingHeight, settingGap, settingLabel = 32, 8, 130

// setting writes a label at the top of r, takes its row off r, and returns the room for its control.
func (h *HUD) setting(r *ui.Rect, label string) ui.Rect {
	r.CutTop(settingGap)
	row := r.CutTop(settingHeight)
	h.form.Label(row.CutLeft(settingLabel), label, ui.Style{Size: 14, Color: ui.Muted})
	return row
}

// setup has the leader's controls: the match's terms, the bots and the teams.
func (h *HUD) setup() {
	f, room := &h.form, h.game.Room
	contest, terms, rows := room.Manifest.Contest, room.Terms, 1.0
	if contest != nil {
		rows = 4 + float64(min(len(contest.Limits), 1))
	}
	r := h.dialog("Set up", 400, rows*(settingHeight+settingGap)+30)
	bots := 0
	for _, m := range room.Roster.Members {
		if m.Bot {
			bots++
		}
	}
	if step := f.Spinner("bots", h.setting(&r, "Bots"), strconv.Itoa(bots)); step != 0 {
		h.send(scene.Bots{Add: step})
	}
	note := "Bots give up their seats to people."
	if underWay(room.Board) {
		note = "A new length or limit holds from the next match."
	}
	f.Label(cutBottom(&r, 22), note, ui.Style{Size: 12, Color: ui.Muted})
	if contest == nil {
		return
	}

	choose := func(label string, value int, values []int, text string) int {
		if len(values) == 0 {
			return value
		}
		step := f.Spinner(label, h.setting(&r, label), text)
		if step == 0 {
			return value
		}
		return values[min(max(slices.Index(values, value)+step, 0), len(values)-1)]
	}
	limit := "None"
	if terms.Limit > 0 {
		limit = plural(terms.Limit, contest.Unit)
	}
	strength := map[scene.Strength]string{scene.Easy: "Easy", scene.Normal: "Normal", scene.Hard: "Hard"}[terms.Strength]
	terms.Strength = scene.Strength(choose("Bots play", int(terms.Strength), []int{1, 2, 3}, strength))
	terms.Length = choose("Length", terms.Length, contest.Lengths, lengthText(terms.Length))
	terms.Limit = choose("Limit", terms.Limit, contest.Limits, limit)
	if terms != room.Terms {
		h.send(terms)
	}

	switch buttons := h.setting(&r, ""); {
	case underWay(room.Board):
		if f.Action("stop", buttons, "End the match", false) {
			h.ask("End the match?", "Everyone returns to the lobby, and nobody wins.", "End it", func() { h.send(scene.Stop{}) })
		}
	case len(contest.Teams) > 0 && f.Action("shuffle", buttons.Column(0, 2, 8), "Shuffle teams", false):
		h.send(scene.Shuffle{})
	case f.Action("start", buttons.Column(1, 2, 8), "Start", true):
		h.send(scene.Start{})
		h.toggle(setupPanel)
	}
}
