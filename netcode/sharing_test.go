package netcode

import (
	"bytes"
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
func newUplink(t *testing.T) *uplink {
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

func (u *uplink) join(t *testing.T, lag time.Duration) {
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

func TestAPlayerAndADownloadEachKeepAThirdOfTheLine(t *testing.T) {
	for _, test := range []struct {
		bandwidth int
		queue     time.Duration
		lead      int // seconds by which the player is first, or if negative the download
	}{
		{112_000, time.Second, 8}, {112_000, time.Second, -8}, {112_000, 300 * time.Millisecond, 8},
		{180_000, time.Second, 8}, {256_000, 2 * time.Second, 8}, {1_000_000, 500 * time.Millisecond, 8},
	} {
		u, downloaded := newUplink(t), 0
		u.sim.Set(link.Conditions{Bandwidth: test.bandwidth, Queue: test.queue})
		if test.lead < 0 {
			u.download(&downloaded)
			u.Advance(time.Duration(-test.lead) * time.Second)
		}
		u.join(t, 20*time.Millisecond)
		if test.lead > 0 {
			u.play(test.lead)
			u.download(&downloaded)
		}
		u.play(10)
		downloaded = 0
		const seconds, need = 40, 180_000
		bits, age, starved := u.play(seconds)
		t.Log(test, bits, downloaded/seconds, age, starved)
		if bits[0] < min(test.bandwidth/3, need) || downloaded/seconds < test.bandwidth/3 {
			t.Errorf("%+v: the player gets %d bits a second, and the download %d", test, bits[0], downloaded/seconds)
		}
	}
}
