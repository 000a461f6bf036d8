package netcode

import (
	"cmp"
	"slices"
)

// SeenOne is [Room.Seen] for one entity. ok is false if the player did not see it. Its cost does
// not grow with the room, and it does not allocate.
func (r *Room[E, I]) SeenOne(p *Player[I], id ID) (e E, ok bool) {
	width := len(r.game.entity.Fields)
	r.seen.values = slices.Grow(r.seen.values[:0], width)[:width]
	values, seen := r.seen.values, &r.seen.entity
	if !r.core.SeenSlot(values, p.seat, int(id)-1) {
		return e, false
	}
	if m := r.movers[p]; m != nil && id == p.Avatar() {
		m.predict(values, r.Get(id), r.core.RenderTime(p.seat))
	}
	*seen = e
	r.game.entity.StoreBlended(seen, values)
	r.bringForward(p, id, seen)
	// The rule may read fields that are not sent, which only the entity itself has.
	if !r.sees(p, cmp.Or(r.Get(id), seen)) {
		return e, false
	}
	return *seen, true
}

// seenScratch keeps [Room.SeenOne] from allocating.
type seenScratch[E any] struct {
	values []float64
	entity E
}

// bringForward replaces an entity as a player's client interpolated it by the present one, if the
// client predicts it by [Game.Step].
func (r *Room[E, I]) bringForward(p *Player[I], id ID, seen *E) {
	if r.game.step == nil {
		return
	}
	now, own := r.Get(id), r.Get(p.Avatar())
	if now != nil && own != nil && (owns(p.Avatar(), id, now) || r.game.predict != nil && r.game.predict(own, seen)) {
		*seen = *now
	}
}
