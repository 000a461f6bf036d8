package circle

import (
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/evening"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

// table is a room whose discs a test may set up.
type table struct {
	*scenetest.Stage
	*game
}

// newTable seats players in a room of still discs, and runs until they play.
func newTable(t *testing.T, discs, players int) (*table, []*scenetest.Player) {
	t.Helper()
	tb, s := &table{}, Scene()
	s.Start = func(room *scene.Room, config scene.Config) scene.Rules {
		tb.game = newGame(room, config)
		for i := range tb.discs {
			tb.put(i, 30+40*float64(i), 15, 0)
		}
		return tb.referee.Rules()
	}
	tb.Stage = scenetest.New(t, s, scenetest.Options{Entities: discs})
	var all []*scenetest.Player
	for range players {
		all = append(all, tb.Enter(netcode.Link{}))
	}
	tb.Run(evening.CountdownTime + time.Second)
	for i, p := range tb.players {
		p.avatar.X, p.avatar.Y = 100+400*float64(i), 200
	}
	return tb, all
}

func (tb *table) put(disc int, x, y, vx float64) {
	d := tb.discs[disc]
	d.X, d.Y, d.VX, d.VY = x, y, vx, 0
}

func (tb *table) shape(disc int) *scene.Shape { return tb.discs[disc].Data.shape }

func last[T any](t *testing.T, all *[]T) T {
	t.Helper()
	if len(*all) == 0 {
		t.Fatal("no event came")
	}
	return (*all)[len(*all)-1]
}

func TestAHitFlashesBothColoursTheDiscAndSparks(t *testing.T) {
	tb, p := newTable(t, 1, 1)
	effects := scenetest.Collect[scene.Effect](p[0])
	tb.put(0, 200, 200, 0)
	both := false
	tb.AfterTick = func(*scene.Room) { both = both || tb.shape(0).Flash > 0.9 && tb.players[0].avatar.Flash > 0.9 }
	p[0].Input = scene.Towards(1, 0)
	tb.Run(time.Second)
	if disc := tb.shape(0); !both || disc.Owner != 1 || disc.Flash != 0 || disc.X < 350 {
		t.Errorf("both flashed: %v; the disc is now %+v", both, *disc)
	}
	if e := last(t, effects); e.Kind != scene.Spark || e.Player != 1 || e.Y != 200 {
		t.Errorf("the effect is %+v", e)
	}
}

func TestAColourPassesOnOnlyFromTheFasterDiscAndOnlyWhileItIsFast(t *testing.T) {
	for name, c := range map[string]struct {
		speeds       [2]float64
		owners, want [2]uint16
	}{
		"fast":           {[2]float64{300, 0}, [2]uint16{1, 0}, [2]uint16{1, 1}},
		"slow":           {[2]float64{100, 0}, [2]uint16{1, 0}, [2]uint16{1, 0}},
		"fast neutral":   {[2]float64{300, 0}, [2]uint16{0, 2}, [2]uint16{0, 2}},
		"a faster rival": {[2]float64{300, -400}, [2]uint16{1, 2}, [2]uint16{2, 2}},
	} {
		tb, _ := newTable(t, 2, 2)
		for i := range 2 {
			tb.put(i, 300+30*float64(i), 400, c.speeds[i])
			tb.shape(i).Owner = c.owners[i]
		}
		tb.Run(200 * time.Millisecond)
		if got := [2]uint16{tb.shape(0).Owner, tb.shape(1).Owner}; got != c.want || tb.shape(0).Flash == 0 || tb.shape(1).Flash == 0 {
			t.Errorf("%s: got %+v and %+v, want both lit, of %v", name, *tb.shape(0), *tb.shape(1), c.want)
		}
	}
}

func TestADashKnocksARivalAside(t *testing.T) {
	tb, p := newTable(t, 1, 2)
	effects := scenetest.Collect[scene.Effect](p[1])
	a, b := tb.players[0].avatar, tb.players[1].avatar
	b.X = 150
	tb.AfterTick = func(*scene.Room) {
		if b.X-a.X < 2*avatarRadius-0.1 {
			t.Errorf("the avatars are at %v and %v", a.X, b.X)
		}
	}
	p[0].Input = scene.Input{SteerX: scene.FullTilt, Dash: true}
	tb.Run(400 * time.Millisecond)
	if b.X < 185 || len(*effects) == 0 || (*effects)[0].Kind != scene.Whoosh {
		t.Errorf("the rival is at %v, having seen %+v", b.X, *effects)
	}
}

func TestADiscEarnsAPointForEachSecondThatItIsHeld(t *testing.T) {
	tb, p := newTable(t, 3, 2)
	boards := scenetest.Collect[scene.Board](p[0])
	tb.shape(0).Owner = 1
	tb.Run(10 * time.Second)
	for disc := range 3 {
		tb.shape(disc).Owner = 2 // at the last moment
	}
	tb.referee.Match.Clock = scene.Ticks(2 * time.Second)
	tb.Run(3 * time.Second)
	board := last(t, boards)
	if !slices.Equal(board.Scores, []scene.Score{{Player: 1, Points: 10}, {Player: 2, Points: 6}}) || !slices.Equal(board.Winners, []int{1}) {
		t.Errorf("got %+v", board)
	}
}

func TestAPauseHoldsEverythingStill(t *testing.T) {
	tb, p := newTable(t, 1, 1)
	tb.referee.Evening.Led = true
	tb.put(0, 300, 300, 50)
	tb.shape(0).Owner = 1
	tb.Send(p[0], scene.Pause{Paused: true})
	p[0].Input = scene.Towards(1, 0)
	disc, avatar, held := *tb.shape(0), *tb.players[0].avatar, tb.held[1]
	if tb.Run(2 * time.Second); *tb.shape(0) != disc || *tb.players[0].avatar != avatar || tb.held[1] != held {
		t.Errorf("the disc is %+v and the avatar %+v", *tb.shape(0), *tb.players[0].avatar)
	}
	if tb.Send(p[0], scene.Pause{}); tb.shape(0).X == disc.X || tb.players[0].avatar.X == avatar.X {
		t.Error("the game did not go on")
	}
}

func TestAnAbsentPlayerKeepsItsScoreAndTouchesNothing(t *testing.T) {
	tb, p := newTable(t, 2, 2)
	boards := scenetest.Collect[scene.Board](p[0])
	tb.shape(0).Owner = 1
	p[0].Freeze(10 * time.Second)
	tb.Run(6 * time.Second)
	tb.put(1, 50, 200, 50)
	tb.Run(2 * time.Second)
	if disc := tb.shape(1); disc.Owner != 0 || disc.X < 140 {
		t.Errorf("a disc did not pass through the absent avatar: %+v", *disc)
	}
	tb.Run(6 * time.Second)
	tb.put(1, 50, 200, 50)
	tb.Run(2 * time.Second)
	if best := last(t, boards).Scores[0]; best.Player != 1 || best.Points < 16 || tb.shape(1).Owner != 1 {
		t.Errorf("after its return and one more hit the best score is %+v", best)
	}
}

func TestANewcomerInheritsNothingWithAnID(t *testing.T) {
	tb, p := newTable(t, 1, 2)
	tb.shape(0).Owner, tb.referee.Match.Clock = 1, scene.Ticks(2*time.Second)
	tb.Run(3 * time.Second)
	_ = p[0].Close()
	tb.Run(time.Second)
	newcomer := tb.Enter(netcode.Link{})
	boards := scenetest.Collect[scene.Board](newcomer)
	tb.Run(time.Second)
	board := last(t, boards)
	if newcomer.Last.Player != 1 || !slices.Equal(board.Scores, []scene.Score{{Player: 2}, {Player: 1}}) || len(board.Winners) > 0 {
		t.Errorf("player %d sees %+v", newcomer.Last.Player, board)
	}
}

func TestTheFirstPlayerOfARunningRoomGetsAWholeRoundAndMovesAtOnce(t *testing.T) {
	stage := scenetest.New(t, Scene(), scenetest.Options{Server: netcode.ServerOptions{AlwaysOn: true}})
	stage.Run(20 * time.Second)
	p := stage.Enter(netcode.Link{})
	boards := scenetest.Collect[scene.Board](p)
	p.Input = scene.Towards(1, 0)
	stage.Run(300 * time.Millisecond)
	if board, avatar := last(t, boards), stage.Shapes(scene.Avatar)[0]; board.Phase != scene.Countdown || avatar.VX == 0 {
		t.Errorf("got %+v and %+v", board, *avatar)
	}
}

func TestADiscPressedAgainstAWallSlidesClearOfTheAvatar(t *testing.T) {
	for name, y := range map[string]float64{"a wall": 200, "a corner": avatarRadius} {
		tb, p := newTable(t, 1, 1)
		avatar, disc := tb.players[0].avatar, tb.discs[0]
		avatar.Y = y
		tb.put(0, disc.Radius, y, 0)
		p[0].Input = scene.Towards(-1, 0)
		hit := false
		for range 120 {
			tb.Run(time.Second / netcode.TickRate)
			hit = hit || tb.shape(0).Flash > 0
			if overlap := disc.Radius + avatarRadius - math.Hypot(disc.X-avatar.X, disc.Y-avatar.Y); overlap > 0.1 {
				t.Fatalf("at %s they overlap by %.1f px", name, overlap)
			}
		}
		if !hit || avatar.X != avatarRadius {
			t.Errorf("at %s the avatar stopped at %v, and hit the disc: %v", name, avatar.X, hit)
		}
	}
}
