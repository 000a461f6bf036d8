//go:build unix

package simtest

import "example.com/hindsight/scenes/scene"

func init() {
	builtInFog = func(_ *scene.Room, rules *scene.Rules) {
		rules.Interest.Radius = sightRadius
		rules.Interest.Position = func(e *scene.Shape) (x, y float64, placed bool) { return e.X, e.Y, true }
	}
}
