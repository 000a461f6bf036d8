//go:build lab && linux

package lab_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// These benchmarks change a line in mid-game, for "A narrow line" in docs/performance.md.
// Give them -benchtime 1x, and -v for a line about each second.

var tcpControl = flag.String("tcp", "", "TCP's congestion control on a line that changes, such as cubic or bbr (default: the kernel's)")

var (
	wideLine   = lab.Conditions{Delay: 20 * time.Millisecond}
	narrowLine = lab.Conditions{Delay: 20 * time.Millisecond, Bandwidth: 112_000, Queue: time.Second}
	longLine   = lab.Conditions{Delay: 250 * time.Millisecond}
)

// The times that a game is given to adapt, and for which it is measured on a wide line.
const (
	toNarrow = 6 * time.Second
	toWiden  = 10 * time.Second
	onWide   = 3 * time.Second
)

// BenchmarkNarrowing plays on a line that is wide, then narrow behind a long queue, and then wide again.
func BenchmarkNarrowing(b *testing.B) {
	eachTransport(b, func(g *changingGame) {
		g.measure("before", onWide)
		g.change(narrowLine, toNarrow)
		g.measure("narrow", *playFor)
		g.change(wideLine, toWiden)
		g.measure("after", onWide)
	})
}

// BenchmarkLengthening plays on a wide line whose lag rises, which must not be taken for a queue.
func BenchmarkLengthening(b *testing.B) {
	eachTransport(b, func(g *changingGame) {
		g.measure("before", onWide)
		g.change(longLine, toNarrow)
		g.measure("long", *playFor)
	})
}

