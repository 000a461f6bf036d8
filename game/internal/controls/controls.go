// Package controls turns the keyboard, the mouse and gamepads into a scene's input.
package controls

import (
	"math"
	"time"

	"example.com/hindsight/scenes/scene"
)

const (
	// deadZone is the share of a stick's travel that counts as rest: worn sticks
	// do not come back to the centre.
	deadZone = 0.2
	// stickSpeed is how fast a stick or the keys move the pointer, in world px a second.
	stickSpeed = 520
)

// Devices is the state of the input devices in one frame. The zero value is idle.
type Devices struct {
	// StickX and StickY, from -1 to 1, join the keys and the gamepads.
	StickX, StickY float64
	Action         bool // Space, or a gamepad's main button

	// Mouse says that the mouse is the game's to use, at MouseX, MouseY in world px.
	Mouse          bool
	MouseX, MouseY float64
	Click          bool
}

// Mapper makes input from devices. It remembers where the pointer is, which the
// mouse and the stick take from each other by moving. The zero value is ready to use.
type Mapper struct {
	byStick        bool
	x, y           float64 // the pointer
	mouseX, mouseY float64 // in the last frame that had a mouse
	held           bool    // a press that began in the world, and may be dragged beyond it
}

// Input returns the input for a frame that lasts dt.
func (m *Mapper) Input(d Devices, manifest scene.Manifest, dt time.Duration) scene.Input {
	x, y := tilt(d.StickX, d.StickY)
	switch manifest.Control {
	case scene.Steer:
		return scene.Input{
			SteerX: int8(math.Round(x * scene.FullTilt)),
			SteerY: int8(math.Round(y * scene.FullTilt)),
			Dash:   d.Action,
		}
	case scene.Point:
		step := stickSpeed * dt.Seconds()
		return m.point(d, x*step, y*step, float64(manifest.Width), float64(manifest.Height))
	}
	return scene.Input{}
}

func (m *Mapper) point(d Devices, dx, dy, width, height float64) scene.Input {
	if d.Mouse && (d.Click || d.MouseX != m.mouseX || d.MouseY != m.mouseY) {
		m.byStick = false
		m.x, m.y, m.mouseX, m.mouseY = d.MouseX, d.MouseY, d.MouseX, d.MouseY
	} else if dx != 0 || dy != 0 {
		m.byStick = true
		m.x, m.y = min(max(m.x+dx, 0), width), min(max(m.y+dy, 0), height)
	}
	x, y := min(max(m.x, 0), width), min(max(m.y, 0), height)
	inside := x == m.x && y == m.y
	pointing := m.byStick || d.Mouse && (inside || m.held)
	m.held = pointing && (d.Click || d.Action)
	if !pointing {
		return scene.Input{}
	}
	return scene.Input{Pointing: true, PointX: x, PointY: y, Press: m.held}
}

// tilt takes the dead zone out of a stick. It keeps the direction, and leaves
// the keys' diagonals for scene.Move to cut.
func tilt(x, y float64) (float64, float64) {
	length := math.Hypot(x, y)
	if length <= deadZone {
		return 0, 0
	}
	gain := min(1, (length-deadZone)/(1-deadZone)/length)
	return min(max(x*gain, -1), 1), min(max(y*gain, -1), 1)
}
