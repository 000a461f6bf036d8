package simtest

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type mote struct {
	X, Y     float64 `net:"scale=16"`
	Tag      int
	Landmark bool
}

type (
	moteRoom     = netcode.Room[mote, struct{}]
	moteRules    = netcode.Rules[mote, struct{}]
	moteInterest = netcode.Interest[mote, struct{}]
	motePlayer   = netcode.Player[struct{}]
)

func motePosition(m *mote) (x, y float64, placed bool) { return m.X, m.Y, !m.Landmark }

// moteWorld is a room in which player n has entity n for an avatar.
type moteWorld struct {
	*nettest.Network[mote, struct{}]
	room *moteRoom
	tick func()
}

func newMoteWorld(t *testing.T, options netcode.ServerOptions, rules moteRules, motes ...mote) *moteWorld {
	w := &moteWorld{tick: func() {}}
	w.Network = nettest.New(t, netcode.Game[mote, struct{}]{Name: "motes"}, func(room *moteRoom) moteRules {
		w.room = room
		for _, m := range motes {
			room.Spawn(m)
		}
		rules.Join = func(p *motePlayer) { p.SetAvatar(netcode.ID(p.ID())) }
		rules.Tick = func() { w.tick() }
		return rules
	}, nettest.Options{Server: options, Seed: 1})
	return w
}

func (w *moteWorld) expect(t *testing.T, p *nettest.Player[mote, struct{}], when string, want ...netcode.ID) {
	t.Helper()
	w.Run(400 * time.Millisecond)
	var got []netcode.ID
	for _, e := range p.Last.Entities {
		got = append(got, e.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: saw %v; want %v", when, got, want)
	}
}

func TestInterestShowsItsAreaAndWhatIsNotPlaced(t *testing.T) {
	motes := []mote{{X: -1000, Y: 1e5}, {X: -901, Y: 1e5}, {X: -1090, Y: 1e5 - 45}, {X: -1000, Y: 1e5 + 90}, {}, {Landmark: true}, {X: math.NaN()}}
	for name, c := range map[string]struct {
		interest moteInterest
		want     []netcode.ID
	}{
		"circle":    {moteInterest{Position: motePosition, Radius: 100}, []netcode.ID{1, 2, 4, 6}},
		"rectangle": {moteInterest{Position: motePosition, Width: 200, Height: 100}, []netcode.ID{1, 2, 3, 6}},
		"camera": {moteInterest{
			Position: motePosition, Radius: 100, Center: func(*motePlayer) (x, y float64, ok bool) { return 5, 5, true },
		}, []netcode.ID{1, 5, 6}},
	} {
		w := newMoteWorld(t, netcode.ServerOptions{}, moteRules{Interest: c.interest}, motes...)
		w.expect(t, w.Join(netcode.ClientOptions{}), name, c.want...)
	}
}

func TestEntityInTheMarginStaysAsItWas(t *testing.T) {
	w := newMoteWorld(t, netcode.ServerOptions{}, moteRules{Interest: moteInterest{Position: motePosition, Radius: 100, Margin: 20}}, mote{}, mote{X: 110})
	p := w.Join(netcode.ClientOptions{})
	w.expect(t, p, "come from outside", 1)
	w.room.Get(2).X = 99
	w.expect(t, p, "inside", 1, 2)
	w.room.Get(2).X = 119
	w.expect(t, p, "come from inside", 1, 2)
	w.room.Remove(1)
	w.expect(t, p, "without the avatar", 2)
	w.room.Get(2).X = 121
	w.expect(t, p, "beyond the margin")
}

func TestVisibleIsAskedOnlyAboutWhatIsInRangeAndBothCanBeReplaced(t *testing.T) {
	w := newMoteWorld(t, netcode.ServerOptions{}, moteRules{
		Interest: moteInterest{Position: motePosition, Radius: 100},
		Visible: func(_ *motePlayer, m *mote) bool {
			if m.X > 100 {
				t.Error("Visible was asked about an entity out of range")
			}
			return m.Tag == 0
		},
	}, mote{}, mote{X: 10}, mote{X: 10, Tag: 1}, mote{X: 500})
	p := w.Join(netcode.ClientOptions{})
	w.expect(t, p, "with both", 1, 2)
	if _, ok := w.room.SeenOne(w.room.Players()[0], 4); ok || len(w.room.Seen(w.room.Players()[0])) != 2 {
		t.Error("Seen has an entity that the player was not shown")
	}
	w.room.SetVisibility(moteInterest{}, nil)
	w.expect(t, p, "with neither", 1, 2, 3, 4)
}

func TestInterestThatMakesNoSenseIsRefused(t *testing.T) {
	w := newMoteWorld(t, netcode.ServerOptions{AlwaysOn: true}, moteRules{})
	w.Run(time.Second)
	for want, interest := range map[string]moteInterest{
		"needs a Position": {Radius: 1},
		"either":           {Position: motePosition},
		"a Height":         {Position: motePosition, Width: 1},
		"a Radius":         {Position: motePosition, Radius: 1, Width: 1, Height: 1},
		"length of -1":     {Position: motePosition, Radius: -1},
		"length of NaN":    {Position: motePosition, Radius: 1, Margin: math.NaN()},
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v; want %q", err, want)
				}
			}()
			w.room.SetVisibility(interest, nil)
		}()
	}
}