// drawn is one frame, and the client's totals at that moment. Its times are in ms.
type drawn struct {
	clitest.Line
	Transport             string
	Snapshots, Reconnects int
	Delay                 float64 `json:"delay_ms"`
	RoundTrip             float64 `json:"round_trip_ms"`
	Age                   float64 `json:"-"` // since the host made what it shows
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func wallNow() float64 { return float64(time.Now().UnixMicro()) / 1000 }

// desktop plays as -join -headless does, and prints each frame. A trace lacks the totals.
var desktop = lab.NewFunc("desktop", func(args []string) error {
	client, err := session.Join(args[0], netcode.ClientOptions{})
	if err != nil {
		return err
	}
	out := json.NewEncoder(os.Stdout)
	return session.Watch(context.Background(), client, func(frame scene.Frame) {
		if stats := client.Stats(); frame.Setup != nil {
			_ = out.Encode(drawn{ // it fails only once the benchmark has gone
				Line:      clitest.Line{Wall: wallNow(), Time: milliseconds(frame.Time), Starved: frame.Starved},
				Transport: stats.Totals.Transport, Snapshots: int(stats.Totals.Snapshots), Reconnects: int(stats.Totals.Reconnects),
				Delay: milliseconds(stats.Delay), RoundTrip: milliseconds(stats.RoundTrip),
			})
		}
	})
})

// startDesktop returns a function that gives the frames so far.
func startDesktop(l *lab.Lab, m *lab.Machine, host *clitest.Host) func() []drawn {
	p := m.Call(desktop, host.Addr)
	return func() (frames []drawn) {
		for line := range strings.Lines(p.Stdout()) {
			var frame drawn
			if strings.HasSuffix(line, "\n") {
				l.Check(json.Unmarshal([]byte(line), &frame))
				frames = append(frames, frame)
			}
		}
		return frames
	}
}

// frameRecorder runs in the game's page, after each of its frames.
const frameRecorder = `window.drawn = []
import("./main.js").then(main => requestAnimationFrame(function note() {
	requestAnimationFrame(note)
	const frame = main.game?.frame
	if (!frame?.setup) return
	const {transport, snapshots, reconnects, delay_ms, round_trip_ms} = hindsight.totals()
	drawn.push({wall: Date.now(), time: frame.time, starved: frame.starved, transport, snapshots, reconnects, delay_ms, round_trip_ms})
})), 0`

// startPage is startDesktop for Chromium.
func startPage(l *lab.Lab, m *lab.Machine, host *clitest.Host) func() []drawn {
	tab := m.Chromium(chromedp.WindowSize(320, 300))
	l.Check(chromedp.Do(tab, chromedp.Navigate(host.URL+"?name=Ann")))
	_, err := chromedp.Run(tab, chromedp.Evaluate[int](frameRecorder))
	l.Check(err)
	return func() []drawn {
		frames, err := chromedp.Run(tab, chromedp.Evaluate[[]drawn]("drawn"))
		l.Check(err)
		return frames
	}
}

// changingGame is one player of physics, on a line that a benchmark changes.
type changingGame struct {
	link  *lab.Link
	noUDP bool
	spans []span
}

// span is a stretch of wall time, in ms, that is reported under a name.
type span struct {
	name     string
	from, to float64
}

// change sets the line, and gives the game time to adapt.
func (g *changingGame) change(c lab.Conditions, adapt time.Duration) {
	c.NoUDP = g.noUDP
	g.link.Set(c)
	time.Sleep(adapt)
}

func (g *changingGame) measure(name string, length time.Duration) {
	from := wallNow()
	time.Sleep(length)
	g.spans = append(g.spans, span{name, from, wallNow()})
}

// eachTransport runs play for each kind of client, and reports the spans that it measures.
func eachTransport(b *testing.B, play func(*changingGame)) {
	for _, client := range []struct {
		name, transport string
		start           func(*lab.Lab, *lab.Machine, *clitest.Host) func() []drawn
	}{{"desktop,UDP", "udp", startDesktop}, {"Chromium,WebRTC", "webrtc", startPage}, {"Chromium,WebSocket", "websocket", startPage}} {
		b.Run(client.name, func(b *testing.B) {
			l := lab.New(b)
			server, player, link := l.Pair(lab.Conditions{})
			if *tcpControl != "" {
				server.Run("ip", "route", "add", player.Addr.String(), "dev", "eth0", "congctl", *tcpControl)
				player.Run("ip", "route", "add", server.Addr.String(), "dev", "eth0", "congctl", *tcpControl)
			}
			g := &changingGame{link: link, noUDP: client.transport == "websocket"}
			g.change(wideLine, 0)
			trace := filepath.Join(b.TempDir(), "trace")
			host := server.Host(l.Game(), "-headless", "-scene", "physics", "-bots", "1", "-trace", trace)
			framesSoFar := client.start(l, player, host)
			if !poll.Within(lab.Patience, func() bool {
				time.Sleep(200 * time.Millisecond) // asking is not free for a page
				return slices.ContainsFunc(framesSoFar(), func(f drawn) bool { return f.Transport == client.transport })
			}) {
				b.Fatalf("no frame came by %s", client.transport)
			}
			time.Sleep(3 * time.Second) // a browser is still busy starting
			play(g)

			frames := framesSoFar()
			l.Check(host.Stop())
			ticks, err := clitest.ReadTrace(trace)
			l.Check(err)
			for i, frame := range frames {
				if age := clitest.Behind(ticks, []clitest.Line{frame.Line}); len(age) > 0 {
					frames[i].Age = age[0]
				}
			}
			g.report(b, frames)
		})
	}
}

func (g *changingGame) report(b *testing.B, frames []drawn) {
	began, ended := g.spans[0].from, g.spans[len(g.spans)-1].to
	for at := began; testing.Verbose() && at+1000 <= ended; at += 1000 {
		b.Logf("%2.0f s: %v", (at-began)/1000, summarise(frames, at, at+1000))
	}
	for _, span := range g.spans {
		s := summarise(frames, span.from, span.to)
		b.Logf("%s: %v", span.name, s)
		b.ReportMetric(s.age, span.name+"-age-ms")
		b.ReportMetric(100*s.starved, span.name+"-%starved")
		b.ReportMetric(s.rate, span.name+"-snapshots/s")
		b.ReportMetric(s.delay, span.name+"-delay-ms")
	}
	b.ReportMetric(float64(frames[len(frames)-1].Reconnects), "reconnects")
	b.ReportMetric(0, "ns/op")
}

// summary is what a player got over some time. Its times are 95th percentiles, in ms.
type summary struct {
	frames                int
	age, delay, roundTrip float64
	starved               float64 // share of frames
	rate                  float64 // snapshots a second
	transports            []string
}

func summarise(all []drawn, from, to float64) summary {
	frames := slices.DeleteFunc(slices.Clone(all), func(f drawn) bool { return f.Wall < from || f.Wall >= to })
	s := summary{frames: len(frames)}
	if len(frames) < 2 {
		return s
	}
	var ages, delays, roundTrips []float64
	for _, f := range frames {
		ages, delays, roundTrips = append(ages, f.Age), append(delays, f.Delay), append(roundTrips, f.RoundTrip)
		s.transports = slices.Compact(append(s.transports, f.Transport))
		if f.Starved {
			s.starved += 1 / float64(len(frames))
		}
	}
	high := func(values []float64) float64 { slices.Sort(values); return values[len(values)*95/100] }
	s.age, s.delay, s.roundTrip = high(ages), high(delays), high(roundTrips)
	first, last := frames[0], frames[len(frames)-1]
	s.rate = 1000 * float64(last.Snapshots-first.Snapshots) / (last.Wall - first.Wall)
	return s
}

func (s summary) String() string {
	return fmt.Sprintf("%.0f ms old, %.1f%% of %d frames starved, %.0f snapshots a second, delay %.0f ms, round trip %.0f ms, by %s",
		s.age, 100*s.starved, s.frames, s.rate, s.delay, s.roundTrip, strings.Join(s.transports, " then "))
}
