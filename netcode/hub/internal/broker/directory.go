package broker

import (
	"context"
	"net/netip"
	"sync"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// Directory is where a hub finds hosts. The broker reaches a host in no other way, so a
// directory may also return hosts that are connected elsewhere. It is safe for concurrent use.
type Directory interface {
	// Add registers a host that is connected to this hub, until remove is called. It
	// evicts an earlier one with the same code.
	Add(host Host) (remove func())
	// Find returns the host with a code, or nil.
	Find(ctx context.Context, code invite.Code) Host
	// All yields every host, listed or not. yield must not call the directory.
	All(yield func(Host) bool)
	// Departed returns the hosts of the pool that have lately left.
	Departed() *Departures
}

// Host is a registered host. Its methods never block, and are safe for concurrent use.
type Host interface {
	Listing() signal.Listing
	// Addr is the address from which it has registered.
	Addr() netip.Addr
	// Member is nil unless it is in the pool, and has reported its load.
	Member() *pool.Member
	// Remote says that it is connected to another hub.
	Remote() bool
	// Open sends start to the host, and passes its messages of that session to reply,
	// which never blocks. A Bye is the last.
	Open(start signal.Start, reply func(signal.Message)) Session
	// Evict ends its registration.
	Evict(why *wire.Refusal)
}

// Session is the way from one player to a host. Its methods never block.
type Session interface {
	Send(signal.Message)
	Close()
}

// Local is the directory of a hub that serves alone. The zero value is ready.
type Local struct {
	mu       sync.RWMutex
	hosts    map[invite.Code]Host
	departed Departures
}

// Departed implements Directory.
func (d *Local) Departed() *Departures { return &d.departed }

// Add implements Directory.
func (d *Local) Add(host Host) (remove func()) {
	code := host.Listing().Code
	d.mu.Lock()
	defer d.mu.Unlock()
	if earlier := d.hosts[code]; earlier != nil {
		earlier.Evict(wire.Refuse(wire.CodeReplaced, "another host with the same key has registered at the hub"))
	}
	if d.hosts == nil {
		d.hosts = map[invite.Code]Host{}
	}
	d.hosts[code] = host
	d.departed.Remove(code)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.hosts[code] == host {
			delete(d.hosts, code)
		}
	}
}

// Find implements Directory.
func (d *Local) Find(_ context.Context, code invite.Code) Host {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.hosts[code]
}

// All implements Directory.
func (d *Local) All(yield func(Host) bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	for _, host := range d.hosts {
		if !yield(host) {
			return
		}
	}
}
