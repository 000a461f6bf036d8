package nettest

import (
	"time"

	"example.com/hindsight/netcode"
)

// callWithin is longer than a seat waits for its player.
const callWithin = time.Minute

// Call is [netcode.Call] on simulated time: it runs the network until the player's request has its
// result. After a minute it cancels the request. To act in between, use [netcode.Ask] and Run.
func Call[A, E, I any](n *Network[E, I], p *Player[E, I], request any) (A, error) {
	n.t.Helper()
	pending := netcode.Ask[A](p.Client, request)
	for end := n.Now() + callWithin; !pending.Ready() && n.Now() < end; {
		n.Run(5 * time.Millisecond)
	}
	pending.Cancel()
	return pending.Result()
}
