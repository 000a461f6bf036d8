package browser_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestASeatOutlastsAReloadWhoseFirstConnectionFails(t *testing.T) {
	server, _ := serve(t, "hello", netcode.ServerOptions{MaxPlayers: 1})
	front := newFront(t, server)
	b := newTab(t, chromedp.Navigate(front.page+"?name=Bob"))
	b.offline.Store(true)
	b.playing()

	front.cut("/ws")
	for range 2 {
		b.do(chromedp.Reload())
		b.shows("play", "Try again")
	}
	front.mend()
	b.click("#play")
	b.playing()
	b.await(`game.client.welcome.resumed && game.client.welcome.name == "Bob"`)
}

func TestAnOpenPageFollowsAnUpgradeAndNeverLoops(t *testing.T) {
	server, _ := serve(t, "hello", netcode.ServerOptions{})
	front := newFront(t, server)
	b := newTab(t, chromedp.Navigate(front.page))
	b.offline.Store(true)
	b.await(`!$("play").disabled`)
	b.do(chromedp.SendKeys(chromedp.CSS("#name"), "Bob\r"))
	b.playing()
	// replaceHost puts a new host behind the front, and waits until the page plays there.
	replaceHost := func(scene, build string, stale bool, wantLoads int) {
		t.Helper()
		b.await(`!(history.state?.reload && history.replaceState({reload: {...history.state.reload, time: 0}}, ""))`) // long ago
		next, _ := serve(t, scene, netcode.ServerOptions{})
		front.locked(func() { front.host, front.build, front.stale = next.Addr().String(), build, stale })
		front.cut("")
		loads := 0
		poll.Until(t, "the loads", func() bool { front.locked(func() { loads = front.loads }); return loads >= wantLoads })
		b.await(isPlaying+` && game.frame.setup.name == %q && game.client.welcome.name == "Bob"`, scene)
		b.frames(300 * time.Millisecond)
		if front.locked(func() { loads = front.loads }); loads != wantLoads || next.Stats().Rooms[0].Players != 1 {
			t.Fatalf("%d loads, want %d; the room is %+v", loads, wantLoads, next.Stats().Rooms[0])
		}
	}

	t.Log("the same build needs no reload")
	replaceHost("bounce", "", false, 1)
	t.Log("another gets one, which keeps the new seat")
	replaceHost("hello", "second", false, 2)
	b.await(`game.client.welcome.resumed`)
	t.Log("a cache that holds on to the old page gets one, and no more")
	replaceHost("bounce", "third", true, 3)
	replaceHost("hello", "third", true, 3)
}

