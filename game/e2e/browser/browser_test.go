package browser_test

import (
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	keyDown, keyUp                  = input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp
	touchStart, touchMove, touchEnd = input.DispatchTouchEventTypeTouchStart, input.DispatchTouchEventTypeTouchMove, input.DispatchTouchEventTypeTouchEnd
)

func TestThePageIsUnder150kBAsServed(t *testing.T) {
	server, _ := serve(t, "hello", netcode.ServerOptions{})
	var total int64
	must(t, fs.WalkDir(assets.Web(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+server.Addr().String()+"/"+name, nil)
		must(t, err)
		request.Header.Set("Accept-Encoding", "gzip")
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		if response.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", name, response.Status)
		}
		size, err := io.Copy(io.Discard, response.Body)
		must(t, err)
		total += size
		return response.Body.Close()
	}))
	if t.Logf("%d bytes", total); total >= 150_000 {
		t.Error("the page is too large")
	}
}

func TestABrowserAndAKCPPlayerShareARoom(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	name := markup
	server, address := serve(t, "hello", netcode.ServerOptions{})
	b := newTab(t, chromedp.Navigate(address))
	b.await(`!isSecureContext && !$("play").disabled`)
	b.do(chromedp.SendKeys(chromedp.CSS("#name"), markup+"\r"))
	me := b.playing()
	ann := dial(t, server, "Ann")

	t.Log("each sees the other move")
	start := ann.seesRest(t, me)
	b.key(keyDown, "ArrowRight")
	ann.sees(t, "it move right", scene.Avatar, me, func(s scene.Shape) bool { return s.X > start.X+20 })
	b.key(keyUp, "ArrowRight")
	other := ann.look().Player
	start = ann.seesRest(t, other)
	ann.input.SteerY = -scene.FullTilt
	poll.Until(t, "Ann move up in the browser", func() bool {
		ann.look()
		return b.holds(`game.frame.entities.some(e => e.Kind == %d && e.Owner == %d && e.Y < %f)`, scene.Avatar, other, start.Y-20)
	})

	t.Log("the avatar is on the canvas in its colour")
	color, _ := assets.Theme().Player(me)
	rest := ann.seesRest(t, me)
	b.await(`(k => $("world").getContext("2d").getImageData(%f * k, %f * k, 1, 1).data.join() == "%d,%d,%d,255")($("world").width / game.frame.setup.width)`,
		rest.X, rest.Y, color.R, color.G, color.B)

	t.Log("a tap between two frames is not lost")
	ask[bool](b, `["keydown", "keyup"].every(type => dispatchEvent(new KeyboardEvent(type, {code: "ArrowLeft"})))`)
	ann.sees(t, "it nudged left", scene.Avatar, me, func(s scene.Shape) bool { return s.X < rest.X })

	t.Log("names and chat stay text")
	b.key(keyDown, "Enter")
	b.do(chromedp.KeyEvent(markup + "\r"))
	b.shows("scores", name)
	b.shows("log", name+" "+markup)
	b.key(keyDown, "Tab")
	b.shows("players", name)
	b.await(`!document.querySelector("img[src=x]")`)
	b.click("#close")
	poll.Until(t, "Ann read the chat", func() bool {
		ann.look()
		return slices.ContainsFunc(ann.Log, func(l session.LogLine) bool { return l.Name == name && l.Text == markup })
	})

	t.Log("the leader switches scene")
	b.do(chromedp.KeyEvent("2"))
	poll.Until(t, "circle", func() bool { ann.look(); return ann.Manifest.Name == "circle" })
	b.shows("match", "Starts in")
	b.shows("hints", "dash")
}

