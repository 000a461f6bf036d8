package session

import (
	"strings"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/circle"
	"example.com/hindsight/scenes/evening"
	"example.com/hindsight/scenes/football"
	"example.com/hindsight/scenes/scene"
)

// newEvening returns a table with a game and a demo, whose leader is the first guest.
func newEvening(t *testing.T) (tb *table, leader, other *guest) {
	tb = newTable(t, roomConfig{
		scenes: []scene.Scene{circle.Scene(), toy("free", func(string) {})}, entities: 20, seed: 1,
		addBot: func(string) { tb.calls = append(tb.calls, "add a bot") },
	})
	room, err := tb.Server.OpenRoom(netcode.RoomOptions{Private: true})
	check(t, err)
	return tb, tb.enter(netcode.ClientOptions{Name: "Ann", Room: room}), tb.enter(netcode.ClientOptions{Name: "Bob", Room: room})
}

func TestOnlyTheLeaderDirectsTheMatches(t *testing.T) {
	tb, ann, bob := newEvening(t)
	bob.said()
	for _, command := range []any{scene.Start{}, scene.Terms{Length: 30, Strength: 1}, scene.Bots{Add: 1}, scene.Pick{Team: 1, Player: 1}} {
		tb.send(bob, command)
		tb.Run(refusalEvery)
		want(t, bob.said(), "Only Ann can do that")
	}
	tb.send(bob, scene.Ready{Ready: true})
	want(t, ann.Roster.Members, scene.Member{Player: 1, Name: "Ann"}, scene.Member{Player: 2, Name: "Bob", Ready: true})
	want(t, ann.Roster.Games, 0)
	tb.send(ann, scene.Start{})
	want(t, []scene.Phase{bob.Board.Phase}, scene.Countdown)

	stranger := tb.seat("Cy")
	stranger.said()
	tb.send(stranger, scene.Pause{Paused: true})
	want(t, stranger.said(), "This room has no leader: its matches run by themselves")
}

func TestTheTallyAndTheTermsSurviveAChangeOfScene(t *testing.T) {
	tb, ann, bob := newEvening(t)
	terms := scene.Terms{Length: 30, Strength: scene.Easy}
	tb.send(ann, terms, scene.Start{})
	bot := circle.Scene().NewBot(newRand(1, 1))
	bob.OnFrame = func(frame scene.Frame) { bob.Input = bot(frame) }
	tb.Run(evening.CountdownTime + 30*time.Second)
	for _, index := range []int{1, 0} {
		tb.send(ann, scene.Switch{Scene: index})
		want(t, []int{ann.Roster.Members[0].Wins, ann.Roster.Members[1].Wins}, 0, 1)
	}
	if ann.Terms != terms || ann.Board.Phase != scene.Lobby {
		t.Errorf("the terms are %+v, and the board %+v", ann.Terms, ann.Board)
	}
}

func TestTheLeaderAddsAndRemovesBotsWhichAreListedApart(t *testing.T) {
	s := serve(t, HostOptions{})
	host, err := s.Join(netcode.ClientOptions{Name: "Gina"})
	check(t, err)
	defer func() { check(t, host.Close()) }()
	var news News
	for _, c := range []struct {
		add, times, members int
		about, listed       string
	}{{1, 3, 4, "Gina's ROUNDS, 3 bots", `"players":4,"bots":3`}, {-1, 2, 2, "Gina's ROUNDS, 1 bot", `"players":2,"bots":1`}} {
		for range c.times {
			check(t, host.Send(scene.Bots{Add: c.add}))
		}
		watchUntil(t, host, &news, func(scene.Frame) bool {
			return len(news.Roster.Members) == c.members && strings.Contains(get(s.web.Handler, "/rooms").Body.String(), c.listed)
		})
		want(t, []string{s.describe()}, c.about)
	}
}

func TestAHostsBotGivesItsSeatToAPerson(t *testing.T) {
	s := serve(t, HostOptions{Server: netcode.ServerOptions{MaxPlayers: 2}})
	s.AddBots(2)
	awaitRoute(t, s, "/rooms", 200, `"players":2,"bots":2`)
	var news News
	watchUntil(t, sit(t, s), &news, func(scene.Frame) bool { return len(news.Roster.Members) == 2 })
	awaitRoute(t, s, "/rooms", 200, `"players":2,"bots":1`)
}

func TestAPrivateRoomDoesNotStayOpenForItsBots(t *testing.T) {
	s := serve(t, HostOptions{PrivateRooms: 1})
	room, err := s.game.OpenRoom(netcode.RoomOptions{Private: true})
	check(t, err)
	ann, err := Join(s.Addr().String(), netcode.ClientOptions{Room: room})
	check(t, err)
	check(t, ann.Send(scene.Bots{Add: 1}))
	var news News
	watchUntil(t, ann, &news, func(scene.Frame) bool { return len(news.Roster.Members) == 2 })
	check(t, ann.Close())
	poll.Until(t, "the bot has gone", func() bool { return s.bots.Len() == 0 })
}

func TestALateComerIsToldAllAfterThePitchHasGrown(t *testing.T) {
	tb := newTable(t, roomConfig{scenes: []scene.Scene{football.Scene()}})
	for _, name := range []string{"Ann", "Bob", "Cy"} {
		tb.seat(name)
	}
	eve := tb.enter(netcode.ClientOptions{Name: "Eve", Spectate: true})
	want(t, eve.Roster.Members, scene.Member{Player: 1, Name: "Ann", Team: 1}, scene.Member{Player: 2, Name: "Bob", Team: 2}, scene.Member{Player: 3, Name: "Cy", Team: 1})
	if eve.Terms.Length == 0 || len(eve.Board.Scores) != 3 || eve.Ping(1) == 0 || len(eve.Last.Entities) != 4 {
		t.Errorf("%d entities and %+v", len(eve.Last.Entities), eve.News)
	}
}
