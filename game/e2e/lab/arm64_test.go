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
