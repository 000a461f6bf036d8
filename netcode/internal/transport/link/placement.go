package link

import "errors"

// ErrRedial ends a link whose dialer expects another try to do better. The client dials again, even
// if it has never had a seat, so the dialer must bound how often it says this.
var ErrRedial = errors.New("the connection is to be tried again")

// Placement says that a hub's pool has sent a connection here.
type Placement struct {
	// Room stands in for the room that the hello names, which may be a name in the pool. If
	// the hello names none, it is the first to be tried. Empty means the hello's room if
	// the host has that, and else any.
	Room string
	// MoveOn has a room that ends during a drain say wire.CodeDraining, on which the client
	// asks the pool for another host.
	MoveOn bool
	// Settle ends the reservation of a seat. It never blocks, and may be called again.
	Settle func()
}
