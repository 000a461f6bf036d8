package hud

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/game/internal/session"
)

// takeOverWithin is how long after a lost connection an heir is expected to have taken over.
const takeOverWithin = 10 * time.Second

// Host tells the HUD that its player hosts from now on, or with nil that another does.
func (h *HUD) Host(invitations []session.Invitation) {
	h.game.Invitations, h.invitation = invitations, invitation{offered: true}
	if h.panel == invitePanel {
		h.toggle(invitePanel)
	}
}

// offerTakeOver asks an heir who cannot tell which end is cut off, and withdraws the question once that is clear.
func (h *HUD) offerTakeOver() {
	const title = "Host the game yourself?"
	switch undecided := h.now.Succession.Undecided; {
	case undecided == h.askedToHost:
	case undecided:
		h.ask(title, "The host does not answer. If it has gone, you can go on from here. If your own network is down, wait.",
			"Host it", func() { h.request = TakeOver })
	case h.panel == questionPanel && h.question.title == title:
		h.toggle(questionPanel)
	}
	h.askedToHost = h.now.Succession.Undecided
}

// FinalStandings says who won the evening or else led its only match, or is empty if nobody has scored.
func FinalStandings(room *session.News) string {
	const places = 5
	all := standings(room)
	unit, score := "wins", func(s standing) int { return s.Wins }
	if contest := room.Manifest.Contest; contest != nil && !slices.ContainsFunc(all, func(s standing) bool { return s.Wins > 0 }) {
		unit, score = contest.Unit, func(s standing) int { return s.points }
	}
	slices.SortStableFunc(all, func(a, b standing) int { return score(b) - score(a) })
	if len(all) == 0 || score(all[0]) == 0 {
		return ""
	}
	var list []string
	for _, s := range all[:min(len(all), places)] {
		list = append(list, fmt.Sprint(s.Name, " ", score(s)))
	}
	return "Final standings, in " + unit + ": " + strings.Join(list, ", ") + "."
}
