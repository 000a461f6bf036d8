package physics

import (
	"example.com/hindsight/netcode"
	"example.com/hindsight/physics"
	"example.com/hindsight/scenes/scene"
)

// saved is what a new host needs beside the shapes. Hands let go, as they do in any outage.
type saved struct {
	Items           []savedItem
	Turn, SinceDrop int
}

type savedItem struct {
	ID           netcode.ID
	VX, VY, Spin float32
}

func (b *bin) save() any {
	s := saved{Turn: b.turn, SinceDrop: b.sinceDrop}
	for _, it := range b.items {
		v, spin := it.body.Motion()
		s.Items = append(s.Items, savedItem{it.id, float32(v.X), float32(v.Y), float32(spin)})
	}
	return s
}

// restore reports whether the scene goes on from another host, and if so fills the world.
func (b *bin) restore(config scene.Config) bool {
	var s saved
	if !config.Restored(&s) {
		return false
	}
	b.turn, b.sinceDrop = s.Turn, s.SinceDrop
	for _, it := range s.Items {
		body := b.embody(it.ID).body
		body.Push(physics.Vec{X: float64(it.VX), Y: float64(it.VY)})
		body.Twist(float64(it.Spin))
	}
	for id, shape := range b.room.All() {
		if shape.Kind == scene.Grip {
			b.room.Remove(id)
		}
	}
	for _, seat := range b.room.Players() {
		if pointer := b.room.Get(seat.Avatar()); pointer != nil {
			b.hands = append(b.hands, &hand{seat: seat, pointer: pointer, pressed: true}) // a held button is no new press
		}
	}
	return true
}
