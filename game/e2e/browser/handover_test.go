package browser_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
)

func TestThePageFollowsTwoHeirsAndThenShowsTheStandings(t *testing.T) {
	server, page := serve(t, "circle", netcode.ServerOptions{Handover: true})
	willing := session.Standby(session.HostOptions{
		Scenes: scenes.All(), Listen: "127.0.0.1:0", Server: netcode.ServerOptions{Logger: slog.New(slog.DiscardHandler)},
	})
	server.AddBots(3)
	b := newTab(t, chromedp.Navigate(page+"?name=Bo"))
	player := b.playing()
	b.do(chromedp.KeyEvent("r"))
	b.await(`game.news.board.scores?.some((score) => score.points > 0)`)
	b.say("before")

	for _, name := range []string{"Ann", "Cat"} {
		heir := dialWith(t, server, netcode.ClientOptions{Name: name, Standby: willing})
		b.await(`game.client.succession.heir == %q`, name)
		must(t, errors.Join(server.HandOver(), server.Close()))
		poll.Until(t, "the heir's server", func() bool { server = session.Inherited(heir.Client); return server != nil })
		defer server.Close()
		b.shows("log", name+" is the host now")
		b.say("to " + name)
		heir.hears(t, "to "+name)
		b.shows("log", "before")
		b.await(`game.frame.player == %d && game.client.seat.lost == 0 && game.news.board.phase == "play"`, player)
		b.await(`game.news.roster.members.filter((member) => member.bot && !member.away).length == 3`)
	}
	b.await(`game.client.succession.handovers == 2`)
	must(t, server.Close()) // as "End the game for everyone" does
	b.shows("status", "Final standings, in points: Bot")
	b.snap("standings")
}
