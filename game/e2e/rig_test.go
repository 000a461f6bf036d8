//go:build unix

package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 30 * time.Second

// built is the executable that these tests run.
var built clitest.Game

func TestMain(m *testing.M) {
	// These tests mostly wait for time-outs, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "4")
	dir, err := os.MkdirTemp("", "hindsight-test")
	if err == nil {
		built, err = clitest.Build(dir, "-ldflags", "-X example.com/hindsight/game/cli.release=v0-test")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	built.Env = []string{"XDG_CONFIG_HOME=" + dir}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withEnv(variable string) clitest.Game {
	return clitest.Game{Path: built.Path, Env: append(slices.Clone(built.Env), variable)}
}

// startIn starts a process that ends with the test.
func startIn(t *testing.T, game clitest.Game, args ...string) *clitest.Process {
	t.Helper()
	p, err := game.Start(t.Context(), args...)
	check(t, err)
	t.Cleanup(func() { p.Exit() })
	return p
}

func start(t *testing.T, args ...string) *clitest.Process {
	t.Helper()
	return startIn(t, built, args...)
}

func hostIn(t *testing.T, game clitest.Game, args ...string) *clitest.Host {
	t.Helper()
	h, err := game.Host(t.Context(), args...)
	check(t, err)
	t.Cleanup(func() { h.Exit() })
	return h
}

// host starts a dedicated server.
func host(t *testing.T, args ...string) *clitest.Host {
	t.Helper()
	return hostIn(t, built, append(args, "-headless")...)
}

// join starts a headless client.
func join(t *testing.T, address string, args ...string) *clitest.Process {
	t.Helper()
	return start(t, append([]string{"-join", address, "-headless"}, args...)...)
}

func await(t *testing.T, p *clitest.Process, pattern string) {
	t.Helper()
	_, err := p.Await(pattern)
	check(t, err)
}

// wantExit waits for a process to end by itself, with a status and a log.
func wantExit(t *testing.T, p *clitest.Process, status int, pattern string) {
	t.Helper()
	defer time.AfterFunc(patience, func() { _ = p.Kill() }).Stop()
	if got := p.Exit(); got != status || !regexp.MustCompile(pattern).MatchString(p.Stderr()) {
		t.Errorf("exit status %d, want %d and %q, in:\n%s", got, status, pattern, p.Stderr())
	}
	if n := strings.Count("\n"+p.Stderr(), "\ngame: "); status != 0 && n != 1 {
		t.Errorf("%d messages, want one, in:\n%s", n, p.Stderr())
	}
}

// totals stops a process with -json, and returns what it printed.
func totals(t *testing.T, p *clitest.Process) clitest.Totals {
	t.Helper()
	check(t, p.Stop())
	all, err := p.Totals()
	check(t, err)
	return all
}

func scratch(t *testing.T, name string) string { return filepath.Join(t.TempDir(), name) }

// awaitTrace waits until a growing trace satisfies enough, and returns it.
func awaitTrace(t *testing.T, path string, enough func([]clitest.Line) bool) []clitest.Line {
	t.Helper()
	var lines []clitest.Line
	var err error
	if !poll.Within(patience, func() bool {
		time.Sleep(200 * time.Millisecond) // reading a trace is not cheap
		lines, err = clitest.ReadTrace(path)
		return len(lines) > 0 && enough(lines)
	}) {
		t.Fatalf("gave up on %s at %d lines (%v)", filepath.Base(path), len(lines), err)
	}
	return lines
}

func atLeast(n int) func([]clitest.Line) bool {
	return func(lines []clitest.Line) bool { return len(lines) >= n }
}

func own(line clitest.Line) (avatar clitest.Entity) {
	if i := slices.IndexFunc(line.Entities, func(e clitest.Entity) bool { return e.Own }); i >= 0 {
		avatar = line.Entities[i]
	}
	return avatar
}

func needNoDisplay(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("/dev/fb0"); runtime.GOOS != "linux" || err == nil {
		t.Skip("this machine has a display that the test cannot take away")
	}
}
