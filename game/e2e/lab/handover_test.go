//go:build lab && linux

package lab_test

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

// longestStandstill returns the longest time for which a trace's picture did not move, and the most that
// its time went back, from its line first on.
func longestStandstill(lines []clitest.Line) (pause, back time.Duration) {
	moved := lines[0]
	for _, line := range lines {
		pause = max(pause, time.Duration(line.Wall-moved.Wall)*time.Millisecond)
		if !line.Starved && line.Time != moved.Time {
			back, moved = max(back, time.Duration(moved.Time-line.Time)*time.Millisecond), line
		}
	}
	return pause, back
}

// Each player is in a home of their own. The first host stops, and the cable of the second is pulled.
func TestAGameBetweenHomesOutlivesTwoHosts(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	host, invitation := w.host(w.Home(lab.Cone, homeLine).Machine(), "-handover", "-bots", "2")
	annsHome, trace := w.Home(lab.Cone, homeLine), filepath.Join(t.TempDir(), "trace")
	ann := w.join(annsHome.Machine(), invitation, "-handover", "-name", "Ann")
	cat := w.join(w.Home(lab.Symmetric, homeLine).Machine(), invitation, "-name", "Cat", "-trace", trace)
	tab := w.Home(lab.Cone, homeLine).Machine().Chromium(chromedp.WindowSize(320, 300))
	w.Check(chromedp.Do(tab, chromedp.Navigate(invitation+"?name=Dan")))
	w.awaitPage(tab, `import("./main.js").then((main) => (window.main = main)), !!main.game`)
	succession := func(heir string, handovers int) {
		w.awaitPage(tab, fmt.Sprintf(`(s => s.heir == %q && s.handovers == %d)(main.game.client.succession)`, heir, handovers))
	}
	seen := 0
	report := func(what string) {
		time.Sleep(2 * time.Second)
		lines, err := clitest.ReadTrace(trace)
		w.Check(err)
		pause, back := longestStandstill(lines[max(seen, 60):])
		seen = len(lines) - 1
		t.Logf("%s: a relayed player saw a pause of %v, and time went back by %v", what, pause, back)
	}
	succession("Ann", 0)

	w.Check(host.Signal(syscall.SIGTERM))
	awaitLog(w.Lab, ann, "msg=\"hosting")
	succession("", 1)
	report("SIGTERM")
	bob := w.join(w.Home(lab.Cone, homeLine).Machine(), invitation, "-handover", "-name", "Bob") // by the first host's link
	succession("Bob", 1)

	annsHome.Link.Set(lab.Conditions{Loss: 1})
	awaitLog(w.Lab, bob, "msg=\"hosting")
	w.awaitPage(tab, `(c => c.succession.rewinds == 1 && c.seat.lost == 0)(main.game.client)`)
	report("a pulled cable")

	annsHome.Link.Set(homeLine)
	awaitLog(w.Lab, bob, `came back.*Ann`) // her host has yielded
	w.awaitPage(tab, `main.game.news.roster.members.filter((member) => !member.away).length == 6`)
	w.Check(cat.Stop())
}