// swarm has motes that circle about places in a square of side 1,000. Their Tag is their id.
func swarm(t *testing.T, options netcode.ServerOptions, motes int, radius float64) (w *moteWorld, at func(netcode.ID, time.Duration) (x, y float64)) {
	dice := rand.New(rand.NewPCG(1, 1))
	homes := make([]mote, motes)
	for i := range homes {
		homes[i] = mote{X: 1000 * dice.Float64(), Y: 1000 * dice.Float64(), Tag: i + 1}
	}
	homes[0].X, homes[0].Y = 500, 500
	at = func(id netcode.ID, when time.Duration) (x, y float64) {
		sin, cos := math.Sincos(when.Seconds()*0.7 + float64(id))
		return homes[id-1].X + 50*cos, homes[id-1].Y + 50*sin
	}
	var rules moteRules
	if radius > 0 {
		rules.Interest = moteInterest{Position: motePosition, Radius: radius}
	}
	w = newMoteWorld(t, options, rules, homes...)
	w.tick = func() {
		for id, m := range w.room.All() {
			m.X, m.Y = at(id, w.room.Time())
		}
	}
	return w, at
}

// The radius changes so that hidden slots are skipped, then blank, then skipped again.
func TestPlayersOnBadLinksSeeWhatIsNearAsItIs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for name, c := range map[string]struct{ motes, players, budget int }{
		"one core": {600, 2, 0}, "several cores": {4000, 9, 0}, "thinned": {4000, 1, 8000},
	} {
		t.Run(name, func(t *testing.T) {
			w, at := swarm(t, netcode.ServerOptions{Rate: 30, Budget: c.budget}, c.motes, 100)
			var players []*nettest.Player[mote, struct{}]
			for i := range c.players {
				link := netcode.Link{Lag: time.Duration(10+10*i) * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.05}
				players = append(players, w.Join(netcode.ClientOptions{Settings: netcode.Settings{Link: link}}))
				players[i].FrameRate = 5
			}
			for _, radius := range []float64{100, 300, 100} {
				if w.room != nil {
					w.room.SetVisibility(moteInterest{Position: motePosition, Radius: radius}, nil)
				}
				w.Run(1500 * time.Millisecond)
				for _, p := range players {
					checkSwarm(t, p.Last, c.motes, radius, at, c.budget == 0)
				}
			}
		})
	}
}

func checkSwarm(t *testing.T, frame netcode.Frame[mote], motes int, radius float64, at func(netcode.ID, time.Duration) (x, y float64), whole bool) {
	t.Helper()
	const slack = 12 // what two motes close in on each other during a few lost snapshots
	ownX, ownY := at(netcode.ID(frame.Player), frame.Time)
	drawn := map[netcode.ID]mote{}
	for _, e := range frame.Entities {
		drawn[e.ID] = e.State
	}
	for id := netcode.ID(1); int(id) <= motes; id++ {
		x, y := at(id, frame.Time)
		m, shown := drawn[id]
		switch distance := math.Hypot(x-ownX, y-ownY); {
		case shown && distance > radius*1.05+slack, !shown && whole && distance < radius-slack:
			t.Fatalf("radius %v: mote %d is %.0f away, and shown is %v", radius, id, distance, shown)
		case shown && (m.Tag != int(id) || whole && math.Hypot(m.X-x, m.Y-y) > slack/2):
			t.Fatalf("radius %v: mote %d is at %.1f, %.1f, and drawn as %+v", radius, id, x, y, m)
		}
	}
	if len(drawn) < 5 {
		t.Fatalf("radius %v: only %d motes are drawn", radius, len(drawn))
	}
}

func TestHidingSavesBytesWhetherEntitiesMoveOrRest(t *testing.T) {
	bytes := func(radius float64, moving bool) float64 {
		w, _ := swarm(t, netcode.ServerOptions{Rate: 30}, 1000, radius)
		p := w.Join(netcode.ClientOptions{Settings: netcode.Settings{Link: netcode.Link{Lag: 50 * time.Millisecond}}})
		if p.FrameRate = 5; !moving {
			w.tick = func() {}
		}
		w.Run(time.Second)
		before := p.Stats().Totals.BytesIn
		w.Run(2 * time.Second)
		return float64(p.Stats().Totals.BytesIn - before)
	}
	const fifth = 252 // the radius that takes in a fifth of the square
	if ratio := bytes(fifth, true) / bytes(0, true); ratio > 0.5 {
		t.Errorf("moving: fog takes %.2f of the bytes", ratio)
	}
	if ratio := bytes(fifth, false) / bytes(0, false); ratio > 1 {
		t.Errorf("at rest: fog takes %.2f of the bytes", ratio)
	}
}
