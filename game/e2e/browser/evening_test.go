package browser_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestALeaderSetsUpStartsAndPausesARound(t *testing.T) {
	server, address := serveWith(t, session.HostOptions{Scene: "circle", Entities: 20, PrivateRooms: 1})
	b := newTab(t, chromedp.Navigate(address))
	ann := dialWith(t, server, netcode.ClientOptions{Name: "Ann", Room: b.openPrivateRoom("Bo")})
	b.press("menu", "Help")
	b.shows("help", "The most points win")
	b.snap("help")

	b.press("menu", "Game")
	b.press("leader", "30 s")
	b.press("leader", "+")
	b.shows("match", "30 s")
	b.await(`game.news.roster.members.some(m => m.bot)`)
	b.snap("leader")
	b.click("#close")

	t.Log("the round starts when all are ready")
	b.do(chromedp.KeyEvent("r"))
	b.shows("match", "1 of 2 ready")
	b.snap("lobby")
	must(t, ann.Send(scene.Ready{Ready: true}))
	b.shows("banner", "Round 1")
	b.snap("countdown")
	b.await(`game.news.board.phase == "play"`)

	b.do(chromedp.KeyEvent("p"))
	b.shows("banner", "Paused")
	b.press("match", "Resume")
	b.await(`!game.news.board.paused`)

	t.Log("a brushed digit asks before it ends the round")
	b.do(chromedp.KeyEvent("1"))
	b.shows("question", "Switch to")
	b.snap("switch")
	b.click("#decline")
	b.click("#open")
	b.press("leader", "End the match")
	b.click("#agree")
	b.await(`game.news.board.phase == "lobby" && game.frame.setup.name == "circle"`)
}
