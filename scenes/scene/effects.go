package scene

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

// A room's effects travel on every player's reliable stream. This many a second
// is more than an eye follows, and about 5 kB.
const effectRate, effectBurst = 60, 30

// Effects sends a room's effects, and drops those beyond the room's allowance.
type Effects struct {
	room    *Room
	limiter *rate.Limiter
}

// NewEffects returns the Effects of a room.
func NewEffects(room *Room) Effects {
	return Effects{room, rate.NewLimiter(effectRate, effectBurst)}
}

// Emit sends an effect to everyone, rounded so that it is short on the wire.
func (e Effects) Emit(effect Effect) {
	if !e.limiter.AllowN(time.Unix(0, int64(e.room.Time())), 1) {
		return
	}
	effect.X, effect.Y = math.Round(effect.X), math.Round(effect.Y)
	effect.Strength = math.Round(10*clamp(effect.Strength, 0, 1)) / 10
	e.room.Emit(effect)
}
