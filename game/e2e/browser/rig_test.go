package browser_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/scene"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 30 * time.Second

// lanName stands for loopback in the browser. Unlike 127.0.0.1 it is no secure
// context, just as a host on a LAN is none.
const lanName = "lan.test"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw: %s", what)
		}
	}
}

// serve hosts a scene, and returns the URL of its page.
func serve(t testing.TB, first string, options netcode.ServerOptions) (*session.Server, string) {
	t.Helper()
	options.Logger = slog.New(slog.DiscardHandler)
	server, err := session.Host(session.HostOptions{Listen: "127.0.0.1:0", Scenes: scenes.All(), Scene: first, Seed: 1, Server: options})
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return server, fmt.Sprintf("http://%s:%d/", lanName, server.Addr().Port())
}

// native is a Go player, who takes a frame whenever it is asked what it sees.
type native struct {
	*scene.Client
	session.News
	input scene.Input
}

func dial(t testing.TB, server *session.Server, name string) *native {
	t.Helper()
	client, err := session.Join(server.Addr().String(), netcode.ClientOptions{Name: name})
	must(t, err)
	return seated(t, client)
}

func seated(t testing.TB, client *scene.Client) *native {
	t.Helper()
	t.Cleanup(func() { _ = client.Close() })
	must(t, client.Wait(t.Context()))
	return &native{Client: client}
}

func (n *native) look() scene.Frame {
	frame := n.Frame()
	n.Read(frame)
	n.SetInput(n.input)
	return frame
}

func (n *native) find(kind scene.Kind, owner int) (scene.Shape, bool) {
	for _, entity := range n.look().Entities {
		if entity.State.Kind == kind && int(entity.State.Owner) == owner {
			return entity.State, true
		}
	}
	return scene.Shape{}, false
}

// sees waits until a player's shape is as wanted, and returns it.
func (n *native) sees(t testing.TB, what string, kind scene.Kind, owner int, wanted func(scene.Shape) bool) (shape scene.Shape) {
	t.Helper()
	eventually(t, what, func() (found bool) {
		shape, found = n.find(kind, owner)
		return found && wanted(shape)
	})
	return shape
}

// tab is a page in a Chromium of its own. An error on its console fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func newTab(t testing.TB, steps ...chromedp.Action[chromedp.Void]) *tab {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 && os.Getenv("CI") != "" {
		t.Fatal("chromium is not on PATH")
	} else if found < 0 {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[found]), chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.WindowSize(1000, 700),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("mute-audio", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP "+lanName+" 127.0.0.1, MAP * ~NOTFOUND"),
		// A hidden tab must sleep as it does for a player.
		chromedp.Flag("disable-background-timer-throttling", false),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	var reading sync.WaitGroup
	t.Cleanup(func() { cancel(); stop(); reading.Wait() })
	messages := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleError || message.IsException()) {
				t.Errorf("console: %v", message)
			}
		}
	})
	b := &tab{t, ctx}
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
	script := `import("./main.js").then(async ({game}, $ = id => document.getElementById(id)) => (` + fmt.Sprintf(expression, args...) + `))`
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return result
}

func (b *tab) holds(condition string, args ...any) bool {
	b.t.Helper()
	return ask[bool](b, "!!("+condition+")", args...)
}

func (b *tab) await(condition string, args ...any) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf(condition, args...), func() bool { return b.holds(condition, args...) })
}

// shows waits until an element is visible and has the text.
func (b *tab) shows(id, text string) {
	b.t.Helper()
	b.await(`$(%q).checkVisibility() && $(%[1]q).innerText.includes(%q)`, id, text)
}

// playing waits for a picture, and returns the player's number.
func (b *tab) playing() int {
	b.t.Helper()
	b.await(`game?.frame?.state == "playing" && game.news.member(game.frame.player) && $("world").checkVisibility()`)
	return ask[int](b, `game.frame.player`)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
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
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(false))
	b.t.Cleanup(cancel)
	(&tab{b.t, ctx}).show()
	b.await(`document.hidden`)
}

func (b *tab) show() {
	b.t.Helper()
	call(b, page.BringToFront, cdp.Empty{})
}
