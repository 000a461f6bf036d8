package worlds

import (
	"context"
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

const ms = time.Millisecond

// The tests' game: miners who fall, run to the right, and dig what is in their way.
type (
	miner struct {
		X, Y float64
		Dug  int
		Name string `net:"bytes=8"`
	}
	keys  struct{ Run bool }
	level struct{ Tiles *netcode.Grid }
	bag   struct {
		Items []string
		Gold  int
	}
	score struct{ Points int }
	note  struct{ N int }

	room    = netcode.Room[miner, keys]
	rules   = netcode.Rules[miner, keys]
	seat    = netcode.Player[keys]
	frame   = netcode.Frame[miner]
	network = nettest.Network[miner, keys]
	player  = nettest.Player[miner, keys]
)

const cell = 16 // px

var game = netcode.Game[miner, keys]{
	Name: "mine", Events: []any{level{}, bag{}, score{}, note{}}, Commands: []any{note{}},
	Move: func(m *miner, k keys, setup any) {
		on, _ := setup.(level)
		if on.Tiles != nil && on.Tiles.At(int(m.X/cell), int(m.Y/cell)+1) == 0 {
			m.Y += 4
		}
		if k.Run && (on.Tiles == nil || on.Tiles.At(int(m.X+2)/cell, int(m.Y/cell)) == 0) {
			m.X += 2
		}
	},
	Step: func(w *netcode.World[miner, keys]) {
		on, _ := w.Setup().(level)
		if on.Tiles == nil {
			return
		}
		for id, m := range w.All() {
			if k, _ := w.Input(id); k.Run && on.Tiles.At(int(m.X/cell)+1, int(m.Y/cell)) != 0 {
				on.Tiles.Set(int(m.X/cell)+1, int(m.Y/cell), 0)
				m.Dug++
			}
		}
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rock returns a grid that is full of veins of three kinds, with a speck in one cell of 50.
func rock(width, height int) *netcode.Grid {
	g := must(netcode.NewGrid(width, height, cell))
	for y := range height {
		for x := range width {
			kind := 2 + math.Sin(float64(x)/5+2*math.Sin(float64(y)/7)) + math.Sin(float64(y)/3)/2
			if (x*7919+y*y*104729)%50 == 0 {
				kind = 9
			}
			g.Set(x, y, 1+uint16(kind))
		}
	}
	return g
}

var nearby = netcode.Interest[miner, keys]{Position: func(m *miner) (float64, float64, bool) { return m.X, m.Y, true }, Width: 1600, Height: 1000}

// place gives a player a miner, in a hollow 20 cells below the last.
func place(r *room, p *seat) {
	if tiles := r.Setup().(level).Tiles; tiles != nil {
		tiles.Set(100, 20*p.ID(), 0)
	}
	id, _ := r.Spawn(miner{X: 100 * cell, Y: float64(20 * cell * p.ID()), Name: p.Name()})
	p.SetAvatar(id)
}

// mine starts a room, which it returns too.
func mine(t testing.TB, tiles *netcode.Grid, options nettest.Options) (n *network, r *room) {
	options.Server.AlwaysOn = true
	n = nettest.New(t, game, func(made *room) rules {
		if r = made; !r.Restored(nil) {
			r.Reset(level{tiles})
		}
		return rules{Interest: nearby, Join: func(p *seat) { place(r, p) }}
	}, options)
	n.Run(100 * ms)
	return n, r
}

func byName(_ context.Context, r *netcode.JoinRequest) (any, error) {
	r.Account = r.Name
	return "user " + r.Name, nil
}

func over(name string, link netcode.Link) netcode.ClientOptions {
	return netcode.ClientOptions{Name: name, Settings: netcode.Settings{Link: link}}
}

var usual = netcode.Link{Lag: 50 * ms, Loss: 0.02}

func join(n *network, name string) *player {
	p := n.Join(over(name, usual))
	n.Run(time.Second)
	return p
}

func setLink(t testing.TB, p *player, link netcode.Link) {
	t.Helper()
	check(t, p.Tune(netcode.Settings{Link: link}))
}

func tilesOf(f frame) *netcode.Grid {
	on, _ := f.Setup.(level)
	return on.Tiles
}

// wantSameCells compares the cells that a frame has, of which there must be some.
func wantSameCells(t testing.TB, f frame, want *netcode.Grid) {
	t.Helper()
	got, known := tilesOf(f), 0
	for y := range want.Height() {
		for x := range want.Width() {
			if !got.Has(x, y, x, y) {
				continue
			}
			if known++; got.At(x, y) != want.At(x, y) {
				t.Fatalf("cell %d, %d is %d, and at the host %d", x, y, got.At(x, y), want.At(x, y))
			}
		}
	}
	if known == 0 {
		t.Fatal("no cell has come")
	}
}
