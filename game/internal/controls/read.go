package controls

import (
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// Read returns the keyboard's and the gamepads' part of Devices. Call it from
// Update, where a key that went down and up within the frame still counts as down.
func (k Keys) Read() Devices {
	d := Devices{StickX: axis(k.held(Left), k.held(Right)), StickY: axis(k.held(Up), k.held(Down)), Action: k.held(Button)}
	for _, id := range gamepads() {
		d.addGamepad(id)
	}
	return d
}

func (d *Devices) addGamepad(id ebiten.GamepadID) {
	held := func(b ebiten.StandardGamepadButton) bool { return ebiten.IsStandardGamepadButtonPressed(id, b) }
	d.addStick(
		ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickHorizontal),
		ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickVertical))
	d.addStick(
		axis(held(ebiten.StandardGamepadButtonLeftLeft), held(ebiten.StandardGamepadButtonLeftRight)),
		axis(held(ebiten.StandardGamepadButtonLeftTop), held(ebiten.StandardGamepadButtonLeftBottom)))
	d.Action = d.Action || held(ebiten.StandardGamepadButtonRightBottom) || held(ebiten.StandardGamepadButtonFrontBottomRight)
}

// addStick lets the stick that is pushed furthest win.
func (d *Devices) addStick(x, y float64) {
	if x*x+y*y > d.StickX*d.StickX+d.StickY*d.StickY {
		d.StickX, d.StickY = x, y
	}
}

// Pressed reports whether one of the keys went down in this frame.
func Pressed(keys ...ebiten.Key) bool { return slices.ContainsFunc(keys, inpututil.IsKeyJustPressed) }

// Typed reports whether the key that bears a lower-case Latin letter went down in
// this frame, wherever the layout has it. In a layout of another script, that is
// the key that bears it in QWERTY.
func Typed(letter string) bool {
	return slices.ContainsFunc(inpututil.AppendJustPressedKeys(nil), func(key ebiten.Key) bool {
		return bears(key, ebiten.KeyName(key), letter)
	})
}

// Shortcut is [Typed] for a key that does not steer. Steering goes by position, and
// Workman, Bépo and Neo put H or I where QWERTY has D or S.
func (k Keys) Shortcut(letter string) bool {
	return slices.ContainsFunc(inpututil.AppendJustPressedKeys(nil), func(key ebiten.Key) bool {
		return k.isShortcut(key, ebiten.KeyName(key), letter)
	})
}

func (k Keys) isShortcut(key ebiten.Key, name, letter string) bool {
	_, steers := k.actionOf(key)
	return !steers && bears(key, name, letter)
}

// bears reports whether a key, which the layout calls name, counts as letter.
func bears(key ebiten.Key, name, letter string) bool {
	if len(name) != 1 {
		name = key.String()
	}
	return strings.EqualFold(name, letter)
}

// Entered reports whether either Enter key went down in this frame.
func Entered() bool { return Pressed(ebiten.KeyEnter, ebiten.KeyNumpadEnter) }

func axis(less, more bool) float64 {
	switch {
	case less == more:
		return 0
	case less:
		return -1
	}
	return 1
}
