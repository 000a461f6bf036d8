package browser_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestTheOverlayPicksTheBodyUnderThePointer(t *testing.T) {
	server, address := serve(t, "physics", netcode.ServerOptions{})
	b := newTab(t, chromedp.EmulateViewport(1280, 720), chromedp.Navigate(address+"?name=Bo"))
	player, ann := b.playing(), dial(t, server, "Ann")
	b.key(keyDown, "F3")
	b.shows("pick", "Pick an entity")
	b.click("#pick")
	b.shows("footnote", "Click or tap")

	// The own pointer is an entity too, and none is nearer to a click.
	at := b.onScreen(200, 420)
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))
	b.await(`game.frame.entities.some(e => e.id == game.frame.own && e.Size && Math.abs(e.Y - 420) < 3)`)
	// That is a prediction. The client knows a pointer by its place in a snapshot.
	ann.sees(t, "the pointer arrive", scene.Pointer, player, func(s scene.Shape) bool { return s.Y > 417 })
	b.await(`game.frame.time >= %d && !game.frame.starved`, ann.look().Time.Milliseconds())
	b.await(`(watch => game.client.watch = (...at) => (watch(...at), window.picked = game.frame.entities.find(e => e.id == game.client.stats().watched.id)?.Kind ?? -1))(game.client.watch.bind(game.client))`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.await(`window.picked == %d || window.picked == %d`, scene.Ball, scene.Box)
}

func TestTheWorldHoldsStillWhileTheOverlaysWordsChange(t *testing.T) {
	_, address := serve(t, "hello", netcode.ServerOptions{})
	b := newTab(t, chromedp.EmulateViewport(1280, 720), chromedp.Navigate(address+"?name=Bo"))
	b.playing()
	b.key(keyDown, "F3")
	b.shows("pick", "Pick an entity")
	const arena = `JSON.stringify($("arena").getBoundingClientRect())`
	const longest = "120 frames starved because snapshots came late. On a WebSocket, TCP holds them up while it resends a lost packet." +
		" A delay of 480 ms would have hidden it, but aim would miss: that is beyond lag compensation."
	before := ask[string](b, `($("verdict").textContent = "Smooth.", `+arena+`)`)
	if after := ask[string](b, `($("verdict").textContent = %q, `+arena+`)`, longest); after != before {
		t.Errorf("a long verdict moved the world from %s to %s", before, after)
	}
	b.click("#freeze")
	b.shows("footnote", "Point at a mark")
	if after := ask[string](b, arena); after != before {
		t.Errorf("the footnote moved the world from %s to %s", before, after)
	}
}

func TestThePageWarnsOfADelayBeyondLagCompensation(t *testing.T) {
	_, address := serve(t, "hello", netcode.ServerOptions{})
	b := newTab(t, chromedp.EmulateViewport(1280, 720), chromedp.Navigate(address+"?name=Bo"))
	b.playing()
	b.key(keyDown, "F3")
	b.await(`(window.said = {cure: 0, roundTrip: 100}, (stats => game.client.stats = () => ({...stats(), ...said}))(game.client.stats.bind(game.client)))`)
	b.await(`said.cure = 450`)
	b.shows("footnote", "At 450 ms clicks may miss")
	b.await(`!(said.cure = 0) && $("footnote").textContent == ""`)
	b.await(`!game.client.tune({delay: 730})`)
	b.shows("footnote", "At 730 ms clicks may miss")
}
