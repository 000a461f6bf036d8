package hud

import (
	"fmt"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"example.com/hindsight/game/internal/controls"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/prefs"
	"example.com/hindsight/netcode"
)

type settingsForm struct {
	name    form.Field
	binding controls.Action // that waits for its new key, if any
}

var actionLabels = map[controls.Action]string{
	controls.Up: "Up", controls.Left: "Left", controls.Down: "Down", controls.Right: "Right", controls.Button: "Dash or kick",
}

// windowsKeys cannot be given to an action.
var windowsKeys = []ebiten.Key{ebiten.KeyEscape, ebiten.KeyEnter, ebiten.KeyTab, ebiten.KeyF1, ebiten.KeyF3, ebiten.KeyF11}

func (h *HUD) toggleSound() {
	muted := !h.game.Settings.Muted
	h.game.Remember(func(s *prefs.Settings) { s.Muted = muted })
}

func (h *HUD) showSettings() {
	f, now := &h.form, h.game.Settings
	h.takeNewKey()
	r := h.dialog("Settings", 400, 7*(settingHeight+settingGap))

	f.Input("name", h.setting(&r, "Name, next game"), &h.settings.name)
	if name := netcode.CleanText(h.settings.name.Text(), netcode.MaxNameLength); name != now.Name {
		h.game.Remember(func(s *prefs.Settings) { s.Name = name })
	}
	volume := fmt.Sprint(100-now.Quieter, "%")
	if now.Muted {
		volume = "Muted"
	}
	if step := f.Spinner("volume", h.setting(&r, "Volume"), volume); step != 0 {
		quieter := min(max(now.Quieter-10*step, 0), 100)
		h.game.Remember(func(s *prefs.Settings) { s.Quieter, s.Muted = quieter, false })
	}
	for _, action := range controls.Actions {
		label, waiting := h.keys().Label(action), h.settings.binding == action
		if waiting {
			label = "Press a key"
		}
		if f.Action("key "+string(action), h.setting(&r, actionLabels[action]), label, waiting) {
			h.settings.binding = action
		}
	}
}

// takeNewKey gives the next key that is pressed to the action that waits for one.
func (h *HUD) takeNewKey() {
	pressed, action := inpututil.AppendJustPressedKeys(nil), h.settings.binding
	if action == "" || len(pressed) == 0 {
		return
	}
	h.settings.binding = ""
	h.form.ConsumeKeys()
	if !slices.Contains(windowsKeys, pressed[0]) {
		keys := h.keys().With(action, pressed[0])
		h.game.Remember(func(s *prefs.Settings) { s.Keys = keys })
	}
}
