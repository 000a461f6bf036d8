package evening_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/evening"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

const (
	length = 10 * time.Second
	moment = 300 * time.Millisecond
)

// party is a game with no world, whose points and goals the test awards.
type party struct {
	*scenetest.Stage
	t       *testing.T
	referee *evening.Referee
	points  map[int]int
	board   scene.Board // as the first player last saw it
	boards  int
}

type setting struct{ led, teams, pooled bool }

func newParty(t *testing.T, s setting) *party {
	p := &party{t: t, points: map[int]int{}}
	contest := &scene.Contest{Lengths: []int{10, 20}}
	if s.teams {
		contest.Teams, contest.Side, contest.Limits = []string{"A", "B"}, 2, []int{0, 2}
	}
	p.Stage = scenetest.New(t, scene.Scene{Game: true, Start: func(room *scene.Room, config scene.Config) scene.Rules {
		config.Evening.Led = s.led
		p.referee = evening.New(room, config, evening.Game{
			Manifest: scene.Manifest{Name: "party", Contest: contest},
			Usual:    scene.Terms{Length: 10, Strength: scene.Normal},
			Rules:    scene.Rules{Tick: func() {}},
			Points:   func(player int) int { return p.points[player] },
			Begin:    func(scene.Phase) {},
		})
		return p.referee.Rules()
	}}, scenetest.Options{Lobby: true, Pooled: s.pooled})
	return p
}

// seat joins people and then bots, one after the other.
func (p *party) seat(people, bots int) (all []*scenetest.Player) {
	for i := range people + bots {
		first := p.Room == nil
		if i < people {
			all = append(all, p.Enter(netcode.Link{}))
		} else {
			all = append(all, p.EnterAsBot())
		}
		if all[i].FrameRate = 10; first {
			scenetest.Watch(all[i], p.read)
		}
		p.Run(moment / 3)
	}
	p.Run(moment)
	return all
}

func (p *party) read(frame scene.Frame) {
	for _, event := range frame.Events {
		if board, ok := event.Value.(scene.Board); ok {
			p.board = board
			p.boards++
		}
	}
}

// after runs, and checks the phase that the first player then sees.
func (p *party) after(d time.Duration, phase scene.Phase) {
	p.t.Helper()
	if p.Run(d); p.board.Phase != phase {
		p.t.Fatalf("at %v the board is %+v, want the phase %s", p.Now(), p.board, phase)
	}
}

// lineup checks the teams, in the order of joining: A and B play, and a and b are on the bench.
func (p *party) lineup(want string) {
	p.t.Helper()
	got := ""
	for _, g := range p.Evening.Guests {
		got += string(map[bool]string{false: "-AB", true: "-ab"}[g.Bench][g.Team])
	}
	if got != want {
		p.t.Errorf("the lineup is %s, want %s", got, want)
	}
}

func (p *party) start(leader *scenetest.Player) {
	p.t.Helper()
	p.Send(leader, scene.Start{})
	p.after(evening.CountdownTime+moment, scene.Play)
}

func (p *party) score(team scene.Team) {
	p.t.Helper()
	p.referee.Score(scene.Goal{Team: team, Scorer: "Ann"})
	p.after(moment, scene.Scored)
}

var ready = scene.Ready{Ready: true}

func TestALedRoomWaitsUntilAllPeopleAreReady(t *testing.T) {
	p := newParty(t, setting{led: true})
	all := p.seat(2, 1)
	p.Send(all[0], ready)
	p.after(2*evening.LobbyTime, scene.Lobby)
	if p.board.Ends != 0 || p.boards > 4 {
		t.Errorf("a waiting lobby sent %d boards, the last %+v", p.boards, p.board)
	}
	p.Send(all[1], ready)
	p.after(moment, scene.Countdown)
	p.Send(all[1], scene.Ready{})
	p.after(moment, scene.Lobby)
	p.Send(all[1], ready)
	if p.after(evening.CountdownTime+moment, scene.Play); p.board.Round != 1 {
		t.Errorf("the first match is %+v", p.board)
	}
}

func TestWithoutALeaderNobodyWaitsLong(t *testing.T) {
	p := newParty(t, setting{})
	p.seat(1, 2)
	p.after(evening.CountdownTime, scene.Play)
	p.seat(1, 0)
	p.after(length, scene.Result)
	if p.after(evening.ResultTime, scene.Lobby); p.board.Ends == 0 {
		t.Error("the lobby shows no end")
	}
	p.after(evening.LobbyTime, scene.Countdown)
}

