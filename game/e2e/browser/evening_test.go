package browser_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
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
	b.shows("match", "30 s to play")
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
	b.snap("paused")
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

// gamepad stands in for a player's hands. It gets behind the ball, runs at the goal that its team attacks, and kicks.
const gamepad = `navigator.getGamepads = () => {
	const {entities, own, setup} = game.frame
	const me = entities.find(e => e.id == own), ball = entities.find(e => e.Kind == %d)
	if (!me || !ball) return [null]
	const goal = [me.Shade == 1 ? setup.width : 0, setup.height / 2]
	const aim = Math.atan2(goal[1] - ball.Y, goal[0] - ball.X), toBall = Math.atan2(ball.Y - me.Y, ball.X - me.X)
	const off = Math.atan2(Math.sin(toBall - aim), Math.cos(toBall - aim))
	const far = Math.hypot(ball.X - me.X, ball.Y - me.Y) / (me.Size + ball.Size)
	const way = toBall + Math.sign(off) * Math.min(2 * Math.abs(off), 1.6) * Math.min(1, 2 / far)
	return [{axes: [Math.cos(way), Math.sin(way)], buttons: [{pressed: Math.abs(off) < 0.2 && far < 1.5 && performance.now() %% 400 < 300}]}]
}`

func TestAFootballMatchIsPlayedToItsPodiumOnAPhone(t *testing.T) {
	if testing.Short() {
		t.Skip("a match takes 20 s")
	}
	server, address := serveWith(t, session.HostOptions{Scene: "football", PrivateRooms: 1})
	b := newTab(t, phone(390, 664), chromedp.Navigate(address+"?lag=50&jitter=20&loss=3"))
	ann := dialWith(t, server, netcode.ClientOptions{Name: "Ann", Room: b.openPrivateRoom("Bo")})
	b.press("menu", "Game")
	b.await(`!game.client.send("Terms", {...game.news.terms, limit: 1})`)
	b.shows("match", "first to 1 goal")
	b.snap("football-setup")
	b.press("menu", "Close")

	t.Log("players pick their teams")
	b.press("scores", "Join")
	b.await(`game.news.member(game.frame.player).team == 2`)
	must(t, ann.Send(scene.Pick{Team: 1}))
	b.shows("dash", "Kick")
	b.snap("football-lobby")
	const places = `JSON.stringify(["dash", "open", "talk", "ready", "world"].map(id => $(id).getBoundingClientRect()))`
	inLobby := ask[string](b, places)

	t.Log("a key and a finger hold the kick for as long as they are down")
	b.await(`game.client.setInput = function (input) { window.kicks = input.Dash; Object.getPrototypeOf(this).setInput.call(this, input) }`)
	holdsKick := func(press, release func()) {
		t.Helper()
		press()
		b.frames(200 * time.Millisecond)
		b.await(`kicks`)
		release()
		b.await(`!kicks`)
	}
	holdsKick(func() { b.key(keyDown, "Space") }, func() { b.key(keyUp, "Space") })
	holdsKick(func() { b.touch(touchStart, b.centre("#dash")) }, func() { b.touch(touchEnd) })

	t.Log("a gamepad scores, while Ann makes way")
	b.press("match", "Start")
	b.await(gamepad, scene.Ball)
	ann.input.SteerY = scene.FullTilt
	poll.Until(t, "a goal", func() bool { ann.look(); return ann.Board.Phase == scene.Scored })
	b.shows("banner", "GOAL!")
	b.snap("football-goal")
	b.await(`navigator.getGamepads = () => []`)
	b.await(`game.news.board.phase == "replay"`)
	b.key(keyDown, "Space") // both skip it
	ann.input.Dash = true
	poll.Until(t, "the result", func() bool { ann.look(); return ann.Board.Phase == scene.Result })
	b.shows("banner", "You win 1–0")
	b.shows("scores", "★1")
	b.snap("football-podium")
	if now := ask[string](b, places); now != inLobby {
		t.Errorf("the controls were at %s, and are at %s", inLobby, now)
	}

	t.Log("a rematch starts once both ask for it")
	b.press("match", "Rematch")
	must(t, ann.Send(scene.Ready{Ready: true}))
	b.shows("banner", "Match 2")
}
