package netcode

import (
	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/stats"
)

// prediction gathers [Stats.Prediction]. The caller holds the lock.
func (c *Client[E, I]) prediction() stats.Prediction {
	predictor, picture := c.view.Predictor, c.view.Picture()
	if predictor == nil {
		return stats.Prediction{}
	}
	s := predictor.Stats
	p := stats.Prediction{
		Entities: len(picture.Ahead), Rollbacks: s.Rollbacks, Depth: s.Depth, Cost: s.Cost,
		Field: s.Miss.Field, Entity: s.Miss.Entity, Miss: s.Miss.By, Matched: s.Matched, Withdrawn: s.Withdrawn,
	}
	fields := c.game.bound.Fields
	if x, y, ok := diagnose.PlaceFields(fields); ok {
		for _, id := range picture.Ahead {
			values := picture.View.Find(ID(id).slot())
			p.Places = append(p.Places, stats.Point{X: values[x] / fields[x].Scale, Y: values[y] / fields[y].Scale})
		}
	}
	return p
}
