package evening

import (
	"time"

	"example.com/hindsight/scenes/scene"
)

// The lengths of the phases that have a fixed one.
const (
	CountdownTime = 3 * time.Second
	ScoredTime    = 2 * time.Second
	ReplayTime    = 5 * time.Second
	ResultTime    = 6 * time.Second
	// LobbyTime is how long a room without a leader waits for those who are not ready.
	LobbyTime = 10 * time.Second
)

// Match is where a game stands. It is plain data.
type Match struct {
	Round int
	Phase scene.Phase
	// Left is the ticks until the phase ends. It is 0 in Play, and in a lobby that waits.
	Left int
	// Clock is the ticks of play that are left.
	Clock int
	Terms scene.Terms // as they were when it began

	Paused, Golden bool
	Forced         bool // the countdown goes on whoever is ready
	Draining       bool
	Stale          bool // the board must be published in this tick

	Goals   [2]int
	Goal    scene.Goal // the latest
	Winners []int
	Winner  scene.Team
}

// Running reports whether the clock runs, and so whether what happens counts.
func (m *Match) Running() bool { return m.Phase == scene.Play && !m.Paused }

// Score counts a goal and stops the clock. Call it only while the match is running.
func (r *Referee) Score(goal scene.Goal) {
	goal.Time = r.room.Time().Milliseconds()
	r.Match.Goal = goal
	r.Match.Goals[goal.Team-1]++
	r.begin(scene.Scored)
}

func (r *Referee) tick() {
	r.game.Rules.Tick()
	r.advance()
	r.publish()
}

// advance moves the match on by one tick.
func (r *Referee) advance() {
	m := &r.Match
	over := false
	if m.Left > 0 {
		m.Left--
		over = m.Left == 0
	}
	switch m.Phase {
	case scene.Lobby:
		r.wait(over)
	case scene.Countdown:
		switch {
		case r.closing() || !m.Forced && !r.allReady():
			m.Round--
			r.begin(scene.Lobby)
		case over:
			r.begin(scene.Play)
		}
	case scene.Play:
		r.play()
	case scene.Scored:
		if over {
			r.begin(scene.Replay)
		}
	case scene.Replay:
		switch {
		case !over && !r.allSkip():
		case m.Golden || m.Terms.Limit > 0 && max(m.Goals[0], m.Goals[1]) >= m.Terms.Limit:
			r.begin(scene.Result)
		default:
			r.begin(scene.Play)
		}
	case scene.Result:
		if over {
			r.begin(scene.Lobby)
			r.wait(false)
		}
	}
}

// wait is a tick in the lobby. over says that the lobby's time has run out.
func (r *Referee) wait(over bool) {
	m, led, people := &r.Match, r.Evening.Led, r.count(isFielded)
	left := m.Left
	switch {
	case m.Draining && r.config.Pooled:
		r.room.End("the host is shutting down")
	case r.closing() || len(r.Evening.Guests) == 0 || people == 0 && r.count(isPerson) > 0:
		m.Left = 0
	case r.allReady() || !led && (people == 1 || over):
		r.countDown(!led)
	case led:
		m.Left = 0
	case m.Left == 0:
		m.Left = scene.Ticks(LobbyTime)
	}
	m.Stale = m.Stale || m.Left != left
}

// closing reports whether the host would shut down in the next match.
func (r *Referee) closing() bool {
	if !r.Match.Draining || r.config.Pooled {
		return r.Match.Draining
	}
	length := time.Duration(r.terms().Length) * time.Second
	if r.hasTeams() {
		length += length / 2 // for the stoppages
	}
	return r.Evening.Closes != 0 && r.Evening.Closes-r.room.Time() < r.untilPlay()+length
}

func (r *Referee) untilPlay() time.Duration {
	if r.Match.Phase == scene.Countdown {
		return duration(r.Match.Left)
	}
	return CountdownTime
}

func (r *Referee) allReady() bool {
	return r.count(func(g *scene.Guest) bool { return isFielded(g) && !g.Ready }) == 0
}

// allSkip notes who presses the button, and reports whether all the people on the field have.
// Bots alone never skip, so that those who watch them see the replay.
func (r *Referee) allSkip() bool {
	for _, p := range r.room.Players() {
		if g := r.Evening.Find(p.ID()); g != nil && p.Input().Dash {
			g.Skips = true
		}
	}
	return r.count(isFielded) > 0 && r.count(func(g *scene.Guest) bool { return isFielded(g) && !g.Skips }) == 0
}

func (r *Referee) play() {
	m := &r.Match
	if m.Paused && (!r.Evening.Led || m.Draining) {
		m.Paused, m.Stale = false, true // nobody could resume, or the host cannot wait
	}
	if m.Paused {
		return
	}
	switch m.Clock--; {
	case m.Clock > 0:
	case r.hasTeams() && m.Goals[0] == m.Goals[1] && !m.Golden:
		// It is a draw if that takes as long again, so that every match ends.
		m.Golden, m.Clock, m.Stale = true, scene.Ticks(time.Duration(m.Terms.Length)*time.Second), true
	default:
		r.begin(scene.Result)
	}
}

func (r *Referee) countDown(forced bool) {
	m := &r.Match
	*m = Match{Round: m.Round + 1, Phase: m.Phase, Terms: r.terms(), Forced: forced, Draining: m.Draining}
	m.Clock = scene.Ticks(time.Duration(m.Terms.Length) * time.Second)
	r.begin(scene.Countdown)
}

var phaseTimes = map[scene.Phase]time.Duration{
	scene.Countdown: CountdownTime, scene.Scored: ScoredTime, scene.Replay: ReplayTime, scene.Result: ResultTime,
}

func (r *Referee) begin(phase scene.Phase) {
	m := &r.Match
	abandoned := phase == scene.Lobby && m.Phase != scene.Result && (m.Phase != scene.Countdown || m.Forced || r.allReady())
	m.Phase, m.Left, m.Paused, m.Stale = phase, scene.Ticks(phaseTimes[phase]), false, true
	for _, g := range r.Evening.Guests {
		g.Skips = false
		if g.Ready && (phase == scene.Play || abandoned) {
			g.Ready, r.Evening.Changed = false, true
		}
	}
	switch phase {
	case scene.Lobby:
		m.Winners, m.Winner, m.Golden = nil, 0, false
		r.arrange()
	case scene.Countdown:
		r.arrange()
	case scene.Result:
		r.judge()
	}
	r.game.Begin(phase)
}

// judge picks the winners, and adds to the tally.
func (r *Referee) judge() {
	m, best := &r.Match, 0
	for _, g := range r.Evening.Guests {
		best = max(best, r.game.Points(g.Player))
	}
	switch {
	case m.Goals[0] > m.Goals[1]:
		m.Winner = 1
	case m.Goals[1] > m.Goals[0]:
		m.Winner = 2
	}
	r.Evening.Matches++
	for _, g := range r.Evening.Guests {
		won := best > 0 && r.game.Points(g.Player) == best
		if r.hasTeams() {
			won = g.Team == m.Winner && (!g.Bench || g.Away) // an outage costs no win
		}
		if won {
			g.Wins++
			m.Winners = append(m.Winners, g.Player)
		}
		if g.Bench {
			g.Rested = r.Evening.Matches
		}
	}
	r.Evening.Changed = true
}
