package prediction

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

const (
	ms   = time.Millisecond
	tick = time.Second / netcode.TickRate
)

// All tests share one entity and one input, since each pair compiles the library anew.
type (
	thing struct {
		netcode.Origin
		Kind, Timer int
		X, V, Mana  float64
		Gold        float64 `net:"owner"`
		Target      netcode.ID
		Tilt        netcode.Rotation
	}
	keys struct {
		Walk int8
		Fire bool
	}
	bang struct{ N int }

	game   = netcode.Game[thing, keys]
	world  = netcode.World[thing, keys]
	room   = netcode.Room[thing, keys]
	rules  = netcode.Rules[thing, keys]
	seat   = netcode.Player[keys]
	frame  = netcode.Frame[thing]
	player = nettest.Player[thing, keys]
)

const (
	body = iota
	cart
	dart
)

var usual = netcode.Link{Lag: 50 * ms}

// rig is a room that gives each player a body, with its first player seated.
type rig struct {
	*nettest.Network[thing, keys]
	room *room
	me   *player
	tick func() // if set, is Rules.Tick
}

func newRig(t testing.TB, g game, link netcode.Link, seed uint64) *rig {
	r := &rig{}
	g.Events = []any{bang{}}
	r.Network = nettest.New(t, g, func(made *room) rules {
		r.room = made
		return rules{
			Join: func(p *seat) {
				id, _ := made.Spawn(thing{})
				p.SetAvatar(id)
			},
			Tick: func() {
				if r.tick != nil {
					r.tick()
				}
			},
		}
	}, nettest.Options{Seed: seed})
	r.me = r.join(link)
	return r
}

func (r *rig) join(link netcode.Link) *player {
	p := r.Join(netcode.ClientOptions{Settings: netcode.Settings{Link: link}})
	r.Run(2 * time.Second)
	return p
}

func (r *rig) seat() *seat  { return r.room.Players()[0] }
func (r *rig) body() *thing { return r.room.Get(r.seat().Body()) }

// outage cuts the first player's link for d.
func (r *rig) outage(d time.Duration) {
	was := r.me.Settings()
	_ = r.me.Tune(netcode.Settings{Link: netcode.Link{Lag: was.Link.Lag, Loss: 1}})
	r.Run(d)
	_ = r.me.Tune(was)
}

// each returns a game whose step does the same to every entity, and whose players predict all.
func each(change func(w *world, id netcode.ID, e *thing)) game {
	return game{
		Predict: func(_, _ *thing) bool { return true },
		Step: func(w *world) {
			for id, e := range w.All() {
				change(w, id, e)
			}
		},
	}
}
