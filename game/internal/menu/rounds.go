package menu

import (
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/rounds"
)

// savedRounds is the list of the player's recordings.
type savedRounds struct {
	all  []rounds.Round
	list form.List
}

func (m *Menu) listRounds() {
	m.saved = &savedRounds{all: rounds.List(m.Recordings)}
	m.Debounce()
}

// pickRound shows the list, and returns the path of the one to play, if any.
func (m *Menu) pickRound(r ui.Rect) (path string) {
	const height, gap = 28, 6
	f, s := &m.form, m.saved
	r = m.card(r, "Saved rounds")
	back := ui.Rect{X: r.X + r.W - 80, Y: r.Y - 32, W: 80, H: 28}
	if f.Action("saved", back, "Back", false) || f.Back() { // it has the focus of the button that led here
		m.saved, f.Focus = nil, "saved"
	}
	if len(s.all) == 0 {
		f.Caption(&r, "None yet. In a game, “Save that round” is on the podium and in the menu.")
		return ""
	}
	f.Caption(&r, "In "+m.Recordings)
	ids := make([]string, len(s.all))
	for i, round := range s.all {
		ids[i] = round.Path
	}
	first, rows := f.Scroll(&s.list, r, ids, height+gap)
	for _, round := range s.all[first : first+rows] {
		if f.Row(round.Path, r.CutTop(height), round.Title, "play") {
			path = round.Path
		}
		r.CutTop(gap)
	}
	return path
}
