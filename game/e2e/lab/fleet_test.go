//go:build lab && linux

package lab_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

// The hosts are at one hub and the players come by the other, whose relay they need.
func TestPlayersOfAPoolAreRelayedAcrossHubs(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	w := &town{Lab: l, Internet: l.Internet(), t: t}
	game := w.Game()
	game.Env = append(slices.Clone(game.Env), "HINDSIGHT_POOL_KEY=a key for the tests alone")
	hostsHub, playersHub := w.Server(), w.Server()
	awaitLog(l, hostsHub.Start(clitest.Game{Path: "/usr/sbin/nats-server"}), "Server is ready")
	for _, m := range []*lab.Machine{hostsHub, playersHub} {
		awaitLog(l, m.Start(game, "-hub", "-nats", hostsHub.Addr.String()), "connected to NATS")
	}
	startHost := func(region string) *clitest.Host {
		host := w.Home(lab.Cone, homeLine).Machine().Host(game, "-headless", "-scene", "hello", "-entities", "20",
			"-via", hostsHub.Addr.String(), "-pool", "-region", region, "-private-rooms", "1", "-drain", "1m")
		awaitLog(l, host.Process, "By invitation")
		return host
	}
	first, second := startHost("eu"), startHost("us")
	front := fmt.Sprintf("http://%v:7777/", playersHub.Addr)

	desktop := w.join(w.Home(lab.Symmetric, homeLine).Machine(), front+"play?region=us")
	w.Check(second.AwaitPlayers(1))

	t.Log("a spectator gets a seat at the host that it watches, though it would prefer the other")
	tab := w.Home(lab.NoUDP, homeLine).Machine().Chromium(chromedp.WindowSize(800, 700))
	w.Check(chromedp.Do(tab, chromedp.Navigate(front+"play?name=Di&region=eu#watch=1")))
	w.awaitPage(tab, `sit.checkVisibility() && (sit.click(), true)`)
	w.Check(second.AwaitPlayers(2))
	w.awaitPage(tab, `sit.hidden && (leave.click(), true)`)
	w.Check(second.AwaitPlayers(1))
	if got := w.leave(desktop); got.Path != "relay" || got.Snapshots == 0 {
		t.Errorf("the desktop has %+v", got)
	}

	w.Check(chromedp.Do(tab, chromedp.Navigate(front+"?region=eu")))
	w.awaitPage(tab, `!pool.hidden && (pool.requestSubmit(), true)`)
	w.awaitPage(tab, `location.pathname == "/play" && !play.disabled && (play.click(), true)`)
	w.awaitPage(tab, `(t => t.snapshots > 10 && t.path == "relay")(hindsight.totals())`)
	w.Check(first.AwaitPlayers(1))

	t.Log("a reload resumes at the same host")
	w.Check(chromedp.Do(tab, chromedp.Reload()))
	awaitLog(l, first.Process, "came back")
	w.awaitPage(tab, `hindsight.totals().snapshots > 10`)

	t.Log("a drain moves the player")
	w.Check(first.Signal(syscall.SIGTERM))
	w.Check(second.AwaitPlayers(1))
	w.awaitPage(tab, `hindsight.totals().reconnects == 1 && document.body.innerText.includes("joined anew")`)

	t.Log("the page opens a private room")
	w.awaitPage(tab, `leave.click(), true`)
	w.awaitPage(tab, `(b => b.checkVisibility() && (b.click(), true))(document.getElementById("new-room"))`)
	w.awaitPage(tab, `link.value.includes("/play#room=") && hindsight.totals().snapshots > 10`)
}
