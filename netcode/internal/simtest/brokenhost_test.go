package simtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// These tests play hosts that our own server would never be.

type (
	spot struct {
		X, Y float64
		Turn float64 `net:"angle"`
	}
	push  struct{ By int }
	blurb struct{ Text string }
)

var spots = netcode.Game[spot, push]{Events: []any{blurb{}}, Move: func(s *spot, p push, _ any) { s.X += float64(p.By) }}

// dialFake starts a client on the fake clock, whose links come from dial.
func dialFake(tb testing.TB, game netcode.Game[spot, push], fake *clock.Fake, dial func(*link.Simulator, *link.Meter) link.Dialer) *netcode.Client[spot, push] {
	options := netcode.ClientOptions{Extension: way{dial: dial}}
	clock.Set(&options, fake)
	c, err := netcode.Dial(game, "localhost", options)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// way is a transport that leads every address to one dialer.
type way struct {
	transport.None
	dial func(*link.Simulator, *link.Meter) link.Dialer
}

func (w way) Reach(transport.Target) (transport.Way, bool) {
	return transport.Way{Dialer: w.dial}, true
}

// tape is a link that keeps what a real server sends.
type tape struct {
	link.Receiver
	lines [][]byte
}

func (t *tape) Datagram(b []byte) { t.lines = append(t.lines, bytes.Clone(b)); t.Receiver.Datagram(b) }
func (t *tape) Message(b []byte)  { t.lines = append(t.lines, bytes.Clone(b)); t.Receiver.Message(b) }

// taped runs n entities for d, and returns what the client got.
func taped(tb testing.TB, n int, d time.Duration) [][]byte {
	fake := &clock.Fake{}
	var in door
	options := netcode.ServerOptions{Extensions: in.extensions()}
	clock.Set(&options, fake)
	_, err := netcode.NewServer(spots, func(r *netcode.Room[spot, push]) netcode.Rules[spot, push] {
		for range n {
			r.Spawn(spot{})
		}
		r.Publish(blurb{"hello"})
		return netcode.Rules[spot, push]{
			Join: func(p *netcode.Player[push]) { p.SetAvatar(1) },
			Tick: func() {
				for id, s := range r.All() {
					s.Y += float64(id%50) / 7
				}
			},
		}
	}, options)
	if err != nil {
		tb.Fatal(err)
	}
	var got tape
	dialFake(tb, spots, fake, func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return func(r link.Receiver) link.Link {
			got.Receiver = r
			return link.Pipe{Lobby: in.lobby, Sim: sim, Meter: meter, HostClock: fake, ClientClock: fake}.Dial(&got)
		}
	})
	fake.Advance(d)
	return got.lines
}

// listener returns a client, and a function that gives it a line and lets a tick pass.
func listener(tb testing.TB, game netcode.Game[spot, push]) (*netcode.Client[spot, push], func(line []byte) netcode.Frame[spot]) {
	fake := &clock.Fake{}
	var to link.Receiver
	c := dialFake(tb, game, fake, func(*link.Simulator, *link.Meter) link.Dialer {
		return func(r link.Receiver) link.Link { to = r; return link.Nowhere{} }
	})
	fake.Advance(0)
	return c, func(line []byte) netcode.Frame[spot] {
		if bytes.HasPrefix(line, []byte(`{"`)) && json.Valid(line) || bytes.HasPrefix(line, []byte("+\n")) {
			to.Message(line)
		} else {
			to.Datagram(line)
		}
		fake.Advance(wire.TickLength)
		c.SetInput(push{1})
		return c.Frame()
	}
}

func FuzzHost(f *testing.F) {
	separator := []byte("\n--\n")
	f.Add(bytes.Join(taped(f, 3, 300*time.Millisecond), separator))
	f.Add(append([]byte(`{"welcome":{"rate":60}}`+"\n--\n"), (&wire.Part{Packet: 1, Parts: 1}).Append(nil)...))
	f.Fuzz(func(t *testing.T, script []byte) {
		c, give := listener(t, spots)
		for line := range bytes.SplitSeq(script, separator) {
			for _, e := range give(line).Entities {
				if sum := e.State.X + e.State.Y + e.State.Turn; math.IsNaN(sum) || math.IsInf(sum, 0) {
					t.Fatalf("%+v", e)
				}
			}
			c.Watch(0, 0)
		}
		c.Stats()
	})
}

func TestASetUpOnWhichMovePanicsEndsTheClientWithAnError(t *testing.T) {
	fragile := spots
	fragile.Move = func(s *spot, p push, setup any) { s.X += float64(p.By / len(setup.(blurb).Text)) }
	c, give := listener(t, fragile)
	for _, line := range taped(t, 1, time.Second) {
		give(line)
	}
	if err := c.Err(); !errors.Is(err, netcode.ErrProtocol) || !strings.Contains(err.Error(), "Game.Move panicked") {
		t.Error(err)
	}
}

// BenchmarkReceiveAndDraw is a client's work for a snapshot and a frame of 300 entities.
func BenchmarkReceiveAndDraw(b *testing.B) {
	const warmUp = 200
	lines := taped(b, 300, time.Duration(b.N+warmUp+10)*wire.TickLength)
	c, give := listener(b, spots)
	for _, line := range lines[:warmUp] {
		give(line)
	}
	b.ReportAllocs()
	b.ResetTimer()
	for _, line := range lines[warmUp:][:b.N] {
		give(line)
	}
	if f := c.Frame(); len(f.Entities) != 300 || f.Starved {
		b.Fatalf("%d entities; starved: %v", len(f.Entities), f.Starved)
	}
}
