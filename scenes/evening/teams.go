package evening

import (
	"cmp"
	"slices"

	"example.com/hindsight/scenes/scene"
)

func (r *Referee) hasTeams() bool { return len(r.contest.Teams) > 0 }

// arrange gives each guest a team, and a place on the field or the bench.
func (r *Referee) arrange() {
	r.Evening.Changed, r.Match.Stale = true, true
	if r.hasTeams() {
		for _, g := range r.Evening.Guests {
			if g.Team == 0 {
				g.Team, g.Bench = r.neediest(g), true
			}
		}
		r.even()
		r.field(1)
		r.field(2)
	}
	if r.game.Lineup != nil {
		r.game.Lineup()
	}
}

// size counts a team's members who are present.
func (r *Referee) size(team scene.Team) int {
	return r.count(func(g *scene.Guest) bool { return g.Team == team && !g.Away })
}

// neediest returns the team for a newcomer. People are spread first, since bots fill the gaps.
func (r *Referee) neediest(newcomer *scene.Guest) scene.Team {
	people := func(team scene.Team) int {
		return r.count(func(g *scene.Guest) bool { return g.Team == team && !g.Bot && !newcomer.Bot })
	}
	if cmp.Or(people(1)-people(2), r.size(1)-r.size(2)) > 0 {
		return 2
	}
	return 1
}

// even moves the latest comers from the larger team, until the two differ by one at most. Bots
// move at any time. People move only as a match starts, and not if their leader has left the
// sides uneven, unless one is empty.
func (r *Referee) even() {
	for {
		from := scene.Team(1)
		if r.size(2) > r.size(1) {
			from = 2
		}
		if r.size(from)-r.size(from.Other()) < 2 {
			return
		}
		anyone := r.Match.Phase == scene.Countdown && (!r.Evening.Led || r.size(from.Other()) == 0)
		var mover *scene.Guest
		for _, g := range r.Evening.Guests {
			if g.Team == from && !g.Away && (g.Bot && !g.Picked || anyone) && (mover == nil || g.Bot || !mover.Bot) {
				mover = g
			}
		}
		if mover == nil {
			return
		}
		mover.Team = from.Other()
	}
}

// field picks who plays for a team: people before bots, and then those who sat out last. During
// a match nobody gives way to an equal.
func (r *Referee) field(team scene.Team) {
	var squad []*scene.Guest
	for _, g := range r.Evening.Guests {
		if g.Team == team {
			squad = append(squad, g)
		}
	}
	during := r.Match.Phase != scene.Lobby && r.Match.Phase != scene.Countdown
	slices.SortStableFunc(squad, func(a, b *scene.Guest) int {
		return cmp.Or(falseFirst(a.Away, b.Away), falseFirst(a.Bot, b.Bot), falseFirst(during && a.Bench, during && b.Bench), b.Rested-a.Rested)
	})
	for i, g := range squad {
		g.Bench = i >= r.contest.Side || g.Away
	}
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (r *Referee) pick(by *scene.Player, pick scene.Pick) {
	g := r.Evening.Find(cmp.Or(pick.Player, by.ID()))
	if g != nil && r.hasTeams() && (pick.Team == 1 || pick.Team == 2) && g.Team != pick.Team {
		g.Team, g.Picked = pick.Team, true
		r.arrange()
	}
}

// shuffle deals the people out in turn, and then the bots.
func (r *Referee) shuffle() {
	if !r.hasTeams() {
		return
	}
	order := slices.Clone(r.Evening.Guests)
	r.config.Dice.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	slices.SortStableFunc(order, func(a, b *scene.Guest) int { return falseFirst(a.Bot, b.Bot) })
	first := r.config.Dice.IntN(2)
	for i, g := range order {
		g.Team, g.Picked = scene.Team(1+(first+i)%2), false
	}
	r.arrange()
}
