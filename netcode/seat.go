package netcode

import "time"

// Seat is a client's place on its host.
type Seat struct {
	// Room is the room's name. Another player who gives it as [ClientOptions.Room] joins the same.
	Room string
	// Name is what the player is called there. See [Player.Name].
	Name string
	// Resumed says that the latest connection got back the seat of the one before. If it is
	// false after a reconnection, the seat was given up or the host restarted, and the player
	// has joined anew.
	Resumed bool
	// Spectator says that the client watches.
	Spectator bool
}

// Seat returns the client's latest seat, which is the zero Seat until it has had one.
func (c *Client[E, I]) Seat() (seat Seat) {
	c.locked(func(time.Duration) {
		if w := c.view.Welcome(); w != nil {
			seat = Seat{CleanText(w.Room, MaxNameLength), CleanText(w.Name, MaxNameLength), w.Resumed, w.Spectator}
		}
	})
	return seat
}
