package simtest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
)

// listen starts a real server on loopback, and returns its address on each transport.
func listen(t *testing.T, options netcode.ServerOptions) (*netcode.Server[dot, keys], map[string]string) {
	t.Helper()
	before := goleak.IgnoreCurrent()
	server, err := netcode.NewServer(game, glider, options)
	if err != nil {
		t.Fatal(err)
	}
	addr, err := server.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	bridge := httptest.NewServer(server.Bridge())
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
		bridge.Close()
		poll.Until(t, "all goroutines end", func() bool {
			return goleak.Find(before, // kcp-go keeps these for good
				goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run"),
				goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.postProcessWorker")) == nil
		})
	})
	return server, map[string]string{"KCP": addr.String(), "WebSocket": bridge.URL}
}

func dial[E, I any](t *testing.T, g netcode.Game[E, I], address string, options netcode.ClientOptions) (*netcode.Client[E, I], error) {
	t.Helper()
	client, err := netcode.Dial(g, address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client, client.Wait(t.Context())
}

func TestPlayersOnEveryTransportSeeEachOther(t *testing.T) {
	server, addresses := listen(t, netcode.ServerOptions{Password: "sesame"})
	local, err := server.Join(netcode.ClientOptions{})
	if err != nil {
		t.Fatal(err)
	}
	clients := []*netcode.Client[dot, keys]{local}
	for _, address := range addresses {
		options := over(netcode.Link{Lag: 10 * ms, Jitter: 5 * ms})
		options.Password = "sesame"
		client, err := dial(t, game, address, options)
		if err != nil {
			t.Fatal(err)
		}
		clients = append(clients, client)
	}
	poll.Until(t, "each sees three avatars that have walked", func() bool {
		walked := 0
		for _, client := range clients {
			client.SetInput(keys{Walk: 1})
			for _, e := range client.Frame().Entities {
				if e.State.Tag != 0 && e.State.X > 20 {
					walked++
				}
			}
		}
		return walked == 9
	})
	if err := server.Close(); err != nil {
		t.Fatal(err)
	}
	for _, client := range clients {
		if <-client.Done(); !errors.Is(client.Err(), netcode.ErrHostLeft) {
			t.Error(client.Err())
		}
	}
}

func TestRefusalsMatchOnEveryTransport(t *testing.T) {
	_, addresses := listen(t, netcode.ServerOptions{Password: "sesame"})
	for transport, address := range addresses {
		want := func(err, reason error, text string) {
			t.Helper()
			if !errors.Is(err, reason) || !strings.Contains(err.Error(), text) {
				t.Errorf("%s: got %v; want %v", transport, err, reason)
			}
		}
		_, err := dial(t, game, address, netcode.ClientOptions{})
		want(err, netcode.ErrPassword, "password")
		_, err = dial(t, game, address, netcode.ClientOptions{Password: "barley"})
		want(err, netcode.ErrPassword, "wrong password")
		_, err = dial(t, netcode.Game[struct{ X int }, keys]{Name: game.Name}, address, netcode.ClientOptions{Password: "sesame"})
		want(err, netcode.ErrSchema, "the entity field X")
		_, err = netcode.Dial(game, address, netcode.ClientOptions{Password: strings.Repeat("a", netcode.MaxPasswordLength+1)})
		if err == nil || !strings.Contains(err.Error(), "ClientOptions.Password") {
			t.Errorf("%s: a long password gave %v", transport, err)
		}
	}
}

func TestAPagesURLNamesTheRoom(t *testing.T) {
	server, addresses := listen(t, netcode.ServerOptions{Rooms: 3})
	for _, room := range []string{"", "3"} { // the option overrules the URL
		if _, err := dial(t, game, addresses["WebSocket"]+"/?room=2", netcode.ClientOptions{Room: room}); err != nil {
			t.Fatal(err)
		}
	}
	poll.Until(t, "rooms 2 and 3 have a player each", func() bool {
		rooms := server.Stats().Rooms
		return rooms[1].Players == 1 && rooms[2].Players == 1
	})
}

func TestAnAnswerThatIsNoHostsIsNamedWithoutSecrets(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	at := "ann:secret@" + proxy.Listener.Addr().String() + "/ws?key=secret"
	for address, want := range map[string]string{"ws://" + at: "502 Bad Gateway", "wss://" + at: "HTTP response to HTTPS"} {
		_, err := dial(t, game, address, netcode.ClientOptions{})
		if !errors.Is(err, netcode.ErrNoAnswer) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestWaitEndsWithItsContext(t *testing.T) {
	_, addresses := listen(t, netcode.ServerOptions{Link: netcode.Link{Loss: 1}})
	client, err := netcode.Dial(game, addresses["KCP"], netcode.ClientOptions{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := errors.Join(client.Wait(ctx), client.Close()); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
