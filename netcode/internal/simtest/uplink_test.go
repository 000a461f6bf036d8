package simtest

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
)

// chip is a dot with coarser places.
type chip struct {
	X, Y float64 `net:"scale=4"`
	Turn float64 `net:"angle"`
	Tag  int32
}

var chips = netcode.Game[chip, keys]{Events: []any{stage{}}}

// uplink is a server whose traffic to its players passes one simulated line. It is the transport
// of both ends.
type uplink struct {
	transport.None
	*clock.Fake
	lobby link.Lobby
	sim   *link.Simulator
	// For those who join from now on: the line, and whether messages pass it as snapshots do.
	line        *link.Line
	messagesToo bool
	players     []*netcode.Client[chip, keys]
}

// newUplink starts a world that takes about 200 kbit/s for each player.
func newUplink(t testing.TB, rooms, seats int) *uplink {
	return newUplinkOf(t, rooms, seats, 120, stage{})
}

func newUplinkOf(t testing.TB, rooms, seats, entities int, setup stage) *uplink {
	u := &uplink{Fake: &clock.Fake{Luck: 1}, sim: link.NewSimulator(link.Conditions{}, 1)}
	u.line = u.sim.Line(u.Fake)
	options := netcode.ServerOptions{Rooms: rooms, MaxPlayers: seats, Extensions: []netcode.Extension{u}}
	clock.Set(&options, u.Fake)
	server, err := netcode.NewServer(chips, func(r *netcode.Room[chip, keys]) netcode.Rules[chip, keys] {
		r.Reset(setup)
		for range entities {
			r.Spawn(chip{})
		}
		return netcode.Rules[chip, keys]{Tick: func() {
			i, at := 0.0, r.Time().Seconds()
			for _, c := range r.All() {
				i++
				c.X, c.Y = 100*math.Sin(i+9*at), 100*math.Sin(i*i+7*at)
			}
		}}
	}, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return u
}

func (u *uplink) Serve(s transport.Server) (transport.Service, error) {
	u.lobby = s.Lobby
	return transport.None{}, nil
}

func (u *uplink) Reach(transport.Target) (transport.Way, bool) {
	return transport.Way{Dialer: func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return link.Pipe{Lobby: uplinkLobby{u.lobby, u.line, u.messagesToo}, Sim: sim, Meter: meter, HostClock: u.Fake, ClientClock: u.Fake}.Dial
	}}, true
}

type uplinkLobby struct {
	link.Lobby
	line        *link.Line
	messagesToo bool
}

func (l uplinkLobby) Accept(to link.Link, from link.Origin) (link.Receiver, error) {
	return l.Lobby.Accept(uplinked{to, l.line, l.messagesToo}, from)
}

type uplinked struct {
	link.Link
	line        *link.Line
	messagesToo bool
}

func (l uplinked) SendDatagram(b []byte) {
	b = bytes.Clone(b)
	l.line.Send(len(b), func() { l.Link.SendDatagram(b) })
}

func (l uplinked) SendMessage(b []byte) {
	if !l.messagesToo {
		l.Link.SendMessage(b)
		return
	}
	b = bytes.Clone(b)
	l.line.SendReliably(len(b), func() { l.Link.SendMessage(b) })
}

func (u *uplink) join(t testing.TB, lag time.Duration) *netcode.Client[chip, keys] {
	options := over(netcode.Link{Lag: lag})
	options.Extension = u
	clock.Set(&options, u.Fake)
	c, err := netcode.Dial(chips, "127.0.0.1:1", options)
	if err != nil {
		t.Fatal(err)
	}
	u.players = append(u.players, c)
	return c
}

// bytesGot is the bytes that a player has got, with the headers of UDP and IP.
func bytesGot(p *netcode.Client[chip, keys]) int {
	totals := p.Stats().Totals
	return int(totals.BytesIn + 28*totals.Packets)
}

func count(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// play returns each player's bits a second, and over all of them the 95th percentile of the
// picture's age and the share of starved frames.
func (u *uplink) play(seconds int) (bits []int, age time.Duration, starved float64) {
	const frameRate = 10
	var ages []time.Duration
	for _, p := range u.players {
		bits = append(bits, bytesGot(p))
	}
	for range seconds * frameRate {
		u.Advance(time.Second / frameRate)
		for _, p := range u.players {
			f := p.Frame()
			ages, starved = append(ages, u.Now()-f.Time), starved+count(f.Starved)
		}
	}
	for i, p := range u.players {
		bits[i] = (bytesGot(p) - bits[i]) * 8 / seconds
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
	long(t)
	if bits, age, _ := (party{1, 400, 300 * time.Millisecond, time.Second}).run(t); age > time.Second {
		t.Errorf("the players get %v bits a second, and a picture %v old", bits, age)
	}
}

func TestFriendsBehindOneLineShareItAndTroubleNobodyElse(t *testing.T) {
	long(t)
	const friends, bandwidth = 4, 300_000
	for _, strangers := range []int{1, 8} { // the friends are most of the host's players, and then not
		u := newUplink(t, 3, friends)
		u.sim.Set(link.Conditions{Bandwidth: bandwidth})
		home := u.line
		u.line = link.NewSimulator(link.Conditions{}, 1).Line(u.Fake)
		for range strangers {
			u.join(t, 100*time.Millisecond)
		}
		u.Advance(3 * time.Second)
		stranger := u.players[0]
		before := stranger.Stats().Totals.Withheld
		u.line, u.players = home, nil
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

func TestAJoinersDownloadLeavesThoseWhoPlayAlone(t *testing.T) {
	long(t)
	setup := stage{strings.Repeat("x", 150_000)}
	for _, lag := range []time.Duration{5 * ms, 50 * ms, 150 * ms} {
		u := newUplinkOf(t, 1, 5, 16, setup)
		u.messagesToo = true
		for range 4 {
			u.join(t, 50*ms)
		}
		u.Advance(6 * time.Second)
		u.sim.Set(link.Conditions{Bandwidth: 1000 * kbit, Queue: 300 * ms})
		bits, _, _ := u.play(2)

		joiner, from, took := u.join(t, lag), u.Now(), time.Duration(0)
		var starved, frames float64
		for ; u.Now() < from+5*time.Second; u.Advance(tick) {
			for _, p := range u.players[:4] {
				starved, frames = starved+count(p.Frame().Starved), frames+1
			}
			if joiner.Frame().Setup != setup {
				took = u.Now() - from
			}
		}
		t.Logf("beside four at %d bit/s, a joiner %v away takes %v, and %.2f%% of their frames starve", bits[0], lag, took, 100*starved/frames)
		if starved/frames >= 0.005 || took > 4500*ms || u.players[0].Stats().Delay != netcode.DefaultDelay {
			t.Fail()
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
						bits, age, smooth := party{rooms, kbits, queue, apart}.run(b)
						if !smooth {
							b.Logf("%d kbit/s, %v, %v apart: %v bit/s, %v old", kbits, queue, apart, bits, age)
						}
						rough, shutOut = rough+count(!smooth), shutOut+count(age > 5*time.Second)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rough, "rough")
			b.ReportMetric(shutOut, "shut-out")
		})
	}
}