func TestBotsPlayAtOnceAndStartAfreshForTheFirstPerson(t *testing.T) {
	p := newParty(t, setting{})
	p.seat(0, 2)
	p.after(evening.CountdownTime, scene.Play)
	p.after(length, scene.Result)
	p.after(evening.ResultTime, scene.Countdown)
	p.after(evening.CountdownTime, scene.Play)
	p.seat(1, 0)
	p.after(0, scene.Countdown)
}

func TestWinnersAreTalliedAndARematchSkipsTheLobby(t *testing.T) {
	p := newParty(t, setting{led: true})
	all := p.seat(3, 0)
	for _, c := range []struct {
		points  map[int]int
		winners []int
	}{{nil, nil}, {map[int]int{1: 5, 2: 5, 3: 4}, []int{1, 2}}, {map[int]int{2: 1}, []int{2}}} {
		p.points = c.points
		for _, player := range all {
			p.Send(player, ready)
		}
		for p.board.Phase != scene.Play {
			if p.Run(moment); p.board.Phase == scene.Lobby {
				t.Fatal("all are ready, and the lobby is open")
			}
		}
		if p.after(length, scene.Result); !slices.Equal(p.board.Winners, c.winners) {
			t.Errorf("%v gave %+v", c.points, p.board)
		}
	}
	if g := p.Evening.Guests; g[0].Wins != 1 || g[1].Wins != 2 || g[2].Wins != 0 {
		t.Errorf("the tally is %+v, %+v, %+v", *g[0], *g[1], *g[2])
	}
	p.after(evening.ResultTime, scene.Lobby)
}

func TestTheLeaderSetsTermsPausesAndStops(t *testing.T) {
	p := newParty(t, setting{led: true})
	leader := p.seat(2, 0)[0]
	terms := scenetest.Collect[scene.Terms](leader)
	good := scene.Terms{Length: 20, Strength: scene.Hard}
	p.Send(leader, good, scene.Terms{Length: 7, Strength: 1}, scene.Terms{Length: 10, Limit: 2, Strength: 1}, scene.Terms{Length: 10})
	p.start(leader)
	if !slices.Equal(*terms, []scene.Terms{good}) {
		t.Errorf("the terms were %+v", *terms)
	}
	p.Send(leader, scene.Pause{Paused: true})
	if p.after(3*length, scene.Play); !p.board.Paused || p.board.Ends != 0 || p.board.Clock < 19_000 {
		t.Errorf("paused, the board is %+v", p.board)
	}
	p.Send(leader, scene.Pause{})
	p.after(length+time.Second, scene.Play)
	p.Send(leader, scene.Stop{})
	if p.after(length, scene.Lobby); p.Evening.Matches != 0 {
		t.Error("an abandoned match was counted")
	}
}

func TestAPauseEndsWhenItsLeaderHasGone(t *testing.T) {
	p := newParty(t, setting{led: true})
	leader := p.seat(1, 0)[0]
	p.start(leader)
	p.Send(leader, scene.Pause{Paused: true})
	p.Evening.Led = false
	p.after(length, scene.Result)
}

func TestAStallOfTheHostTakesNoPlayingTimeAway(t *testing.T) {
	p := newParty(t, setting{led: true})
	p.start(p.seat(1, 0)[0])
	ends := p.board.Ends
	p.Stall(3 * time.Second)
	p.Run(5 * time.Second)
	if later := p.board.Ends - ends; later < 2500 || later > 3100 {
		t.Errorf("the match ends %d ms later, want about 3000", later)
	}
}

func TestGoalsStopTheClockAndTheLimitWins(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	all := p.seat(2, 0)
	p.Send(all[0], scene.Terms{Length: 10, Limit: 2, Strength: scene.Normal})
	p.start(all[0])
	p.score(2)
	clock := p.board.Clock
	if p.after(evening.ScoredTime, scene.Replay); p.board.Clock != clock || clock < 9000 || p.board.Goal.Scorer != "Ann" {
		t.Errorf("the board is %+v", p.board)
	}
	all[0].Input.Dash = true
	p.after(time.Second, scene.Replay)
	all[1].Input.Dash = true
	p.after(moment, scene.Play)
	all[1].Input.Dash = false

	p.score(2)
	p.after(evening.ScoredTime+evening.ReplayTime, scene.Result)
	if p.board.Winner != 2 || !slices.Equal(p.board.Goals, []int{0, 2}) || !slices.Equal(p.board.Winners, []int{2}) {
		t.Errorf("the result is %+v", p.board)
	}
}

