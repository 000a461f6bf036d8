package simtest

import (
	"fmt"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
)

// download keeps the line's queue full as TCP does, with a window that grows by a packet each
// round trip and shrinks by 30% at a loss. It counts the bits that arrive.
func (u *uplink) download(bits *int) {
	const size, roundTrip = 1150, 40 * time.Millisecond
	window, slowStart, sent, acked, recovered, ackedAt := 4.0, true, 0, 0, 0, u.Now()
	var send func()
	send = func() {
		for float64(sent-acked) < window {
			sent++
			number := sent
			u.line.Send(size, func() {
				*bits += 8 * size
				u.At(u.Now()+roundTrip, func() {
					switch {
					case number > acked+1 && number > recovered:
						window, slowStart, recovered = max(0.7*window, 2), false, sent
					case slowStart:
						window++
					default:
						window += 1 / window
					}
					acked, ackedAt = max(acked, number), u.Now()
					send()
				})
			})
		}
	}
	u.Loop(func(now time.Duration) (time.Duration, bool) {
		if now-ackedAt > 3*time.Second { // a time-out
			window, slowStart, acked, ackedAt = 1, true, sent, now
		}
		send()
		return now + time.Second, true
	})
}

// contest is a player and a download on one line.
type contest struct {
	kbits int
	queue time.Duration
	lead  int // seconds by which the player is first, or if negative the download
}

// run returns the share of the line that each gets. fair says that each has a third, or the
// player all that it needs.
func (c contest) run(t testing.TB) (player, download float64, fair bool) {
	u, downloaded, bandwidth := newUplink(t, 1, 1), 0, 1000*c.kbits
	u.sim.Set(link.Conditions{Bandwidth: bandwidth, Queue: c.queue})
	if c.lead < 0 {
		u.download(&downloaded)
		u.Advance(time.Duration(-c.lead) * time.Second)
	}
	u.join(t, 20*time.Millisecond)
	if c.lead > 0 {
		u.play(c.lead)
		u.download(&downloaded)
	}
	u.play(10)
	downloaded = 0
	const seconds, need = 40, 180_000
	bits, _, _ := u.play(seconds)
	fair = bits[0] >= min(bandwidth/3, need) && downloaded/seconds >= bandwidth/3
	return float64(bits[0]) / float64(bandwidth), float64(downloaded) / seconds / float64(bandwidth), fair
}

// contestedLines are kbit/s, and the queue in ms.
var contestedLines = [][2]int{
	{90, 600}, {112, 300}, {112, 1000}, {140, 1500}, {180, 1000}, {200, 200},
	{220, 3000}, {256, 1000}, {256, 2000}, {300, 700}, {400, 1000}, {1000, 500},
}

// Each line is tried with either side first. Small changes tip a contest, so one in twelve may be unfair.
func TestAPlayerAndADownloadMostlyKeepAThirdOfTheLineEach(t *testing.T) {
	long(t)
	unfair := 0
	for _, line := range contestedLines {
		for _, lead := range []int{6, -6} {
			c := contest{line[0], time.Duration(line[1]) * ms, lead}
			if player, download, fair := c.run(t); !fair {
				t.Logf("%v: the player gets %.2f of the line, and the download %.2f", c, player, download)
				unfair++
			}
		}
	}
	if unfair > 2 {
		t.Errorf("%d of %d contests were unfair", unfair, 2*len(contestedLines))
	}
}

// BenchmarkSharing counts the unfair contests on many lines, for 12 leads each. Give it -benchtime 1x.
func BenchmarkSharing(b *testing.B) {
	for _, line := range contestedLines {
		b.Run(fmt.Sprintf("%dkbit,%dms", line[0], line[1]), func(b *testing.B) {
			unfair, leastPlayer, leastDownload := 0.0, 1.0, 1.0
			for _, lead := range []int{4, 5, 6, 7, 8, 9, -4, -5, -6, -7, -8, -9} {
				player, download, fair := contest{line[0], time.Duration(line[1]) * time.Millisecond, lead}.run(b)
				if !fair {
					b.Logf("lead %d: %.2f, %.2f", lead, player, download)
				}
				unfair, leastPlayer, leastDownload = unfair+count(!fair), min(leastPlayer, player), min(leastDownload, download)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(unfair, "unfair")
			b.ReportMetric(leastPlayer, "least-player")
			b.ReportMetric(leastDownload, "least-download")
		})
	}
}
