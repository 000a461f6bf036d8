package hud

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/scenes/scene"
)

// standing is a player's line on the scoreboard.
type standing struct {
	scene.Member
	points int
}

// standings returns every player: those with a score best first, then the rest.
func standings(room *session.News) []standing {
	rank := make(map[int]int, len(room.Board.Scores))
	for i, score := range room.Board.Scores {
		rank[score.Player] = i - len(room.Board.Scores) // below that of the unranked, which is 0
	}
	all := make([]standing, len(room.Roster.Members))
	for i, member := range room.Roster.Members {
		all[i].Member = member
		if r, ok := rank[member.Player]; ok {
			score := room.Board.Scores[r+len(room.Board.Scores)]
			all[i].points, all[i].Wins = score.Points, max(member.Wins, score.Wins)
		}
	}
	slices.SortStableFunc(all, func(a, b standing) int { return rank[a.Player] - rank[b.Player] })
	return all
}

// top returns up to rows standings, in their order. It keeps the own player first,
// then the leader, then people before bots.
func top(all []standing, rows, own int) []standing {
	priority := func(i int) int {
		switch {
		case all[i].Player == own:
			return 0
		case i == 0:
			return 1
		case !all[i].Bot:
			return 2
		}
		return 3
	}
	places := make([]int, len(all))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return priority(a) - priority(b) })
	places = places[:min(rows, len(places))]
	slices.Sort(places)
	shown := make([]standing, len(places))
	for row, i := range places {
		shown[row] = all[i]
	}
	return shown
}

// SecondsLeft is what the clock shows of a board's phase, at a render time.
func SecondsLeft(board scene.Board, now time.Duration) int {
	return max(0, int(math.Ceil(float64(board.Ends-now.Milliseconds())/1000)))
}

// Hurry is how many seconds before a round's end its clock warns.
const Hurry = 5

// sidebar shows who is there and what they say.
func (h *HUD) sidebar() {
	scores, chat := h.layout.scores, h.layout.chat
	if scores == chat {
		scores.H *= 0.6
	}
	used := h.scoreboard(scores)
	if h.layout.scores == chat {
		chat.CutTop(used + margin)
	}
	h.showChat(chat)
}

// scoreboard draws as many players as fit into r, and returns the height that it has used.
func (h *HUD) scoreboard(r ui.Rect) float64 {
	const head, padding = 22, 8
	f, room := &h.form, h.game.Room
	all, contest := standings(room), room.Manifest.Contest
	row := min(max((r.H-head-2*padding)/float64(max(len(all), 1)), 20), 28)
	shown := top(all, max(int((r.H-head-2*padding)/row), 1), h.now.Player)
	slices.SortStableFunc(shown, func(a, b standing) int { return int(a.Team) - int(b.Team) })
	r.H = head + row*float64(len(shown)) + 2*padding
	f.Panel(r)

	lines, small := r.Inset(padding, padding), ui.Style{Size: 11, Color: ui.Muted, Bold: true}
	title, scoring := lines.CutTop(head).Inset(6, 0), room.Board.Phase != "" && room.Board.Phase != scene.Lobby
	f.Label(title, plural(len(all), "players"), small)
	if small.Align = ui.Right; scoring && contest != nil {
		f.Label(title, contest.Unit, small)
	}
	for _, s := range shown {
		line := lines.CutTop(row)
		if best := all[0].points; scoring && best > 0 && s.points > 0 {
			bar := line.Inset(0, 2)
			bar.W *= min(float64(s.points)/float64(best), 1)
			f.Round(bar, 4, ui.Fade(stage.MemberColor(s.Member), 0.16))
		}
		switch line = line.Inset(6, 0); {
		case scoring:
			points, style := strconv.Itoa(s.points), ui.Style{Size: 14, Bold: true, Align: ui.Right}
			f.Label(line.CutRight(f.Measure(points, style)+8), points, style)
		case s.Ready:
			f.Label(line.CutRight(38), "ready", ui.Style{Size: 12, Color: ui.Good, Align: ui.Right})
		case !s.Bot:
			h.ping(line.CutRight(44), s.Member)
		}
		if s.Wins > 0 {
			wins, style := plural(s.Wins, "wins"), ui.Style{Size: 11, Color: ui.Warn, Align: ui.Right}
			f.Label(line.CutRight(f.Measure(wins, style)+4), wins, style)
		}
		h.who(line, s, min(row*0.62, 14))
	}
	return r.H
}

// plural writes "1 goal" or "2 goals".
func plural(n int, things string) string {
	if n == 1 {
		things = strings.TrimSuffix(things, "s")
	}
	return fmt.Sprint(n, " ", things)
}

// clock writes a time as 1:05 or 1:02:05.
func clock(t time.Duration) string {
	s := int(t.Seconds())
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

// who writes a player's colour and name, and a word on what kind of player it is.
func (h *HUD) who(r ui.Rect, s standing, size float64) {
	f := &h.form
	if s.Team != 0 {
		f.Mark(ui.Disc, r.X+size/2, r.Y+r.H/2, size/2, stage.TeamColor(s.Team))
	} else {
		stage.Badge(&f.Context, s.Player, r.X+size/2, r.Y+r.H/2, size/2)
	}
	r.CutLeft(size + 7)
	style, remark := ui.Style{Size: size}, ""
	switch {
	case s.Away:
		style.Color, remark = ui.Muted, "away"
	case s.Bench:
		style.Bold, remark = s.Player == h.now.Player, "waits"
	case s.Player == h.now.Player:
		style.Bold, remark = true, "you"
	case s.Bot:
		remark = "bot"
	}
	small := ui.Style{Size: 11, Color: ui.Muted}
	name := f.Fit(s.Name, r.W-f.Measure(remark, small)-6, style)
	r.CutLeft(f.Text(name, r.X, r.Y+r.H/2, style) + 6)
	f.Text(remark, r.X, r.Y+r.H/2+1, small)
}

func (h *HUD) ping(r ui.Rect, member scene.Member) {
	// Above the first, hits begin to feel late; above the second, play suffers.
	const fair, poor = 120 * time.Millisecond, 250 * time.Millisecond
	ping, style := h.game.Room.Ping(member.Player), ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right}
	switch {
	case member.Away:
		return
	case ping > poor:
		style.Color = ui.Bad
	case ping > fair:
		style.Color = ui.Warn
	}
	h.form.Label(r, fmt.Sprintf("%d ms", ping.Milliseconds()), style)
}
