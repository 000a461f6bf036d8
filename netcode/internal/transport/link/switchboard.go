package link

import "example.com/hindsight/netcode/internal/clock"

// Switchboard is a simulated network of several machines, each known by its clock. It stands in for
// addresses, and can be partitioned. It is for one goroutine, and its zero value is ready to use.
type Switchboard struct {
	servers map[string]Pipe     // by key
	sides   map[clock.Clock]int // of a partition
}

// Add makes a server reachable by its key.
func (b *Switchboard) Add(key string, lobby Lobby, machine clock.Clock) {
	if b.servers == nil {
		b.servers = map[string]Pipe{}
	}
	b.servers[key] = Pipe{Lobby: lobby, Origin: Origin{Trusted: true}, HostClock: machine, Board: b}
}

// Dialer returns the way from a machine to the server with that key.
func (b *Switchboard) Dialer(key string, from clock.Clock, sim *Simulator, meter *Meter) Dialer {
	pipe, ok := b.servers[key]
	if !ok {
		return func(Receiver) Link { return Nowhere{} }
	}
	pipe.ClientClock, pipe.Sim, pipe.Meter = from, sim, meter
	return pipe.Dial
}

// Move puts a machine on a side. Only those on the same side reach each other, and all start on side 0.
func (b *Switchboard) Move(machine clock.Clock, side int) {
	if b.sides == nil {
		b.sides = map[clock.Clock]int{}
	}
	b.sides[machine] = side
}

func (b *Switchboard) cut(x, y clock.Clock) bool { return b.sides[x] != b.sides[y] }
