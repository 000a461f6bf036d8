// Package scenes is the ordered list of scenes. Each has a folder here, which
// holds its rules and its bot.
package scenes

import (
	"strings"

	"example.com/hindsight/scenes/bounce"
	"example.com/hindsight/scenes/circle"
	"example.com/hindsight/scenes/football"
	"example.com/hindsight/scenes/hello"
	"example.com/hindsight/scenes/physics"
	"example.com/hindsight/scenes/scene"
)

// Default is the name of the scene that a host starts with.
const Default = "circle"

// All returns the scenes in the order of their number keys.
func All() []scene.Scene {
	return []scene.Scene{
		hello.Scene(),
		circle.Scene(),
		physics.Scene(),
		bounce.Scene(),
		football.Scene(),
	}
}

// Find returns the scene with the given name or title, in any case.
func Find(name string) (scene.Scene, bool) {
	name = strings.TrimSpace(name)
	for _, s := range All() {
		if strings.EqualFold(name, s.Name) || strings.EqualFold(name, s.Title) {
			return s, true
		}
	}
	return scene.Scene{}, false
}
