package browser_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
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
