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
	// Lost counts the times that the client came back, found its seat expired or given away, and
	// joined anew. What the rules kept in that seat is gone, with its last events, and commands
	// that were under way may not have run.
	Lost int
	// Spectator says that the client watches.
	Spectator bool
}

// Seat returns the client's latest seat, which is the zero Seat until it has had one.
func (c *Client[E, I]) Seat() (seat Seat) {
	c.locked(func(time.Duration) {
		if w := c.view.Welcome(); w != nil {
			seat = Seat{CleanText(w.Room, MaxNameLength), CleanText(w.Name, MaxNameLength), w.Resumed, c.session.SeatsLost(), w.Spectator}
		}
	})
	return seat
}

// Token returns the secret that gets the seat back after a restart; see [ClientOptions.Token]. It is
// empty until there is a seat.
//
// It also holds the client's place among its events, and the commands that the host has not confirmed,
// so it changes. A client that is given the latest goes on exactly where this one stands. With an
// older one it still gets the seat, but the events since then come again or count as dropped.
func (c *Client[E, I]) Token() (token string) {
	c.locked(func(time.Duration) { token = c.session.Token().String() })
	return token
}
