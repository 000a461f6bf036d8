package football

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/evening"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

// table is a room whose shapes a test may set up.
type table struct {
	*scenetest.Stage
	*game
	players []*scenetest.Player
}

// newTable seats players, who alternate between the teams, and runs until just after the countdown.
func newTable(t *testing.T, players int, link netcode.Link, options scenetest.Options) *table {
	t.Helper()
	tb, s := &table{}, Scene()
	s.Start = func(room *scene.Room, config scene.Config) scene.Rules {
		config.Evening.Led = options.Lobby
		tb.game = newGame(room, config)
		return tb.referee.Rules()
	}
	tb.Stage = scenetest.New(t, s, options)
	for range players {
		tb.players = append(tb.players, tb.Enter(link))
		tb.Run(20 * time.Millisecond)
	}
	tb.Run(evening.CountdownTime + time.Second)
	return tb
}

func (tb *table) avatar(player int) *scene.Shape {
	return tb.room.Get(tb.room.Players()[player].Avatar())
}

// lay puts a shape somewhere from the centre spot, and ends the kick-off.
func (tb *table) lay(s *scene.Shape, x, y float64) {
	put(s, centre(&tb.manifest).plus(vector{x, y}))
	tb.KickOff = 0
}

// shoot has a player kick the ball, which is laid at x, to the left (-1) or the right.
func (tb *table) shoot(player int, x, way float64) {
	tb.lay(tb.ball(), x, 0)
	tb.lay(tb.avatar(player), x-way*(kickRange-2), 0)
	tb.players[player].Input.Dash = true
	tb.Run(150 * time.Millisecond)
	tb.players[player].Input.Dash = false
}

func (tb *table) clearTheWay() {
	for i := range tb.players {
		tb.lay(tb.avatar(i), 40*float64(i), -150)
	}
	tb.Run(100 * time.Millisecond)
}

func TestAGoalIsCreditedCheeredAndFollowedByTheOthersKickOff(t *testing.T) {
	for name, c := range map[string]struct {
		play   func(*table)
		want   scene.Goal
		points int // of the first player
	}{
		"a shot":      {func(tb *table) { tb.shoot(0, 250, 1) }, scene.Goal{Team: 1, Scorer: "Player 1"}, 1},
		"an own goal": {func(tb *table) { tb.shoot(0, -250, -1) }, scene.Goal{Team: 2, Scorer: "Player 1", Own: true}, 0},
		"a pass": {func(tb *table) {
			tb.shoot(2, 0, 1)
			tb.shoot(0, 250, 1)
		}, scene.Goal{Team: 1, Scorer: "Player 1", Assist: "Player 3"}, 1},
		"a deflection": {func(tb *table) {
			tb.lay(tb.avatar(1), 330, 24)
			tb.shoot(0, 250, 1)
		}, scene.Goal{Team: 1, Scorer: "Player 1"}, 1},
	} {
		tb := newTable(t, 4, netcode.Link{}, scenetest.Options{})
		effects := scenetest.Collect[scene.Effect](tb.players[3])
		tb.clearTheWay()
		c.play(tb)
		tb.Run(time.Second)
		match := &tb.referee.Match
		c.want.Time = match.Goal.Time
		if match.Goal != c.want || match.Goals[c.want.Team-1] != 1 || tb.Goals[1] != c.points {
			t.Errorf("%s: the match is %+v, and the player has %d", name, *match, tb.Goals[1])
		}
		if n := len(*effects); n < 2 || (*effects)[0].Kind != scene.Thump || (*effects)[n-1].Kind != scene.Cheer {
			t.Errorf("%s: the effects were %+v", name, *effects)
		}
		tb.Run(evening.ScoredTime + evening.ReplayTime)
		if !match.Running() || place(tb.ball()) != centre(&tb.manifest) || tb.Kickers == c.want.Team || match.Goals[0]+match.Goals[1] != 1 {
			t.Errorf("%s: afterwards the match is %+v, and the rules have %+v", name, *match, tb.state)
		}
	}
}

