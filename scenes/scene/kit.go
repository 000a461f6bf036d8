package scene

import (
	"math"
	"math/rand/v2"
	"time"

	"example.com/hindsight/netcode"
)

// Step is the length of a tick, in seconds.
const Step = 1.0 / netcode.TickRate

// Ticks returns the number of ticks in d.
func Ticks(d time.Duration) int { return int(d * netcode.TickRate / time.Second) }

// Between returns a random number from least to most.
func Between(dice *rand.Rand, least, most float64) float64 {
	return least + dice.Float64()*(most-least)
}

// Grow returns the size of a world that holds entities as densely as the usual
// world holds the usual number. It is never less than the usual size.
func Grow(entities, usual int) (width, height int) {
	scale := math.Sqrt(max(1, float64(entities)/float64(usual)))
	return int(Width * scale), int(Height * scale)
}

// Seat spawns a shape in a player's colour and makes it that player's avatar.
func Seat(room *Room, p *Player, shape Shape) *Shape {
	shape.Owner = uint16(p.ID())
	id, avatar := room.Spawn(shape)
	p.SetAvatar(id)
	return avatar
}

// Towards returns the input that steers along x, y at full tilt.
func Towards(x, y float64) Input {
	x, y = unit(x, y)
	return Input{SteerX: int8(math.Round(x * FullTilt)), SteerY: int8(math.Round(y * FullTilt))}
}

// PlayersFirst is a rule of importance: under a tight budget, what players move
// is sent more often than the scenery.
func PlayersFirst(_ *Player, shape *Shape) float64 {
	if shape.Kind >= Avatar {
		return 16
	}
	return 1
}

// Must returns v, and panics on an error. It is for calls that can fail only
// through a mistake in the scene itself. The panic ends that room alone.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
