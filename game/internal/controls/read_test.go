package controls

import (
	"slices"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

func TestOnlyRealGamepadsCountAndOnlyWithTheFocus(t *testing.T) {
	const accelerometer, gamepad = 0, 1
	standard := func(id ebiten.GamepadID) bool { return id == gamepad }
	for focused, want := range map[bool][]ebiten.GamepadID{true: {gamepad}, false: nil} {
		if got := usable([]ebiten.GamepadID{accelerometer, gamepad}, focused, standard); !slices.Equal(got, want) {
			t.Errorf("with focus %v it reads %v", focused, got)
		}
	}
}

func TestASteeringKeyIsNoShortcutInAnyLayout(t *testing.T) {
	for _, c := range []struct {
		layout        string
		key           ebiten.Key
		bears, letter string
		want          bool
	}{
		{"QWERTY", ebiten.KeyH, "h", "h", true},
		{"Workman", ebiten.KeyD, "h", "h", false},
		{"Bépo", ebiten.KeyD, "i", "i", false},
		{"Neo", ebiten.KeyS, "i", "i", false},
		{"Colemak", ebiten.KeyE, "f", "f", true},
		{"Russian", ebiten.KeyM, "ь", "m", true},
	} {
		if got := Keys(nil).isShortcut(c.key, c.bears, c.letter); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAKeyThatIsTakenIsExchanged(t *testing.T) {
	keys := Keys{"left": "no such key"}.With(Up, ebiten.KeyS).With(Button, ebiten.KeyM)
	if keys.Of(Up) != ebiten.KeyS || keys.Of(Down) != ebiten.KeyW || keys.Of(Left) != ebiten.KeyA || keys.isShortcut(ebiten.KeyM, "m", "m") {
		t.Errorf("the keys are %v", keys)
	}
}
