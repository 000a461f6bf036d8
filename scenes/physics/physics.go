// Package physics is a bin of balls and boxes that players grab, throw and stir.
// Only the server simulates them.
package physics

import (
	"math"
	"math/rand/v2"

	"example.com/hindsight/netcode"
	"example.com/hindsight/physics"
	"example.com/hindsight/scenes/scene"
)

const (
	usualBodies = 100
	bodySize    = 16  // the radius, or half the side
	gravity     = 320 // px/s²
	wall        = 8   // px of the bin that show
	// headroom is the px above the picture where bodies drop in and throws turn round.
	headroom = 6 * bodySize
	// dropGap is the ticks between drops: 0.5 s.
	dropGap = netcode.TickRate / 2
)

var (
	ball = physics.Spec{Size: bodySize, Elasticity: 0.6, Friction: 0.4}
	box  = physics.Spec{Square: true, Size: bodySize, Elasticity: 0.1, Friction: 1}
)

// Scene returns the entry for the list of scenes.
func Scene() scene.Scene {
	return scene.Scene{Name: "physics", Title: "Physics", Entities: usualBodies, MaxEntities: 2000, Start: start, NewBot: newBot}
}

// item is a body and what players see of it.
type item struct {
	id    netcode.ID
	shape *scene.Shape
	body  *physics.Body
	holds int // hands on it
}

// bin is the state of one room.
type bin struct {
	room    *scene.Room
	dice    *rand.Rand
	effects scene.Effects
	width   float64
	world   *physics.World
	items   []*item
	hands   []*hand
	ticks   int

	turn      int // the index of the item that dropped last
	sinceDrop int // ticks
}

func start(room *scene.Room, config scene.Config) scene.Rules { return newBin(room, config).rules() }

func (b *bin) rules() scene.Rules {
	return scene.Rules{Tick: b.tick, Join: b.join, Leave: b.leave, Save: b.save, Importance: scene.PlayersFirst}
}

func newBin(room *scene.Room, config scene.Config) *bin {
	width, height := scene.Grow(config.Entities, usualBodies)
	w, h := float64(width), float64(height)
	b := &bin{room: room, dice: config.Dice, effects: scene.NewEffects(room), width: w}
	b.world = scene.Must(physics.NewWorld(physics.Vec{X: wall, Y: -headroom}, physics.Vec{X: w - wall, Y: h - wall}, physics.Vec{Y: gravity}))
	if b.restore(config) {
		return b
	}
	room.Reset(scene.Manifest{
		Name: "physics", Title: "Physics", Width: width, Height: height,
		Walls:   []scene.Wall{{W: wall, H: h}, {X: w - wall, W: wall, H: h}, {Y: h - wall, W: w, H: wall}},
		Control: scene.Point,
		Hints: []scene.Hint{
			{Keys: "Drag a body", Touch: "Drag a body", Action: "throw it"},
			{Keys: "Click empty space", Touch: "Tap empty space", Action: "pull everything"},
		},
	})

	// They start in loose rows from the floor up, each clear of the next at any angle.
	const pitch, play = 3.25 * bodySize, 0.2 * bodySize
	columns := int((w - 2*wall) / pitch)
	for i := range config.Entities {
		b.add(i, physics.Vec{
			X: wall + (float64(i%columns)+0.5)*(w-2*wall)/float64(columns) + scene.Between(b.dice, -play, play),
			Y: h - wall - (float64(i/columns)+0.5)*pitch,
		})
	}
	return b
}

func (b *bin) add(i int, at physics.Vec) {
	kind := scene.Ball
	if i%2 == 1 {
		kind = scene.Box
	}
	id, _ := b.room.Spawn(scene.Shape{Kind: kind, X: at.X, Y: at.Y, Angle: b.anyAngle(), Size: bodySize, Shade: uint8(i / 2)})
	b.embody(id).show()
}

// embody gives a shape a body, at rest where the shape is.
func (b *bin) embody(id netcode.ID) *item {
	shape, spec := b.room.Get(id), ball
	if shape.Kind == scene.Box {
		spec = box
	}
	at := physics.Vec{X: shape.X, Y: shape.Y}
	it := &item{id: id, shape: shape, body: scene.Must(b.world.Add(spec, at))}
	it.body.Place(at, shape.Angle)
	b.items = append(b.items, it)
	return it
}

func (b *bin) anyAngle() float64 { return scene.Between(b.dice, 0, 2*math.Pi) }

func (b *bin) tick() {
	b.ticks++
	for _, h := range b.hands {
		b.act(h)
	}
	if b.sinceDrop++; b.sinceDrop == dropGap {
		b.sinceDrop = 0
		b.drop()
	}
	b.world.Step()
	for _, it := range b.items {
		it.show()
	}
	for _, h := range b.hands {
		h.show()
	}
}

// drop takes the next body that nobody holds, and lets it fall from above the picture.
func (b *bin) drop() {
	for range b.items {
		b.turn = (b.turn + 1) % len(b.items)
		if it := b.items[b.turn]; it.holds == 0 {
			const margin = wall + 2*bodySize
			it.body.Place(physics.Vec{X: scene.Between(b.dice, margin, b.width-margin), Y: -1.5 * bodySize}, b.anyAngle())
			b.room.Teleport(it.id)
			return
		}
	}
}

func (it *item) show() {
	const heldGlow = 0.4
	at := it.body.Position()
	it.shape.X, it.shape.Y, it.shape.Angle = at.X, at.Y, math.Mod(it.body.Angle(), 2*math.Pi)
	it.shape.Flash = heldGlow * float64(min(it.holds, 1))
}