func TestOnlyTheKickersReachTheBallUntilTheirTimeIsUp(t *testing.T) {
	tb := newTable(t, 2, netcode.Link{}, scenetest.Options{})
	tb.players[1].OnFrame = func(scene.Frame) {
		way := place(tb.avatar(1)).to(place(tb.ball()))
		tb.players[1].Input = scene.Towards(way.x, way.y)
	}
	if tb.Run(kickOffTime - 2*time.Second); tb.Kickers != 1 || tb.ball().Owner != 0 {
		t.Errorf("the ball is %+v", *tb.ball())
	}
	if tb.Run(3 * time.Second); tb.ball().Owner != 2 {
		t.Errorf("the ball is %+v", *tb.ball())
	}
}

func TestAHeldButtonKicksOnce(t *testing.T) {
	tb := newTable(t, 1, netcode.Link{}, scenetest.Options{})
	effects := scenetest.Collect[scene.Effect](tb.players[0])
	tb.lay(tb.ball(), 0, 100)
	tb.lay(tb.avatar(0), 0, 0)
	tb.players[0].Input = scene.Input{SteerY: scene.FullTilt, Dash: true} // it comes back off the line
	if tb.Run(3 * time.Second); len(*effects) != 1 {
		t.Errorf("the effects were %+v", *effects)
	}
}

func TestThePitchGrowsInTheLobbyWhereGoalsDoNotCount(t *testing.T) {
	tb := newTable(t, 1, netcode.Link{}, scenetest.Options{Lobby: true})
	tb.shoot(0, 250, 1)
	if tb.Run(fetchTime + time.Second); place(tb.ball()) != centre(&tb.manifest) || tb.referee.Match.Goals != [2]int{} {
		t.Errorf("the ball is %+v, and the match %+v", *tb.ball(), tb.referee.Match)
	}
	for players := 2; players <= 14; players++ {
		tb.Enter(netcode.Link{}).FrameRate = 0
		tb.Run(300 * time.Millisecond)
		frame := tb.players[0].Last
		if got := *frame.Setup.(scene.Manifest).Pitch; got != *manifestFor(min((players+1)/2, maxSide)).Pitch || len(frame.Entities) != 1+min(players, 2*maxSide) {
			t.Errorf("%d players have the pitch %+v and %d shapes", players, got, len(frame.Entities))
		}
	}
}

func TestTheBallNeverLeavesThePitchButByAGoalMouth(t *testing.T) {
	m, dice := manifestFor(1), scenetest.New(t, Scene(), scenetest.Options{}).Dice()
	line, post := float64(m.Pitch.Length)/2, float64(m.Pitch.Mouth)/2
	for range 300 {
		// Four players squeeze and kick it near a post or a corner.
		at := centre(&m).plus(vector{line - 30, scene.Between(dice, 0, 150)})
		ball := &scene.Shape{Kind: scene.Ball, Size: ballRadius, X: at.x, Y: at.y}
		shapes := []*scene.Shape{ball}
		for range 4 {
			shapes = append(shapes, &scene.Shape{Kind: scene.Avatar, Size: playerRadius, X: at.x - 80*dice.Float64(), Y: at.y - 60 + 120*dice.Float64()})
		}
		for range 200 {
			for _, s := range shapes[1:] {
				input := scene.Towards(ball.X-s.X, ball.Y-s.Y)
				input.Dash = dice.IntN(3) == 0
				s.Hold(input)
			}
			m.Advance(shapes, func(int, scene.Effect) {})
			if at := centre(&m).to(place(ball)); math.Abs(at.y) > float64(m.Pitch.Width)/2 || math.Abs(at.x) > line && math.Abs(at.y) > post {
				t.Fatalf("the ball is at %+v", at)
			}
		}
	}
}

func TestABotDoesNotLeaveTheBallToAnIdleTeamMate(t *testing.T) {
	tb := newTable(t, 3, netcode.Link{}, scenetest.Options{})
	tb.lay(tb.avatar(0), -40, 60)
	tb.Bot(tb.players[2])
	if tb.Run(5 * time.Second); tb.Touches[0].Player != 3 {
		t.Errorf("the touches are %+v", tb.Touches)
	}
}
