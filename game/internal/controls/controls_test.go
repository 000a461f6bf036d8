package controls

import (
	"testing"
	"time"

	"example.com/hindsight/scenes/scene"
)

var (
	steering = scene.Manifest{Control: scene.Steer}
	pointing = scene.Manifest{Control: scene.Point, Width: 700, Height: 450}
)

func TestSteering(t *testing.T) {
	for name, c := range map[string]struct {
		devices Devices
		want    scene.Input
	}{
		"a key is full tilt":      {Devices{StickX: -1, Action: true}, scene.Input{SteerX: -8, Dash: true}},
		"two keys are too":        {Devices{StickX: 1, StickY: 1}, scene.Input{SteerX: 8, SteerY: 8}},
		"a worn stick rests":      {Devices{StickX: 0.12, StickY: -0.1}, scene.Input{}},
		"a stick has steps":       {Devices{StickY: 0.6}, scene.Input{SteerY: 4}},
		"the mouse plays no part": {Devices{Mouse: true, MouseX: 9, Click: true}, scene.Input{}},
	} {
		if got := new(Mapper).Input(c.devices, steering, time.Second); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestPointerPassesBetweenMouseAndStick(t *testing.T) {
	mouse := func(x float64, click bool) Devices { return Devices{Mouse: true, MouseX: x, MouseY: 50, Click: click} }
	at := func(x float64, press bool) scene.Input {
		return scene.Input{Pointing: true, PointX: x, PointY: 50, Press: press}
	}
	var m Mapper
	for _, step := range []struct {
		name    string
		devices Devices
		want    scene.Input
	}{
		{"a click beside the world is none", mouse(-20, true), scene.Input{}},
		{"a press in it", mouse(100, true), at(100, true)},
		{"is held when dragged beyond the edge", mouse(900, true), at(700, true)},
		{"until focus is lost", Devices{}, scene.Input{}},
		{"the mouse comes back", mouse(100, false), at(100, false)},
		{"the stick takes over", Devices{Mouse: true, MouseX: 100, MouseY: 50, StickX: 1, Action: true}, at(230, true)},
		{"and keeps it from a mouse at rest", mouse(100, false), at(230, false)},
		{"but not from one that moves", mouse(101, false), at(101, false)},
	} {
		if got := m.Input(step.devices, pointing, time.Second/4); got != step.want {
			t.Fatalf("%s: got %+v", step.name, got)
		}
	}
}
