// Package limit has the hub's limits for each address. An IPv6 /64 counts as one address.
// Loopback has no limits, since it may be a proxy for everyone.
package limit

import (
	"net/netip"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
)

// maxAddresses bounds a Rate's table. Past it an arbitrary address is forgotten, since
// refusing newcomers would let a crowd lock everyone out.
const maxAddresses = 1 << 16

// Count bounds the things that are held at one time. It is safe for concurrent use.
type Count struct {
	Total, PerAddress int

	mu   sync.Mutex
	all  int
	held map[netip.Prefix]int
}

// Take takes one for an address, and reports whether one was left.
func (c *Count) Take(addr netip.Addr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	prefix := link.PrefixOf(addr)
	if c.all >= c.Total || c.held[prefix] >= c.PerAddress && !addr.IsLoopback() {
		return false
	}
	if c.held == nil {
		c.held = map[netip.Prefix]int{}
	}
	c.all++
	c.held[prefix]++
	return true
}

// Release gives back what Take gave.
func (c *Count) Release(addr netip.Addr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	prefix := link.PrefixOf(addr)
	c.all--
	if c.held[prefix]--; c.held[prefix] == 0 {
		delete(c.held, prefix)
	}
}

// Held is the number taken by all addresses.
func (c *Count) Held() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all
}

// Rate lets each address do something Burst times at once, and then once each Every. It
// is safe for concurrent use.
type Rate struct {
	Burst int
	Every time.Duration

	mu      sync.Mutex
	clearAt map[netip.Prefix]time.Time // when each address has its whole burst again
}

// Take uses up one of an address's turns, and reports whether it had one.
func (r *Rate) Take(addr netip.Addr) bool {
	if addr.IsLoopback() {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	prefix, now := link.PrefixOf(addr), time.Now()
	debt := max(r.clearAt[prefix].Sub(now), 0)
	if debt > time.Duration(r.Burst-1)*r.Every {
		return false
	}
	if r.clearAt == nil {
		r.clearAt = map[netip.Prefix]time.Time{}
	}
	for other := range r.clearAt {
		if len(r.clearAt) < maxAddresses {
			break
		}
		delete(r.clearAt, other)
	}
	r.clearAt[prefix] = now.Add(debt + r.Every)
	return true
}

// Refund gives back a turn.
func (r *Rate) Refund(addr netip.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at, ok := r.clearAt[link.PrefixOf(addr)]; ok {
		r.clearAt[link.PrefixOf(addr)] = at.Add(-r.Every)
	}
}