func TestAClickInTheBrowserMovesThePileForBoth(t *testing.T) {
	server, address := serve(t, "physics", netcode.ServerOptions{})
	ann := dial(t, server, "Ann")
	b := newTab(t, chromedp.Navigate(address+"?name=Bo"))
	b.playing()

	// The pile's height is the mean of its bodies', which only a pull can raise.
	height := func() (mean float64) {
		bodies := slices.DeleteFunc(ann.look().Entities, func(e netcode.Entity[scene.Shape]) bool { return e.State.Kind > scene.Box })
		for _, body := range bodies {
			mean += body.State.Y / float64(len(bodies))
		}
		return mean
	}
	var settled float64
	poll.Until(t, "the pile settle", func() bool {
		// A picture also stands still while the host stalls or snapshots are late, so time is
		// counted in ticks, and only a picture between two snapshots will do.
		before, ticks := height(), server.Stats().Ticks
		poll.Until(t, "half a second of ticks", func() bool { return server.Stats().Ticks >= ticks+netcode.TickRate/2 && !ann.look().Starved })
		settled = height()
		return before > 0 && math.Abs(settled-before) < 0.5
	})
	b.await(`game.frame.time >= %d && !game.frame.starved`, ann.look().Time.Milliseconds())

	// The browser watches in each of its frames, for the jump is soon over.
	ask[bool](b, `!!(function watch() {
		const bodies = game.frame.entities.filter(e => e.Kind <= %d)
		if (bodies.reduce((sum, e) => sum + e.Y, 0) / bodies.length < %f) document.title = "lifted"
		else requestAnimationFrame(watch)
	})()`, scene.Box, settled-5)
	b.await(`document.title != "lifted"`)
	at := b.onScreen(350, 40)
	var clicked time.Time
	poll.Until(t, "the pile rise for Ann", func() bool {
		if time.Since(clicked) > 3*time.Second { // a click that meets a body dropping in grabs that instead
			b.do(chromedp.MouseClickXY(at[0], at[1]))
			clicked = time.Now()
		}
		return height() < settled-5
	})
	b.await(`document.title == "lifted"`)
}

func TestFingersPlayOnAPhone(t *testing.T) {
	server, address := serve(t, "circle", netcode.ServerOptions{})
	b := newTab(t, phone(390, 760), chromedp.Navigate(address+"?name=Bo"))
	me := b.playing()
	ann := dial(t, server, "Ann")
	b.await(`$("world").width == 2 * $("world").clientWidth && document.documentElement.scrollWidth <= 390`)
	b.await(`game.news.board.phase == "play"`)

	t.Log("a drag steers, and a second finger dashes")
	start := ann.sees(t, "the avatar", scene.Avatar, me, func(scene.Shape) bool { return true })
	way := math.Copysign(1, scene.Width/2-start.X)
	thumb := [2]float64{150 + 60*way, 600}
	b.touch(touchStart, [2]float64{150, 600})
	b.touch(touchMove, thumb)
	ann.sees(t, "it follow the drag", scene.Avatar, me, func(s scene.Shape) bool { return (s.X-start.X)*way > 20 })
	b.touch(touchStart, thumb, [2]float64{320, 500})
	b.await(`game.frame.entities.find(e => e.id == game.frame.own).Dash > 0`)
	b.touch(touchEnd)
	b.await(`$("stick").hidden`)

	t.Log("the chat opens over the tabs, and has a button to send")
	b.do(chromedp.Tap(chromedp.CSS("#talk")))
	b.await(`document.activeElement.id == "say" && document.elementFromPoint(195, 24).closest("#chat")`)
	b.do(chromedp.KeyEvent("hello"))
	b.await(`$("log").clientHeight > 200`)
	b.snap("chat")
	b.do(chromedp.Tap(chromedp.CSS("#send")))
	ann.hears(t, "hello")

	t.Log("a tap switches scene, and on its side the phone drags a body")
	b.press("game", "Circle")
	b.press("catalogue", "Physics")
	b.shows("question", "The match ends for everyone")
	b.do(chromedp.Tap(chromedp.CSS("#agree")), chromedp.Tap(chromedp.CSS("#close")), phone(760, 360))
	b.shows("hints", "Drag a body")
	var body scene.Shape
	poll.Until(t, "a body at rest", func() bool {
		before, _ := ann.find(scene.Box, 0)
		time.Sleep(300 * time.Millisecond)
		body, _ = ann.find(scene.Box, 0)
		return body.Y > 0 && math.Hypot(body.X-before.X, body.Y-before.Y) < 1
	})
	b.touch(touchStart, b.onScreen(body.X, body.Y))
	ann.sees(t, "the grip", scene.Grip, me, func(scene.Shape) bool { return true })
	b.touch(touchMove, b.onScreen(350, 60))
	ann.sees(t, "the body lifted", scene.Grip, me, func(s scene.Shape) bool { return s.Y < 120 })
	b.touch(touchEnd)
	poll.Until(t, "it let go", func() bool { _, held := ann.find(scene.Grip, me); return !held })

	t.Log("taps open the overlay and pick an entity")
	b.do(chromedp.Tap(chromedp.CSS("#inspect")))
	b.shows("pick", "Pick an entity")
	b.do(chromedp.Tap(chromedp.CSS("#pick")), chromedp.Tap(chromedp.CSS("#world")))
	b.shows("pick", "Stop watching")
}

