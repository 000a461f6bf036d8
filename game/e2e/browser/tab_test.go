package browser_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
)

var screenshots = flag.String("screenshots", "", "save pictures of the page in this `folder`")

// chromium is the one browser that the tests share. The first that needs it starts it.
var chromium struct {
	ctx  context.Context
	stop func()
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

// findProgram returns the first of the names that is on PATH. With none it skips the test, or under CI fails it.
func findProgram(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not on PATH", names[0])
	}
	t.Skipf("%s is not on PATH", names[0])
	return ""
}

func startChromium(t testing.TB) {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findProgram(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.WindowSize(1000, 700),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("mute-audio", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP "+lanName+" 127.0.0.1, MAP * ~NOTFOUND"),
		// WebRTC would gather on the machine's real interfaces. The lab tests it, in a namespace.
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		// A hidden tab must sleep as it does for a player.
		chromedp.Flag("disable-background-timer-throttling", false),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	chromium.ctx, chromium.stop = ctx, func() { cancel(); stop() }
	must(t, chromedp.Do(ctx))
}

// tab is a page in a window of its own. An error on its console fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
	// offline allows the errors that the browser logs for requests that fail.
	offline atomic.Bool
}

func newTab(t testing.TB, steps ...chromedp.Action[chromedp.Void]) *tab {
	t.Helper()
	if chromium.ctx == nil {
		startChromium(t)
	}
	ctx, cancel := chromedp.NewContext(chromium.ctx)
	b := &tab{t: t, ctx: ctx}
	var reading sync.WaitGroup
	t.Cleanup(func() { cancel(); reading.Wait() })
	messages := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range messages {
			expected := b.offline.Load() && (message.Source == "network" || strings.HasPrefix(message.Text, "WebSocket"))
			// The start screen keeps asking for the list of rooms, also of a host that a test has closed.
			expected = expected || message.Source == "network" && strings.HasSuffix(message.URL, "/rooms")
			if err == nil && !expected && (message.Type == chromedp.ConsoleError || message.IsException()) {
				t.Errorf("console: %v", message)
			}
		}
	})
	b.do(steps...)
	return b
}

func phone(width, height int64) chromedp.Action[chromedp.Void] {
	return chromedp.EmulateViewport(width, height, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, command, params)
	must(b.t, err)
	return result
}

// ask evaluates an expression, in which game is that of main.js and $ finds an id.
func ask[T any](b *tab, expression string, args ...any) T {
	b.t.Helper()
	result, err := try[T](b, expression, args...)
	must(b.t, err)
	return result
}

func try[T any](b *tab, expression string, args ...any) (T, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](inPage(fmt.Sprintf(expression, args...)), chromedp.EvalAwaitPromise))
}

func inPage(expression string) string {
	return `(document.getElementById("game") ? import("./main.js") : Promise.resolve({})).then(async ({game}, $ = id => document.getElementById(id)) => (` + expression + `))`
}

func (b *tab) holds(condition string, args ...any) bool {
	b.t.Helper()
	return ask[bool](b, "!!("+condition+")", args...)
}

// await outlasts errors, since the page may be reloading.
func (b *tab) await(condition string, args ...any) {
	b.t.Helper()
	var err error
	defer func() {
		if err != nil {
			b.t.Log(err)
		}
	}()
	poll.Until(b.t, fmt.Sprintf(condition, args...), func() (holds bool) {
		holds, err = try[bool](b, "!!("+condition+")", args...)
		return holds
	})
}

// frames waits until the page has drawn for a while, and the host has had the time to answer.
func (b *tab) frames(d time.Duration) {
	b.t.Helper()
	b.await(`game.frame.time > %f`, ask[float64](b, `game.frame.time`)+float64(d.Milliseconds()))
}

// shows waits until an element is visible and has the text.
func (b *tab) shows(id, text string) {
	b.t.Helper()
	b.await(`$(%q).checkVisibility() && $(%[1]q).innerText.includes(%q)`, id, text)
}

const isPlaying = `game?.frame?.state == "playing" && game.news.member(game.frame.player) && $("game").matches(":not([hidden], [inert])")`

