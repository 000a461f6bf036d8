//go:build !js

package rtc_test

import (
	"bytes"
	"errors"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
)

type (
	dot  struct{ X float64 }
	keys struct{ Right bool }
)

var game = netcode.Game[dot, keys]{Name: "dots", Move: func(d *dot, k keys, _ any) {
	if k.Right {
		d.X++
	}
}}

func rules(room *netcode.Room[dot, keys]) netcode.Rules[dot, keys] {
	return netcode.Rules[dot, keys]{Join: func(p *netcode.Player[keys]) {
		id, _ := room.Spawn(dot{})
		p.SetAvatar(id)
	}}
}

func newServer(options netcode.ServerOptions, addresses ...netip.AddrPort) (*netcode.Server[dot, keys], error) {
	options.Extensions = []netcode.Extension{rtc.New(rtc.Options{Addresses: addresses})}
	return netcode.NewServer(game, rules, options)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestClientsOfEachKindPlayAtAServerWithAKey(t *testing.T) {
	options := netcode.ServerOptions{Password: "sesame", Key: bytes.Repeat([]byte{7}, 32)}
	earlier, err := newServer(options)
	check(t, err)
	pin := earlier.PublicKey()
	check(t, earlier.Close())

	server, err := newServer(options)
	check(t, err)
	defer server.Close()
	addr, err := server.Listen("127.0.0.1:0")
	check(t, err)
	web := httptest.NewServer(server.Bridge())
	defer web.Close()

	webRTC := rtc.New(rtc.Options{})
	for _, c := range []struct {
		name, address, transport string
		options                  netcode.ClientOptions
	}{
		{"plain", web.URL, "webrtc", netcode.ClientOptions{Extension: webRTC}},
		{"sealed", web.URL, "webrtc", netcode.ClientOptions{Extension: webRTC, HostKey: pin}},
		{"without the extension", web.URL, "websocket", netcode.ClientOptions{HostKey: pin}},
		{"by address", addr.String(), "udp", netcode.ClientOptions{Extension: webRTC, HostKey: pin}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.options.Password = options.Password
			client, err := netcode.Dial(game, c.address, c.options)
			check(t, err)
			defer client.Close()
			check(t, client.Wait(t.Context()))
			awaitInputs(t, client, c.transport)
		})
	}

	client, err := netcode.Dial(game, web.URL, netcode.ClientOptions{Password: options.Password, HostKey: strings.Repeat("B", 42) + "A"})
	check(t, err)
	defer client.Close()
	if err := client.Wait(t.Context()); !errors.Is(err, netcode.ErrHostKey) {
		t.Errorf("another host's pin gives %v", err)
	}
}

// awaitInputs waits until the host has applied 20 inputs while transport was in use.
func awaitInputs(t *testing.T, client *netcode.Client[dot, keys], transport string) {
	var before int64
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		client.SetInput(keys{Right: true})
		client.Frame()
		switch totals := client.Stats().Totals; {
		case time.Now().After(deadline):
			t.Fatalf("no input passed by %s: %+v", transport, totals)
		case totals.Transport != transport:
			before = totals.Predictions
		case totals.Predictions >= before+20:
			return
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	if _, err := newServer(netcode.ServerOptions{}, netip.MustParseAddrPort("0.0.0.0:7777")); err == nil || !strings.Contains(err.Error(), "Options.Addresses") {
		t.Errorf("an unspecified address gives %v", err)
	}
	if _, err := newServer(netcode.ServerOptions{Key: []byte("short")}); err == nil || !strings.Contains(err.Error(), "ServerOptions.Key") {
		t.Errorf("a short key gives %v", err)
	}
}