func TestADrawGoesToAGoldenGoalButNotForEver(t *testing.T) {
	for _, winner := range []scene.Team{0, 1} {
		p := newParty(t, setting{led: true, teams: true})
		p.start(p.seat(2, 0)[0])
		if p.after(length, scene.Play); !p.board.Golden || p.board.Ends != 0 {
			t.Errorf("the board is %+v", p.board)
		}
		wait := length
		if winner != 0 {
			p.score(winner)
			wait = evening.ScoredTime + evening.ReplayTime
		}
		if p.after(wait, scene.Result); p.board.Winner != winner || len(p.board.Winners) != int(winner) {
			t.Errorf("the result is %+v", p.board)
		}
	}
}

func TestBotsEvenTheSidesAndGiveWayToPeople(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	all := p.seat(2, 2)
	p.lineup("ABAB")
	p.Send(all[1], scene.Pick{Team: 1}, scene.Pick{Team: 3}, scene.Pick{Team: 2, Player: 99})
	p.lineup("AABB")
	p.start(all[0])
	p.Send(all[1], scene.Pick{Team: 2})
	late := p.seat(1, 0)[0]
	p.lineup("AABbB")
	_ = late.Close()
	p.Run(time.Second)
	p.lineup("AABB")
}

func TestAMatchNeverStartsAgainstAnEmptySide(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	all := p.seat(2, 0)
	p.Send(all[1], scene.Pick{Team: 1})
	p.lineup("AA")
	p.start(all[0])
	p.lineup("AB")
}

func TestThoseWhoDoNotFitTakeTurns(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	leader := p.seat(5, 0)[0]
	for _, want := range []string{"ABABa", "ABaBA", "aBABA", "ABABa"} {
		p.start(leader)
		p.lineup(want)
		p.referee.Match.Goals[0], p.referee.Match.Clock = 1, 1
		p.after(moment, scene.Result)
	}
}

func TestASubstitutePlaysForOneWhoIsAway(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	all := p.seat(4, 1)
	all[2].Freeze(8 * time.Second)
	p.Run(7 * time.Second)
	p.lineup("ABaBA")
	p.Run(5 * time.Second)
	p.lineup("ABABa")
}

func TestAShuffleDealsEvenAndNewTeams(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	leader := p.seat(2, 2)[0]
	seen := map[[4]scene.Team]bool{}
	for range 12 {
		p.Send(leader, scene.Shuffle{})
		g := p.Evening.Guests
		if g[0].Team == g[1].Team || g[2].Team == g[3].Team {
			t.Fatal("the people or the bots are on one side")
		}
		seen[[4]scene.Team{g[0].Team, g[1].Team, g[2].Team, g[3].Team}] = true
	}
	if len(seen) < 3 {
		t.Errorf("the only deals were %v", seen)
	}
}

func TestAPooledRoomDrainsWhenItsMatchIsOver(t *testing.T) {
	p := newParty(t, setting{pooled: true})
	p.seat(1, 0)
	p.after(evening.CountdownTime, scene.Play)
	if err := p.Server.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	if over := p.Now() - (evening.CountdownTime + length + evening.ResultTime); over < 0 || over > time.Second {
		t.Errorf("the room ended %v after the podium", over)
	}
}

func TestNoMatchStartsThatADrainWouldCut(t *testing.T) {
	for left, want := range map[time.Duration]scene.Phase{length: scene.Lobby, 2 * length: scene.Countdown} {
		p := newParty(t, setting{led: true})
		leader := p.seat(1, 0)[0]
		p.Evening.Closes, p.referee.Match.Draining = p.Room.Time()+left, true
		p.Send(leader, ready, scene.Start{})
		if p.after(moment, want); p.board.Closing != (want == scene.Lobby) {
			t.Errorf("with %v left the board is %+v", left, p.board)
		}
	}
}

func TestAllOfAnEveningSurvivesJSON(t *testing.T) {
	p := newParty(t, setting{led: true, teams: true})
	p.start(p.seat(3, 2)[0])
	p.score(1)
	type state struct {
		Match   evening.Match
		Evening scene.Evening
	}
	var loaded state
	saved := state{p.referee.Match, *p.Evening}
	if err := json.Unmarshal(scene.Must(json.Marshal(saved)), &loaded); err != nil || !reflect.DeepEqual(loaded, saved) {
		t.Errorf("%+v came back as %+v: %v", saved, loaded, err)
	}
}
