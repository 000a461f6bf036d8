//go:build lab && linux

package lab_test

import (
	"path/filepath"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

func TestDesktopClientIsSmoothUnderRealLoss(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	server, player, link := l.Pair(lab.Conditions{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Reorder: true, Loss: 0.1})
	host := server.Host(l.Game(), "-headless", "-scene", "circle", "-entities", "20")
	trace := filepath.Join(t.TempDir(), "trace")
	client := player.Start(l.Game(), "-join", host.Addr, "-headless", "-json", "-trace", trace)

	// A busy machine starves frames too, so this waits for one good stretch. Over TCP, or
	// with no delay to draw in, about one frame in seven starves and none comes.
	const stretch, allowed = 300, 3 // frames
	smooth := func() bool {
		time.Sleep(500 * time.Millisecond) // reading a trace is not cheap
		frames, _ := clitest.ReadTrace(trace)
		starved := 0
		for _, frame := range frames[max(0, len(frames)-stretch):] {
			if frame.Starved {
				starved++
			}
		}
		return len(frames) >= stretch && starved <= allowed
	}
	if !poll.Within(lab.Patience, smooth) {
		t.Errorf("no %d frames in a row had at most %d starved ones", stretch, allowed)
	}
	l.Check(client.Stop())
	totals, err := client.Totals()
	l.Check(err)
	if down := link.Down.Counts(); down.Lost < down.Packets/20 || totals.Client.Dropped == 0 {
		t.Errorf("the link was too kind: %+v, and the client missed %d packets", down, totals.Client.Dropped)
	}
	t.Logf("%d of %d frames starved; down: %+v", totals.Client.StarvedFrames, totals.Client.Frames, link.Down.Counts())
}
