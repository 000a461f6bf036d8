package scene_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hindsight/assets/webtest"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const vectors = "../../assets/webtest/vectors/"

// TestVectorsOfMove has a manifest, then rows of an input and the avatar after it.
func TestVectorsOfMove(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 0))
	var rows []any
	for _, m := range []scene.Manifest{
		{Control: scene.Steer, Movement: scene.Movement{Speed: 67, Grip: 41, DashSpeed: 211, DashEvery: 9}},
		{Control: scene.Steer, Movement: scene.Movement{Speed: 500, Grip: 256}},
		{Control: scene.Steer, Movement: scene.Movement{Speed: 7, Grip: 3, DashSpeed: 30, DashEvery: 2}},
		{Control: scene.Point},
		{},
	} {
		m.Width, m.Height = 120, 90
		avatar, input, steps := scene.Shape{X: 60, Y: 45, Size: 14}, scene.Input{}, 120
		if m.Control != scene.Steer {
			steps = 15
		}
		rows = append(rows, m)
		for n := range steps {
			if n%6 == 5 {
				tilted := min(dice.IntN(4), 1)
				input.SteerX, input.SteerY = int8(tilted*(dice.IntN(17)-8)), int8(tilted*(dice.IntN(17)-8))
			}
			input.Dash, input.Pointing = n%4 == 0, n%5 != 0
			if m.Control != scene.Steer {
				input.PointX, input.PointY = float64(dice.IntN(2400))/16, float64(dice.IntN(2400))/16
			}
			scene.Move(&avatar, input, m)
			rows = append(rows, []any{
				[]any{input.SteerX, input.SteerY, input.Dash, input.Pointing, input.PointX, input.PointY},
				[]any{avatar.X, avatar.Y, avatar.VX, avatar.VY, avatar.Dash, avatar.Size},
			})
		}
	}
	webtest.Check(t, vectors+"move.jsonl", rows)
}

// TestVectorsOfContact has a manifest and shapes, then rows of a time, whether the avatar
// is predicted, its X and Y, and where the other shapes are drawn.
func TestVectorsOfContact(t *testing.T) {
	manifest := scene.Manifest{Width: 400, Height: 100, Solid: true}
	shapes := []scene.Shape{
		{Kind: scene.Avatar, Size: 14}, {X: 60, Y: 50, Size: 10}, {X: 150, Y: 62, Size: 20},
		{X: 120, Y: 50, Size: 8}, {X: 385, Y: 50, Size: 12}, {Kind: scene.Box, X: 100, Y: 50, Size: 10},
	}
	rows := []any{manifest, shapes}
	var contact scene.Contact
	var now time.Duration
	for n := range 200 {
		// A long rest against a disc, a run through the discs to the wall, and back in dashes.
		x, y := min(max(min(30+n, 50), 6*n-500), 380), 50
		if n > 160 {
			x, y = max(380-15*(n-160), 10), 45
		}
		if now += time.Duration(1+n%2) * 13 * time.Millisecond; n == 190 {
			now += time.Second
		}
		frame := scene.Frame{Time: now, Setup: manifest, Own: 1, Predicted: n != 182}
		for i, shape := range shapes {
			frame.Entities = append(frame.Entities, netcode.Entity[scene.Shape]{ID: netcode.ID(i + 1), State: shape})
		}
		frame.Entities[0].State.X, frame.Entities[0].State.Y = float64(x), float64(y)
		contact.Apply(&frame)
		var drawn []float64
		for _, e := range frame.Entities[1:] {
			drawn = append(drawn, webtest.Round(e.State.X), webtest.Round(e.State.Y))
		}
		rows = append(rows, []any{now.Milliseconds(), frame.Predicted, x, y, drawn})
	}
	webtest.Check(t, vectors+"contact.jsonl", rows)
}

// TestVectorsOfAdvance has a manifest and shapes, then rows of each avatar's input and the flags
// that the rules set, the shapes after the tick, and the effects. The pitch is so small that all
// keep running into each other, the posts and the nets.
func TestVectorsOfAdvance(t *testing.T) {
	manifest := scene.Manifest{Width: 221, Height: 150, Pitch: &scene.Pitch{Length: 130, Width: 110, Mouth: 61, Net: 25, Circle: 25}}
	shapes := []*scene.Shape{
		{Kind: scene.Avatar, Shade: 1, Owner: 1, X: 70, Y: 70, Size: 15}, {Kind: scene.Ball, X: 110, Y: 75, Size: 10},
		{Kind: scene.Avatar, Shade: 2, Owner: 2, X: 150, Y: 80, Size: 15},
	}
	rows := []any{manifest, []scene.Shape{*shapes[0], *shapes[1], *shapes[2]}}
	dice, ball := rand.New(rand.NewPCG(1, 0)), shapes[1]
	heard := map[scene.EffectKind]bool{}
	for n := range 700 {
		var inputs, after, effects []any
		for _, s := range []*scene.Shape{shapes[0], shapes[2]} {
			input := scene.Towards(ball.X-s.X+20*dice.NormFloat64(), ball.Y-s.Y+20*dice.NormFloat64())
			input.Dash = n/9%3 == int(s.Owner)
			flags := scene.Stance(0).With(scene.Frozen, n%100 > 96).With(scene.Halved, n/70%4 == 1).With(scene.Barred, n/35%8 == 2)
			s.Stance = s.Stance&^(scene.Frozen|scene.Halved|scene.Barred) | flags
			s.Hold(input)
			inputs = append(inputs, []any{input.SteerX, input.SteerY, input.Dash, flags})
		}
		manifest.Advance(shapes, func(about int, e scene.Effect) { effects, heard[e.Kind] = append(effects, about, e), true })
		for _, s := range shapes {
			after = append(after, s.X, s.Y, s.SpeedX, s.SpeedY, s.Stance, s.Owner)
		}
		heard[scene.Cheer] = heard[scene.Cheer] || math.Abs(ball.X-110.5) > 65+25-10
		rows = append(rows, []any{inputs, after, effects})
	}
	if !heard[scene.Thump] || !heard[scene.Clang] || !heard[scene.Cheer] {
		t.Errorf("want a kick, a post and a stretched net; got %v", heard)
	}
	webtest.Check(t, vectors+"advance.jsonl", rows)
}
