package netcode

import "cmp"

// Avatar is the entity that the player controls, or zero: the vehicle while the player drives
// one, and else the body.
func (p *Player[I]) Avatar() ID { return cmp.Or(p.vehicle, p.body) }

// Body is the entity that was given to [Player.SetAvatar], or zero.
func (p *Player[I]) Body() ID { return p.body }

// SetAvatar gives the player a body: the entity that [Game.Move] moves and the player's client
// predicts. It is hidden while the player is away, and removed when the player leaves. Zero, or an
// id that names no entity, leaves the player without one. It ends [Player.Drive].
func (p *Player[I]) SetAvatar(id ID) { p.control(id, 0) }

// Drive makes another entity the player's avatar, such as a cart, until it is removed or Drive is
// called with zero. The player keeps the body, which stays where the rules put it, and is sent
// the private fields of both. The vehicle stays when the player goes.
func (p *Player[I]) Drive(vehicle ID) { p.control(p.body, vehicle) }

// control sets the body and the vehicle, as far as they exist.
func (p *Player[I]) control(body, vehicle ID) {
	p.body, p.vehicle = 0, 0
	if p.exists(body) && !p.Spectator() {
		p.body = body
	}
	if p.exists(vehicle) && !p.Spectator() {
		p.vehicle = vehicle
	}
	p.seat.Avatar = uint16(p.Avatar().slot() + 1)
}

// controls reports whether an entity is the player's body or vehicle.
func (p *Player[I]) controls(id ID) bool { return id != 0 && (id == p.body || id == p.vehicle) }
