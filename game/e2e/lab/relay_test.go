//go:build lab && linux

package lab_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

var relayed = flag.Int("relayed", 200, "the bots of BenchmarkRelayCPU, at most 200")

// BenchmarkRelayUnderLoss plays for 30 s by a UDP relay, on a line that loses a tenth of
// its packets each way.
func BenchmarkRelayUnderLoss(b *testing.B) {
	w := newTown(b)
	_, invitation := w.host(w.Home(lab.Symmetric, homeLine).Machine(), "-entities", "100")
	home := w.Home(lab.Symmetric, lab.Conditions{Delay: homeLine.Delay, Loss: 0.1})
	player := w.join(home.Machine(), invitation)
	time.Sleep(30 * time.Second)
	got, down := w.leave(player), home.Link.Down.Counts()
	if got.Path != "relay" || down.UDPBytes < down.Bytes/2 {
		b.Fatalf("it did not play by a UDP relay: %+v, %+v", got, down)
	}
	b.ReportMetric(100*got.StarvedShare, "starved-%")
	b.ReportMetric(100*float64(down.Lost)/float64(down.Packets), "lost-%")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkRelayCPU measures a hub that relays bots, eight to a room of circle.
func BenchmarkRelayCPU(b *testing.B) {
	const seconds = 10
	players := *relayed
	w := newTown(b)
	// The kernel alone carries these lines, and a firewall rules out the direct path.
	hosting, playing := w.Server(), w.Server()
	hosting.Run("nft", fmt.Sprintf("add table ip wall { chain in { type filter hook input priority 0; ip saddr %v drop; }; }", playing.Addr))
	host, invitation := w.host(hosting, "-entities", "100", "-rooms", "25", "-max-players", "8", "-max-per-address", "256")
	w.join(playing, invitation, "-bots", fmt.Sprint(players))
	w.Check(host.AwaitPlayers(players))
	time.Sleep(2 * time.Second)

	hub := &clitest.Host{URL: fmt.Sprintf("http://%v:7777/", w.server.Addr), Client: w.server.HTTP()}
	read := func(h *clitest.Host) map[string]float64 {
		metrics, err := h.Metrics()
		w.Check(err)
		return metrics
	}
	hubBefore, hostBefore, began := read(hub), read(host), time.Now()
	time.Sleep(seconds * time.Second)
	hubAfter, hostAfter, took := read(hub), read(host), time.Since(began).Seconds()
	hubRate := func(name string) float64 { return (hubAfter[name] - hubBefore[name]) / took }
	hostRate := func(name string) float64 { return (hostAfter[name] - hostBefore[name]) / took }
	b.ReportMetric(hubAfter["hindsight_hub_relayed_players"], "relayed")
	b.ReportMetric(100*hubRate("process_cpu_seconds_total"), "hub-%core")
	b.ReportMetric(100*hostRate("process_cpu_seconds_total"), "host-%core")
	b.ReportMetric(hubAfter["process_resident_memory_bytes"]/1e6, "hub-MB")
	b.ReportMetric(hubRate("hindsight_hub_relayed_bytes_total")/1e3, "relayed-kB/s")
	b.ReportMetric(hubRate("hindsight_hub_dropped_packets_total"), "dropped/s")
	b.ReportMetric(hostRate("hindsight_snapshot_packets_total"), "snapshots/s")
	b.ReportMetric(hostRate("hindsight_snapshot_packets_lost_total"), "lost/s")
	b.ReportMetric(0, "ns/op")
}
