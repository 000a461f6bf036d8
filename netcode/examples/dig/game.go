package main

import "example.com/hindsight/netcode"

// The kinds of cell.
const (
	Air = iota
	Dirt
	Ore
	Rock // takes a pick
)

// The kinds of thing.
const (
	Miner = iota
	Cart
	Platform
	Chest
)

// Thing is anything that is no cell. Its place is the middle of its underside, in cells, and y points down.
type Thing struct {
	Kind   uint8
	X, Y   float64
	VX, VY float64    // cells a tick
	Name   string     `net:"bytes=16"`
	In     netcode.ID // the cart that carries this miner

	// Step reads and writes these, so they are fields and not part of the Bag.
	Blocks int   `net:"owner"` // to build with
	Strong bool  `net:"owner"` // there is a pick in the bag
	Busy   uint8 `net:"owner"` // ticks until it can dig or build again
	Found  bool  `net:"owner"` // it has dug ore in this tick
}

// Keys is a player's input. It digs or builds next to the miner, towards DX and DY.
type Keys struct {
	DX, DY           int `net:"min=-1,max=1"`
	Jump, Dig, Build bool
}

type (
	// Level is the set-up.
	Level struct{ Tiles *netcode.Grid }
	// Bag is a row for each name, which only that player sees.
	Bag struct{ Ore, Picks, Blocks int }
	// Hoard is the row of what the chest holds.
	Hoard struct{ Ore int }

	// Craft asks for a pick.
	Craft struct{}
	// Stash asks to put ore in the chest, or below zero to take some.
	Stash struct{ Ore int }
	// Ride asks to get into the cart, or out.
	Ride struct{}
)

var dig = netcode.Game[Thing, Keys]{
	Name:     "dig",
	Events:   []any{Level{}, Bag{}, Hoard{}},
	Commands: []any{Craft{}, Stash{}, Ride{}},
	Step:     step,
	Predict:  predict,
}
