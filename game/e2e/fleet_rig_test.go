//go:build unix

package e2e_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// fleet is three NATS nodes, and two hubs behind one address.
type fleet struct {
	*testing.T
	game  clitest.Game
	nodes map[string]*clitest.Process // by the address for clients
	hubs  []*clitest.Host
	url   string
}

func listenOnLoopback(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	return l
}

func startFleet(t *testing.T) *fleet {
	path, err := exec.LookPath("nats-server")
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/nats-server")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("nats-server is not installed")
	}
	check(t, err)
	f := &fleet{T: t, game: withEnv("HINDSIGHT_POOL_KEY=a key for the tests alone"), nodes: map[string]*clitest.Process{}}

	var routes, urls []string
	for range 3 {
		l := listenOnLoopback(t)
		routes = append(routes, "nats://"+l.Addr().String())
		check(t, l.Close())
	}
	for _, route := range routes {
		node := startIn(t, clitest.Game{Path: path}, "-a", "127.0.0.1", "-p", "-1",
			"--cluster_name", "test", "--cluster", route, "--routes", strings.Join(routes, ","))
		addr := f.await(node, `client connections on (\S+)`)
		f.nodes[addr], urls = node, append(urls, addr)
	}
	for range 2 {
		p := startIn(t, f.game, "-hub", "-listen", "127.0.0.1:0", "-advertise", "127.0.0.1", "-nats", strings.Join(urls, ","))
		addr := f.await(p, `-via http://(\S+)/`)
		f.await(p, `(connected) to NATS`)
		f.hubs = append(f.hubs, &clitest.Host{Process: p, Addr: addr, URL: "http://" + addr + "/", Client: http.DefaultClient})
	}
	front := listenOnLoopback(t)
	t.Cleanup(func() { _ = front.Close() })
	go balance(front, f.hubs[0].Addr, f.hubs[1].Addr)
	f.url = "http://" + front.Addr().String() + "/"
	return f
}

// balance passes each connection to the next of the targets that takes it.
func balance(front net.Listener, targets ...string) {
	for turn := 0; ; {
		near, err := front.Accept()
		if err != nil {
			return
		}
		var far net.Conn
		for i := 0; i < len(targets) && far == nil; i++ {
			far, _ = net.Dial("tcp", targets[turn%len(targets)])
			turn++
		}
		if far == nil {
			_ = near.Close()
			continue
		}
		pass := func(to, from net.Conn) {
			_, _ = io.Copy(to, from)
			_ = to.Close()
		}
		go pass(near, far)
		go pass(far, near)
	}
}

// await returns the first group of a pattern in a process's log.
func (f *fleet) await(p *clitest.Process, pattern string) string {
	f.Helper()
	match, err := p.Await(pattern)
	check(f.T, err)
	return match[1]
}

// awaitPool waits until each hub sees that many hosts.
func (f *fleet) awaitPool(hosts int) {
	f.Helper()
	for _, hub := range f.hubs {
		poll.Until(f.T, "the pool", func() bool {
			metrics, _ := hub.Metrics()
			return metrics["hindsight_hub_pool_hosts"] == float64(hosts)
		})
	}
}

// awaitNATS waits until each hub's metrics say that it is connected, by 1, or not, by 0.
func (f *fleet) awaitNATS(connected float64) {
	f.Helper()
	for _, hub := range f.hubs {
		poll.Until(f.T, "the hub's word on NATS", func() bool {
			metrics, _ := hub.Metrics()
			got, listed := metrics["hindsight_hub_nats_connected"]
			return listed && got == connected
		})
	}
}

// awaitJoin waits until a new player gets a seat, which it gives up again.
func (f *fleet) awaitJoin() {
	f.Helper()
	poll.Until(f.T, "a join", func() bool {
		o, err := f.observe("")
		if err == nil {
			o.leave()
		}
		return err == nil
	})
}

// rooms returns the names in the pool's list.
func (f *fleet) rooms() (names []string) {
	body, err := f.hubs[0].Get("rooms")
	check(f.T, err)
	var list session.RoomList
	check(f.T, json.Unmarshal([]byte(body), &list))
	for _, room := range list.Rooms {
		names = append(names, room.Name)
	}
	return names
}

// observer is a player in the test's own process.
type observer struct {
	*scene.Client
	leave   func()
	inRound atomic.Bool
	// Of its rounds, those whose result it saw, and those in which it lost its host.
	endedRounds, cutRounds atomic.Int64
}

// follow keeps count of the rounds.
func (o *observer) follow(frame scene.Frame) {
	for _, event := range frame.Events {
		if board, ok := event.Value.(scene.Board); ok && o.inRound.Swap(board.Phase == scene.Play) && board.Phase == scene.Result {
			o.endedRounds.Add(1)
		}
	}
	if frame.State != netcode.Playing && o.inRound.Swap(false) {
		o.cutRounds.Add(1)
	}
}

// awaitSnapshots waits until each observer has had n more.
func (f *fleet) awaitSnapshots(n int64, observers ...*observer) {
	f.Helper()
	var had []int64
	for _, o := range observers {
		had = append(had, o.Stats().Totals.Snapshots)
	}
	for i, o := range observers {
		poll.Until(f.T, "snapshots", func() bool { return o.Stats().Totals.Snapshots >= had[i]+n })
	}
}

func (f *fleet) observe(room string) (*observer, error) {
	client, err := session.Join(f.url+"play", netcode.ClientOptions{Room: room})
	check(f.T, err)
	if err := client.Wait(f.Context()); err != nil {
		_ = client.Close()
		return nil, err
	}
	o := &observer{Client: client}
	ctx, stop := context.WithCancel(f.Context())
	var watching sync.WaitGroup
	o.leave = sync.OnceFunc(func() {
		stop()
		watching.Wait()
		_ = client.Close()
	})
	f.Cleanup(o.leave)
	watching.Go(func() { _ = session.Watch(ctx, client, o.follow) }) // the test looks at the client's Err
	return o, nil
}
