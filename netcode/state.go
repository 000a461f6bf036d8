package netcode

// SetOwner makes p the one player who is sent an entity's private fields: those tagged
// `net:"owner"`. It lasts until p leaves. With nil, as at first, the owner is the player whose
// body or vehicle the entity is, or nobody.
func (r *Room[E, I]) SetOwner(id ID, p *Player[I]) {
	if e := r.Get(id); e != nil && p != nil {
		r.owned[id.slot()] = ownership[E, I]{e, p}
	} else if e != nil {
		delete(r.owned, id.slot())
	}
}

// ownership is what [Room.SetOwner] said of a slot. It lapses when the entity or the player goes.
type ownership[E, I any] struct {
	entity *E
	player *Player[I]
}

// Owners implements room.World.
func (w *world[E, I]) Owners(bySlot []uint16) {
	here := func(p *Player[I]) bool { return p != nil && w.bySeat[p.seat] == p }
	for slot, removed := range w.removals {
		if slot < len(bySlot) && w.entities[slot] == nil && here(removed.owner) {
			bySlot[slot] = uint16(removed.owner.ID())
		}
	}
	for _, p := range w.players {
		if p.vehicle != 0 {
			bySlot[p.vehicle.slot()] = uint16(p.ID())
		}
	}
	for _, p := range w.players { // a body that another player drives stays its own player's
		if p.body != 0 {
			bySlot[p.body.slot()] = uint16(p.ID())
		}
	}
	for slot, o := range w.owned {
		_, e := w.inSlot(slot)
		if removed := w.removals[slot]; e == nil && removed != nil && slot < len(bySlot) {
			e = removed.entity // in its last step
		}
		if e == o.entity && here(o.player) {
			bySlot[slot] = uint16(o.player.ID())
		} else {
			delete(w.owned, slot)
		}
	}
}
