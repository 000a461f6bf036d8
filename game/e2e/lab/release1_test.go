//go:build lab && linux

package lab_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

const release1Commit = "d8a936ac7d3a848a6a95547a3fed5aa7a064be64"

// buildRelease1 builds the release's server from git's history, or skips the test.
func buildRelease1(t *testing.T, l *lab.Lab) clitest.Game {
	t.Helper()
	dir := t.TempDir()
	source := filepath.Join(dir, "source.tar")
	if out, err := exec.Command("git", "-C", "../../..", "archive", "-o", source, release1Commit).CombinedOutput(); err != nil {
		t.Skipf("this checkout's history lacks release 1, as a shallow clone's does: %v: %s", err, out)
	}
	l.Check(exec.Command("tar", "-xf", source, "-C", dir).Run())
	return buildExecutable(t, l, dir, "server")
}

// buildExecutable builds the checkout in dir, with build tags and variables for the go tool.
func buildExecutable(t *testing.T, l *lab.Lab, dir, tags string, env ...string) clitest.Game {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game")
	build := exec.Command("go", "build", "-tags", tags, "-o", path, ".")
	build.Dir, build.Stderr, build.Env = dir, os.Stderr, append(os.Environ(), append(env, "CGO_ENABLED=0")...)
	l.Check(lab.Outside(build.Run))
	return clitest.Game{Path: path}
}

// wantBotPlays starts a bot, and waits until the host has answered a second of its inputs.
func wantBotPlays(t *testing.T, m *lab.Machine, game clitest.Game, args ...string) {
	t.Helper()
	var outcome string
	// A busy machine may need longer than the first run to get that far.
	for length := 3 * time.Second; length < lab.Patience; length *= 2 {
		bot := m.Start(game, append([]string{"-headless", "-bots", "1", "-json", "-duration", length.String()}, args...)...)
		totals, err := bot.Totals()
		if c := totals.Client; bot.Exit() == 0 && c.Snapshots >= 60 && c.Predictions >= 60 && c.Reconnects == 0 {
			return
		}
		outcome = fmt.Sprint(bot.Stdout(), bot.Stderr(), err)
	}
	t.Errorf("the bot did not get to play: %s", outcome)
}

func TestRelease1AndThisCheckoutJoinEachOther(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	builds := map[string]clitest.Game{"old": buildRelease1(t, l), "new": l.Game()}
	for hosting, joining := range map[string]string{"old": "new", "new": "old"} {
		for _, password := range []string{"", "café au lait"} {
			t.Run(fmt.Sprintf("%s joins %s, password %q", joining, hosting, password), func(t *testing.T) {
				t.Parallel()
				server, player, link := lab.New(t).Pair(lab.Conditions{Delay: 10 * time.Millisecond})
				host := server.Host(builds[hosting], "-headless", "-entities", "20", "-password", password)
				wantBotPlays(t, player, builds[joining], "-join", host.Addr, "-password", password)
				if up := link.Up.Counts(); up.UDPPackets < 60 {
					t.Errorf("that game did not use UDP: %+v", up)
				}
				link.Set(lab.Conditions{Delay: 10 * time.Millisecond, NoUDP: true})
				wantBotPlays(t, player, builds[joining], "-join", "ws://"+host.Addr+"/ws", "-password", password)
			})
		}
	}
}
