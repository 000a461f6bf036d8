package netcode

import (
	"math"

	"example.com/hindsight/netcode/internal/snapshot"
)

// removal is an entity that was removed since the last snapshot. If it is new or has changed,
// the next snapshot still holds it, so that its last step is drawn.
type removal[E, I any] struct {
	entity *E
	last   E          // as it was when it was removed
	owner  *Player[I] // whose avatar it was, or nil
}

// viewer asks the rules what one player may see. It is a replicate.Viewer.
type viewer[E, I any] struct {
	*Room[E, I]
	player *Player[I]
}

func (v *viewer[E, I]) Hide(slots snapshot.Set) {
	if v.rules.Interest.Position != nil {
		slots.Intersect(v.inRange(v.player))
	}
	if v.rules.Visible != nil || v.avatarRemoved {
		for slot := range slots.All() {
			if !v.visible(slot) {
				slots.Remove(slot)
			}
		}
	}
	v.rows.look(&v.player.reader, slots)
	v.core.NoteShown(&v.player.shown, slots)
}

func (v *viewer[E, I]) visible(slot int) bool {
	if e := v.entities[slot]; e != nil {
		return v.rules.Visible == nil || v.rules.Visible(v.player, e)
	}
	return v.seesLastStep(v.removals[slot])
}

func (v *viewer[E, I]) seesLastStep(removed *removal[E, I]) bool {
	if removed.owner == v.player && v.game.predicts() {
		return false // its prediction is past that step, and would jump back
	}
	// A rule may count on things that went with the entity. If it fails, the entity stays hidden.
	defer func() { _ = recover() }()
	return v.rules.Visible == nil || v.rules.Visible(v.player, removed.entity)
}

func (v *viewer[E, I]) Importance(slot int) float64 {
	switch e := v.entities[slot]; {
	case e == nil:
		return math.Inf(1) // a last step has no later chance
	case v.rules.Importance == nil:
		return 1
	default:
		return v.rules.Importance(v.player, e)
	}
}
