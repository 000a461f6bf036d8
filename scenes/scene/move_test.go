package scene_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/hindsight/scenes/scene"
)

var field = scene.Manifest{
	Width: 7000, Height: 4500, Control: scene.Steer, Solid: true,
	Movement: scene.Movement{Speed: 64, Grip: 36, DashSpeed: 176, DashEvery: 72},
}

func midfield() scene.Shape { return scene.Shape{Kind: scene.Avatar, X: 3500, Y: 2250, Size: 17} }

func hold(avatar *scene.Shape, input scene.Input, ticks int) {
	for range ticks {
		scene.Move(avatar, input, field)
	}
}

func speed(s scene.Shape) float64 { return math.Hypot(float64(s.VX), float64(s.VY)) }

func TestEveryTiltMovesAtOnceNoFasterThanFullSpeedAndComesToRest(t *testing.T) {
	for x := int8(-scene.FullTilt); x <= scene.FullTilt; x++ {
		for y := int8(-scene.FullTilt); y <= scene.FullTilt; y++ {
			avatar, input := midfield(), scene.Input{SteerX: x, SteerY: y}
			hold(&avatar, input, 1)
			if from := midfield(); (avatar.X-from.X)*float64(x) <= 0 && x != 0 || (avatar.Y-from.Y)*float64(y) <= 0 && y != 0 {
				t.Fatalf("tilt %d, %d: after a tick it is %+v", x, y, avatar)
			}
			hold(&avatar, input, 40)
			if want := min(64, 8*math.Hypot(float64(x), float64(y))); speed(avatar) > want+0.1 || speed(avatar) < want-1.5 {
				t.Fatalf("tilt %d, %d: speed %.1f, want %.1f", x, y, speed(avatar), want)
			}
			if hold(&avatar, scene.Input{}, 30); speed(avatar) != 0 {
				t.Fatalf("tilt %d, %d: it still glides half a second later: %+v", x, y, avatar)
			}
		}
	}
}

func TestADashWaitsForItsCooldownAndNeedsADirection(t *testing.T) {
	avatar := midfield()
	if hold(&avatar, scene.Input{Dash: true}, 1); avatar != midfield() {
		t.Fatalf("a dash at rest gave %+v", avatar)
	}
	for tick := range 200 {
		hold(&avatar, scene.Input{SteerX: 1, Dash: true}, 1)
		if dashed := avatar.VX == 176; dashed != (tick%72 == 0) {
			t.Fatalf("tick %d: VX is %d", tick, avatar.VX)
		}
	}
	avatar = midfield()
	hold(&avatar, scene.Input{SteerY: -8}, 10)
	if hold(&avatar, scene.Input{Dash: true}, 1); avatar.VX != 0 || avatar.VY != -176 {
		t.Errorf("a dash from a glide upwards gave %+v", avatar)
	}
}

func TestAnAvatarStaysInTheWorldAndOnTheGrid(t *testing.T) {
	small := field
	small.Width, small.Height = 100, 60
	dice, avatar := rand.New(rand.NewPCG(1, 0)), midfield()
	for range 2000 {
		input := scene.Input{SteerX: int8(dice.Int()), SteerY: int8(dice.Int()), Dash: dice.IntN(2) == 0}
		for range dice.IntN(20) + 1 {
			scene.Move(&avatar, input, small)
			if avatar.X < 17 || avatar.X > 83 || avatar.Y < 17 || avatar.Y > 43 || math.Mod(avatar.X*16, 1) != 0 || speed(avatar) > 178 {
				t.Fatalf("%+v gave %+v", input, avatar)
			}
		}
	}
}

func TestAPointerFollowsTheInputAndHidesWhenItLeaves(t *testing.T) {
	bin := scene.Manifest{Width: 700, Height: 450, Control: scene.Point}
	var pointer scene.Shape
	scene.Move(&pointer, scene.Input{Pointing: true, PointX: 12.5, PointY: 8000}, bin)
	if want := (scene.Shape{X: 12.5, Y: 450, Size: scene.PointerSize}); pointer != want {
		t.Errorf("got %+v, want %+v", pointer, want)
	}
	scene.Move(&pointer, scene.Input{}, bin)
	if want := (scene.Shape{X: 12.5, Y: 450}); pointer != want {
		t.Errorf("got %+v, want %+v", pointer, want)
	}
}

func TestNothingMovesWithoutAControl(t *testing.T) {
	for _, setup := range []any{nil, scene.Board{}, scene.Manifest{Width: 700, Height: 450}} {
		avatar := midfield()
		if scene.Move(&avatar, scene.Input{SteerX: 8, Pointing: true}, setup); avatar != midfield() {
			t.Errorf("with %+v it became %+v", setup, avatar)
		}
	}
}
