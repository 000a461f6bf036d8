package simtest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
)

// Two versions of one game. The later adds a field to the entity, the input and an event,
// each in the middle, and a type of event.
type (
	earlyBody struct{ X, Y float64 }
	earlyKeys struct{ Right, Up int }
	laterBody struct{ X, Z, Y float64 }
	laterKeys struct{ Right, Jump, Up int }
)

func earlyVersion() (netcode.Game[earlyBody, earlyKeys], any) {
	type hit struct{ From, To int }
	return netcode.Game[earlyBody, earlyKeys]{Name: "tag", Events: []any{hit{}}, Move: func(b *earlyBody, k earlyKeys, _ any) {
		b.X, b.Y = float64(k.Right), float64(k.Up)
	}}, hit{1, 3}
}

func laterVersion() (netcode.Game[laterBody, laterKeys], any) {
	type hit struct{ From, Via, To int }
	return netcode.Game[laterBody, laterKeys]{Name: "tag", Events: []any{hit{}, news{}}, Move: func(b *laterBody, k laterKeys, _ any) {
		b.X, b.Z, b.Y = float64(k.Right), float64(k.Jump), float64(k.Up)
	}}, hit{1, 0, 3}
}

// meet joins a client of one game to a host of another, which publishes the given event.
func meet[E, I, F, J any](t *testing.T, hosts netcode.Game[E, I], event any, joins netcode.Game[F, J]) (*netcode.Client[F, J], error) {
	t.Helper()
	server, err := netcode.NewServer(hosts, func(r *netcode.Room[E, I]) netcode.Rules[E, I] {
		r.Publish(event)
		return netcode.Rules[E, I]{Join: func(p *netcode.Player[I]) {
			id, _ := r.Spawn(*new(E))
			p.SetAvatar(id)
		}}
	}, netcode.ServerOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	addr, err := server.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// Unpredicted, the avatar shows what the host made of the input.
	return dial(t, joins, addr.String(), netcode.ClientOptions{Settings: netcode.Settings{NoPrediction: true}})
}

// wantPlay gives an input until the client has drawn the avatar and had the event.
func wantPlay[E comparable, I any](t *testing.T, c *netcode.Client[E, I], input I, avatar E, event any) {
	t.Helper()
	heard := false
	poll.Until(t, fmt.Sprintf("%+v and %+v", avatar, event), func() bool {
		c.SetInput(input)
		f := c.Frame()
		heard = heard || len(f.Events) > 0 && f.Events[0].Value == event
		return heard && f.Get(f.Own) != nil && *f.Get(f.Own) == avatar
	})
}

func TestVersionsOfAGameThatOnlyAddPlayTogether(t *testing.T) {
	early, earlyHit := earlyVersion()
	later, laterHit := laterVersion()

	old, err := meet(t, later, laterHit, early)
	if err != nil {
		t.Fatal(err)
	}
	wantPlay(t, old, earlyKeys{Right: 4, Up: 6}, earlyBody{X: 4, Y: 6}, earlyHit)

	young, err := meet(t, early, earlyHit, later)
	if err != nil {
		t.Fatal(err)
	}
	wantPlay(t, young, laterKeys{Right: 4, Jump: 5, Up: 6}, laterBody{X: 4, Y: 6}, laterHit)
}

func TestAChangeOfTypeIsRefusedByName(t *testing.T) {
	early, hit := earlyVersion()
	_, err := meet(t, early, hit, netcode.Game[struct{ X, Y int }, earlyKeys]{Name: "tag"})
	if !errors.Is(err, netcode.ErrSchema) || !strings.Contains(err.Error(), "the entity field X is linear") {
		t.Error(err)
	}
}
