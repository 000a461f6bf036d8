// Package scene is the vocabulary between scenes and renderers. A scene is rules
// that place shapes; a renderer draws shapes and a manifest, and knows no scene
// by name.
package scene

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"example.com/hindsight/netcode"
)

// The library's types, for this game.
type (
	// Room is a world of shapes.
	Room = netcode.Room[Shape, Input]
	// Rules run a Room.
	Rules = netcode.Rules[Shape, Input]
	// Player is a seat in a Room.
	Player = netcode.Player[Input]
	// Client is a player's end of the connection.
	Client = netcode.Client[Shape, Input]
	// Frame is what a Client draws.
	Frame = netcode.Frame[Shape]
)

// Game is what every host and client of Hindsight agree on.
func Game() netcode.Game[Shape, Input] {
	return netcode.Game[Shape, Input]{
		Name:     "hindsight",
		Events:   []any{Manifest{}, Effect{}, Board{}, Roster{}, Pings{}, Line{}, Recap{}, Terms{}, Moderation{}},
		Commands: []any{Say{}, Switch{}, Kick{}, Unban{}, Ready{}, Pick{}, Terms{}, Start{}, Stop{}, Pause{}, Shuffle{}, Bots{}},
		Move:     Move,
		Step:     step,
		Predict:  predict,
	}
}

// Scene is one entry in the list of scenes.
type Scene struct {
	// Name is the word after -scene, and Title what players read.
	Name, Title string
	// Game says that it is played to win, and so is listed apart from the demos.
	Game bool
	// Entities is the usual number of objects, and MaxEntities the most.
	Entities, MaxEntities int
	// Start resets room with the scene's manifest, fills it, and returns its rules.
	// The caller then calls Join for each player who is there already, and Away
	// for those who are away.
	Start func(room *Room, config Config) Rules
	// NewBot returns a script for one player.
	NewBot func(dice *rand.Rand) Bot
}

// Config is what a host may choose about a scene.
type Config struct {
	Entities int // from 1 to the scene's MaxEntities
	Dice     *rand.Rand
	// Pooled says that the players go on at another host if the room ends during a drain.
	// It then ends at once, unless the scene has a Drain rule and picks a better moment.
	Pooled bool
	// Evening is the room's, for package evening. Nil begins one that nobody leads.
	Evening *Evening
	// Saved, unless nil, is what the scene's Save rule returned at the last host. See [Config.Restored].
	Saved json.RawMessage
}

// Restored reports whether the scene goes on from another host, and if so decodes what its Save rule
// returned into saved. The room then has its manifest, shapes and players already, and Join is not called
// for those. A scene without that rule starts afresh at a new host.
func (c Config) Restored(saved any) bool {
	if c.Saved == nil {
		return false
	}
	if err := json.Unmarshal(c.Saved, saved); err != nil {
		panic(fmt.Errorf("the last host's scene cannot be read: %w", err))
	}
	return true
}

// Bot picks a player's input from the frame that the player would see. It is
// called at an even rate of 10 to 60 times a second; time it by Frame.Time.
type Bot func(frame Frame) Input
