//go:build lab && linux

package lab_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

func TestJoinFallsBackToTheWebSocketAndSaysSo(t *testing.T) {
	t.Parallel()
	for _, password := range []string{"", "café au lait"} {
		t.Run(fmt.Sprintf("password %q", password), func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			server, player, link := l.Pair(lab.Conditions{NoUDP: true})
			server.Host(l.Game(), "-headless", "-entities", "20", "-password", password)
			trace := filepath.Join(t.TempDir(), "trace")
			client := player.Start(l.Game(), "-join", server.Addr.String(), "-password", password, "-headless", "-json", "-trace", trace)
			awaitLog(l, client, "UDP gets no answer: using the WebSocket")
			if !poll.Within(lab.Patience, func() bool { frames, _ := clitest.ReadTrace(trace); return len(frames) > 0 }) {
				t.Fatalf("no picture came:\n%s", client.Stderr())
			}
			l.Check(client.Stop())
			totals, err := client.Totals()
			l.Check(err)
			if up := link.Up.Counts(); totals.Client.Transport != "websocket" || up.UDPPackets == 0 {
				t.Errorf("the client played by %q, after %d packets by UDP", totals.Client.Transport, up.UDPPackets)
			}
		})
	}
}
