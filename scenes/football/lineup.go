package football

import "example.com/hindsight/scenes/scene"

const (
	maxSide                  = 6
	playerRadius, ballRadius = 15, 10
	// kickRange is how far the ball's centre may be from a kicker's.
	kickRange = playerRadius + ballRadius + scene.KickReach
	// The ground around the lines, in px, holds the nets and lets a player get behind the ball.
	endMargin, sideMargin = 56, 38
)

// manifestFor returns the manifest with a pitch for that many players a side.
func manifestFor(side int) scene.Manifest {
	pitch := &scene.Pitch{Length: 500 + 100*side, Width: 270 + 50*side, Mouth: 108 + 12*side, Net: 30, Circle: 54 + 6*side}
	return scene.Manifest{
		Name: "football", Title: "Football", Width: pitch.Length + 2*endMargin, Height: pitch.Width + 2*sideMargin,
		Control: scene.Steer, Button: "Kick", Pitch: pitch,
		Hints: []scene.Hint{
			{Keys: "Arrows or WASD", Touch: "Drag", Action: "run"},
			{Keys: "Space", Touch: "Kick button", Action: "kick, or hold to kick on contact"},
		},
		Contest: &scene.Contest{
			HowToWin: "Kick the ball into the other team's goal. The first team to the limit wins, or the one that leads when time is up. After a draw, the next goal wins.",
			Unit:     "goals", Teams: []string{"Orange", "Blue"}, Side: maxSide,
			Lengths: []int{60, 120, 180, 300, 600}, Limits: []int{0, 1, 3, 5, 10},
		},
	}
}

// formation is where a team's players stand at a kick-off, in the order of their coming. x is the
// share of the way from the halfway line to their goal, and y that to a touchline.
var formation = [maxSide]vector{{0.4, 0}, {0.85, 0}, {0.45, -0.55}, {0.45, 0.55}, {0.68, -0.3}, {0.68, 0.3}}

// startingPlace returns where a team's nth player stands at a kick-off.
func startingPlace(m *scene.Manifest, team scene.Team, n int) vector {
	v := vector{formation[n].x * float64(m.Pitch.Length) / 2, formation[n].y * float64(m.Pitch.Width) / 2}
	if team == 1 {
		v = v.times(-1)
	}
	return centre(m).plus(v)
}

func centre(m *scene.Manifest) vector { return vector{float64(m.Width) / 2, float64(m.Height) / 2} }

// lineup gives an avatar to each player who is on the field, and to no other. The pitch changes
// its size only while the ball is out of play.
func (g *game) lineup() {
	switch g.referee.Match.Phase {
	case scene.Lobby:
		g.fitPitch()
		g.seat(false)
	case scene.Countdown:
		g.fitPitch()
		g.seat(true)
	default:
		g.seat(false)
	}
}

func (g *game) kickOff(team scene.Team) {
	g.Kickers, g.KickOff = team, scene.Ticks(kickOffTime)
	g.fitPitch()
	g.seat(true)
	g.centreBall()
}

// fitPitch starts a new world if the pitch does not suit the number of players. Those who are
// away count, so that an outage does not disturb the others.
func (g *game) fitPitch() {
	side := max(1, min((len(g.referee.Evening.Guests)+1)/2, maxSide))
	if side != g.Side {
		g.Side, g.manifest = side, manifestFor(side)
		g.referee.Reset(g.manifest)
		g.spawnBall()
	}
}

func (g *game) spawnBall() {
	g.Ball, _ = g.room.Spawn(scene.Shape{Kind: scene.Ball, Size: ballRadius})
	g.centreBall()
}

func (g *game) centreBall() {
	put(g.ball(), centre(&g.manifest))
	g.room.Teleport(g.Ball)
	g.ball().Owner, g.Touches, g.Fetch = 0, [len(g.Touches)]touch{}, 0
}

// seat puts newcomers, or with all everyone, in their starting places.
func (g *game) seat(all bool) {
	var seated [3]int // by team
	for _, p := range g.room.Players() {
		guest, avatar := g.referee.Evening.Find(p.ID()), g.room.Get(p.Avatar())
		if guest == nil || guest.Team == 0 || guest.Bench {
			g.room.Remove(p.Avatar())
			continue
		}
		if avatar == nil {
			avatar = scene.Seat(g.room, p, scene.Shape{Kind: scene.Avatar, Size: playerRadius})
		}
		if all || avatar.Team() != guest.Team {
			avatar.Shade = uint8(guest.Team)
			put(avatar, startingPlace(&g.manifest, guest.Team, seated[guest.Team]))
			g.room.Teleport(p.Avatar())
		}
		seated[guest.Team]++
	}
}

func put(s *scene.Shape, at vector) { s.X, s.Y, s.SpeedX, s.SpeedY = at.x, at.y, 0, 0 }