func TestTheBrowsersOverlayShowsAndSpoilsTheLink(t *testing.T) {
	_, address := serve(t, "bounce", netcode.ServerOptions{})
	b := newTab(t, chromedp.Navigate(address+"?name=Bo&loss=lots"))
	b.shows("status", "loss=lots in the address makes no sense")
	b.do(chromedp.Navigate(address + "?name=Bo&lag=40ms&jitter=2&loss=0"))
	b.playing()

	t.Log("hidden, it asks for nothing")
	ask[bool](b, `!!(game.client.stats = function () { this.asked = true; return Object.getPrototypeOf(this).stats.call(this) })`)
	b.frames(300 * time.Millisecond)
	b.await(`!game.client.asked && !$("strip").checkVisibility()`)

	b.key(keyDown, "F3")
	b.shows("figures", "round trip")
	b.await(`game.client.asked && $("verdict").innerText && game.client.stats().roundTrip > 70`)
	b.click("#drop")
	b.await(`game.client.stats().timeline.some(s => s.fate == "dropped")`)
	b.click("#pick")
	b.click("#world")
	b.shows("pick", "Stop watching")
	b.click("#compare")
	b.await(`game.client.stats().watched.trails.every(trail => trail.length > 1)`)
	b.click("#drawings :last-child")
	b.click("#predict")
	b.click("#presets :last-child")
	b.await(`(s => s.drawing == "newest" && !s.predict && s.link.loss == 0.15)(game.client.settings)`)
	b.click("#drawings :first-child")
	b.await(`game.client.stats().badFrames.some(run => ["loss", "jitter"].includes(run.cause))`)
	b.click("#delay") // in the middle, which is a quarter of its range
	b.await(`game.client.settings.delay > 200 && game.client.settings.delay < 300`)

	b.click("#freeze")
	b.shows("footnote", "Point at a mark")
	frozen := ask[string](b, `$("figures").innerText`)
	b.click("#timeline")
	b.await(`/Snapshot #|Bad frames/.test($("footnote").innerText) && $("figures").innerText == %q`, frozen)
	b.click("#inspect")
	b.await(`!$("strip").checkVisibility() && !game.client.stats().watched.id`)
}

