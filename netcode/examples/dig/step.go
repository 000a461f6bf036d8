package main

import (
	"math"

	"example.com/hindsight/netcode"
)

// web/step.js is this file's twin. The numbers are whole 256ths, so that both round alike.
const (
	gravity, jump, fastest = 1.0 / 64, 5.0 / 16, 1.0 / 2
	walk, roll             = 1.0 / 8, 1.0 / 4
	halfWidth, height      = 3.0 / 8, 7.0 / 8
	// The platform shuttles over the pit.
	pitLeft, pitRight, platformReach = 140, 156, 1.5
	workTicks                        = 12
)

// predict picks what the player's own movement depends on, and what depends on that.
func predict(avatar, t *Thing) bool {
	return t.Kind == Platform && math.Abs(t.X-avatar.X) < 12 || t.In != 0 && avatar.Kind == Cart
}

func step(w *netcode.World[Thing, Keys]) {
	tiles := w.Setup().(Level).Tiles
	var platform *Thing
	for _, t := range w.All() {
		if t.Found = false; t.Kind == Platform {
			if platform, t.X = t, t.X+t.VX; t.X <= pitLeft || t.X >= pitRight {
				t.VX = -t.VX
			}
		}
	}
	for id, t := range w.All() {
		if keys, _ := w.Input(id); t.Kind != Platform && t.In == 0 && !w.Late(id) {
			move(t, keys, tiles, platform)
			if t.Kind == Miner {
				work(t, keys, tiles)
			}
		}
	}
	for _, t := range w.All() {
		if cart := w.Get(t.In); cart != nil {
			t.X, t.Y = cart.X, cart.Y
		}
	}
}

func move(t *Thing, keys Keys, tiles *netcode.Grid, platform *Thing) {
	if t.VX = float64(keys.DX) * walk; t.Kind == Cart {
		t.VX = float64(keys.DX) * roll
	}
	t.VY = min(t.VY+gravity, fastest)
	lands := true
	switch {
	case platform != nil && math.Abs(t.X-platform.X) < platformReach+halfWidth && t.Y <= platform.Y && t.Y+t.VY > platform.Y:
		t.Y, t.VX = platform.Y, t.VX+platform.VX
	case !blocked(tiles, t.X, t.Y+t.VY):
		t.Y, lands = t.Y+t.VY, false
	case t.VY > 0:
		t.Y = math.Floor(t.Y + t.VY)
	default:
		t.VY, lands = 0, false
	}
	if lands {
		if t.VY = 0; keys.Jump {
			t.VY = -jump
		}
	}
	if !blocked(tiles, t.X+t.VX, t.Y) {
		t.X += t.VX
	}
}

// blocked reports whether a thing at that place would be in a cell, or outside the world.
func blocked(tiles *netcode.Grid, x, y float64) bool {
	left, right, top, bottom := int(x-halfWidth), int(x+halfWidth), int(y-height), int(math.Ceil(y))-1
	return x < 1 || y < 1 || right >= tiles.Width() || bottom >= tiles.Height() ||
		tiles.At(left, top)|tiles.At(right, top)|tiles.At(left, bottom)|tiles.At(right, bottom) != Air
}

func work(m *Thing, keys Keys, tiles *netcode.Grid) {
	if m.Busy > 0 {
		m.Busy--
		return
	}
	x, y := int(m.X)+keys.DX, int(m.Y-height/2)+keys.DY
	if keys.DX == 0 && keys.DY == 0 || x < 0 || y < 0 || x >= tiles.Width() || y >= tiles.Height() {
		return
	}
	switch cell := tiles.At(x, y); {
	case keys.Dig && cell == Ore:
		tiles.Set(x, y, Air)
		m.Found, m.Busy = true, workTicks
	case keys.Dig && (cell == Dirt || cell == Rock && m.Strong):
		tiles.Set(x, y, Air)
		m.Blocks, m.Busy = m.Blocks+1, workTicks
	case keys.Build && cell == Air && m.Blocks > 0:
		if tiles.Set(x, y, Dirt); blocked(tiles, m.X, m.Y) {
			tiles.Set(x, y, Air)
		} else {
			m.Blocks, m.Busy = m.Blocks-1, workTicks
		}
	}
	if keys.Dig && keys.DX == 0 && m.Busy > 0 {
		m.X = float64(x) + 0.5 // or the miner would stand on the shaft's edge
	}
}
