package netcode

import (
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
)

// Prediction is how [Game.Step] fares on a client's present connection. It is zero for a game
// without one.
type Prediction struct {
	// Entities is how many the last frame drew ahead of the rest, and Places is where, by the
	// fields that [Watched] uses.
	Entities int
	Places   []Point

	// Rollbacks counts the times that steps were run again: because the server disagreed, or
	// because the predicted entities changed. Depth is the ticks of the last one, and Cost the real
	// time that it took, Step included.
	Rollbacks int64
	Depth     int
	Cost      time.Duration

	// Field names what was furthest off when the server last disagreed, in Entity, and Miss says by
	// how much in the field's own units.
	Field  string
	Entity ID
	Miss   float64

	// Matched and Withdrawn count the predicted spawns that the server did and did not have.
	Matched, Withdrawn int64
}

// prediction gathers [Stats.Prediction]. The caller holds the lock.
func (c *Client[E, I]) prediction() Prediction {
	predictor, picture := c.machine.Predictor(), c.machine.Picture()
	if predictor == nil {
		return Prediction{}
	}
	s := predictor.Stats
	p := Prediction{
		Entities: len(picture.Ahead), Rollbacks: s.Rollbacks, Depth: s.Depth, Cost: s.Cost,
		Field: s.Miss.Field, Entity: ID(s.Miss.Entity), Miss: s.Miss.By, Matched: s.Matched, Withdrawn: s.Withdrawn,
	}
	fields := c.game.bound.Fields
	if x, y, ok := diagnose.PlaceFields(fields); ok {
		for _, id := range picture.Ahead {
			values := picture.View.Find(int(id) - 1)
			p.Places = append(p.Places, Point{X: values[x] / fields[x].Scale, Y: values[y] / fields[y].Scale})
		}
	}
	return p
}
