package hub_test

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
)

// patience bounds each wait. Only a failure uses it up.
const patience = 30 * time.Second

type (
	dot    struct{ X int32 }
	input  struct{ Go bool }
	client = netcode.Client[dot, input]
	server = netcode.Server[dot, input]
)

var game = netcode.Game[dot, input]{Name: "dots"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testHub is a hub on loopback.
type testHub struct {
	*hub.Server
	addr, url string
	stop      func()
}

// startHub listens on addr, where port 0 picks one that is free for UDP and TCP.
func startHub(t testing.TB, addr string, options hub.ServerOptions) *testHub {
	t.Helper()
	s := must(hub.NewServer(options))
	for range 16 {
		tcp := must(net.Listen("tcp", addr))
		if _, err := s.Listen(tcp.Addr().String()); err != nil {
			_ = tcp.Close()
			continue
		}
		web := &http.Server{Handler: s}
		go func() { _ = web.Serve(s.Share(tcp)) }()
		h := &testHub{Server: s, addr: tcp.Addr().String(), url: "http://" + tcp.Addr().String() + "/"}
		h.stop = sync.OnceFunc(func() { _, _ = web.Close(), s.Close() })
		t.Cleanup(h.stop)
		return h
	}
	t.Fatalf("no UDP port at %s", addr)
	return nil
}

type report struct {
	invitation string
	err        error
}

// testHost is a server that has no port of its own.
type testHost struct {
	*server
	reports chan report
}

func startHost(t testing.TB, url string, listed bool, options netcode.ServerOptions) *testHost {
	h := &testHost{reports: make(chan report, 64)}
	options.Extensions = []netcode.Extension{hub.Via(url, hub.ViaOptions{Listed: listed, Report: func(invitation string, err error) {
		h.reports <- report{invitation, err}
	}})}
	h.server = must(netcode.NewServer(game, func(*netcode.Room[dot, input]) netcode.Rules[dot, input] {
		return netcode.Rules[dot, input]{}
	}, options))
	t.Cleanup(func() { _ = h.Close() })
	return h
}

// await returns the next report that is a failure, or the next that is not.
func (h *testHost) await(t testing.TB, failure bool) report {
	t.Helper()
	for {
		select {
		case r := <-h.reports:
			if (r.err != nil) == failure {
				return r
			}
		case <-time.After(patience):
			t.Fatal("the host reported nothing")
		}
	}
}

func (h *testHost) invitation(t testing.TB) string {
	t.Helper()
	return h.await(t, false).invitation
}

func join(t testing.TB, invitation string, options netcode.ClientOptions) (*client, error) {
	t.Helper()
	options.Extension = hub.Join()
	c, err := netcode.Dial(game, invitation, options)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = c.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return c, c.Wait(ctx)
}

// plays waits for further snapshots.
func plays(t testing.TB, c *client) netcode.Totals {
	t.Helper()
	before := c.Stats().Totals.Snapshots
	poll.Until(t, "snapshots", func() bool { c.Frame(); return c.Stats().Totals.Snapshots > before+10 })
	return c.Stats().Totals
}
