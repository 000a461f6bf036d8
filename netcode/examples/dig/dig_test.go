package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type (
	room   = netcode.Room[Thing, Keys]
	digger = nettest.Player[Thing, Keys]
)

// crew is a game on the fake network. After each tick of any host it checks that the ore and the blocks add up.
type crew struct {
	*nettest.Network[Thing, Keys]
	t      *testing.T
	latest *mine
	stock  [2]int
}

func newCrew(t *testing.T, saved *netcode.Checkpoint) *crew {
	c := &crew{t: t}
	c.Network = nettest.New(t, dig, c.rules, nettest.Options{Seed: 1, Server: netcode.ServerOptions{
		Admit: byName, Handover: true, AlwaysOn: true, Checkpoint: saved,
	}})
	c.Run(100 * time.Millisecond)
	return c
}

func (c *crew) rules(r *room) netcode.Rules[Thing, Keys] {
	m := newMine(r)
	if c.latest = m; c.stock == [2]int{} {
		c.stock = m.count()
	}
	rules := m.rules()
	rules.Tick = func() {
		if m.tick(); m.count() != c.stock {
			c.t.Fatalf("at %v there are %v of ore and blocks, and there were %v", r.Time(), m.count(), c.stock)
		}
	}
	return rules
}

// count adds up the ore and the blocks, wherever they are, in the part of the world that the test can reach.
func (m *mine) count() (stock [2]int) {
	tiles := m.room.Setup().(Level).Tiles
	for y := ground - 20; y < ground+40; y++ {
		for x := startX - 40; x < startX+40; x++ {
			if cell := tiles.At(x, y); cell == Ore {
				stock[0]++
			} else if cell != Air {
				stock[1]++
			}
		}
	}
	for _, bag := range m.bags.All() {
		stock[0], stock[1] = stock[0]+bag.Ore+pickPrice*bag.Picks, stock[1]+bag.Blocks
	}
	for _, t := range m.room.All() {
		stock[1] += t.Blocks
	}
	hoard, _ := m.hoards.Get("chest")
	stock[0] += hoard.Ore
	return stock
}

func (c *crew) join(name string) *digger {
	p := c.Join(netcode.ClientOptions{
		Name: name, Settings: netcode.Settings{Link: netcode.Link{Lag: 50 * time.Millisecond, Loss: 0.02}},
		Standby: func(options netcode.ServerOptions, _ string) (netcode.Standby, error) {
			options.Admit = byName
			return netcode.NewServer(dig, c.rules, options)
		},
	})
	c.Run(time.Second)
	return p
}

// toil has the players dig, build, craft and use the chest at random, near the start.
func (c *crew) toil(dice *rand.Rand, d time.Duration, players ...*digger) {
	for range d / (250 * time.Millisecond) {
		for _, p := range players {
			p.Input = Keys{DX: dice.IntN(3) - 1, DY: dice.IntN(3) - 1, Jump: dice.IntN(3) == 0, Dig: dice.IntN(4) > 0, Build: true}
			if own := p.Last.Get(p.Last.Own); own != nil && math.Abs(own.X-startX) > 6 {
				p.Input.DX = int(math.Copysign(1, startX-own.X))
			}
			netcode.Ask[any](p.Client, []any{Craft{}, Stash{1}, Stash{1}, Stash{-1}}[dice.IntN(4)])
		}
		c.Run(250 * time.Millisecond)
	}
	for _, p := range players {
		p.Input = Keys{}
	}
}

func (c *crew) wantBag(p *digger) Bag {
	c.t.Helper()
	rows := netcode.RowsOf[Bag](p.Last)
	seen, _ := rows.Get(account(p.Seat().Name))
	if held, _ := c.latest.bags.Get(account(p.Seat().Name)); seen != held || rows.Len() != 1 || p.Last.State != netcode.Playing {
		c.t.Fatalf("%s is %v and sees %d bags: %+v, where the host has %+v", p.Seat().Name, p.Last.State, rows.Len(), seen, held)
	}
	return seen
}

func TestNothingIsLostOrDoubledByOutagesACrashAndASave(t *testing.T) {
	c, dice := newCrew(t, nil), rand.New(rand.NewPCG(1, 2))
	all := []*digger{c.join("Ann"), c.join("Bob"), c.join("Cat")}
	c.toil(dice, 8*time.Second, all...)
	all[1].Partition(2)
	c.toil(dice, 7*time.Second, all...)
	all[1].Partition(0)
	c.toil(dice, 6*time.Second, all...)
	c.Partition(1)
	c.toil(dice, 15*time.Second, all...)
	c.Run(3 * time.Second)
	ore := 0
	for _, p := range all {
		bag := c.wantBag(p)
		if ore += bag.Ore + bag.Picks; p.Succession().Rewinds != 1 {
			t.Fatalf("%s has not followed: %+v", p.Seat().Name, p.Succession())
		}
	}
	if ore == 0 {
		t.Fatal("nobody has found any ore")
	}

	bag, blocks := c.wantBag(all[2]), all[2].Last.Get(all[2].Last.Own).Blocks
	file := filepath.Join(t.TempDir(), "dig.save")
	check(all[2].Close())
	c.Run(time.Second)
	check(c.latest.room.Checkpoint().WriteFile(file))
	next := newCrew(t, must(netcode.ReadCheckpoint(file)))
	if cat := next.join("Cat"); next.stock != c.stock || next.wantBag(cat) != bag || cat.Last.Get(cat.Last.Own).Blocks != blocks {
		t.Errorf("the saved world has %v for %v, and Cat %+v for %+v", next.stock, c.stock, next.wantBag(cat), bag)
	}
}

func TestRidingIsPredicted(t *testing.T) {
	c := newCrew(t, nil)
	p := c.join("Ann")
	own := func() *Thing { return p.Last.Get(p.Last.Own) }
	hold := func(keys Keys, done func() bool) {
		t.Helper()
		began := c.Now()
		for p.Input = keys; !done(); c.Run(time.Second / 60) {
			if c.Now()-began > 20*time.Second {
				t.Fatalf("Ann is stuck as %+v", own())
			}
		}
		p.Input = Keys{}
	}
	ask := func(request any) error {
		pending := netcode.Ask[any](p.Client, request)
		c.Run(time.Second)
		_, err := pending.Result()
		return err
	}
	if err := errors.Join(ask(Ride{}), ask(Craft{})); err == nil || err.Error() != "the cart is too far away\na pick takes 3 ore" {
		t.Errorf("the refusals are %q", err)
	}
	hold(Keys{DX: -1}, func() bool { return own().X < startX-7 })
	check(ask(Ride{}))
	before := p.Stats().Totals.Corrections
	hold(Keys{DX: 1}, func() bool { return own().X > pitLeft-1.5 })
	hold(Keys{}, func() bool {
		for _, e := range p.Last.Entities {
			if e.State.Kind == Platform {
				return e.State.X < pitLeft+0.5
			}
		}
		return false
	})
	hold(Keys{DX: 1}, func() bool { return own().X > pitLeft+0.5 })
	hold(Keys{}, func() bool { return own().X > pitRight-3 })
	if corrections := p.Stats().Totals.Corrections - before; own().Kind != Cart || own().Y != ground || corrections > 2 {
		t.Errorf("the platform has carried %+v, with %d corrections", own(), corrections)
	}
}
