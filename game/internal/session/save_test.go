package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/scene"
)

// night is an evening of Gina, who hosts, Ann, who is willing to, Bob, Cat and a bot.
type night struct {
	table
	gina          *scene.Client
	ann, bob, cat *guest
	later         []func()
	heir          *netcode.Server[scene.Shape, scene.Input]
	ticks         [][]scene.Shape // the world after each tick of any host
	began         int             // the index there of the latest host's first
}

func newNight(t *testing.T, all []scene.Scene, first int) *night {
	n := &night{}
	byInitial := admit(func(_ context.Context, r *netcode.JoinRequest) (any, error) {
		if r.Data != botJoinData {
			r.Addr = netip.AddrFrom4([4]byte{192, 0, 2, r.Name[0]})
		}
		return nil, nil
	})
	var server *netcode.Server[scene.Shape, scene.Input] // the latest
	rules := func(room *scene.Room) scene.Rules {
		n.began = len(n.ticks)
		return newRoom(room, roomConfig{scenes: all, first: first, seed: 1, onListing: func(listing) {},
			addBot: func(token string) {
				n.joinLocally(server, netcode.ClientOptions{Name: "Bot", JoinData: botJoinData, Token: token})
			},
			onTick: func() {
				var world []scene.Shape
				for _, shape := range room.All() {
					world = append(world, *shape)
				}
				n.ticks = append(n.ticks, world)
			}})
	}
	n.t, n.Network = t, nettest.New(t, scene.Game(), rules, nettest.Options{Seed: 1, Server: netcode.ServerOptions{Handover: true, Admit: byInitial}})
	server = n.Server
	n.gina = scene.Must(server.Join(netcode.ClientOptions{Name: "Gina"}))
	n.Run(time.Second)
	n.send(n.gina, scene.Bots{Add: 1})
	n.Run(time.Second)
	n.ann = n.enter(netcode.ClientOptions{Name: "Ann", Standby: func(options netcode.ServerOptions, _ string) (_ netcode.Standby, err error) {
		options.Admit = byInitial
		server, err = netcode.NewServer(scene.Game(), rules, options)
		n.heir = server
		return server, err
	}})
	n.bob, n.cat = n.seat("Bob"), n.seat("Cat")
	n.seat("Troll")
	n.send(n.gina, scene.Kick{Player: 6, Ban: true}, scene.Say{Text: "hello"}, scene.Start{})
	n.bob.Input.SteerY = scene.FullTilt
	n.Run(8 * time.Second)
	return n
}

// joinLocally does so from outside the rules, as Bots does.
func (n *night) joinLocally(server *netcode.Server[scene.Shape, scene.Input], options netcode.ClientOptions) {
	n.later = append(n.later, func() { scene.Must(server.Join(options)) })
}

// Run lets time pass, and has bots join meanwhile.
func (n *night) Run(d time.Duration) {
	for range d / (100 * time.Millisecond) {
		n.table.Run(100 * time.Millisecond)
		for ; len(n.later) > 0; n.later = n.later[1:] {
			n.later[0]()
		}
	}
}

func seatsOf(g *guest) (seats []string) {
	for _, m := range g.Roster.Members {
		if m.Name != "Gina" {
			seats = append(seats, fmt.Sprint(m.Player, m.Name, m.Bot, m.Away))
		}
	}
	return seats
}

func TestEachSceneGoesOnAtTheHeirFromTheSameTick(t *testing.T) {
	for i, s := range scenes.All() {
		t.Run(s.Name, func(t *testing.T) {
			n := newNight(t, scenes.All(), i)
			seats, board, own := seatsOf(n.bob), n.bob.Board, n.bob.Last.Own
			want(t, []int{n.bob.Roster.Heir, len(seats)}, n.ann.Last.Player, 4)
			n.bob.said()
			check(t, n.gina.Close())
			check(t, n.Server.HandOver(t.Context()))
			check(t, n.Server.Close())
			n.Run(2 * followWithin)

			want(t, seatsOf(n.bob), seats...)
			said := n.bob.said()
			want(t, said[len(said)-4:], "Gina: hello", "Troll was banned", "Gina left", "Ann is the host now")
			want(t, []int{n.bob.Roster.Host, n.bob.Board.Round, int(n.bob.Last.Own)}, n.ann.Last.Player, board.Round, int(own))
			if after := n.bob.Board; s.Game && (after.Phase != scene.Play || max(after.Ends-board.Ends, board.Ends-after.Ends) > 1) {
				t.Errorf("the match was %+v, and is %+v", board, after)
			}
			want(t, n.ann.Moderation.Bans, scene.Ban{ID: 1, Name: "Troll"})
			tom := scene.Must(n.heir.Join(netcode.ClientOptions{Name: "Tom"})) // of Troll's address
			if n.Run(time.Second); !errors.Is(tom.Err(), netcode.ErrKicked) {
				t.Errorf("a banned address gets %v", tom.Err())
			}

			k := n.began
			if last, next := medianStep(n.ticks[k-2], n.ticks[k-1]), medianStep(n.ticks[k-1], n.ticks[k]); math.Abs(next-last) > 0.1*last+0.05 {
				t.Errorf("things move by %.2f px in the old host's last tick, and by %.2f in the heir's first", last, next)
			}
		})
	}
}

// medianStep is how far the shapes that are no player's have moved.
func medianStep(before, after []scene.Shape) float64 {
	var steps []float64
	for i, s := range before[:min(len(before), len(after))] {
		if s.Kind == after[i].Kind && s.Kind != scene.Avatar && s.Kind != scene.Pointer {
			steps = append(steps, math.Hypot(after[i].X-s.X, after[i].Y-s.Y))
		}
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}

func TestAfterACrashThePlayersAreToldAndTheLostHostIsAway(t *testing.T) {
	n := newNight(t, toys(func(string) {}), 1) // which saves nothing, and so starts afresh
	n.Partition(1)
	n.Run(6*time.Second + followWithin)
	said := n.bob.said()
	want(t, said[len(said)-3:], "The host was lost. The game goes on from a moment before", "Ann is the host now", "Gina lost the connection")
	if n.bob.Last.Get(n.bob.Last.Own) == nil || n.bob.Last.State != netcode.Playing {
		t.Errorf("Bob is %v, without an avatar", n.bob.Last.State)
	}
}
