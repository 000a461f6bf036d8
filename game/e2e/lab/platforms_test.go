//go:build lab && linux

package lab_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

var platforms = flag.Bool("platforms", false, "run the arm64 and Windows builds; needs Debian's qemu-user, libc6-arm64-cross, wine and wine64")

// TestOtherPlatforms has each foreign build host and join this machine's, without a window.
// There is no password: under an emulator its key can take longer than a join may.
func TestOtherPlatforms(t *testing.T) {
	if !*platforms {
		t.Skip("give -platforms to run it")
	}
	const (
		qemu = "qemu-aarch64 -L /usr/aarch64-linux-gnu"
		wine = "env WINEDEBUG=-all wine"
	)
	for _, p := range []struct{ name, os, arch, tags, emulator string }{
		{"arm64-server", "linux", "arm64", "server", qemu},
		{"arm64-full", "linux", "arm64", "", qemu},
		{"windows-server", "windows", "amd64", "server", wine},
		{"windows-full", "windows", "amd64", "", wine},
	} {
		t.Run(p.name, func(t *testing.T) {
			l := lab.New(t)
			server, player, _ := l.Pair(lab.Conditions{})
			executable := buildExecutable(t, l, "../../..", p.tags, "GOOS="+p.os, "GOARCH="+p.arch)
			foreign := clitest.Game{Path: filepath.Join(t.TempDir(), "game")}
			l.Check(os.WriteFile(foreign.Path, fmt.Appendf(nil, "#!/bin/sh\nexec %s '%s' \"$@\"\n", p.emulator, executable.Path), 0o700))
			if p.emulator == wine {
				t.Setenv("WINEPREFIX", t.TempDir())
				// Wine's server makes the sockets, so all its programs stay on one machine.
				player.Start(clitest.Game{Path: "wineserver"}, "--foreground", "--persistent")
				t.Cleanup(func() { player.Run("wineserver", "--kill") })
				// Its services outlive the program that starts them, and must not hold a pipe of ours.
				player.Run("sh", "-c", "wineboot --init >/dev/null 2>&1")
			}
			version := player.Start(foreign, "-version")
			if version.Exit() != 0 {
				t.Fatalf("it does not start:\n%s", version.Stderr())
			}

			play := func(host *clitest.Host, m *lab.Machine, game clitest.Game) {
				wantBotPlays(t, m, game, "-join", host.Addr)
				wantBotPlays(t, m, game, "-join", host.URL)
				l.Check(host.Kill())
			}
			hostArgs := []string{"-headless", "-entities", "20"}
			play(server.Host(l.Game(), hostArgs...), player, foreign)
			play(player.Host(foreign, hostArgs...), server, l.Game())
		})
	}
}
