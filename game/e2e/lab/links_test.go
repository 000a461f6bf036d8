//go:build lab && linux

package lab_test

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/e2e/lab"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
	"example.com/hindsight/scenes/scene"
)

// These benchmarks print figures of docs/performance.md. Give them -benchtime 1x.

var playFor = flag.Duration("play", 30*time.Second, "how long a benchmark plays on each link")

// browsers start a page on a clean link, and return once it has its transport.
var browsers = []struct {
	name, transport string
	firefox         bool
}{{"Chromium,WebRTC", "webrtc", false}, {"Firefox,WebRTC", "webrtc", true}, {"Chromium,WebSocket", "websocket", false}}

// eachBrowser runs measure with a page that plays circle. Its set function changes the
// link, and keeps UDP blocked for a page that is to stay on the WebSocket.
func eachBrowser(b *testing.B, measure func(b *testing.B, page *watchedPage, link *lab.Link, set func(lab.Conditions))) {
	for _, browser := range browsers {
		b.Run(browser.name, func(b *testing.B) {
			l := lab.New(b)
			server, player, link := l.Pair(lab.Conditions{})
			set := func(c lab.Conditions) {
				c.NoUDP = c.NoUDP || browser.transport == "websocket"
				link.Set(c)
			}
			set(farLink(0))
			site := "http://" + server.Host(l.Game(), "-headless", "-scene", "circle").Addr
			if browser.firefox {
				site = serveSite(b, l, server)
			}
			page := watchBrowser(b, l, player, browser.firefox, site+"/?name=Ann")
			page.awaitTransport(browser.transport)
			time.Sleep(3 * time.Second) // the browser is still busy starting
			measure(b, page, link, set)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func reportPauses(b *testing.B, s stretch) {
	b.ReportMetric(float64(s.longestPause(snapshotsOf).Milliseconds()), "snapshot-pause-ms")
	b.ReportMetric(float64(s.longestPause(inputsOf).Milliseconds()), "input-pause-ms")
	b.ReportMetric(float64(s.grown(reconnectsOf)), "reconnects")
}

// BenchmarkLinks is the table of link by client: starved frames under real loss.
func BenchmarkLinks(b *testing.B) {
	for _, percent := range []int{0, 2, 10, 20} {
		conditions := farLink(float64(percent) / 100)
		b.Run(fmt.Sprint("loss=", percent), func(b *testing.B) {
			b.Run("desktop,UDP", func(b *testing.B) { measureDesktop(b, conditions) })
			eachBrowser(b, func(b *testing.B, page *watchedPage, link *lab.Link, set func(lab.Conditions)) {
				set(conditions)
				var before, after lab.Counts
				s := page.during(func() {
					before = link.Down.Counts()
					time.Sleep(*playFor)
					after = link.Down.Counts()
				})
				b.ReportMetric(100*s.starvedShare(), "%starved")
				b.ReportMetric(float64(s.grown(framesOf))/s.seconds(), "frames/s")
				b.ReportMetric(float64(s.grown(inputsOf))/s.seconds(), "inputs/s")
				b.ReportMetric(float64(after.Packets-before.Packets)/playFor.Seconds()/netcode.TickRate, "packets/snapshot")
				b.ReportMetric(float64(after.Bytes-before.Bytes)/playFor.Seconds()/1000, "kB/s")
				reportPauses(b, s)
				b.Log(s[len(s)-1].Transport, ": ", s[len(s)-1].Verdict)
			})
		})
	}
}

func measureDesktop(b *testing.B, conditions lab.Conditions) {
	l := lab.New(b)
	server, player, _ := l.Pair(conditions)
	host := server.Host(l.Game(), "-headless", "-scene", "circle")
	client := player.Start(l.Game(), "-join", host.Addr, "-headless", "-json", "-trace", filepath.Join(b.TempDir(), "trace"))
	time.Sleep(*playFor)
	l.Check(client.Stop())
	totals, err := client.Totals()
	l.Check(err)
	b.ReportMetric(100*float64(totals.Client.StarvedFrames)/float64(totals.Client.Frames), "%starved")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkEndurance judges chat and input as well as frames, in Chromium at 20% loss. A
// browser's SCTP resends everything, and a backlog there would show only after minutes.
func BenchmarkEndurance(b *testing.B) {
	l := lab.New(b)
	server, player, link := l.Pair(farLink(0))
	server.Host(l.Game(), "-headless", "-scene", "circle")
	page := watchChromium(b, l, player, playerPage(serveSite(b, l, server), `{"chat": "line"}`))
	page.until("a line of chat", func() bool { return page.last().Chats > 0 })
	link.Set(farLink(0.2))
	s := page.during(func() { time.Sleep(*playFor) })
	var lags []float64 // the last age at which each line was seen waiting
	for i, sample := range s[1:] {
		if sample.Chats > s[i].Chats {
			lags = append(lags, s[i].ChatLag+milliseconds(sample.Time-s[i].Time))
		}
	}
	if len(lags) == 0 || !s.allOn("webrtc") {
		b.Fatalf("no chat came back, or the page left WebRTC: %+v", page.last())
	}
	slices.Sort(lags)
	b.ReportMetric(100*s.starvedShare(), "%starved")
	b.ReportMetric(float64(s.grown(framesOf))/s.seconds(), "frames/s")
	b.ReportMetric(float64(s.grown(inputsOf))/s.seconds(), "inputs/s")
	b.ReportMetric(float64(s.grown(chatsOf)), "lines")
	b.ReportMetric(lags[len(lags)/2], "chat-median-ms")
	b.ReportMetric(max(lags[len(lags)-1], page.last().ChatLag), "chat-worst-ms")
	reportPauses(b, s)
	b.ReportMetric(0, "ns/op")
}

// BenchmarkOutages reports for how long snapshots and input pause when the link fails.
func BenchmarkOutages(b *testing.B) {
	noUDP := farLink(0)
	noUDP.NoUDP = true
	for _, outage := range []struct {
		name       string
		conditions lab.Conditions
		lasts      time.Duration
	}{{"0.5s", farLink(1), 500 * time.Millisecond}, {"2s", farLink(1), 2 * time.Second}, {"UDP", noUDP, 4 * time.Second}} {
		b.Run(outage.name, func(b *testing.B) {
			eachBrowser(b, func(b *testing.B, page *watchedPage, _ *lab.Link, set func(lab.Conditions)) {
				s := page.during(func() {
					for range 3 {
						set(outage.conditions)
						time.Sleep(outage.lasts)
						set(farLink(0))
						time.Sleep(5 * time.Second)
					}
				})
				reportPauses(b, s)
				b.Log("ended on ", s[len(s)-1].Transport)
			})
		})
	}
}

// crowd plays with Go clients on data channels, and says when all are on them.
var crowd = lab.NewFunc("crowd", func(args []string) error {
	count, _ := strconv.Atoi(args[1])
	var clients []*scene.Client
	for range count {
		client, err := netcode.Dial(scene.Game(), args[0], netcode.ClientOptions{Extension: rtc.New(rtc.Options{})})
		if err != nil {
			return err
		}
		if err := client.Wait(context.Background()); err != nil {
			return err
		}
		clients = append(clients, client)
	}
	for _, client := range clients {
		if !poll.Within(lab.Patience/2, func() bool { return client.Stats().Totals.Transport == "webrtc" }) {
			return fmt.Errorf("a client stayed on %s", client.Stats().Totals.Transport)
		}
	}
	log.Print("all on webrtc")
	select {}
})

// BenchmarkWebRTCCrowd reports the host's CPU with 64 players on data channels.
func BenchmarkWebRTCCrowd(b *testing.B) {
	l := lab.New(b)
	server, player, link := l.Pair(lab.Conditions{})
	host := server.Host(l.Game(), "-headless", "-scene", "circle")
	_, err := player.Call(crowd, "ws://"+netip.AddrPortFrom(server.Addr, netcode.DefaultPort).String()+"/ws", "64").Await("all on webrtc")
	l.Check(err)
	before, err := host.Metrics()
	l.Check(err)
	packets := link.Down.Counts()
	time.Sleep(*playFor)
	after, err := host.Metrics()
	l.Check(err)
	grown := func(series string) float64 { return after[series] - before[series] }
	snapshots := grown("hindsight_snapshot_packets_total")
	b.ReportMetric(100*grown("process_cpu_seconds_total")/playFor.Seconds(), "%core")
	b.ReportMetric(snapshots/playFor.Seconds()/64, "snapshots/s")
	b.ReportMetric(float64(link.Down.Counts().UDPPackets-packets.UDPPackets)/snapshots, "UDP-packets/snapshot")
	b.ReportMetric(after["process_resident_memory_bytes"]/1e6, "MB")
	b.ReportMetric(0, "ns/op")
}
