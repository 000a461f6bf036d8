package link

import (
	"net/netip"

	"example.com/hindsight/netcode/internal/wire"
)

// PrefixOf returns what limits count as one address: an IPv4 address, or an IPv6 /64, within
// which one machine can take any address.
func PrefixOf(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64)) // the length always fits
	return prefix
}

// Opener is a stranger who asks a host, or a hub's pool, for a private room.
type Opener struct {
	Addr     netip.Addr `json:"addr"`
	Proxy    netip.Addr `json:"proxy,omitzero"` // as in Origin
	Password string     `json:"password,omitempty"`
	// Key, unless empty, makes a repeated request from the same address give the same room.
	Key string `json:"key,omitempty"`
}

// maxRoomsPerAddress bounds the open private rooms that one address has asked for.
const maxRoomsPerAddress = 4

// ErrTooManyRooms refuses an Opener whose address has its share.
var ErrTooManyRooms = wire.Refuse("too-many-rooms", "your address has opened all the private rooms that it may; an empty one closes within minutes")

// MayOpen reports whether an address that has own of the total private rooms may have another.
// It gets half at most. Loopback may be a proxy for everyone, and has no limit.
func (o Opener) MayOpen(own, total int) bool {
	return o.Addr.Unmap().IsLoopback() || own < min(maxRoomsPerAddress, (total+1)/2)
}
