package circle

import (
	"slices"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	countdownTime = 3 * time.Second
	playTime      = 90 * time.Second
	resultTime    = 6 * time.Second

	// boardGap is the number of ticks between updates of the scores. Four a second look live.
	boardGap = 15
	// endsSlack, in ms, is how far a stall of the host may move the end of a phase
	// before players are told.
	endsSlack = 50
)

// round is where the game stands. It counts ticks, so a host that stalls takes no
// playing time away.
type round struct {
	number  int
	phase   scene.Phase
	left    int // ticks
	winners []int

	shown  scene.Board   // as last published
	points []int         // scratch, by player ID
	scores []scene.Score // scratch
}

// advanceRound moves the round on by one tick.
func (g *game) advanceRound() {
	r := &g.round
	r.left--
	switch {
	case g.draining && r.phase == scene.Countdown:
		g.room.End("the host is shutting down")
	case r.left > 0:
		if r.left%boardGap == 0 {
			g.publish()
		}
	case r.phase == scene.Countdown:
		g.begin(scene.Play)
	case r.phase == scene.Play:
		g.begin(scene.Result)
	default:
		g.begin(scene.Countdown)
	}
}

func (g *game) begin(phase scene.Phase) {
	r := &g.round
	r.phase = phase
	switch phase {
	case scene.Countdown:
		r.number, r.left, r.winners = r.number+1, scene.Ticks(countdownTime), nil
		for _, disc := range g.discs {
			disc.Data.shape.Owner = 0
		}
	case scene.Play:
		r.left = scene.Ticks(playTime)
	case scene.Result:
		r.left = scene.Ticks(resultTime)
		g.pickWinners()
	}
	g.publish()
}

// pickWinners gives the round to those who hold most discs.
func (g *game) pickWinners() {
	scores := g.tally()
	for _, p := range g.players {
		if points := g.round.points[p.seat.ID()]; points > 0 && points == scores[0].Points {
			p.wins++
			g.round.winners = append(g.round.winners, p.seat.ID())
		}
	}
}

// tally counts the discs into round.points, and returns the scores, best first.
// They hold until the next call.
func (g *game) tally() []scene.Score {
	r := &g.round
	highest := 0
	for _, p := range g.players {
		highest = max(highest, p.seat.ID())
	}
	r.points = append(r.points[:0], make([]int, highest+1)...)
	for _, disc := range g.discs {
		r.points[disc.Data.shape.Owner]++
	}
	r.scores = r.scores[:0]
	for _, p := range g.players {
		r.scores = append(r.scores, scene.Score{Player: p.seat.ID(), Points: r.points[p.seat.ID()], Wins: p.wins})
	}
	slices.SortStableFunc(r.scores, func(a, b scene.Score) int { return b.Points - a.Points })
	return r.scores
}

// publish sends the board if it has changed.
func (g *game) publish() {
	r := &g.round
	scores, shown := g.tally(), &r.shown
	ends := (g.room.Time() + time.Duration(r.left)*time.Second/netcode.TickRate).Milliseconds()
	if shown.Round == r.number && shown.Phase == r.phase && max(ends-shown.Ends, shown.Ends-ends) <= endsSlack &&
		slices.Equal(shown.Scores, scores) && slices.Equal(shown.Winners, r.winners) {
		return
	}
	*shown = scene.Board{Round: r.number, Phase: r.phase, Ends: ends, Scores: slices.Clone(scores), Winners: slices.Clone(r.winners)}
	g.room.Publish(*shown)
}
