package session

import (
	"context"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/letsencrypt/pebble/v2/va.VAImpl.processTasks"),
		goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run"),
		goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.postProcessWorker"))
}

// serve hosts on loopback, by default the toy scenes.
func serve(t *testing.T, options HostOptions) *Server {
	t.Helper()
	options.Listen, options.Server.Logger = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	if options.Scenes == nil {
		options.Scenes = toys(func(string) {})
	}
	s, err := Host(options)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func sit(t *testing.T, s *Server) *scene.Client {
	t.Helper()
	client, err := s.Join(netcode.ClientOptions{Name: "Ann"})
	check(t, err)
	t.Cleanup(func() { check(t, client.Close()) })
	return client
}

// watchUntil reads a client's frames into news until one is enough.
func watchUntil(t *testing.T, client *scene.Client, news *News, enough func(scene.Frame) bool) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), patience)
	defer stop()
	found := false
	err := Watch(ctx, client, func(frame scene.Frame) {
		if news.Read(frame); enough(frame) {
			found = true
			stop()
		}
	})
	if !found {
		t.Fatalf("gave up (%v) at %+v", err, *news)
	}
}

func TestBotsFollowTheHostAndPlayWhicheverSceneIsOn(t *testing.T) {
	const bots = fewBots + 4
	s := serve(t, HostOptions{Company: bots})
	host := sit(t, s)
	var news News
	allMovedIn := func(name string) func(scene.Frame) bool {
		return func(frame scene.Frame) bool {
			presenceChanged := slices.DeleteFunc(frame.Entities, func(e netcode.Entity[scene.Shape]) bool { return e.State.Kind != scene.Avatar || e.State.X < 100 })
			marked := slices.DeleteFunc(slices.Clone(news.Roster.Members), func(m scene.Member) bool { return !m.Bot })
			return news.Manifest.Name == name && len(presenceChanged) == bots && len(marked) == bots
		}
	}
	watchUntil(t, host, &news, allMovedIn("rounds"))
	want(t, []int{news.Roster.Leader, news.Roster.Host}, 1, 1)
	check(t, host.Send(scene.Switch{Scene: 1}))
	watchUntil(t, host, &news, allMovedIn("free"))

	check(t, host.Send(scene.Kick{Player: 2}))
	watchUntil(t, host, &news, func(scene.Frame) bool { return s.bots.Len() == bots-1 })
}

func TestCloseFreesThePortAndMayBeRepeated(t *testing.T) {
	s := serve(t, HostOptions{})
	s.AddBots(3)
	check(t, s.Close())
	again, err := Host(HostOptions{Listen: s.Addr().String(), Scenes: s.options.Scenes})
	check(t, err)
	check(t, again.Close())
}

func TestInvitationsPutTheHomeNetworkFirst(t *testing.T) {
	var all []interfaceAddr
	for _, entry := range []string{"lo 127.0.0.1", "lo ::1", "docker0 172.17.0.1", "eth0 fe80::1", "eth0 2001:db8::7", "eth1 203.0.113.7", "eth2 169.254.0.7", "wlan0 192.168.1.20"} {
		name, addr, _ := strings.Cut(entry, " ")
		all = append(all, interfaceAddr{name, netip.MustParseAddr(addr)})
	}
	var invitations []Invitation
	for _, addr := range reachable(all) {
		invitations = append(invitations, invite(netip.AddrPortFrom(addr, netcode.DefaultPort), false))
	}
	want(t, invitations,
		Invitation{Address: "192.168.1.20", Command: "game -join 192.168.1.20", URL: "http://192.168.1.20:7777/"},
		Invitation{Address: "203.0.113.7", Command: "game -join 203.0.113.7", URL: "http://203.0.113.7:7777/"},
		Invitation{Address: "172.17.0.1", Command: "game -join 172.17.0.1", URL: "http://172.17.0.1:7777/"},
		Invitation{Address: "[2001:db8::7]:7777", Command: `game -join "[2001:db8::7]:7777"`, URL: "http://[2001:db8::7]:7777/"},
		Invitation{Address: "127.0.0.1", Command: "game -join 127.0.0.1", URL: "http://127.0.0.1:7777/", Loopback: true})
}