func TestABrowserKeepsItsSeatBehindATLSProxy(t *testing.T) {
	server, _ := serve(t, "hello", netcode.ServerOptions{Password: "sesame"})
	proxy := httptest.NewTLSServer(http.StripPrefix("/game", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Addr().String()})))
	t.Cleanup(proxy.Close)
	client, err := server.Join(netcode.ClientOptions{Name: "Ann"})
	must(t, err)
	ann := seated(t, client)

	b := newTab(t, chromedp.Navigate(strings.Replace(proxy.URL, "127.0.0.1", lanName, 1)+"/game/?name=Bo"))
	b.shows("status", "This game needs a password")
	b.shows("play", "Play")
	b.do(chromedp.KeyEvent("salami\r"))
	b.shows("status", "Wrong password")
	b.shows("play", "Try again")
	b.do(chromedp.KeyEvent("sesame\r")) // over the wrong one
	me := b.playing()
	b.await(`location.search == "?name=Bo" && $("plain").hidden && performance.getEntriesByType("resource").every(r => r.name.includes("/game/"))`)
	token := ask[string](b, `game.client.welcome.token`)

	t.Log("a reload resumes the seat")
	b.do(chromedp.Reload())
	if again := b.playing(); again != me || !b.holds(`game.client.welcome.resumed && game.client.welcome.token == %q`, token) {
		t.Fatalf("player %d came back as %d, or to another seat", me, again)
	}

	t.Log("so does the end of an outage")
	ask[bool](b, `!game.client.tune({link: {loss: 1}})`)
	b.shows("toast", "Reconnecting")
	ask[bool](b, `!game.client.tune({link: {loss: 0}})`)
	b.await(`game.frame.state == "playing" && game.client.welcome.token == %q && !$("toast").checkVisibility()`, token)
	reconnects := ask[int](b, `game.client.stats().totals.reconnects`)

	t.Log("a hidden tab lets go of the keys and stays, for longer than the host bears silence")
	start := ann.seesRest(t, me)
	b.key(keyDown, "ArrowLeft")
	ann.sees(t, "the avatar move", scene.Avatar, me, func(s scene.Shape) bool { return s.X < start.X })
	b.hide()
	for until := time.Now().Add(6 * time.Second); time.Now().Before(until); time.Sleep(100 * time.Millisecond) {
		if _, there := ann.find(scene.Avatar, me); !there {
			t.Fatal("the hidden tab's avatar left the world")
		}
	}
	now := ann.look().Time.Milliseconds()
	b.await(`game.frame.time < %d`, now-4000)
	ask[bool](b, `!!requestAnimationFrame(() => { document.title = game.frame.time })`)
	b.show()
	b.await(`+document.title`)
	if first := ask[float64](b, `+document.title`); first < float64(now-500) {
		t.Errorf("the first frame after the return shows %v ms, and Ann saw %v ms before it", first, now)
	}
	b.await(`game.client.stats().totals.reconnects == %d`, reconnects)
	start = ann.seesRest(t, me)
	b.key(keyDown, "ArrowRight") // against a left key that had stuck, this would do nothing
	ann.sees(t, "the avatar move again", scene.Avatar, me, func(s scene.Shape) bool { return s.X > start.X })

	t.Log("leaving the page takes the avatar out, and holds the seat")
	b.do(chromedp.Navigate("about:blank"))
	poll.Until(t, "the player away", func() bool {
		_, there := ann.find(scene.Avatar, me)
		member, _ := ann.Member(me)
		return !there && member.Away
	})
}

func TestTheBrowserSaysWhyItIsNotPlaying(t *testing.T) {
	server, address := serve(t, "hello", netcode.ServerOptions{MaxPlayers: 2})
	client, err := server.Join(netcode.ClientOptions{Name: "Ann"})
	must(t, err)
	ann, cy := seated(t, client), dial(t, server, "Cy")

	b := newTab(t, chromedp.Navigate(address+"?name=Bo&room=9"))
	b.shows("status", `The host has no room "9"`)
	b.do(chromedp.Navigate(address + "?name=Bo"))
	b.shows("status", "The game is full")
	b.shows("play", "Try again")

	must(t, cy.Close())
	poll.Until(t, "a free seat", func() bool { return server.Stats().Rooms[0].Players == 1 })
	b.click("#play")
	me := b.playing()
	poll.Until(t, "who picks the scene", func() bool {
		b.do(chromedp.KeyEvent("2")) // each time, for the answer fades
		return b.holds(`$("toast").checkVisibility() && $("toast").innerText == "Ann picks the scene"`)
	})
	must(t, ann.Send(scene.Kick{Player: me}))
	b.shows("status", "The host kicked you")

	b.click("#play")
	b.playing()
	must(t, server.Close())
	b.shows("status", "The host left")
}
