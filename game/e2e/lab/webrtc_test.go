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

func TestPageIsSmoothUnderRealLossAndOutlivesBlockedUDP(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	server, player, link := l.Pair(farLink(0))
	host := server.Host(l.Game(), "-headless", "-scene", "circle", "-entities", "20")
	page := watchChromium(t, l, player, "http://"+host.Addr+"/")
	page.awaitTransport("webrtc")

	// A busy machine starves frames too, so this waits for one good stretch. TCP has none:
	// it would stall some fifteen times in each.
	link.Set(farLink(0.1))
	const samples = 50 // 2.5 s
	lossy, before := page.now(), link.Down.Counts()
	page.until("a smooth stretch", func() bool {
		for from := lossy; from+samples <= len(page.samples); from++ {
			s := stretch(page.samples[from : from+samples])
			if s.allOn("webrtc") && s.grown(framesOf) >= 30 && s.starvedShare() <= 0.02 && s.grown(inputsOf) >= 60 {
				return true
			}
		}
		return false
	})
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
	watchChromium(t, l, player, "https://game.test/game/", resolve).awaitTransport("webrtc")
}
