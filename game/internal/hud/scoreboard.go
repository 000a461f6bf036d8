package hud

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/scenes/scene"
)

// standing is a player's line on the scoreboard.
type standing struct {
	scene.Member
	points, wins int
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
			all[i].points, all[i].wins = score.Points, score.Wins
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
	if h.game.Room.Board.Phase != "" || !h.layout.floating {
		h.scoreboard(&scores)
	}
	if h.layout.scores == h.layout.chat {
		chat = scores
		chat.CutTop(margin)
	}
	h.showChat(chat)
}

// scoreboard takes its room off the top of column.
func (h *HUD) scoreboard(column *ui.Rect) {
	f, room := &h.form, h.game.Room
	head, row, rows, padding := 30.0, 28.0, min(8, int(column.H/64)), 10.0
	if h.layout.floating {
		head, row, rows, padding = 26, 20, 4, 5
	} else if room.Board.Phase != "" {
		head = 52
	}
	all := standings(room)
	shown := top(all, max(rows, 2), h.now.Player)
	r := column.CutTop(head + row*float64(len(shown)) + 2*padding)
	if h.layout.floating {
		f.Round(r, 8, ui.Fade(ui.Backdrop, floatingOpacity))
	} else {
		f.Panel(r)
	}
	r = r.Inset(padding, padding)
	h.scoreHead(r.CutTop(head).Inset(6, 0), len(all))
	for _, s := range shown {
		line := r.CutTop(row)
		if best := all[0].points; best > 0 && s.points > 0 {
			bar := line.Inset(0, 2)
			bar.W *= min(float64(s.points)/float64(best), 1)
			f.Round(bar, 4, ui.Fade(stage.PlayerColor(s.Player), 0.16))
		}
		line = line.Inset(6, 0)
		if room.Board.Phase != "" {
			f.Label(line.CutRight(36), strconv.Itoa(s.points), ui.Style{Size: row / 2 * 1.1, Bold: true, Align: ui.Right})
		} else if !s.Bot {
			h.ping(line.CutRight(48), s.Member)
		}
		h.who(line, s, min(row*0.62, 14))
	}
}

func (h *HUD) scoreHead(r ui.Rect, players int) {
	f, board := &h.form, h.game.Room.Board
	small := ui.Style{Size: 12, Color: ui.Muted, Bold: true}
	if board.Phase == "" {
		f.Label(r, "Players", small)
		small.Align = ui.Right
		f.Label(r, strconv.Itoa(players), small)
		return
	}
	r.H -= 4
	f.Label(r, fmt.Sprintf("Round %d", board.Round), small)
	left := SecondsLeft(board, h.now.Time)
	words, style := clock(time.Duration(left)*time.Second), ui.Style{Size: r.H * 0.72, Bold: true, Align: ui.Right}
	switch {
	case board.Phase == scene.Countdown:
		words, style.Size, style.Color = "Get ready", min(style.Size, 18), ui.Muted
	case board.Phase == scene.Result:
		words, style.Size, style.Color = "Time!", min(style.Size, 18), ui.Muted
	case left <= Hurry:
		style.Color = ui.Warn
	}
	f.Label(r, words, style)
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
	stage.Badge(&f.Context, s.Player, r.X+size/2, r.Y+r.H/2, size/2)
	r.CutLeft(size + 7)
	style, remark := ui.Style{Size: size}, ""
	switch {
	case s.Away:
		style.Color, remark = ui.Muted, "away"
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

// announcement shows the countdown or the winner over the world.
func (h *HUD) announcement() {
	f, board := &h.form, h.game.Room.Board
	left := SecondsLeft(board, h.now.Time)
	if board.Phase != scene.Countdown && board.Phase != scene.Result {
		return
	}
	r := centred(h.layout.world, 380, 132)
	if board.Phase == scene.Countdown {
		// Clear of the middle, and faint, so that players can find themselves.
		r = centred(h.layout.world, 132, 116)
		r.Y = h.layout.world.Y + h.layout.world.H*0.12
		f.Round(r, 16, ui.Fade(ui.Backdrop, 0.7))
		r = r.Inset(8, 12)
		f.Label(r.CutTop(22), fmt.Sprintf("Round %d", board.Round), ui.Style{Size: 14, Color: ui.Muted, Bold: true, Align: ui.Center})
		f.Label(r, strconv.Itoa(max(left, 1)), ui.Style{Size: 64, Bold: true, Align: ui.Center})
		return
	}
	tint := ui.Ink
	if len(board.Winners) == 1 {
		tint = stage.PlayerColor(board.Winners[0])
	}
	f.Panel(r)
	f.Outline(r, 8, 2, tint)
	r = r.Inset(16, 14)
	small := ui.Style{Size: 14, Color: ui.Muted, Align: ui.Center}
	f.Label(r.CutTop(24), fmt.Sprintf("Round %d", board.Round), small)
	words, style := winnerText(h.game.Room, h.now.Player), ui.Style{Size: 34, Color: tint, Bold: true, Align: ui.Center}
	if f.Measure(words, style) > r.W {
		style.Size = 20
	}
	f.Label(r.CutTop(54), words, style)
	f.Label(r, fmt.Sprintf("Next round in %d", max(left, 1)), small)
}

// winnerText says who won the round.
func winnerText(room *session.News, own int) string {
	winners := room.Board.Winners
	name := func(i int) string {
		if member, ok := room.Member(winners[i]); ok {
			return member.Name
		}
		return "A player who left"
	}
	switch {
	case len(winners) == 0:
		return "No winner"
	case len(winners) > 2:
		return fmt.Sprintf("%d players tie", len(winners))
	case len(winners) == 2:
		return name(0) + " and " + name(1) + " tie"
	case winners[0] == own:
		return "You win!"
	}
	return name(0) + " wins"
}
