//go:build lab && linux

package lab_test

import (
	"path/filepath"
	"testing"
	"time"

	"example.com/hindsight/game/e2e/lab"
)

// BenchmarkRealQueue joins by UDP on a line that is narrow from the start. Without congestion
// control the round trip is over a second, and half of the frames starve.
func BenchmarkRealQueue(b *testing.B) {
	l := lab.New(b)
	server, player, _ := l.Pair(lab.Conditions{Delay: 20 * time.Millisecond, Bandwidth: 112_000, Queue: time.Second})
	host := server.Host(l.Game(), "-headless", "-scene", "physics", "-bots", "1")
	trace := filepath.Join(b.TempDir(), "trace")
	client := player.Start(l.Game(), "-join", host.Addr, "-headless", "-json", "-trace", trace)
	const settling, judged = 6 * 60, 8 * 60 // frames
	frames := awaitFrames(b, trace, settling+judged)
	l.Check(client.Stop())
	totals, err := client.Totals()
	l.Check(err)
	b.ReportMetric(100*float64(countStarved(frames[:settling]))/settling, "%starved-at-first")
	b.ReportMetric(100*float64(countStarved(frames[settling:]))/judged, "%starved")
	b.ReportMetric(float64(totals.Client.RoundTrip), "rtt-ms")
	b.ReportMetric(float64(totals.Client.Reconnects), "reconnects")
	b.ReportMetric(0, "ns/op")
}
