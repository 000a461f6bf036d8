package udp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

func TestContract(t *testing.T) {
	for name, cfg := range configs {
		t.Run(name, func(t *testing.T) {
			linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
				return listen(t, lobby, cfg).dialer(cfg)
			})
		})
	}
}

func TestMessagesSurviveABadLink(t *testing.T) {
	for seed, bad := range []link.Conditions{
		{Lag: 10 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2, Duplicate: 0.2, Reorder: 0.2},
		{Lag: 5 * time.Millisecond, Loss: 0.1, Burst: 4},
		{Duplicate: 1, Reorder: 0.5},
	} {
		for name, cfg := range configs {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				t.Parallel()
				lobby := new(linktest.Lobby)
				l := listen(t, lobby, cfg)
				cfg.Sim = link.NewSimulator(bad, uint64(seed))
				linktest.MessagesArriveOnceAndInOrder(t, lobby, l.dialer(cfg))
				if n := len(lobby.Ends()); n != 1 {
					t.Errorf("one dial made %d connections", n)
				}
			})
		}
	}
}

// KCP's own timer would give up after the second loss.
func TestAGoodbyeSurvivesThreeLosses(t *testing.T) {
	lobby, tap := new(linktest.Lobby), new(tap)
	listenTapped(t, tap, lobby, open)
	client, host := lobby.Connect(t, tap.dialer(Config{}))
	tap.lose.Store(3)
	host.SendMessage([]byte("bye"))
	host.Close()
	client.AwaitMessages(t, 1)
}

func TestPacketsFitThePathAndAreMetered(t *testing.T) {
	lobby, tap, cfg := new(linktest.Lobby), new(tap), locked
	cfg.Meter = new(link.Meter)
	l := listenTapped(t, tap, lobby, cfg)
	client, host := lobby.Connect(t, tap.dialer(locked))
	for _, e := range []*linktest.End{client, host} {
		e.SendDatagram(make([]byte, wire.MaxDatagram))
		e.SendMessage(make([]byte, wire.MaxCommand))
	}
	client.AwaitMessages(t, 1)
	host.AwaitMessages(t, 1)
	_ = l.Close()
	in, out, _ := tap.packets()
	for meter, packets := range map[*atomic.Int64][][]byte{&cfg.Meter.In: in, &cfg.Meter.Out: out} {
		largest := slices.MaxFunc(packets, func(a, b []byte) int { return len(a) - len(b) })
		if len(largest) != wire.MaxPacket {
			t.Errorf("the largest packet has %d bytes", len(largest))
		}
		if total := len(slices.Concat(packets...)); meter.Load() != int64(total) {
			t.Errorf("metered %d of %d bytes", meter.Load(), total)
		}
	}
}

func TestSocketErrorsAreOnlyLoss(t *testing.T) {
	lobby, tap := new(linktest.Lobby), &tap{flaky: true}
	listenTapped(t, tap, lobby, open)
	client, host := lobby.Connect(t, tap.dialer(Config{}))
	for range 10 {
		client.SendMessage([]byte("up"))
		host.SendMessage([]byte("down"))
	}
	client.AwaitMessages(t, 10)
	host.AwaitMessages(t, 10)
}

func TestAPeerThatNeverAcknowledgesDelaysNobody(t *testing.T) {
	lobby, sim := new(linktest.Lobby), link.NewSimulator(link.Conditions{}, 1)
	l := listen(t, lobby, open)
	_, deaf := lobby.Connect(t, l.dialer(Config{Sim: sim}))
	other, toOther := lobby.Connect(t, l.dialer(Config{}))
	sim.Set(link.Conditions{Loss: 1})
	for range 2 * link.MaxBacklog / 100 {
		deaf.SendMessage(make([]byte, 100))
	}
	toOther.SendMessage([]byte("still here"))
	other.AwaitMessages(t, 1)
	if err := deaf.AwaitClosed(t); !errors.Is(err, link.ErrBacklog) {
		t.Errorf("the link ended with %v", err)
	}
	deaf.AwaitDone(t)
	if n := l.connections(); n != 1 {
		t.Errorf("%d connections are left", n)
	}
}

func TestClosingTheListenerDeliversGoodbyesAndFreesThePort(t *testing.T) {
	lobby := new(linktest.Lobby)
	l := listen(t, lobby, open)
	told, telling := lobby.Connect(t, l.dialer(Config{}))
	_, forgotten := lobby.Connect(t, l.dialer(Config{}))
	telling.SendMessage([]byte("bye"))
	telling.Close()
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	told.AwaitMessages(t, 1)
	if err := forgotten.AwaitClosed(t); !errors.Is(err, net.ErrClosed) || l.connections() != 0 {
		t.Errorf("the open link ended with %v, and %d are left", err, l.connections())
	}
	listenAt(t, l.Addr().String(), lobby, open)
}

func TestATakenPortIsRecognisable(t *testing.T) {
	_, err := Listen(listen(t, nil, open).Addr().String(), nil, describe, open)
	if _, ok := errors.AsType[syscall.Errno](err); !ok {
		t.Errorf("got %#v, which hides the system's error", err)
	}
}

func TestADialWaitsForItsHost(t *testing.T) {
	meter, early := new(link.Meter), bind(t)
	addr := localAddr(early).String()
	client := linktest.Dial(t, Dialer(addr, Config{Meter: meter}))
	client.SendDatagram([]byte("dropped"))
	client.SendMessage([]byte("kept"))
	poll.Until(t, "a second knock", func() bool { return meter.Out.Load() >= 2*handshake.RequestSize })
	_ = early.Close()
	lobby := new(linktest.Lobby)
	listenAt(t, addr, lobby, open)
	poll.Until(t, "a connection", func() bool { return len(lobby.Ends()) > 0 })
	host := lobby.Ends()[0]
	host.AwaitMessages(t, 1)
	if want := (link.Origin{Addr: somebody.Addr(), Transport: link.UDP, Trusted: true}); host.From != want || len(host.Datagrams()) > 0 {
		t.Errorf("got %+v and datagrams %q", host.From, host.Datagrams())
	}
}

// The empty host stands for both loopback addresses, as localhost usually does.
func TestANameWithBothFamiliesFindsTheHostOnEither(t *testing.T) {
	for _, addr := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(addr, func(t *testing.T) {
			lobby := new(linktest.Lobby)
			l, err := Listen(addr, lobby, describe, open)
			if err != nil {
				t.Skip(err)
			}
			t.Cleanup(func() { _ = l.Close() })
			if _, host := lobby.Connect(t, Dialer(fmt.Sprint(":", l.Addr().Port()), Config{})); host.From.Addr != l.Addr().Addr() {
				t.Errorf("the client came from %v", host.From.Addr)
			}
		})
	}
}

func TestABadAddressFailsAtOnce(t *testing.T) {
	usual := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = usual })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no name server")
	}}
	for addr, unknownName := range map[string]bool{
		"nowhere.invalid:7777": true, "127.0.0.1": false, "127.0.0.1:0": false, "127.0.0.1:65536": false,
	} {
		err := linktest.Dial(t, Dialer(addr, Config{})).AwaitClosed(t)
		if _, ok := errors.AsType[*net.DNSError](err); ok != unknownName {
			t.Errorf("%s: %v", addr, err)
		}
	}
	if err := linktest.Dial(t, Dialer("7k3m-9xpd-4rtw:7777", Config{})).AwaitClosed(t); !strings.Contains(err.Error(), "whole invitation") {
		t.Errorf("a code without its hub: %v", err)
	}
}
