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

// Versions of one game. Each has its own scope, so that its types can have the same names.

func firstVersion() Game[spot, push] {
	type place struct{ X, Y float64 }
	type hit struct{ From, To place }
	type say struct{ Text string }
	return Game[spot, push]{Name: "tag", Events: []any{hit{}, blurb{}}, Commands: []any{say{}}}
}

func withEventCommandAndField() Game[spot, push] {
	type place struct{ X, Y float64 }
	type hit struct {
		From, To place
		Damage   int
	}
	type say struct{ Text string }
	type award struct{ Points int }
	type emote struct{ Kind int }
	return Game[spot, push]{Name: "tag", Events: []any{hit{}, blurb{}, award{}}, Commands: []any{say{}, emote{}}}
}

func withNestedFieldInTheMiddle() Game[spot, push] {
	type place struct{ X, Z, Y float64 }
	type hit struct{ From, To place }
	game := firstVersion()
	game.Events = []any{hit{}, blurb{}}
	return game
}

func grownFar() Game[spot, push] {
	type place struct{ A, B, C, D, E, F, X, G, H, I, J, K, Y, L, M, N, O, P float64 }
	type hit struct{ From, Via, To place }
	game := withEventCommandAndField()
	game.Events[0] = hit{}
	return game
}

// release1 says which end, if any, is built on release 1.
type release1 string

const (
	neither   release1 = "neither"
	oldClient release1 = "the client"
	oldHost   release1 = "the host"
)

// oldClientLink makes each hello that of release 1: one fingerprint, and no features.
type oldClientLink struct {
	link.Link
	fingerprint string
}

func (l oldClientLink) SendMessage(b []byte) {
	if m, err := wire.ParseMessage(b); err == nil && m.Hello != nil {
		m.Hello.Schema, m.Hello.Features = l.fingerprint, nil
		b = m.Marshal()
	}
	l.Link.SendMessage(b)
}

