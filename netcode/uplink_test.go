package netcode

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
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
func newUplink(t testing.TB, rooms, seats int) *uplink {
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
	}, ServerOptions{Rooms: rooms, MaxPlayers: seats, clockOption: on(u.Fake)})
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

func (u *uplink) join(t testing.TB, lag time.Duration) { u.joinBy(t, u.line, lag) }

// joinBy adds a player whose traffic passes a given line in place of the uplink.
func (u *uplink) joinBy(t testing.TB, line *link.Line, lag time.Duration) {
	options := ClientOptions{Settings: Settings{Link: Link{Lag: lag}}, clockOption: on(u.Fake)}
	c, err := newClient(u.server.game, options, "", func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return link.Pipe{Lobby: uplinkLobby{u.server.lobby, line}, Sim: sim, Meter: meter, HostClock: u.Fake, ClientClock: u.Fake}.Dial
	})
	if err != nil {
		t.Fatal(err)
	}
	u.players = append(u.players, c)
}

// received is the bytes that a player has got, with the headers of UDP and IP.
func received(p *Client[chip, stick]) int {
	return int(p.meter.In.Load() + 28*p.view.Counts.Packets)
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

// party is eight players behind the host's narrow uplink.
type party struct {
	rooms, kbits int
	queue, apart time.Duration // apart is the time between two joins
}

// run returns what the party gets once it has settled. smooth says that each player has half
// of an equal share, that the picture is under 300 ms old and that under 3% of frames starve.
func (p party) run(t testing.TB) (bits []int, age time.Duration, smooth bool) {
	u := newUplink(t, p.rooms, 8/p.rooms)
	u.sim.Set(link.Conditions{Bandwidth: 1000 * p.kbits, Queue: p.queue})
	for i := range 8 {
		u.join(t, time.Duration(10+3*i)*time.Millisecond)
		u.Advance(p.apart)
	}
	u.Advance(15 * time.Second)
	u.play(1)
	bits, age, starved := u.play(10)
	return bits, age, slices.Min(bits) >= 1000*p.kbits/8/2 && age <= 300*time.Millisecond && starved <= 0.03
}

func TestEightPlayersShareTheHostsNarrowUplink(t *testing.T) {
	const short = 300 * time.Millisecond
	parties := []party{{1, 700, time.Second, time.Second}, {8, 700, time.Second, time.Second}, {8, 550, short, 0}}
	if testing.Short() {
		parties = parties[:1]
	}
	for _, p := range parties {
		if bits, age, smooth := p.run(t); !smooth {
			t.Errorf("%v: the players get %v bits a second, and a picture %v old", p, bits, age)
		}
	}
}

func TestNobodyIsAlwaysLastAtAShortQueue(t *testing.T) {
	if testing.Short() {
		t.Skip("long on one goroutine")
	}
	if bits, age, _ := (party{1, 400, 300 * time.Millisecond, time.Second}).run(t); age > time.Second {
		t.Errorf("the players get %v bits a second, and a picture %v old", bits, age)
	}
}

func TestFriendsBehindOneLineShareItAndTroubleNobodyElse(t *testing.T) {
	if testing.Short() {
		t.Skip("long on one goroutine")
	}
	const friends, bandwidth = 4, 300_000
	for _, strangers := range []int{1, 8} { // the friends are most of the host's players, and then not
		u := newUplink(t, 3, friends)
		u.sim.Set(link.Conditions{Bandwidth: bandwidth})
		wide := link.NewSimulator(link.Conditions{}, 1).Line(u.Fake)
		for range strangers {
			u.joinBy(t, wide, 100*time.Millisecond)
		}
		u.Advance(3 * time.Second)
		stranger := u.players[0]
		before := stranger.Stats().Totals.Withheld
		u.players = nil
		for range friends {
			u.join(t, 20*time.Millisecond)
			u.Advance(time.Second)
		}
		u.Advance(15 * time.Second)
		u.play(1)
		bits, age, _ := u.play(5)
		if withheld := stranger.Stats().Totals.Withheld - before; withheld > 0 || slices.Min(bits) < bandwidth/friends/2 || age > 300*time.Millisecond {
			t.Errorf("the friends get %v bits a second and a picture %v old, and one of %d strangers misses %d snapshots", bits, age, strangers, withheld)
		}
	}
}

// BenchmarkUplink counts, of 30 parties, those that are not smooth, and those of them in which a
// player has next to no picture. Give it -benchtime 1x.
func BenchmarkUplink(b *testing.B) {
	for _, rooms := range []int{1, 4, 8} {
		b.Run(fmt.Sprint(rooms, "rooms"), func(b *testing.B) {
			rough, shutOut := 0.0, 0.0
			for _, kbits := range []int{300, 400, 550, 700, 1000} {
				for _, queue := range []time.Duration{300 * time.Millisecond, time.Second} {
					for _, apart := range []time.Duration{0, time.Second, 3 * time.Second} {
						_, age, smooth := party{rooms, kbits, queue, apart}.run(b)
						rough, shutOut = rough+bit(!smooth), shutOut+bit(age > 5*time.Second)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rough, "rough")
			b.ReportMetric(shutOut, "shut-out")
		})
	}
}
