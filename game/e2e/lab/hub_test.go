//go:build lab && linux

package lab_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

var allHomes = flag.Bool("all-homes", false, "try every pair of routers by invitation, and not only the main ones")

// homeLine makes a round trip of 50 ms between two homes.
var homeLine = lab.Conditions{Delay: 12500 * time.Microsecond}

// town is an internet with a hub on it.
type town struct {
	*lab.Lab
	*lab.Internet
	t      testing.TB
	server *lab.Machine
	hub    *clitest.Process
}

func newTown(t testing.TB, hubArgs ...string) *town {
	l := lab.New(t)
	w := &town{Lab: l, Internet: l.Internet(), t: t}
	w.server = w.Server()
	w.startHub(hubArgs...)
	return w
}

func (w *town) startHub(args ...string) {
	w.hub = w.server.Start(w.Game(), append([]string{"-hub"}, args...)...)
	awaitLog(w.Lab, w.hub, "Hub on port")
}

// host starts a game on m, and returns the invitation from its /status.
func (w *town) host(m *lab.Machine, args ...string) (*clitest.Host, string) {
	host := m.Host(w.Game(), append([]string{"-headless", "-scene", "circle", "-entities", "20", "-via", w.server.Addr.String()}, args...)...)
	awaitLog(w.Lab, host.Process, "By invitation")
	return host, regexp.MustCompile(`By invitation: +game -join (\S+)`).FindStringSubmatch(host.Stderr())[1]
}

// join starts a desktop player, and waits until it has a seat.
func (w *town) join(m *lab.Machine, invitation string, args ...string) *clitest.Process {
	player := m.Start(w.Game(), append([]string{"-join", invitation, "-headless", "-json"}, args...)...)
	awaitLog(w.Lab, player, "msg=joined")
	return player
}

// invitedTotals are some of "client" in -json, and of the page's totals.
type invitedTotals struct {
	Transport, Path       string
	Snapshots, Reconnects int
	StarvedShare          float64 `json:"starved_share"`
}

// leave lets a player play for a moment longer, and returns its totals.
func (w *town) leave(player *clitest.Process) invitedTotals {
	time.Sleep(500 * time.Millisecond)
	w.Check(player.Stop())
	var report struct{ Client invitedTotals }
	w.Check(json.Unmarshal([]byte(player.Stdout()), &report))
	return report.Client
}

// homePair is the routers of a host and a player.
type homePair struct{ host, player lab.NAT }

func (p homePair) String() string { return fmt.Sprintf("%v host, %v player", p.host, p.player) }

func (p homePair) path() string {
	if p == (homePair{lab.Cone, lab.Cone}) {
		return "direct"
	}
	return "relay"
}

// homePairs returns the main pairs, or with -all-homes all nine.
func homePairs(main ...homePair) (pairs []homePair) {
	for host := range lab.NoUDP + 1 {
		for player := range lab.NoUDP + 1 {
			if pair := (homePair{host, player}); *allHomes || slices.Contains(main, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

func TestDesktopJoinsByInvitation(t *testing.T) {
	t.Parallel()
	for _, pair := range homePairs(homePair{lab.Cone, lab.Cone}, homePair{lab.Symmetric, lab.Cone}, homePair{lab.NoUDP, lab.NoUDP}) {
		t.Run(pair.String(), func(t *testing.T) {
			w := newTown(t)
			_, invitation := w.host(w.Home(pair.host, homeLine).Machine())
			m, began := w.Home(pair.player, homeLine).Machine(), time.Now()
			player := w.join(m, invitation)
			t.Logf("joined %v after the process started", time.Since(began).Round(10*time.Millisecond))
			if got := w.leave(player); got.Transport != "udp" || got.Path != pair.path() || got.Snapshots == 0 {
				t.Errorf("got %+v, want snapshots by udp, %s", got, pair.path())
			}
		})
	}
}

func TestPageJoinsByInvitation(t *testing.T) {
	t.Parallel()
	for _, pair := range homePairs(homePair{lab.Cone, lab.Cone}) {
		t.Run(pair.String(), func(t *testing.T) {
			w := newTown(t)
			_, invitation := w.host(w.Home(pair.host, homeLine).Machine(), "-listed")
			tab := w.Home(pair.player, homeLine).Machine().Chromium(chromedp.WindowSize(320, 300))
			w.Check(chromedp.Do(tab, chromedp.Navigate(invitation[:strings.LastIndex(invitation, "/")])))
			w.awaitPage(tab, `games.innerText.includes("0/64") && (games.firstChild.click(), true)`)
			w.awaitPage(tab, fmt.Sprintf(`location.href == %q && !play.disabled`, invitation))
			began := time.Now()
			w.awaitPage(tab, `play.click(), true`)
			w.awaitPage(tab, `hindsight.totals()?.snapshots > 0`)
			t.Logf("the first snapshot came %v after the click", time.Since(began).Round(10*time.Millisecond))
			w.awaitPage(tab, fmt.Sprintf(`(t => t.predictions > 30 && t.transport == "webrtc" && t.path == %q)(hindsight.totals())`, pair.path()))
		})
	}
}

// awaitPage waits until a JavaScript expression is true.
func (w *town) awaitPage(tab context.Context, condition string) {
	w.t.Helper()
	if !poll.Within(lab.Patience, func() bool {
		holds, _ := chromedp.Run(tab, chromedp.Evaluate[bool](condition)) // it throws until the page has loaded
		return holds
	}) {
		state, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.body.innerText + JSON.stringify(window.hindsight?.totals())`))
		w.t.Fatalf("gave up waiting for %s; the page: %s (%v)", condition, state, err)
	}
}

func TestNeighboursOnOneLANPlayDirectly(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	home := w.Home(lab.Symmetric, homeLine)
	_, invitation := w.host(home.Machine())
	if got := w.leave(w.join(home.Machine(), invitation)); got.Path != "direct" {
		t.Errorf("got %+v", got)
	}
}

func TestAFullRelayAndBlockedUDPAreNamed(t *testing.T) {
	t.Parallel()
	w := newTown(t, "-max-relayed", "1")
	_, invitation := w.host(w.Home(lab.Cone, homeLine).Machine())
	m := w.Home(lab.NoUDP, homeLine).Machine()
	w.join(m, invitation)
	second := m.Start(w.Game(), "-join", invitation, "-headless")
	awaitLog(w.Lab, second, regexp.QuoteMeta("UDP is blocked on your network, and the hub's relay is full"))
}

func TestAnInvitedPlayerOutlivesTheHubAndANewAddress(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	host, invitation := w.host(w.Home(lab.Cone, homeLine).Machine())
	home := w.Home(lab.Cone, homeLine)
	player := w.join(home.Machine(), invitation)

	w.Check(w.hub.Stop())
	awaitLog(w.Lab, host.Process, "Not registered at the hub")
	w.startHub()
	awaitLog(w.Lab, host.Process, "(?s)Not registered.*By invitation")

	home.Renumber()
	awaitLog(w.Lab, host.Process, "came back")
	if players, err := host.Players(); !slices.Equal(players, []int{1}) {
		t.Errorf("seats taken: %v (%v)", players, err)
	}
	if got := w.leave(player); got.Reconnects != 1 || got.Path != "direct" {
		t.Errorf("got %+v, want one reconnection, for the new address", got)
	}
}
