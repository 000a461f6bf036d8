package physics

import (
	"math"
	"slices"

	"example.com/hindsight/netcode"
	"example.com/hindsight/physics"
	"example.com/hindsight/scenes/scene"
)

const (
	// pullSpeed, in px/s, is what a press on empty space adds to every body.
	pullSpeed = 250
	// slack is the px by which a press may miss a body and still grab it.
	slack = 5
	// pressGap is the least ticks between a player's presses that count. Ten a second
	// is faster than a finger.
	pressGap = 6
	gripSize = 4
)

// hand is one player's pointer, and what it holds.
type hand struct {
	seat      *scene.Player
	pointer   *scene.Shape // moved by scene.Move
	pressed   bool         // in the last fresh input
	nextPress int          // tick

	// All zero while the hand is empty.
	item   *item
	hold   *physics.Hold
	gripID netcode.ID
	grip   *scene.Shape
}

func (b *bin) join(seat *scene.Player) {
	b.hands = append(b.hands, &hand{seat: seat, pointer: scene.Seat(b.room, seat, scene.Shape{Kind: scene.Pointer})})
}

func (b *bin) leave(seat *scene.Player) {
	i := slices.IndexFunc(b.hands, func(h *hand) bool { return h.seat == seat })
	b.release(b.hands[i])
	b.hands = slices.Delete(b.hands, i, i+1)
}

// act carries out a player's input. That of a silent or absent player is zero,
// which lets go.
func (b *bin) act(h *hand) {
	input := h.seat.Input()
	// Only fresh input can start a press, so a button held through an outage is one press.
	if h.seat.Fresh() {
		if input.Press && !h.pressed && input.Pointing && b.ticks >= h.nextPress {
			h.nextPress = b.ticks + pressGap
			b.press(h)
		}
		h.pressed = input.Press
	}
	if !input.Press {
		b.release(h)
	} else if h.hold != nil {
		h.hold.MoveTo(physics.Vec{X: h.pointer.X, Y: h.pointer.Y})
	}
}

// press hit-tests against the world as the player saw it (lag compensation).
func (b *bin) press(h *hand) {
	x, y := h.pointer.X, h.pointer.Y
	effect := scene.Effect{Kind: scene.Ripple, X: x, Y: y, Player: h.seat.ID(), Strength: 1}
	if seen, distance := nearest(b.room.Seen(h.seat), x, y); distance <= slack {
		b.grab(h, seen.ID, local(&seen.State, x, y))
		effect.Kind = scene.Pluck
	} else {
		b.pull(x, y)
	}
	b.effects.Emit(effect)
}

func (b *bin) pull(x, y float64) {
	for _, it := range b.items {
		at := it.body.Position()
		if distance := math.Hypot(x-at.X, y-at.Y); distance > 0 {
			it.body.Push(physics.Vec{X: (x - at.X) * pullSpeed / distance, Y: (y - at.Y) * pullSpeed / distance})
		}
	}
}

func (b *bin) grab(h *hand, id netcode.ID, point physics.Vec) {
	i := slices.IndexFunc(b.items, func(it *item) bool { return it.id == id })
	if i < 0 {
		return
	}
	h.item = b.items[i]
	h.item.holds++
	h.hold = h.item.body.Hold(point)
	h.gripID, h.grip = b.room.Spawn(scene.Shape{Kind: scene.Grip, Size: gripSize, Owner: h.pointer.Owner})
}

func (b *bin) release(h *hand) {
	if h.hold == nil {
		return
	}
	h.hold.Release()
	h.item.holds--
	b.room.Remove(h.gripID)
	h.item, h.hold, h.gripID, h.grip = nil, nil, 0, nil
}

func (h *hand) show() {
	if h.hold != nil {
		at := h.hold.Position()
		h.grip.X, h.grip.Y = at.X, at.Y
	}
}

// nearest returns the body whose edge is nearest to x, y, and how far off that is:
// below zero inside it, and infinite if there is no body.
func nearest(entities []netcode.Entity[scene.Shape], x, y float64) (found netcode.Entity[scene.Shape], least float64) {
	least = math.Inf(1)
	for i := range entities {
		shape, distance := &entities[i].State, math.Inf(1)
		switch shape.Kind {
		case scene.Ball:
			distance = math.Hypot(x-shape.X, y-shape.Y) - float64(shape.Size)
		case scene.Box:
			p := local(shape, x, y)
			distance = max(math.Abs(p.X), math.Abs(p.Y)) - float64(shape.Size)
		}
		if distance < least {
			found, least = entities[i], distance
		}
	}
	return found, least
}

// local gives a place in a body's own frame.
func local(shape *scene.Shape, x, y float64) physics.Vec {
	sin, cos := math.Sincos(shape.Angle)
	dx, dy := x-shape.X, y-shape.Y
	return physics.Vec{X: dx*cos + dy*sin, Y: dy*cos - dx*sin}
}
