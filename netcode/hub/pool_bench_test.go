package hub_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
)

// A simulated host has simRooms of simSeats each, and starts with half of them full.
const (
	simRooms = 16
	simSeats = 32
)

// simHost speaks to a hub as a host of the pool does, over a WebSocket, but runs no game.
type simHost struct {
	conn  *signal.Conn
	seats pool.Seats

	mu    sync.Mutex
	rooms []signal.Room
}

func startSimHost(ctx context.Context, hubURL string) *simHost {
	h := &simHost{conn: must(signal.Dial(ctx, hubURL, signal.RouteHost, url.Values{}))}
	for i := range simRooms {
		h.rooms = append(h.rooms, signal.Room{Name: strconv.Itoa(i + 1), Title: "Circle", Players: simSeats * (i % 2), MaxPlayers: simSeats})
	}
	h.seats.Actual = func() signal.Load {
		h.mu.Lock()
		defer h.mu.Unlock()
		return signal.Load{Rooms: slices.Clone(h.rooms)}
	}
	public, key, _ := ed25519.GenerateKey(nil)
	challenge := must(h.conn.Receive(ctx)).Challenge
	h.conn.Send(signal.Message{
		Register: signal.Sign(key, signal.ForRegistration, challenge), PoolProof: signal.PoolProof(poolKey, challenge, invite.CodeOf(public)),
	})
	go h.answer(ctx)
	go h.report(ctx)
	return h
}

func (h *simHost) change(room, by int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rooms[room].Players = max(h.rooms[room].Players+by, 0)
}

func (h *simHost) answer(ctx context.Context) {
	for m, err := h.conn.Receive(ctx); err == nil; m, err = h.conn.Receive(ctx) {
		if m.Start == nil {
			continue
		}
		answer := signal.Message{Session: m.Session}
		if placement, why := h.seats.Grant(*m.Start.Request); why != nil {
			answer.Bye = why
		} else {
			answer.Grant = &signal.Grant{}
			h.change(must(strconv.Atoi(placement.Room))-1, 1)
			placement.Settle()
		}
		h.conn.Send(answer)
	}
}

func (h *simHost) report(ctx context.Context) {
	defer h.conn.Close()
	for ctx.Err() == nil {
		if load := h.seats.Report(false); load != nil {
			h.conn.Send(signal.Message{Load: load})
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// BenchmarkPlacement times joins from the player's dial to the hub's word on the host, 8 at a
// time. For each, a player leaves a random room. Hubs, hosts and players share the process.
func BenchmarkPlacement(b *testing.B) {
	for _, hosts := range []int{250, 500, 1000, 2000} {
		b.Run(fmt.Sprint(hosts, " hosts"), func(b *testing.B) {
			h := startPoolHub(b)
			benchmarkPlacement(b, hosts, h, h)
		})
	}
	b.Run("2000 hosts at another hub", func(b *testing.B) {
		node := startNATS(b, "-1")
		benchmarkPlacement(b, 2000, startClusterHub(b, node.addr, io.Discard), startClusterHub(b, node.addr, io.Discard))
	})
}

func benchmarkPlacement(b *testing.B, n int, hostsHub, playersHub *testHub) {
	const atOnce = 8
	hosts := make([]*simHost, n)
	for i := range hosts {
		hosts[i] = startSimHost(b.Context(), hostsHub.url)
	}
	poll.Until(b, "the pool", func() bool { return playersHub.Stats().PoolHosts == n })

	place := func() error {
		ctx, cancel := context.WithTimeout(b.Context(), patience)
		defer cancel()
		conn, err := signal.Dial(ctx, playersHub.url, signal.RouteJoin, pool.Wish{}.Query())
		if err != nil {
			return err
		}
		defer conn.Close()
		_, err = conn.Receive(ctx)
		return err
	}
	var mu sync.Mutex
	var took []time.Duration
	var players sync.WaitGroup
	turns, dice, began := make(chan struct{}, atOnce), rand.New(rand.NewPCG(1, 1)), time.Now()
	for b.Loop() {
		turns <- struct{}{}
		hosts[dice.IntN(n)].change(dice.IntN(simRooms/2)*2+1, -1)
		players.Go(func() {
			dialed := time.Now()
			if err := place(); err != nil {
				b.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			took = append(took, time.Since(dialed))
			<-turns
		})
	}
	players.Wait()
	b.ReportMetric(float64(len(took))/time.Since(began).Seconds(), "placements/s")
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(playersHub.Stats().PlacementRetries)/float64(len(took)), "retries/op")
}
