//go:build lab && linux

package lab_test

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/e2e/lab"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

var joins = flag.Int("joins", 15, "how many joins BenchmarkJoin times on each link")

// joiner joins a host again and again, and logs the ms from each dial to its first frame.
var joiner = lab.NewFunc("joiner", func(args []string) error {
	count, _ := strconv.Atoi(args[1])
	for i := range count {
		began := time.Now()
		client, err := netcode.Dial(scene.Game(), args[0], netcode.ClientOptions{})
		if err != nil {
			return err
		}
		poll.Within(lab.Patience, func() bool { return client.Frame().State == netcode.Playing || client.Err() != nil })
		log.Printf("join %d: %d ms by %q", i, time.Since(began).Milliseconds(), client.Stats().Totals.Transport)
		_ = client.Close() // a failure shows as a join by no transport
	}
	return nil
})

// joinTimes are the outcomes of the joins on one link.
type joinTimes struct {
	ms               []float64
	fellBack, failed int
}

func (j *joinTimes) add(ms float64, transport string) {
	switch transport {
	case "":
		j.failed++
	case "websocket":
		j.fellBack++
	}
	j.ms = append(j.ms, ms)
}

func (j *joinTimes) report(b *testing.B) {
	slices.Sort(j.ms)
	b.ReportMetric(j.ms[len(j.ms)/2], "median-ms")
	b.ReportMetric(j.ms[len(j.ms)-1], "worst-ms")
	b.ReportMetric(float64(j.fellBack), "on-websocket")
	b.ReportMetric(float64(j.failed), "failed")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkJoin is the time from dialling to the first frame. A page has loaded before.
func BenchmarkJoin(b *testing.B) {
	noUDP := farLink(0)
	noUDP.NoUDP = true
	for _, client := range []string{"desktop", "Chromium", "Firefox"} {
		b.Run(client, func(b *testing.B) {
			l := lab.New(b)
			server, player, link := l.Pair(farLink(0))
			host := server.Host(l.Game(), "-headless", "-scene", "circle")
			measure := func() joinTimes { return joinByDesktop(l, player, host.Addr) }
			if client != "desktop" {
				page := watchBrowser(b, l, player, client == "Firefox", playerPage(serveSite(b, l, server), `{"rejoin": true}`))
				page.until("the browser to finish starting", func() bool { return page.last().Joins > 1 })
				measure = page.joins
			}
			for _, c := range []lab.Conditions{farLink(0), farLink(0.1), farLink(0.2), noUDP} {
				name := fmt.Sprint("loss=", 100*c.Loss)
				if c.NoUDP {
					name = "noUDP"
				}
				b.Run(name, func(b *testing.B) {
					link.Set(c)
					times := measure()
					times.report(b)
				})
			}
		})
	}
}

func joinByDesktop(l *lab.Lab, m *lab.Machine, address string) (times joinTimes) {
	p := m.Call(joiner, address, strconv.Itoa(*joins))
	for i := range *joins {
		found, err := p.Await(fmt.Sprintf(`join %d: (\d+) ms by "(\w*)"`, i))
		l.Check(err)
		ms, _ := strconv.ParseFloat(found[1], 64)
		times.add(ms, found[2])
	}
	return times
}

// joins times the joins of a page that rejoins. It leaves out the one that is under way.
func (p *watchedPage) joins() (times joinTimes) {
	seen := p.now()
	for i := range 1 + *joins {
		before := p.samples[seen]
		p.until("a join", func() bool { return p.last().Joins+p.last().Failures > before.Joins+before.Failures })
		seen += slices.IndexFunc(p.samples[seen:], func(s pageTotals) bool { return s.Joins+s.Failures > before.Joins+before.Failures })
		if got := p.samples[seen]; i > 0 && got.Failures > before.Failures {
			times.add(got.JoinedIn, "")
		} else if i > 0 {
			times.add(got.JoinedIn, got.Transport)
		}
	}
	return times
}
