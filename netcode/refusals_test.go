package netcode

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// rewriting is a link that changes the hello on its way.
type rewriting struct {
	link.Link
	change func(*wire.Hello)
}

func (r rewriting) SendMessage(b []byte) {
	if m, _ := wire.ParseMessage(b); m.Hello != nil {
		r.change(m.Hello)
		b = m.Marshal()
	}
	r.Link.SendMessage(b)
}

func TestEachRefusalReachesTheClientAsItsError(t *testing.T) {
	fake := &clock.Fake{}
	server, err := NewServer(spots, func(*Room[spot, push]) Rules[spot, push] { return Rules[spot, push]{} },
		ServerOptions{MaxConnections: 2, clockOption: on(fake)})
	if err != nil {
		t.Fatal(err)
	}
	join := func(change func(*wire.Hello)) *Client[spot, push] {
		c, err := newClient(server.game, ClientOptions{clockOption: on(fake)}, "", func(sim *link.Simulator, meter *link.Meter) link.Dialer {
			pipe := link.Pipe{Lobby: server.lobby, Sim: sim, Meter: meter, HostClock: fake, ClientClock: fake}
			return func(r link.Receiver) link.Link { return rewriting{pipe.Dial(r), change} }
		})
		if err != nil {
			t.Fatal(err)
		}
		fake.Advance(time.Second)
		return c
	}
	want := func(c *Client[spot, push], reason error, text string) {
		t.Helper()
		if err := c.Err(); !errors.Is(err, reason) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v; want %q, saying %q", err, reason, text)
		}
	}
	unchanged := func(*wire.Hello) {}

	want(join(func(h *wire.Hello) { h.Version = 7 }), ErrVersion, "version 2 and the player's program version 7")
	want(join(func(h *wire.Hello) { h.Name = strings.Repeat("x", wire.MaxCommand) }), ErrProtocol, "over the limit")

	first := join(unchanged)
	second := join(func(h *wire.Hello) { h.Token = first.view.Welcome().Token })
	want(first, ErrReplaced, "taken over")

	third := join(unchanged)
	want(join(unchanged), ErrBusy, "all the connections that it takes (2)")
	if second.Err() != nil || third.Err() != nil {
		t.Errorf("those who are in got %v and %v", second.Err(), third.Err())
	}
}
