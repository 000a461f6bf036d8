package browser_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestTheOverlayPicksTheBodyUnderThePointer(t *testing.T) {
	server, address := serve(t, "physics", netcode.ServerOptions{})
	b := newTab(t, chromedp.Navigate(address+"?name=Bo"))
	player, ann := b.playing(), dial(t, server, "Ann")
	b.key(keyDown, "F3")
	b.shows("pick", "Pick an entity")
	b.click("#pick")
	b.shows("footnote", "Click or tap")
	// The world is fitted anew in the frame after the strip's text has changed its height.
	b.await(`$("strip").style.height = "180px"`)
	b.frames(100 * time.Millisecond)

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
