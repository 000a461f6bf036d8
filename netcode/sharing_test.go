package netcode

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/link"
)

// uplink is a server whose traffic to all its players passes one simulated line.
type uplink struct {
	*clock.Fake
	server  *Server[chip, stick]
	sim     *link.Simulator
	line    *link.Line
	players []*Client[chip, stick]
}

// newUplink starts a world that takes about 200 kbit/s for each player.
func newUplink(t testing.TB) *uplink {
	u := &uplink{Fake: &clock.Fake{Luck: 1}, sim: link.NewSimulator(link.Conditions{}, 1)}
	u.line = u.sim.Line(u.Fake)
	var err error
	u.server, err = NewServer(chips, func(r *Room[chip, stick]) Rules[chip, stick] {
		for range 120 {
			r.Spawn(chip{})
		}
		return Rules[chip, stick]{Tick: func() {
			for id, c := range r.All() {
				i, at := float64(id), r.Time().Seconds()
				c.X, c.Y = 100*math.Sin(i+9*at), 100*math.Sin(i*i+7*at)
			}
		}}
	}, ServerOptions{clockOption: on(u.Fake)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = u.server.Close() })
	return u
}

type uplinkLobby struct {
	link.Lobby
	line *link.Line
}

func (l uplinkLobby) Accept(to link.Link, from link.Origin) (link.Receiver, error) {
	return l.Lobby.Accept(uplinked{to, l.line}, from)
}

type uplinked struct {
	link.Link
	line *link.Line
}

func (l uplinked) SendDatagram(b []byte) {
	b = bytes.Clone(b)
	l.line.Send(len(b), func() { l.Link.SendDatagram(b) })
}

func (u *uplink) join(t testing.TB, lag time.Duration) {
	options := ClientOptions{Settings: Settings{Link: Link{Lag: lag}}, clockOption: on(u.Fake)}
	c, err := newClient(u.server.game, options, "", func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return link.Pipe{Lobby: uplinkLobby{u.server.lobby, u.line}, Sim: sim, Meter: meter, HostClock: u.Fake, ClientClock: u.Fake}.Dial
	})
	if err != nil {
		t.Fatal(err)
	}
	u.players = append(u.players, c)
}

// received is the bytes that a player has got, with the headers of UDP and IP.
func received(p *Client[chip, stick]) int {
	return int(p.meter.In.Load() + 28*p.machine.Counts.Packets)
}

// play returns each player's bits a second, and over all of them the 95th percentile of the
// picture's age and the share of starved frames.
func (u *uplink) play(seconds int) (bits []int, age time.Duration, starved float64) {
	const frameRate = 10
	var ages []time.Duration
	for _, p := range u.players {
		bits = append(bits, received(p))
	}
	for range seconds * frameRate {
		u.Advance(time.Second / frameRate)
		for _, p := range u.players {
			f := p.Frame()
			ages, starved = append(ages, u.Now()-f.Time), starved+bit(f.Starved)
		}
	}
	for i, p := range u.players {
		bits[i] = (received(p) - bits[i]) * 8 / seconds
	}
	slices.Sort(ages)
	return bits, ages[len(ages)*95/100], starved / float64(len(ages))
}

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

func TestEightPlayersShareTheHostsNarrowUplink(t *testing.T) {
	const bandwidth = 700_000
	u := newUplink(t)
	u.sim.Set(link.Conditions{Bandwidth: bandwidth})
	for i := range 8 {
		u.join(t, time.Duration(10+3*i)*time.Millisecond)
		u.play(1)
	}
	u.play(10)
	bits, age, starved := u.play(10)
	t.Log(bits, age, starved)
	if slices.Min(bits) < bandwidth/8/2 || age > 300*time.Millisecond || starved > 0.03 {
		t.Errorf("the players get %v bits a second, with a picture %v old and %.3f of frames starved", bits, age, starved)
	}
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
	u, downloaded, bandwidth := newUplink(t), 0, 1000*c.kbits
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

func TestAPlayerAndADownloadEachKeepAThirdOfTheLine(t *testing.T) {
	if testing.Short() {
		t.Skip("minutes of simulated time on one goroutine")
	}
	for _, c := range []contest{
		{112, time.Second, 8}, {112, time.Second, -8}, {112, 300 * time.Millisecond, 8},
		{180, time.Second, 8}, {180, time.Second, -4}, {256, time.Second, 6}, {256, 2 * time.Second, 8},
		{1000, 500 * time.Millisecond, 8},
	} {
		player, download, fair := c.run(t)
		if t.Logf("%v: the player gets %.2f of the line, and the download %.2f", c, player, download); !fair {
			t.Fail()
		}
	}
}

// BenchmarkSharing counts the unfair contests on many lines, for 12 leads each. Give it -benchtime 1x.
func BenchmarkSharing(b *testing.B) {
	for _, line := range [][2]int{
		{90, 600}, {112, 300}, {112, 1000}, {140, 1500}, {180, 1000}, {200, 200},
		{220, 3000}, {256, 1000}, {256, 2000}, {300, 700}, {400, 1000}, {1000, 500},
	} {
		b.Run(fmt.Sprintf("%dkbit,%dms", line[0], line[1]), func(b *testing.B) {
			unfair, leastPlayer, leastDownload := 0.0, 1.0, 1.0
			for _, lead := range []int{4, 5, 6, 7, 8, 9, -4, -5, -6, -7, -8, -9} {
				player, download, fair := contest{line[0], time.Duration(line[1]) * time.Millisecond, lead}.run(b)
				unfair, leastPlayer, leastDownload = unfair+bit(!fair), min(leastPlayer, player), min(leastDownload, download)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(unfair, "unfair")
			b.ReportMetric(leastPlayer, "least-player")
			b.ReportMetric(leastDownload, "least-download")
		})
	}
}
