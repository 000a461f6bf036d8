//go:build !js

package fallback

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/transport/ws"
	"example.com/hindsight/netcode/internal/wire"
)

var (
	host, _ = handshake.NewHost("", nil)
	pinned  = handshake.Credentials{HostKey: host.PublicKey()}
)

// serve gives one port number to bridge and to a UDP listener that loses everything,
// until the simulator is set otherwise.
func serve(t *testing.T, lobby link.Lobby, bridge http.Handler, tls bool) (hostport string, udpLink *link.Simulator) {
	udpLink = link.NewSimulator(link.Conditions{Loss: 1}, 1)
	poll.Until(t, "a port that is free for both", func() bool {
		server := httptest.NewUnstartedServer(bridge)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		t.Cleanup(server.Close)
		if tls {
			server.StartTLS()
		} else {
			server.Start()
		}
		hostport = server.Listener.Addr().String()
		l, err := udp.Listen(hostport, lobby, nil, udp.Config{Host: host, Sim: udpLink})
		if err == nil {
			t.Cleanup(func() { _ = l.Close() })
		}
		return err == nil
	})
	return hostport, udpLink
}

func hasty(credentials handshake.Credentials) Config {
	return Config{Credentials: credentials, Sim: link.NewSimulator(link.Conditions{}, 1), Patience: 20 * time.Millisecond}
}

func TestContractWithUDPBlocked(t *testing.T) {
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		hostport, _ := serve(t, lobby, ws.Handler(lobby, ws.Config{Host: host}), false)
		return Dialer(hostport, hasty(pinned))
	})
}

func TestEachDialTakesUDPIfItPasses(t *testing.T) {
	lobby, cfg := new(linktest.Lobby), hasty(handshake.Credentials{})
	var fellBack atomic.Int32
	cfg.FellBack = func() { fellBack.Add(1) }
	hostport, udpLink := serve(t, lobby, ws.Handler(lobby, ws.Config{Host: host}), false)
	for _, want := range []string{link.WebSocket, link.UDP} {
		client, host := lobby.Connect(t, Dialer(hostport, cfg))
		if got := client.Link.Route().Transport; got != want || host.From.Transport != want || fellBack.Load() != 1 {
			t.Errorf("want %s; the client has %s, the host %s, after %d fallbacks", want, got, host.From.Transport, fellBack.Load())
		}
		udpLink.Set(link.Conditions{})
		cfg.Patience = time.Minute
	}
}

func TestAWebSocketThatWillNotDoIsExplained(t *testing.T) {
	lobby := new(linktest.Lobby)
	unsealed := ws.Handler(lobby, ws.Config{})
	for want, c := range map[string]struct {
		bridge      http.Handler
		tls         bool
		credentials handshake.Credentials
	}{
		"does not offer to encrypt": {unsealed, false, pinned},
		"404":                       {http.NotFoundHandler(), false, pinned},
		"certificate":               {unsealed, true, pinned},
	} {
		hostport, _ := serve(t, lobby, c.bridge, c.tls)
		client := linktest.Dial(t, Dialer(hostport, hasty(c.credentials)))
		client.SendMessage([]byte("hello"))
		err := client.AwaitClosed(t)
		if _, final := errors.AsType[*wire.Refusal](err); final || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %#v", want, err)
		}
	}
	for _, host := range lobby.Ends() {
		if host.AwaitDone(t); len(host.Messages()) > 0 {
			t.Error("a hello went in the clear")
		}
	}
}

func TestAPortThatSpeaksTLSIsJoinedWithIt(t *testing.T) {
	trusting := httptest.NewTLSServer(nil) // all of httptest's servers have one certificate
	defer trusting.Close()
	usual := http.DefaultClient.Transport
	t.Cleanup(func() { http.DefaultClient.Transport = usual })
	http.DefaultClient.Transport = trusting.Client().Transport
	lobby := new(linktest.Lobby)
	hostport, _ := serve(t, lobby, ws.Handler(lobby, ws.Config{Host: host}), true)
	if _, host := lobby.Connect(t, Dialer(hostport, hasty(pinned))); host.From.Transport != link.WebSocket {
		t.Errorf("came by %s", host.From.Transport)
	}
}