func TestThePageSaysThatItDidNotLoad(t *testing.T) {
	server, _ := serve(t, "physics", netcode.ServerOptions{})
	front := newFront(t, server)
	b := newTab(t)
	b.offline.Store(true)
	call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `delete CanvasRenderingContext2D.prototype.roundRect`})
	for _, file := range []string{"/theme.json", "/net/index.js"} {
		front.cut(file)
		b.do(chromedp.Navigate(front.page + "?name=Bob"))
		poll.Until(t, "the reason", func() bool {
			text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.getElementById("join").innerText`))
			return err == nil && strings.Contains(text, "did not load completely") && strings.Contains(text, "Reload")
		})
	}

	t.Log("the button reloads it, and it plays in a browser with no roundRect")
	front.mend()
	b.click("#play")
	b.playing()
	b.frames(100 * time.Millisecond)
}

func TestNameAndSeatOutlastATabWhileTwoTabsAreTwoPlayers(t *testing.T) {
	server, address := serve(t, "bounce", netcode.ServerOptions{})
	first := newTab(t, chromedp.Navigate(address))
	first.await(`!$("play").disabled`)
	first.do(chromedp.SendKeys(chromedp.CSS("#name"), "Cat\r"))
	cat := first.playing()

	t.Log("a second tab knows the name, and leaves the seat alone")
	second := newTab(t, chromedp.Navigate(address))
	second.await(`!$("play").disabled && $("name").value == "Cat" && !game`)
	second.click("#play")
	if second.playing() == cat {
		t.Fatal("the second tab took the first one's seat")
	}
	second.await(`!game.client.close()`)
	second.shows("play", "Play")

	t.Log("once the first is closed, its URL leads back to the seat")
	first.do(chromedp.Navigate("about:blank"))
	second.do(chromedp.Navigate(address))
	second.await(isPlaying+` && game.client.seat.resumed && game.frame.player == %d`, cat)

	t.Log("also if the browser was killed, and the tab could say nothing")
	second.await(`Storage.prototype.setItem = () => {}`)
	second.do(chromedp.Navigate("about:blank"))
	first.do(chromedp.Navigate(address))
	first.await(isPlaying+` && game.client.seat.resumed && game.frame.player == %d`, cat)
	if players := server.Stats().Rooms[0].Players; players != 1 {
		t.Errorf("%d seats are held", players)
	}

	t.Log("a page whose seat is taken over is told, and offers to play here")
	ask[bool](first, `import("./net/index.js").then(({connect}) => !!(window.rival = connect("ws", {token: game.client.token})))`)
	first.shows("play", "Play here")
	first.await(`$("status").innerText && !rival.close()`)
	first.snap("replaced")

	t.Log("a page whose seat is gone says so")
	first.click("#play")
	first.playing()
	first.await(`(requestAnimationFrame = () => {}) && await new Promise(wake => setTimeout(wake, 100, true))`) // it draws no more
	first.await(`!game.client.close()`)
	poll.Until(t, "the seat freed", func() bool { return server.Stats().Rooms[0].Players == 0 })
	first.do(chromedp.Reload())
	first.shows("log", "Your seat expired or was given away")
}

func TestSettingsOutlastAReload(t *testing.T) {
	server, address := serve(t, "hello", netcode.ServerOptions{})
	b := newTab(t, chromedp.Navigate(address+"?name=Bo"))
	me := b.playing()
	b.do(chromedp.KeyEvent("m"))
	b.click("#open")
	b.press("menu", "Settings")
	b.await(`$("own-name").value == "Bo"`)
	b.do(chromedp.SendKeys(chromedp.CSS("#own-name"), "b"))
	b.press("bindings", "D")
	b.do(chromedp.KeyEvent("h"))
	b.shows("bindings", "H")
	b.snap("settings")

	b.do(chromedp.Reload())
	b.playing()
	b.shows("hints", "WASH")
	ann := dial(t, server, "Ann")
	start := ann.seesRest(t, me)
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: keyDown, Key: "h", Code: "KeyH"})
	ann.sees(t, "the new key steer", scene.Avatar, me, func(s scene.Shape) bool { return s.X > start.X })
	b.await(`!$("menu").open && (await import("./page/prefs.js")).prefs.muted`)

	t.Log("the new name holds for the next seat")
	b.click("#open")
	b.click("#leave")
	b.shows("play", "Play")
	b.do(chromedp.Reload())
	b.await(isPlaying + ` && game.client.seat.name.length == 3`)
}

func TestAPasswordGoesUnencryptedOnlyIfThePlayerAgrees(t *testing.T) {
	server, address := serve(t, "bounce", netcode.ServerOptions{Password: "sesame"})
	b := newTab(t, chromedp.Navigate(address+"?name=Bo"))
	b.shows("status", "needs a password")
	b.do(chromedp.KeyEvent("sesame\r"))
	b.shows("question", "Send the password unencrypted?")
	b.snap("consent")
	b.click("#decline")
	b.shows("status", "The password was not sent")
	if players := server.Stats().Rooms[0].Players; players != 0 {
		t.Fatalf("%d players got in", players)
	}

	b.click("#play")
	b.press("question", "Send it")
	b.playing()
	b.shows("plain", "Not encrypted")
	b.await(`!JSON.stringify(localStorage).includes("sesame")`)

	t.Log("a reload does not ask again")
	b.do(chromedp.Reload())
	b.await(isPlaying + ` && game.client.seat.resumed`)
}
