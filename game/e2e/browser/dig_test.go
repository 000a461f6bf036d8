package browser_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/cli/clitest"
)

// A page whose step differed from the host's would be corrected at each cell that it digs.
func TestTheDigExamplesPagePredictsAsItsHostPlays(t *testing.T) {
	dig := clitest.Game{Path: filepath.Join(t.TempDir(), "dig")}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", dig.Path, "example.com/hindsight/netcode/examples/dig").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	host, err := dig.Start(t.Context(), "-headless", "-listen", "127.0.0.1:0", "-save", dig.Path+".save")
	must(t, err)
	address, err := host.Await(`hosting on \S+(:\d+)`)
	must(t, err)
	b := newTab(t, chromedp.Navigate("http://"+lanName+address[1]+"/?name=Bo"))
	b.await(`(window.client = (await import("./page.js")).client).totals().predictions > 60`)
	b.key(keyDown, "KeyC")
	b.shows("status", "a pick takes 3 ore")
	b.key(keyDown, "KeyX")
	b.key(keyDown, "ArrowDown")
	b.await(`/Blocks [1-9]/.test($("status").innerText)`)
	b.key(keyUp, "ArrowDown")
	b.key(keyDown, "ArrowLeft")
	before := ask[int](b, `client.totals().corrections`)
	b.await(`/Blocks (1[2-9]|[2-9]\d)/.test($("status").innerText)`)
	if corrections := ask[int](b, `client.totals().corrections`) - before; corrections > 6 {
		t.Errorf("%d corrections in digging a dozen cells", corrections)
	}
	b.snap("dig")
	must(t, host.Stop())
}
