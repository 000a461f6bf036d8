package browser_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// outOfReach lists what is hidden, cut off, covered or tiny, even once it has been scrolled to.
const outOfReach = `[...document.querySelectorAll(%q)].filter(e => {
	e.scrollIntoView({block: "nearest"})
	const r = e.getBoundingClientRect(), dash = $("dash").getBoundingClientRect()
	const underDash = !e.matches("#dash, #world") && r.right > dash.left && r.left < dash.right && r.bottom > dash.top && r.top < dash.bottom
	const covered = getComputedStyle(e).pointerEvents != "none" && !e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2))
	return r.height < 12 || r.left < -1 || r.top < -1 || r.right > innerWidth + 1 || r.bottom > innerHeight + 1 ||
		underDash || covered || parseFloat(getComputedStyle(e).fontSize) < 11
}).map(e => e.id || e.textContent)`

func TestEverythingCanBeReachedOnEachScreen(t *testing.T) {
	server, address := serve(t, "circle", netcode.ServerOptions{})
	server.AddBots(5)
	b := newTab(t, chromedp.Navigate(address+"?name=Bo"))
	b.playing()
	ann := dial(t, server, "Ann")
	ann.says(t, "Hello!", "This is a long line of chat, which takes several rows on a telephone's screen.", "Shall we play another round after this one?", "Yes", "Ready?")
	b.shows("log", "Ready?")

	const always = "#inspect, #open, #world, #scores .row:not(.heading), #scores .row:not(.heading) b, #log, #log > :first-child"
	for _, size := range [][2]int64{{1000, 700}, {375, 553}, {320, 520}, {568, 280}} {
		wanted := always + ", #scene, #talk, #dash"
		if size[0] < 1000 {
			b.do(phone(size[0], size[1]), chromedp.Tap(chromedp.CSS("#world")))
		} else {
			b.do(chromedp.EmulateViewport(size[0], size[1]))
			wanted = always + ", #scenes button, #invite, #say"
		}
		for _, view := range []string{"game", "overlay"} {
			b.frames(300 * time.Millisecond)
			b.shows("scores", "Ann") // before any bot
			name := fmt.Sprintf("%dx%d-%s", size[0], size[1], view)
			b.snap(name)
			if lost := ask[[]string](b, outOfReach, wanted); len(lost) > 0 {
				t.Errorf("%s: out of reach: %q", name, lost)
			}
			if b.holds(`(a => ["scores", "chat"].map(id => $(id).getBoundingClientRect()).some(r => r.right > a.left && r.left < a.right && r.bottom > a.top && r.top < a.bottom && !$("side").scrollTop))($("world").getBoundingClientRect())`) {
				t.Errorf("%s: the scores or the chat cover the world", name)
			}
			wanted += ", #verdict, #timeline, #column button, .slider span, #figures div"
			b.await(`($("side").scrollTop = $("column").scrollTop = 0, !$("inspect").click())`)
		}
	}

	t.Log("a swipe scrolls the chat")
	b.do(phone(320, 520))
	b.await(`$("log").matches(".overflows")`)
	b.swipe(b.centre("#log"), 0, 60)
	b.await(`$("log").scrollTop < 0`)

	t.Log("a swipe that starts on a slider only scrolls, and a tap moves it and explains it")
	poll.Until(t, "the overlay open", func() bool { // a tap during the chat's glide only stops that
		b.do(chromedp.Tap(chromedp.CSS("#inspect")))
		b.frames(300 * time.Millisecond)
		return b.holds(`$("game").matches(".inspecting")`)
	})
	slider := b.centre("#jitter")
	scrolled := ask[float64](b, `$("side").scrollTop`)
	b.swipe(slider, 4, -60)
	b.await(`$("side").scrollTop > %f && game.client.settings.link.jitter == 0`, scrolled)
	poll.Until(t, "the slider move", func() bool { // a tap during the glide only stops that
		b.swipe(b.centre("#lag"), 0, 0)
		return b.holds(`game.client.settings.link.lag > 0 && $("toast").innerText.includes("Each packet takes")`)
	})
}

func TestAFingerGrabsFromNearbyWhileAnotherRests(t *testing.T) {
	server, address := serve(t, "physics", netcode.ServerOptions{})
	b := newTab(t, phone(320, 520), chromedp.Navigate(address+"?name=Bo"))
	me := b.playing()
	ann := dial(t, server, "Ann")

	// The places 14 px above the centres of balls that have hardly moved since window.before, and
	// that are clear of every body by more than the host's slack. A box's corner is 1.42 sizes out.
	const aboveBalls = `(() => {
		const rise = 14 * game.frame.setup.width / $("world").getBoundingClientRect().width
		const clear = at => game.frame.entities.every(e => !e.Size || e.Owner || Math.hypot(e.X - at[0], e.Y - at[1]) > e.Size * (e.Kind == %[1]d ? 1 : 1.42) + 8)
		const still = e => before.some(b => b.id == e.id && Math.hypot(b.X - e.X, b.Y - e.Y) < 2)
		return game.frame.entities.filter(e => e.Kind == %[1]d && still(e)).map(e => [e.X, e.Y - rise]).filter(clear)
	})()`
	resting := b.centre("#scores")
	poll.Until(t, "a grip", func() bool {
		b.await(`window.before = game.frame.entities.map(e => ({...e}))`)
		b.frames(200 * time.Millisecond)
		places := ask[[][2]float64](b, aboveBalls, scene.Ball)
		if len(places) == 0 {
			return false
		}
		finger := b.onScreen(places[0][0], places[0][1])
		b.touch(touchStart, resting)
		b.touch(touchStart, resting, finger)
		b.frames(400 * time.Millisecond)
		_, held := ann.find(scene.Grip, me)
		pointer, _ := ann.find(scene.Pointer, me)
		b.touch(touchEnd)
		// A falling body may have knocked the ball away, or come right under the finger, which proves nothing.
		return held && math.Hypot(pointer.X-places[0][0], pointer.Y-places[0][1]) > 8
	})
}