// playing waits for a picture, and returns the player's number.
func (b *tab) playing() int {
	b.t.Helper()
	b.await(isPlaying)
	return ask[int](b, `game.frame.player`)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press clicks or taps the button with a label, inside the element with an id.
func (b *tab) press(id, label string) {
	b.t.Helper()
	const find = `[...$(%q).querySelectorAll("button:enabled")].find(e => e.checkVisibility() && e.innerText.includes(%q))`
	b.await(find, id, label)
	at := ask[[2]float64](b, middleOf+"("+find+")", id, label)
	if b.holds(`navigator.maxTouchPoints`) {
		b.touch(touchStart, at)
		b.touch(touchEnd)
	} else {
		b.do(chromedp.MouseClickXY(at[0], at[1]))
	}
}

// snap saves a picture, if -screenshots asks for them.
func (b *tab) snap(name string) {
	b.t.Helper()
	if *screenshots != "" {
		time.Sleep(600 * time.Millisecond) // for the page's animations
		picture := call(b, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o600))
	}
}

// key presses or releases a key whose name is also its code.
func (b *tab) key(what input.DispatchKeyEventType, name string) {
	b.t.Helper()
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: what, Key: name, Code: name})
}

// touch gives the places of all fingers that are down, as x, y.
func (b *tab) touch(what input.DispatchTouchEventType, fingers ...[2]float64) {
	b.t.Helper()
	params := input.DispatchTouchEventParams{Type: what, TouchPoints: []*input.TouchPoint{}}
	for i, at := range fingers {
		params.TouchPoints = append(params.TouchPoints, &input.TouchPoint{X: at[0], Y: at[1], ID: new(float64(i))})
	}
	call(b, input.DispatchTouchEvent, params)
}

// onScreen returns where a place of the world is drawn.
func (b *tab) onScreen(x, y float64) [2]float64 {
	b.t.Helper()
	return ask[[2]float64](b, `(r => [r.x + %f * r.width / game.frame.setup.width, r.y + %f * r.height / game.frame.setup.height])($("world").getBoundingClientRect())`, x, y)
}

// hide puts another tab in front, until show.
func (b *tab) hide() {
	b.t.Helper()
	// A tab that the page opens lands in its window, as one that the player opens does.
	call(b, runtime.Evaluate, runtime.EvaluateParams{Expression: `void (window.cover = open("about:blank"))`, UserGesture: new(true)})
	b.await(`document.hidden`)
}

func (b *tab) show() {
	b.t.Helper()
	b.await(`!window.cover.close()`)
	call(b, page.BringToFront, cdp.Empty{})
}

const middleOf = `(e => (e.scrollIntoView({block: "nearest"}), (r => [r.x + r.width / 2, r.y + r.height / 2])(e.getBoundingClientRect())))`

// centre scrolls an element into view, and returns its middle.
func (b *tab) centre(selector string) [2]float64 {
	b.t.Helper()
	b.await(`document.querySelector(%q).checkVisibility()`, selector)
	return ask[[2]float64](b, middleOf+`(document.querySelector(%q))`, selector)
}

// doubleClick clicks one place twice, with a pause in which the page draws.
func (b *tab) doubleClick(selector string) {
	b.t.Helper()
	at := b.centre(selector)
	for count := range 2 {
		b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(count+1)))
		b.await(`await new Promise(requestAnimationFrame)`)
	}
}

// swipe drags one finger from a place by an offset.
func (b *tab) swipe(from [2]float64, dx, dy float64) {
	b.t.Helper()
	const steps = 6
	b.touch(touchStart, from)
	for step := 1.0; step <= steps; step++ {
		b.touch(touchMove, [2]float64{from[0] + dx*step/steps, from[1] + dy*step/steps})
	}
	b.touch(touchEnd)
}

// say types a line of chat and presses Enter.
func (b *tab) say(text string) {
	b.t.Helper()
	b.key(keyDown, "Enter")
	b.do(chromedp.KeyEvent(text + "\r"))
}

// logged waits until the chat's lines of speech are exactly these, oldest first.
func (b *tab) logged(lines ...string) {
	b.t.Helper()
	b.await(`[...$("log").querySelectorAll("p")].map(p => p.textContent).reverse().join("|") == %q`, strings.Join(lines, "|"))
}
