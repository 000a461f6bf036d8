//go:build unix && !server

package e2e_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
)

// desktop is a display of one test's own, with a config folder.
type desktop struct {
	t    *testing.T
	dir  string
	game clitest.Game
}

func newDesktop(t *testing.T) *desktop {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the window uses X11 on Linux alone")
	}
	for _, tool := range []string{"Xvfb", "xdotool"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip("a real window needs", tool)
		}
	}
	dir := t.TempDir()
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "800x560x24", "-fbdir", dir)
	out, err := xvfb.StdoutPipe()
	check(t, err)
	check(t, xvfb.Start())
	t.Cleanup(func() {
		_ = xvfb.Process.Signal(os.Interrupt)
		_ = xvfb.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	env := []string{"DISPLAY=:" + strings.TrimSpace(number), "XDG_CONFIG_HOME=" + dir, "XDG_CACHE_HOME=" + dir}
	return &desktop{t, dir, clitest.Game{Path: built.Path, Env: env}}
}

func (d *desktop) xdotool(args ...string) {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "xdotool", args...)
	cmd.Env = append(os.Environ(), d.game.Env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Fatalf("xdotool %v: %v\n%s", args, err, out)
	}
}

// focus does a window manager's job. The window must be on show.
func (d *desktop) focus() {
	d.t.Helper()
	d.xdotool("search", "--onlyvisible", "--name", "Hindsight", "windowfocus", "--sync")
}

// count returns how many of the screen's pixels have a colour. Xvfb keeps the
// screen in a file of the XWD format.
func (d *desktop) count(c assets.Color) int {
	d.t.Helper()
	screen, err := os.ReadFile(filepath.Join(d.dir, "Xvfb_screen0"))
	check(d.t, err)
	const colorsField, colorSize = 19 * 4, 12
	start := binary.BigEndian.Uint32(screen) + colorSize*binary.BigEndian.Uint32(screen[colorsField:])
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 2 } // blending rounds
	n := 0
	for pixel := screen[start:]; len(pixel) >= 4; pixel = pixel[4:] {
		if near(pixel[0], c.B) && near(pixel[1], c.G) && near(pixel[2], c.R) {
			n++
		}
	}
	return n
}

func TestRealKeysPlayTheGameInARealWindow(t *testing.T) {
	d, trace, theme := newDesktop(t), scratch(t, "trace"), assets.Theme()
	h := hostIn(t, d.game, "-scene", "hello", "-entities", "10", "-trace", trace)
	last := func(lines []clitest.Line) clitest.Entity { return own(lines[len(lines)-1]) }
	from := last(awaitTrace(t, trace, func(lines []clitest.Line) bool { return last(lines).Own }))
	poll.Until(d.t, "the avatar is drawn", func() bool { return d.count(theme.Players[0]) > 300 })
	d.focus()

	key, towards := "Right", 1.0 // the side with more room
	if from.X > 350 {
		key, towards = "a", -1
	}
	d.xdotool("keydown", key)
	awaitTrace(t, trace, func(lines []clitest.Line) bool { return (last(lines).X-from.X)*towards > 50 })
	d.xdotool("keyup", key)
	if to := last(awaitTrace(t, trace, atLeast(1))); math.Abs(to.Y-from.Y) > 0.1 {
		t.Errorf("the key %s took the avatar from %+v to %+v", key, from, to)
	}

	// Nothing but the overlay's snapshots on time has this colour.
	if n := d.count(theme.Good); n != 0 {
		t.Fatalf("%d pixels of the overlay show before F3", n)
	}
	d.xdotool("key", "F3")
	poll.Until(d.t, "F3 shows the overlay", func() bool { return d.count(theme.Good) > 50 })
	d.xdotool("key", "F3")
	poll.Until(d.t, "F3 hides it", func() bool { return d.count(theme.Good) == 0 })

	lit := d.count(theme.Accent)
	d.xdotool("key", "Return")
	poll.Until(d.t, "chat has the focus", func() bool { return d.count(theme.Accent) > lit+300 })
	d.xdotool("type", "wwww4")
	d.xdotool("key", "Return")
	poll.Until(d.t, "chat is closed", func() bool { return d.count(theme.Accent) < lit+300 })
	typed := len(awaitTrace(t, trace, atLeast(1)))
	if to := last(awaitTrace(t, trace, atLeast(typed+20))); !to.Own || math.Abs(to.Y-from.Y) > 0.1 {
		t.Errorf("typing moved the avatar or switched the scene: from %+v to %+v", from, to)
	}

	d.xdotool("key", "3")
	poll.Until(d.t, "/status names the new scene", func() bool {
		status, _ := h.Get("status")
		return strings.Contains(status, `"physics"`)
	})
	awaitTrace(t, trace, func(lines []clitest.Line) bool { return len(lines[len(lines)-1].Entities) >= 100 })
	check(t, h.Stop())
}

