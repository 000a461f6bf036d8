package main

import (
	"errors"
	"math"

	"example.com/hindsight/netcode"
)

const (
	ground    = 40 // the first row of it
	startX    = 128
	pickPrice = 3 // in ore
	reach     = 3 // cells, to the chest and the cart
)

type player = netcode.Player[Keys]

// mine is a room. The tables and the grid are the library's to send and to save, so only two IDs are left.
type mine struct {
	room        *netcode.Room[Thing, Keys]
	bags        netcode.Table[Bag]
	hoards      netcode.Table[Hoard]
	Chest, Cart netcode.ID
}

func newMine(room *netcode.Room[Thing, Keys]) *mine {
	m := &mine{room: room, bags: netcode.TableOf[Bag](room), hoards: netcode.TableOf[Hoard](room)}
	if !room.Restored(m) {
		room.Reset(Level{terrain()})
		m.Chest, _ = room.Spawn(Thing{Kind: Chest, X: startX - 2.5, Y: ground})
		m.Cart, _ = room.Spawn(Thing{Kind: Cart, X: startX - 8, Y: ground})
		room.Spawn(Thing{Kind: Platform, X: pitLeft + 1, Y: ground, VX: 1.0 / 16})
		check(m.hoards.Set("chest", Hoard{}, netcode.Seeing(m.Chest)))
	}
	return m
}

func (m *mine) rules() netcode.Rules[Thing, Keys] {
	return netcode.Rules[Thing, Keys]{
		Tick: m.tick, Join: m.join, Back: m.unpack, Away: m.getOut, Leave: m.leave, Request: m.request,
		Save:     func() any { return m },
		Interest: netcode.Interest[Thing, Keys]{Position: func(t *Thing) (float64, float64, bool) { return t.X, t.Y, true }, Width: 80, Height: 56},
	}
}

// terrain is dirt above rock, with veins of ore and caves.
func terrain() *netcode.Grid {
	tiles := must(netcode.NewGrid(1024, 256, 1))
	for y := ground; y < tiles.Height(); y++ {
		for x := range tiles.Width() {
			fx, fy := float64(x), float64(y)
			switch vein := math.Sin(fx/3+2*math.Sin(fy/4)) * math.Sin(fy/2+math.Sin(fx/7)); {
			case x >= pitLeft && x < pitRight && y < ground+3, y > ground+9 && vein < -0.75:
			case y > ground && vein > 0.7:
				tiles.Set(x, y, Ore)
			case fy > ground+12+3*math.Sin(fx/9):
				tiles.Set(x, y, Rock)
			default:
				tiles.Set(x, y, Dirt)
			}
		}
	}
	return tiles
}

// change edits a player's bag.
func (m *mine) change(p *player, edit func(*Bag, *Thing)) {
	bag, _ := m.bags.Get(account(p.Name()))
	miner := m.room.Get(p.Body())
	edit(&bag, miner)
	miner.Strong = bag.Picks > 0
	check(m.bags.Set(account(p.Name()), bag, netcode.Only(p)))
}

func (m *mine) tick() {
	for _, p := range m.room.Players() {
		if m.room.Get(p.Body()).Found {
			m.change(p, func(bag *Bag, _ *Thing) { bag.Ore++ })
		}
	}
}

func (m *mine) join(p *player) {
	id, _ := m.room.Spawn(Thing{X: startX + float64(p.ID()%8) + 0.5, Y: ground - 2, Name: p.Name()})
	p.SetAvatar(id)
	m.unpack(p)
}

// unpack gives a miner the blocks that leave has put by.
func (m *mine) unpack(p *player) {
	m.change(p, func(bag *Bag, miner *Thing) { miner.Blocks, bag.Blocks = miner.Blocks+bag.Blocks, 0 })
}

func (m *mine) leave(p *player) {
	m.getOut(p)
	m.change(p, func(bag *Bag, miner *Thing) { bag.Blocks, miner.Blocks = bag.Blocks+miner.Blocks, 0 })
}

func (m *mine) getOut(p *player) {
	m.room.Get(p.Body()).In = 0
	p.Drive(0)
}

func (m *mine) request(p *player, request any, reply netcode.Reply) {
	switch request := request.(type) {
	case Craft:
		reply(nil, m.craft(p))
	case Stash:
		reply(nil, m.stash(p, request.Ore))
	case Ride:
		reply(nil, m.ride(p))
	}
}

func (m *mine) craft(p *player) error {
	if bag, _ := m.bags.Get(account(p.Name())); bag.Ore < pickPrice {
		return errors.New("a pick takes 3 ore")
	}
	m.change(p, func(bag *Bag, _ *Thing) { bag.Ore, bag.Picks = bag.Ore-pickPrice, bag.Picks+1 })
	return nil
}

// stash changes two rows in one tick, so no client and no checkpoint has the ore in both or in neither.
func (m *mine) stash(p *player, ore int) error {
	bag, _ := m.bags.Get(account(p.Name()))
	hoard, _ := m.hoards.Get("chest")
	switch {
	case !m.near(p, m.Chest):
		return errors.New("the chest is too far away")
	case ore > bag.Ore || ore < -hoard.Ore:
		return errors.New("there is no ore to move")
	}
	m.change(p, func(bag *Bag, _ *Thing) { bag.Ore -= ore })
	return m.hoards.Set("chest", Hoard{hoard.Ore + ore}, netcode.Seeing(m.Chest))
}

func (m *mine) ride(p *player) error {
	miner := m.room.Get(p.Body())
	if miner.In != 0 {
		m.getOut(p)
		return nil
	}
	if !m.near(p, m.Cart) {
		return errors.New("the cart is too far away")
	}
	for _, other := range m.room.Players() {
		if other.Avatar() == m.Cart {
			return errors.New("the cart is taken")
		}
	}
	miner.In = m.Cart
	p.Drive(m.Cart)
	return nil
}

func (m *mine) near(p *player, id netcode.ID) bool {
	a, b := m.room.Get(p.Body()), m.room.Get(id)
	return math.Hypot(a.X-b.X, a.Y-b.Y) < reach
}
