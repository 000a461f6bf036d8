package controls

import (
	"maps"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
)

// Action is something in the world that a key does. Its text is its name in the settings file.
type Action string

// The actions.
const (
	Up     Action = "up"
	Left   Action = "left"
	Down   Action = "down"
	Right  Action = "right"
	Button Action = "button"
)

// Actions lists them as the settings show them.
var Actions = []Action{Up, Left, Down, Right, Button}

var (
	usualKeys = map[Action]ebiten.Key{Up: ebiten.KeyW, Left: ebiten.KeyA, Down: ebiten.KeyS, Right: ebiten.KeyD, Button: ebiten.KeySpace}
	// spareKeys work too, unless the player has chosen them for something else.
	spareKeys = map[Action]ebiten.Key{
		Up: ebiten.KeyArrowUp, Left: ebiten.KeyArrowLeft, Down: ebiten.KeyArrowDown, Right: ebiten.KeyArrowRight, Button: ebiten.KeyX,
	}
)

// Keys holds the names of the keys that a player has chosen, by action. Keys are known by their
// place, whatever the layout. Nil is WASD and Space.
type Keys map[string]string

// Of returns the key of an action.
func (k Keys) Of(action Action) ebiten.Key {
	var key ebiten.Key
	if key.UnmarshalText([]byte(k[string(action)])) != nil {
		return usualKeys[action]
	}
	return key
}

// With returns the keys after an action has been given one. Another action that had it gets the old
// one in exchange.
func (k Keys) With(action Action, key ebiten.Key) Keys {
	next := Keys{}
	maps.Copy(next, k)
	if loser, taken := k.actionOf(key); taken {
		next[string(loser)] = k.Of(action).String()
	}
	next[string(action)] = key.String()
	return next
}

func (k Keys) actionOf(key ebiten.Key) (action Action, chosen bool) {
	if i := slices.IndexFunc(Actions, func(a Action) bool { return k.Of(a) == key }); i >= 0 {
		return Actions[i], true
	}
	return "", false
}

func (k Keys) held(action Action) bool {
	_, taken := k.actionOf(spareKeys[action])
	return ebiten.IsKeyPressed(k.Of(action)) || !taken && ebiten.IsKeyPressed(spareKeys[action])
}

// Label is what the key of an action bears.
func (k Keys) Label(action Action) string {
	if name := ebiten.KeyName(k.Of(action)); len(name) == 1 && name != " " {
		return strings.ToUpper(name)
	}
	return strings.TrimPrefix(k.Of(action).String(), "Arrow")
}

// Reword rewrites a manifest's hint, which names the usual keys, for these.
func (k Keys) Reword(hint string) string {
	if len(k) == 0 {
		return hint
	}
	labels := []string{k.Label(Up), k.Label(Left), k.Label(Down), k.Label(Right)}
	steer := strings.Join(labels, "")
	if len(steer) > len(labels) {
		steer = strings.Join(labels, " ")
	}
	return strings.NewReplacer("WASD", steer, "Space", k.Label(Button)).Replace(hint)
}
