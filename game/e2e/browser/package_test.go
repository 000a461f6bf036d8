package browser_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
)

const (
	checkout = "../../.."
	// maxBundle bounds the npm package's main script, gzipped, in bytes.
	maxBundle = 33_000
)

// typedUse must pass tsc against the package's types, with an error where it expects one.
const typedUse = `import { type Frame, connect } from "hindsight-client";
import { invitation } from "hindsight-client/invitation";
connect("https://hub.test/7K3M-9XPD-4RTW", { dialer: invitation });
const client = connect("/ws", { name: "Ann", move(avatar, input) { avatar.Y += input.Down; } });
const frame: Frame = client.frame();
export const sum: number = frame.entities[0].X + client.stats().roundTrip;
// @ts-expect-error: a name is text
connect("/ws", { name: 1 });
// @ts-expect-error: there is no such state
frame.state = "paused";
`

func TestPongPlaysOnThePackedClientAndOnTheServedOne(t *testing.T) {
	project := installPackage(t)
	dist := filepath.Join(project, "node_modules/hindsight-client/dist")

	must(t, os.WriteFile(filepath.Join(project, "use.mts"), []byte(typedUse), 0o600))
	runIn(t, project, webTool(t, "tsc"), "--strict", "--noEmit", "--module", "nodenext", "use.mts")
	runIn(t, project, "node", "--input-type=module", "--eval",
		`import { connect } from "hindsight-client"; import { invitation } from "hindsight-client/invitation"`)
	if size := gzippedSize(t, filepath.Join(dist, "index.js")); size > maxBundle {
		t.Errorf("the client is %d bytes gzipped, over %d", size, maxBundle)
	}

	pong := startPong(t)
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(pong))
	routes.Handle("/hindsight/", http.StripPrefix("/hindsight", http.FileServer(http.Dir(dist))))
	withPackage := httptest.NewServer(routes)
	t.Cleanup(withPackage.Close)

	holds := func(b *tab, condition string) {
		t.Helper()
		poll.Until(t, condition, func() bool {
			ok, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!!("+condition+")")) // it fails until the page has loaded
			return ok
		})
	}
	open := func(address string) *tab {
		b := newTab(t, chromedp.Navigate(strings.Replace(address, "127.0.0.1", lanName, 1)+"/js.html"))
		holds(b, `client.totals().frames`)
		return b
	}
	painted := func(x, y int, rgb string) string {
		return fmt.Sprintf(`court.getContext("2d").getImageData(%d, %d, 1, 1).data.join() == "%s,255"`, x, y, rgb)
	}
	const gold, white = "255,215,0", "255,255,255"

	left := open(withPackage.URL)
	holds(left, painted(40, 270, gold))
	left.key(keyDown, "ArrowDown")
	holds(left, painted(40, 535, gold))
	holds(left, `client.totals().predictions > 0`)

	right := open(pong.String())
	holds(right, painted(920, 270, gold)+" && "+painted(40, 535, white))

	t.Log("the left paddle is out of the way, so a point is scored and drawn")
	holds(left, `(pen => pen.fillText = text => window.scored ||= /^\d+ +\d+$/.test(text) && /[1-9]/.test(text))(court.getContext("2d")) && window.scored`)
}

// installPackage packs a copy of the client, and returns a new project that has installed it.
func installPackage(t *testing.T) (project string) {
	npm, copied, project := findProgram(t, "npm"), t.TempDir(), t.TempDir()
	tools := filepath.Dir(filepath.Dir(webTool(t, "esbuild")))
	for _, folder := range []string{"web/net", "npm"} {
		must(t, os.CopyFS(filepath.Join(copied, folder), os.DirFS(filepath.Join(checkout, "assets", folder))))
	}
	must(t, os.RemoveAll(filepath.Join(copied, "npm/dist")))
	must(t, os.Mkdir(filepath.Join(copied, "webtest"), 0o700))
	must(t, os.Symlink(tools, filepath.Join(copied, "webtest/node_modules")))
	for _, name := range []string{"webtest/package.json", "webtest/tsconfig.json"} {
		text, err := os.ReadFile(filepath.Join(checkout, "assets", name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(copied, name), text, 0o600))
	}
	packed := runIn(t, project, npm, "pack", "--offline", "--silent", filepath.Join(copied, "npm"))
	runIn(t, project, npm, "install", "--offline", "--no-audit", "--prefix", ".", "./"+packed)
	return project
}

// webTool returns a program that "npm ci --prefix assets/webtest" installs.
func webTool(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join(checkout, "assets/webtest/node_modules/.bin", name))
	must(t, err)
	return findProgram(t, path)
}

// runIn runs a program in a folder, and returns its output.
func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func gzippedSize(t *testing.T, path string) int {
	text, err := os.ReadFile(path)
	must(t, err)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(text) // a Buffer does not fail
	must(t, zipper.Close())
	return zipped.Len()
}

// startPong builds and runs the example as a headless host, and returns its URL.
func startPong(t *testing.T) *url.URL {
	source, program := filepath.Join(checkout, "netcode/examples/pong"), filepath.Join(t.TempDir(), "pong.exe") // Windows needs the suffix
	runIn(t, source, "go", "build", "-o", program)
	t.Chdir(source)                                       // it serves the folder web
	ctx, kill := context.WithCancel(context.Background()) // t's own would end it before the tabs close
	t.Cleanup(kill)
	// Pong takes a free UDP port, and exits if TCP's of that number is in use.
	for range 16 {
		host, err := clitest.Game{Path: program}.Start(ctx, "-headless", "-listen", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { kill(); host.Exit() })
		said, err := host.Await(`hosting on (\S+)\n`)
		must(t, err)
		address, taken := &url.URL{Scheme: "http", Host: said[1]}, false
		poll.Until(t, "Pong's page", func() bool {
			if taken = strings.Contains(host.Stderr(), "listen tcp"); taken {
				return true
			}
			response, err := http.Get(address.String() + "/js.html") //nolint:noctx // loopback answers or refuses at once
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
		if !taken {
			return address
		}
		t.Log(host.Stderr())
	}
	t.Fatal("Pong found no port that is free for both UDP and TCP")
	return nil
}
