//go:build lab && linux

package lab_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

// awaitFrames returns the first n frames of a trace, once it has that many.
func awaitFrames(t testing.TB, trace string, n int) []clitest.Line {
	t.Helper()
	poll.Until(t, "frames", func() bool {
		text, _ := os.ReadFile(trace) // parsing it each time would take the client's CPU
		return bytes.Count(text, []byte("\n")) >= n
	})
	frames, err := clitest.ReadTrace(trace)
	if err != nil {
		t.Fatal(err)
	}
	return frames[:n]
}

func countStarved(frames []clitest.Line) (starved int) {
	for _, frame := range frames {
		if frame.Starved {
			starved++
		}
	}
	return starved
}

// It is not parallel, since other tests' browsers would starve its frames.
func TestDesktopClientIsSmoothUnderRealLoss(t *testing.T) {
	l := lab.New(t)
	server, player, link := l.Pair(farLink(0.1))
	host := server.Host(l.Game(), "-headless", "-scene", "circle", "-entities", "20")
	trace := filepath.Join(t.TempDir(), "trace")
	client := player.Start(l.Game(), "-join", host.Addr, "-headless", "-json", "-trace", trace)

	// Over TCP, or with no delay to draw in, about one frame in seven starves. The allowance
	// is for a busy machine, which starves some too.
	const settling, judged, allowed = 60, 600, 18 // frames
	if starved := countStarved(awaitFrames(t, trace, settling+judged)[settling:]); starved > allowed {
		t.Errorf("%d of %d frames starved", starved, judged)
	}
	l.Check(client.Stop())
	totals, err := client.Totals()
	l.Check(err)
	if down := link.Down.Counts(); down.Lost < down.Packets/20 || totals.Client.Dropped == 0 {
		t.Errorf("the link was too kind: %+v, and the client missed %d packets", down, totals.Client.Dropped)
	}
	t.Logf("%d of %d frames starved; down: %+v", totals.Client.StarvedFrames, totals.Client.Frames, link.Down.Counts())
}