// meet joins a client of one game to a host of another, over a round trip of 20 ms. It
// returns the number of connections made, and the client's error.
func meet[E, I any](t *testing.T, hosts Game[spot, push], joins Game[E, I], old release1) (dials int, err error) {
	t.Helper()
	fake, joined := &clock.Fake{}, 0
	server, err := NewServer(hosts, func(r *Room[spot, push]) Rules[spot, push] {
		for _, event := range hosts.Events {
			r.Publish(event)
		}
		return Rules[spot, push]{Join: func(*Player[push]) { joined++ }}
	}, ServerOptions{clockOption: on(fake)})
	if err != nil {
		t.Fatal(err)
	}
	if old == oldHost {
		server.lobby.CheckGame = func(hello *wire.Hello) *wire.Refusal {
			if hello.Schema != "" && hello.Schema != server.game.fingerprint {
				return wire.Refuse(wire.CodeSchema, "the host runs another game")
			}
			return nil
		}
	}
	game, err := joins.compile()
	if err != nil {
		t.Fatal(err)
	}
	options := ClientOptions{clockOption: on(fake), Settings: Settings{Link: Link{Lag: 10 * time.Millisecond}}}
	c, err := newClient(game, options, "", func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return func(r link.Receiver) link.Link {
			dials++
			l := link.Pipe{Lobby: server.lobby, Sim: sim, Meter: meter, HostClock: fake, ClientClock: fake}.Dial(r)
			if old == oldClient {
				return oldClientLink{l, game.fingerprint}
			}
			return l
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range joins.Commands {
		if err := c.Send(command); err != nil {
			t.Fatal(err)
		}
	}
	fake.Advance(6 * time.Second)
	if f := c.Frame(); c.Err() == nil && (f.State != Playing || len(f.Events) != min(len(hosts.Events), len(joins.Events)) || joined != 1) {
		t.Errorf("after %d connections it is %v with the events %v; %d joined", dials, f.State, f.Events, joined)
	}
	return dials, c.Err()
}

func TestAGameThatHasGrownPlaysWithItsEarlierVersion(t *testing.T) {
	for name, later := range map[string]Game[spot, push]{
		"an event, a command and a field": withEventCommandAndField(), "a nested field": withNestedFieldInTheMiddle(),
	} {
		for old, mostDials := range map[release1]int{neither: 2, oldClient: 1} {
			if dials, err := meet(t, later, firstVersion(), old); err != nil || dials > mostDials {
				t.Errorf("%s at the host, %s of release 1: %v after %d connections", name, old, err, dials)
			}
		}
		for old, mostDials := range map[release1]int{neither: 2, oldHost: 40} {
			if dials, err := meet(t, firstVersion(), later, old); err != nil || dials > mostDials {
				t.Errorf("%s at the client, %s of release 1: %v after %d connections", name, old, err, dials)
			}
		}
	}
}

func TestAGameThatHasGrownFarListsItsRelease1Versions(t *testing.T) {
	first, far := firstVersion(), grownFar()
	compiled, err := first.compile()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := meet(t, far, first, neither); err != nil {
		t.Errorf("two ends that can describe their games: %v", err)
	}
	if _, err := meet(t, far, first, oldClient); !errors.Is(err, ErrSchema) {
		t.Errorf("without the list: %v", err)
	}
	far.Earlier = []string{compiled.fingerprint}
	for old, pair := range map[release1][2]Game[spot, push]{oldClient: {far, first}, oldHost: {first, far}} {
		if dials, err := meet(t, pair[0], pair[1], old); err != nil || dials > 2 {
			t.Errorf("with the list: %v after %d connections", err, dials)
		}
	}
	stale := Game[struct{ X float64 }, push]{Name: first.Name, Earlier: far.Earlier}
	if _, err := meet(t, first, stale, oldHost); !errors.Is(err, ErrSchema) || !strings.Contains(err.Error(), "entity field Y") {
		t.Errorf("with a list that has outlived a change of the entity: %v", err)
	}
	far.Earlier = []string{"v1.0"}
	if _, err := far.compile(); err == nil || !strings.Contains(err.Error(), `Game.Earlier: "v1.0" is not a fingerprint`) {
		t.Error(err)
	}
}

func TestAChangeThatBreaksIsRefusedByName(t *testing.T) {
	first := firstVersion()
	renamed, retyped, other := first, first, withEventCommandAndField()
	other.Name = "chess"
	{
		type say struct{ Words string }
		renamed.Commands = []any{say{}}
	}
	{
		type say struct{ Text []string }
		retyped.Commands = []any{say{}}
	}
	type coarse struct {
		X, Y float64 `net:"scale=2"`
		Turn float64 `net:"angle"`
	}
	for _, old := range []release1{neither, oldClient, oldHost} {
		check := func(want string) func(int, error) {
			return func(_ int, err error) {
				if !errors.Is(err, ErrSchema) || old == neither && !strings.Contains(err.Error(), want) {
					t.Errorf("%s of release 1: got %v; want %q", old, err, want)
				}
			}
		}
		check(`it runs "tag", and this client "chess"`)(meet(t, first, other, old))
		check("command say.Text is string there and slice here")(meet(t, first, retyped, old))
		check("entity field X has another type or net tag")(meet(t, first, Game[coarse, push]{Name: "tag"}, old))
		check("only the host has the input field By")(meet(t, first, Game[spot, struct{}]{Name: "tag"}, old))
	}
	if _, err := meet(t, first, renamed, neither); !errors.Is(err, ErrSchema) ||
		!strings.Contains(err.Error(), "only the host has command say.Text, and only this client command say.Words") {
		t.Error(err)
	}
}

// BenchmarkRecogniseRelease1 is a host's one search for the earlier versions of its game.
func BenchmarkRecogniseRelease1(b *testing.B) {
	for b.Loop() {
		game, err := grownFar().compile()
		if err != nil || game.identity.Check(&wire.Hello{Schema: "0123456789abcdef"}) == nil {
			b.Fatal(err)
		}
	}
}