func TestAFailedJoinLeadsToTheMenuAndCanBeMendedThere(t *testing.T) {
	d, h := newDesktop(t), host(t, "-scene", "bounce", "-password", "sesame")
	recording := scratch(t, "match.rec")
	refused := func() *clitest.Process {
		p := startIn(t, d.game, "-join", h.Addr, "-name", "Ann", "-record", recording)
		poll.Until(d.t, "the menu shows the reason", func() bool { return d.count(assets.Theme().Bad) > 500 })
		return p
	}
	wantExit(t, startIn(t, d.game, "-join", h.Addr, "-duration", "1h"), 1, "password")

	p := refused()
	check(t, p.Signal(os.Interrupt))
	wantExit(t, p, 1, "password")
	poll.Until(d.t, "the window is gone", func() bool { return d.count(assets.Theme().Bad) == 0 })

	p = refused()
	d.focus()
	d.xdotool("type", "sesame")
	d.xdotool("key", "Return")
	check(t, h.AwaitPlayers(1))
	var settings []byte
	poll.Until(d.t, "the host is among the recent ones", func() bool {
		settings, _ = os.ReadFile(filepath.Join(d.dir, "hindsight", "settings.json"))
		return bytes.Contains(settings, []byte(h.Addr))
	})
	if !bytes.Contains(settings, []byte("Ann")) || bytes.Contains(settings, []byte("sesame")) {
		t.Errorf("the settings are %s", settings)
	}
	check(t, p.Stop())
	check(t, h.AwaitPlayers(0))

	replay := start(t, "-replay", recording, "-headless", "-json")
	wantExit(t, replay, 0, "^$")
	if all, err := replay.Totals(); err != nil || all.Client.Snapshots == 0 {
		t.Errorf("the game after the failed join was not recorded: %s (%v)", replay.Stdout(), err)
	}
}

func TestHostingFromTheMenuMendsATakenPort(t *testing.T) {
	d, h := newDesktop(t), host(t, "-scene", "bounce")
	p := startIn(t, d.game, "-host", "-listen", h.Addr, "-scene", "bounce", "-name", "Ann")
	poll.Until(d.t, "the menu shows the reason", func() bool { return d.count(assets.Theme().Bad) > 500 })
	check(t, h.Stop())

	d.focus()
	d.xdotool("key", "Return")
	poll.Until(d.t, "the scene is drawn", func() bool { return d.count(assets.Theme().Field) > 100_000 })
	check(t, p.Signal(os.Interrupt))
	wantExit(t, p, 0, "(?s)already in use.*joined")
}

func TestAPausedReplayShowsAWorldAtItsStart(t *testing.T) {
	d, h := newDesktop(t), host(t, "-scene", "bounce")
	recording, live, trace := scratch(t, "match.rec"), scratch(t, "live"), scratch(t, "trace")
	client := join(t, h.Addr, "-record", recording, "-trace", live)
	awaitTrace(t, live, atLeast(90))
	check(t, client.Stop())

	p := startIn(t, d.game, "-replay", recording, "-trace", trace)
	begun := func(lines []clitest.Line) bool { return lines[len(lines)-1].Time > lines[0].Time+500 }
	awaitTrace(t, trace, begun)
	d.focus()
	d.xdotool("key", "period") // a step pauses
	// Only frames with a world are traced.
	awaitTrace(t, trace, func(lines []clitest.Line) bool {
		d.xdotool("key", "Home")
		n := len(lines)
		return !begun(lines) && n > 10 && lines[n-10].Time == lines[n-1].Time
	})
	check(t, p.Stop())
}

func TestAWindowThatWasKilledGetsItsSeatBack(t *testing.T) {
	d, h := newDesktop(t), host(t, "-scene", "bounce")
	p := startIn(t, d.game, "-join", h.Addr, "-name", "Ann")
	poll.Until(t, "the token is kept", func() bool {
		tokens, _ := filepath.Glob(filepath.Join(d.dir, "hindsight", "seats", "*-0"))
		return len(tokens) > 0
	})
	check(t, p.Signal(os.Kill))
	p = startIn(t, d.game, "-join", h.Addr, "-name", "Ann")
	await(t, h.Process, `"came back".*name=Ann`)
	check(t, p.Stop())
	check(t, h.AwaitPlayers(0))
}

func TestARoundThatIsSavedFromTheMenuPlays(t *testing.T) {
	d, trace := newDesktop(t), scratch(t, "trace")
	h := hostIn(t, d.game, "-scene", "bounce", "-trace", trace)
	awaitTrace(t, trace, atLeast(90))
	d.focus()
	var saved []string
	poll.Until(t, "a saved round", func() bool {
		if saved, _ = filepath.Glob(filepath.Join(d.dir, "hindsight", "rounds", "* Bounce.rec")); len(saved) == 0 {
			d.xdotool("key", "--delay", "300", "Escape", "Down", "Down", "Return", "Escape")
		}
		return len(saved) > 0
	})
	check(t, h.Stop())
	replay := start(t, "-replay", saved[0], "-headless", "-json")
	wantExit(t, replay, 0, "^$")
	if all, err := replay.Totals(); err != nil || all.Client.Snapshots == 0 {
		t.Errorf("the totals are %s (%v)", replay.Stdout(), err)
	}
}
