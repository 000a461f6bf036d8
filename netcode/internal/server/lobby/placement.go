package lobby

import "example.com/hindsight/netcode/internal/wire"

// wantedRoom returns the host's own name for the room that a hello names.
func (c *connection) wantedRoom(named string) string {
	if p := c.origin.Placement; p != nil && named != "" {
		return p.Room
	}
	return wire.CleanText(named, wire.MaxName)
}

// pickRoomFor is pickRoom, but first tries the room in which the pool has reserved a seat.
func (l *Lobby) pickRoomFor(c *connection) (*entry, *seat, *wire.Refusal) {
	app := c.application
	if p := c.origin.Placement; p != nil && p.Room != "" && app.room == "" {
		if e, displaced, why := l.pickRoom(p.Room, app.spectator); why == nil && !e.Private {
			return e, displaced, nil
		}
	}
	return l.pickRoom(app.room, app.spectator)
}

// settle ends the pool's reservation, now that the connection has a seat or will get none.
func (c *connection) settle() {
	if p := c.origin.Placement; p != nil {
		p.Settle()
	}
}

// farewell returns what the client is told of why.
func (c *connection) farewell(why *wire.Refusal) *wire.Refusal {
	if p := c.origin.Placement; p != nil && p.MoveOn && why.Code == wire.CodeEnded && c.lobby.draining.Load() {
		return &wire.Refusal{Code: wire.CodeDraining, Text: why.Text}
	}
	return why
}
