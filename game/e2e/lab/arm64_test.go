//go:build lab && linux

package lab_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

var arm64 = flag.Bool("arm64", false, "run the arm64 builds; needs Debian's qemu-user and libc6-arm64-cross")

// TestArm64 has each arm64 build host and join this machine's, without a window. There is
// no password: under the emulator its key can take longer than a join may.
func TestArm64(t *testing.T) {
	if !*arm64 {
		t.Skip("give -arm64 to run it")
	}
	for name, tags := range map[string]string{"server": "server", "full": ""} {
		t.Run(name, func(t *testing.T) {
			l := lab.New(t)
			server, player, _ := l.Pair(lab.Conditions{})
			executable := buildExecutable(t, l, "../../..", tags, "GOARCH=arm64")
			emulated := clitest.Game{Path: filepath.Join(t.TempDir(), "game")}
			script := fmt.Appendf(nil, "#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu '%s' \"$@\"\n", executable.Path)
			l.Check(os.WriteFile(emulated.Path, script, 0o700))

			play := func(host *clitest.Host, m *lab.Machine, game clitest.Game) {
				wantBotPlays(t, m, game, "-join", host.Addr)
				wantBotPlays(t, m, game, "-join", host.URL)
				l.Check(host.Kill())
			}
			play(server.Host(l.Game(), "-headless", "-entities", "20"), player, emulated)
			play(player.Host(emulated, "-headless", "-entities", "20"), server, l.Game())
		})
	}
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
