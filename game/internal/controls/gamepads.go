package controls

import (
	"os"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// LoadGamepadMappings adds the layouts in SDL's usual environment variable, for
// gamepads that Ebitengine does not know.
func LoadGamepadMappings() error {
	_, err := ebiten.UpdateStandardGamepadLayoutMappings(os.Getenv("SDL_GAMECONTROLLERCONFIG"))
	return err
}

func gamepads() []ebiten.GamepadID {
	return usable(ebiten.AppendGamepadIDs(nil), ebiten.IsFocused(), ebiten.IsStandardGamepadLayoutAvailable)
}

// usable returns the devices to listen to. Ebitengine reports them to a window that
// has no focus too, and on Linux it lists anything with axes: accelerometers,
// tablets, pedals. Those have no standard layout, and do not rest at the centre.
func usable(ids []ebiten.GamepadID, focused bool, standard func(ebiten.GamepadID) bool) []ebiten.GamepadID {
	return slices.DeleteFunc(ids, func(id ebiten.GamepadID) bool { return !focused || !standard(id) })
}

// PadPressed reports whether the button went down on any gamepad in this frame.
func PadPressed(button ebiten.StandardGamepadButton) bool {
	return slices.ContainsFunc(gamepads(), func(id ebiten.GamepadID) bool {
		return inpututil.IsStandardGamepadButtonJustPressed(id, button)
	})
}
