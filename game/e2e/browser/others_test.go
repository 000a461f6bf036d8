//go:build unix

package browser_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

var (
	cutFor = flag.Duration("cut", time.Second, "how long the tests of Firefox and WebKit cut the page off; 30s meets Firefox's back-off")
	webKit = flag.Bool("webkit", false, "also test WebKit, which needs WebKitWebDriver and a display")
)

type object = map[string]any

// driver works a browser other than Chromium.
type driver struct {
	open  func(url string)
	holds func(script string) bool // of a promise; false if that fails
	act   func(actions []object)   // in WebDriver's format
}

func TestThePagePlaysInFirefox(t *testing.T) {
	if testing.Short() {
		t.Skip("Firefox is slow to start")
	}
	playMainPath(t, startFirefox(t))
}

func TestThePagePlaysInWebKit(t *testing.T) {
	if !*webKit {
		t.Skip("give -webkit")
	}
	playMainPath(t, startWebKit(t))
}

// playMainPath joins, steers, chats, opens the overlay, and resumes the seat after a cut and after a reload.
func playMainPath(t *testing.T, d driver) {
	const enter, right, f3 = "\uE006", "\uE014", "\uE033" // WebDriver's names for keys
	await := func(condition string) {
		t.Helper()
		poll.Until(t, condition, func() bool { return d.holds(inPage("!!(" + condition + ")")) })
	}
	keys := func(text string, strokes ...string) {
		var actions []object
		for _, key := range text {
			for _, stroke := range strokes {
				actions = append(actions, object{"type": stroke, "value": string(key)})
			}
		}
		d.act([]object{{"type": "key", "id": "keyboard", "actions": actions}})
	}

	server, _ := serve(t, "hello", netcode.ServerOptions{})
	front := newFront(t, server)
	ann := dial(t, server, "Ann")
	d.open(front.URL)
	await(`!$("play").disabled && !$("name").focus()`)
	keys("bo"+enter, "keyDown", "keyUp")
	await(isPlaying)

	const me = 2
	start := ann.seesRest(t, me)
	keys(right, "keyDown")
	ann.sees(t, "it move", scene.Avatar, me, func(s scene.Shape) bool { return s.X > start.X+20 })
	keys(right, "keyUp")
	keys(enter+"hello"+enter+f3, "keyDown", "keyUp")
	ann.hears(t, "hello")
	await(`$("figures").innerText.includes("round trip") && $("world").getContext("2d").getImageData(0, 0, 200, 200).data.some(Boolean)`)

	front.cut("/")
	ann.says(t, "are you there")
	time.Sleep(*cutFor)
	front.mend()
	mended := time.Now()
	const resumed = isPlaying + ` && game.client.welcome.resumed && /are you there[^]*hello/.test($("log").textContent)`
	await(resumed)
	t.Logf("resumed %v after a cut of %v", time.Since(mended).Round(time.Millisecond), *cutFor)

	await(`window.old = true`)
	d.holds(`Promise.resolve(setTimeout(() => location.reload()))`)
	await(`!window.old && ` + resumed)
}

// launch starts a program, and ends it with its children after the test.
func launch(t *testing.T, program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), "HOME="+t.TempDir())
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, command.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
	})
}

// startFirefox drives Firefox by WebDriver BiDi, which it speaks with no driver program.
func startFirefox(t *testing.T) driver {
	program, profile := findProgram(t, "firefox-esr", "firefox"), t.TempDir()
	// What Firefox asks of other sites ends at this proxy. Loopback never goes through one.
	sink := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(sink.Close)
	var prefs []byte
	for name, value := range (object{
		"network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
		"network.proxy.http": `"127.0.0.1"`, "network.proxy.http_port": sink.Listener.Addr().(*net.TCPAddr).Port,
		"network.proxy.ssl": `"127.0.0.1"`, "network.proxy.ssl_port": sink.Listener.Addr().(*net.TCPAddr).Port,
		"network.dns.disabled": true, "network.connectivity-service.enabled": false, "network.captive-portal-service.enabled": false,
		"media.peerconnection.enabled": false, // WebRTC would gather on the machine's real interfaces
	}) {
		prefs = fmt.Appendf(prefs, "user_pref(%q, %v);\n", name, value)
	}
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), prefs, 0o600))
	launch(t, program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")

	var server struct {
		Port int `json:"ws_port"`
	}
	for deadline := time.Now().Add(4 * patience); server.Port == 0; time.Sleep(100 * time.Millisecond) {
		text, err := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		if (err != nil || json.Unmarshal(text, &server) != nil) && time.Now().After(deadline) {
			t.Fatalf("Firefox did not start: %v", err)
		}
	}
	conn, _, err := websocket.Dial(t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), nil) //nolint:bodyclose // Dial does
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })

	type reply struct {
		Type, Message string
		Result        struct {
			Context string
			Result  struct{ Value any }
		}
	}
	try := func(method string, params object) (r reply) {
		ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
		defer cancel()
		must(t, wsjson.Write(ctx, conn, object{"id": 1, "method": method, "params": params}))
		must(t, wsjson.Read(ctx, conn, &r)) // it is subscribed to no events, so the next message is the reply
		return r
	}
	do := func(method string, params object) reply {
		r := try(method, params)
		if r.Type != "success" {
			t.Fatalf("%s: %s", method, r.Message)
		}
		return r
	}
	do("session.new", object{"capabilities": object{}})
	tab := do("browsingContext.create", object{"type": "tab"}).Result.Context
	return driver{
		open: func(url string) {
			do("browsingContext.navigate", object{"context": tab, "url": url, "wait": "complete"})
		},
		holds: func(script string) bool {
			return try("script.evaluate", object{"expression": script, "target": object{"context": tab}, "awaitPromise": true}).Result.Result.Value == true
		},
		act: func(actions []object) { do("input.performActions", object{"context": tab, "actions": actions}) },
	}
}

// startWebKit drives WebKitGTK's MiniBrowser by classic WebDriver.
func startWebKit(t *testing.T) driver {
	program := findProgram(t, "WebKitWebDriver")
	free := httptest.NewServer(nil)
	free.Close()
	launch(t, program, "--host=127.0.0.1", fmt.Sprintf("--port=%d", free.Listener.Addr().(*net.TCPAddr).Port))

	post := func(path string, params object) (value any, err error) {
		body, err := json.Marshal(params)
		must(t, err)
		response, err := http.Post(free.URL+path, "application/json", bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		var reply struct{ Value any }
		if err = json.NewDecoder(response.Body).Decode(&reply); err == nil && response.StatusCode != http.StatusOK {
			t.Logf("%s: %v", path, reply.Value)
			err = fmt.Errorf("%s: %s", path, response.Status)
		}
		return reply.Value, err
	}
	var session string
	poll.Until(t, "a session", func() bool {
		value, err := post("/session", object{"capabilities": object{}})
		if err == nil {
			session = fmt.Sprint("/session/", value.(object)["sessionId"])
		}
		return err == nil
	})
	return driver{
		open: func(url string) { _, err := post(session+"/url", object{"url": url}); must(t, err) },
		holds: func(script string) bool {
			value, _ := post(session+"/execute/sync", object{"script": "return " + script, "args": []any{}})
			return value == true
		},
		act: func(actions []object) { _, err := post(session+"/actions", object{"actions": actions}); must(t, err) },
	}
}
