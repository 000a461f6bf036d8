//go:build lab && linux

package lab_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/e2e/lab"
)

// farLink is the link on which the figures of docs/performance.md are measured.
func farLink(loss float64) lab.Conditions {
	return lab.Conditions{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Reorder: true, Loss: loss}
}

// It is not parallel, since other tests' browsers would starve its frames.
func TestPageIsSmoothUnderRealLossAndOutlivesBlockedUDP(t *testing.T) {
	l := lab.New(t)
	server, player, link := l.Pair(farLink(0))
	host := server.Host(l.Game(), "-headless", "-scene", "circle", "-entities", "20")
	page := watchChromium(t, l, player, "http://"+host.Addr+"/?name=Ann")
	page.awaitTransport("webrtc")
	page.until("the browser to finish starting", func() bool { return page.last().Snapshots > 180 })

	// TCP would starve one frame in six. The allowance is for a busy machine, which starves some too.
	link.Set(farLink(0.1))
	from, before := page.now(), link.Down.Counts()
	page.until("600 snapshots", func() bool { return stretch(page.samples[from:]).grown(snapshotsOf) >= 600 })
	if s := stretch(page.samples[from:]); !s.allOn("webrtc") || s.starvedShare() > 0.05 || s.grown(inputsOf) < 300 {
		t.Errorf("%.1f%% of the frames starved, from %+v to %+v", 100*s.starvedShare(), s[0], page.last())
	}
	if down := link.Down.Counts(); down.Lost == before.Lost || down.UDPBytes-before.UDPBytes < (down.Bytes-before.Bytes)/2 {
		t.Errorf("the link went from %+v to %+v: it lost nothing, or carried mostly TCP", before, down)
	}

	link.Set(lab.Conditions{NoUDP: true})
	page.awaitTransport("websocket")
	blocked := page.now()
	page.until("input by WebSocket", func() bool { return stretch(page.samples[blocked:]).grown(inputsOf) > 10 })
	link.Set(lab.Conditions{})
	page.awaitTransport("webrtc")
	if players, err := host.Players(); !slices.Equal(players, []int{1}) {
		t.Errorf("seats taken: %v (%v)", players, err)
	}
}

// The page knows the host by a name, and that leads to a router which forwards two ports.
func TestPageGetsDatagramsBehindATLSProxyAndARouter(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	internet := l.Internet()
	home := internet.Home(lab.Cone, lab.Conditions{})
	server := home.Machine()
	home.Forward(443, server)
	home.Forward(7777, server)
	server.Host(l.Game(), "-headless", "-scene", "circle", "-entities", "20")
	serveOn(t, l, server, ":443", http.StripPrefix("/game", proxyTo(server))).StartTLS()
	player := internet.Home(lab.Symmetric, lab.Conditions{}).Machine()
	// Chromium looks up the name in a candidate with a final dot.
	resolve := chromedp.Flag("host-resolver-rules", "MAP game.test* "+home.Router.Addr.String())
	watchChromium(t, l, player, "https://game.test/game/?name=Ann", resolve).awaitTransport("webrtc")
}

func TestChromiumGetsWebRTCFromAHostOnALowPort(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	server, player, _ := l.Pair(lab.Conditions{})
	awaitLog(l, server.Start(l.Game(), "-host", "-headless", "-entities", "20", "-listen", ":80"), "http://")
	watchChromium(t, l, player, "http://"+server.Addr.String()+"/?name=Ann").awaitTransport("webrtc")
}
