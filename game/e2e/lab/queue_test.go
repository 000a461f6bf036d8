//go:build lab && linux

package lab_test

import (
	"path/filepath"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

func TestANarrowLineWithARealQueueGetsLessNotLater(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	server, player, link := l.Pair(lab.Conditions{Delay: 20 * time.Millisecond, Bandwidth: 112_000, Queue: time.Second})
	host := server.Host(l.Game(), "-headless", "-scene", "physics", "-bots", "1")
	trace := filepath.Join(t.TempDir(), "trace")
	client := player.Start(l.Game(), "-join", host.Addr, "-headless", "-json", "-trace", trace)
	time.Sleep(15 * time.Second)
	l.Check(client.Stop())
	totals, err := client.Totals()
	l.Check(err)

	// Without congestion control the round trip is over a second, and half of the frames starve.
	frames, _ := clitest.ReadTrace(trace)
	const settling = 6 * 60 // frames
	settled, starved := frames[min(settling, len(frames)):], 0
	for _, frame := range settled {
		if frame.Starved {
			starved++
		}
	}
	got := totals.Client
	t.Logf("%d of %d frames starved after the first %d; %+v; down: %+v", starved, len(settled), settling, got, link.Down.Counts())
	if len(settled) == 0 || starved > len(settled)/10 || got.RoundTrip > 300 || got.Withheld == 0 || got.Reconnects > 0 {
		t.Error("the picture was late or starved, or nothing was withheld")
	}
}
