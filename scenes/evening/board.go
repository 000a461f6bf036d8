package evening

import (
	"reflect"
	"slices"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	// boardGap is the time between updates of the scores. Four a second look live.
	boardGap = 250 * time.Millisecond
	// endsSlack, in ms, is how far a stall of the host may move the end of a phase
	// before players are told.
	endsSlack = 50
)

// publish sends the board if it is due and has changed.
func (r *Referee) publish() {
	if !r.Match.Stale && r.room.Time() < r.boardDue {
		return
	}
	r.Match.Stale, r.boardDue = false, r.room.Time()+boardGap
	board := r.board()
	if drift := board.Ends - r.shown.Ends; board.Phase == r.shown.Phase && max(drift, -drift) <= endsSlack {
		board.Ends = r.shown.Ends
	}
	if !reflect.DeepEqual(board, r.shown) {
		r.shown = board
		r.room.Publish(board)
	}
}

func (r *Referee) board() scene.Board {
	m := &r.Match
	board := scene.Board{
		Round: m.Round, Phase: m.Phase, Paused: m.Paused, Golden: m.Golden,
		Closing: m.Phase == scene.Lobby && r.closing(),
		Winners: slices.Clone(m.Winners), Winner: m.Winner,
		Scores: make([]scene.Score, len(r.Evening.Guests)),
	}
	for i, g := range r.Evening.Guests {
		board.Scores[i] = scene.Score{Player: g.Player, Points: r.game.Points(g.Player)}
	}
	slices.SortStableFunc(board.Scores, func(a, b scene.Score) int { return b.Points - a.Points })
	if r.hasTeams() {
		board.Goals = slices.Clone(m.Goals[:])
	}

	left, afterGoal := m.Left, m.Phase == scene.Scored || m.Phase == scene.Replay
	if afterGoal {
		board.Goal = m.Goal
	}
	switch {
	case m.Golden:
	case m.Running():
		left = m.Clock
	case m.Paused || afterGoal:
		board.Clock = duration(m.Clock).Milliseconds()
	}
	if left > 0 {
		board.Ends = (r.room.Time() + duration(left)).Milliseconds()
	}
	return board
}

func duration(ticks int) time.Duration { return time.Duration(ticks) * time.Second / netcode.TickRate }
