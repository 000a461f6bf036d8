package signal

import (
	"crypto/hmac"
	"crypto/sha256"
	"net/netip"
	"slices"
	"strings"

	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// RouteRooms lists the pool's public rooms, and with POST opens a private one.
const RouteRooms = "hub/rooms"

// CodePoolKey refuses a host that asks to join the pool without its key.
const CodePoolKey wire.Code = "pool-key"

const (
	// MaxOpenRooms bounds the rooms that a host reports and quick play may enter.
	MaxOpenRooms = 1024
	// MaxOtherRooms bounds those that are private, full or locked, so that neither kind crowds out the other.
	MaxOtherRooms = 4096
	// MaxRegion is the most characters of a region's name.
	MaxRegion = 32
	// maxLoadMessage is the most bytes of a message from a host of the pool. A room
	// usually takes 60 to 130, and NATS passes on 1 MiB.
	maxLoadMessage = 900 << 10
)

// PoolProof shows that the host with a code knows the pool's key. It serves for one challenge.
func PoolProof(key string, challenge []byte, code invite.Code) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(slices.Concat([]byte("hindsight hub pool\x00"), []byte(code), challenge))
	return mac.Sum(nil)
}

// AllowLoads raises the limit on messages, at either end of a connection between a hub
// and a host of its pool.
func (c *Conn) AllowLoads() {
	c.socket.SetReadLimit(maxLoadMessage)
	c.limit.Store(maxLoadMessage)
}

// Load is what a host of the pool says of its rooms, whenever they change.
type Load struct {
	Region   string `json:"region,omitempty"`
	Draining bool   `json:"draining,omitempty"`
	Watching bool   `json:"watching,omitempty"` // spectators are let in
	// Openable is the number of private rooms that it would still open.
	Openable int    `json:"openable,omitempty"`
	Rooms    []Room `json:"rooms,omitempty"`
}

// Room is one room of a host. One without a name stands for all the seats of a host whose
// admission hook picks the rooms.
type Room struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Players includes those for whom a seat is reserved.
	Players    int  `json:"players"`
	MaxPlayers int  `json:"max_players"`
	Spectators int  `json:"spectators,omitempty"`
	Private    bool `json:"private,omitempty"`
	Locked     bool `json:"locked,omitempty"`
	// Opener and Key say who asked for a private room, as in link.Opener.
	Opener netip.Prefix `json:"opener,omitzero"`
	Key    string       `json:"key,omitempty"`
}

// HasSeat reports whether a newcomer who names the room gets in.
func (r Room) HasSeat() bool { return !r.Locked && r.Players < r.MaxPlayers }

// Open reports whether quick play may enter the room.
func (r Room) Open() bool { return !r.Private && r.HasSeat() }

// Cleaned returns a copy that is within bounds and safe to show.
func (l Load) Cleaned() Load {
	l.Region, l.Openable = CleanRegion(l.Region), count(l.Openable)
	l.Rooms = slices.Clone(l.Rooms[:min(len(l.Rooms), MaxOpenRooms+MaxOtherRooms)])
	for i := range l.Rooms {
		r := &l.Rooms[i]
		r.Name, r.Title = wire.CleanText(r.Name, wire.MaxName), wire.CleanText(r.Title, maxStatusText)
		r.Players, r.MaxPlayers, r.Spectators = count(r.Players), count(r.MaxPlayers), count(r.Spectators)
	}
	return l
}

// count keeps sums over the pool from overflowing.
func count(n int) int { return min(max(n, 0), 1<<20) }

// Players is the number in all rooms.
func (l Load) Players() (n int) {
	for _, r := range l.Rooms {
		if r.Name == "" {
			return r.Players
		}
		n += r.Players
	}
	return n
}

// CleanRegion returns a region's name in the form in which names are compared.
func CleanRegion(name string) string { return strings.ToLower(wire.CleanText(name, MaxRegion)) }

// Request is what a hub asks of a host of its pool, in a Start. The host answers with a
// Grant or a Bye.
type Request struct {
	// Room is the room for the player. Empty leaves the choice to the host.
	Room string `json:"room,omitempty"`
	// Reserve asks for a seat. A spectator needs none, and a player who resumes has one.
	Reserve bool `json:"reserve,omitempty"`
	// Open asks for a new private room in place of all that. The answer ends the session.
	Open *link.Opener `json:"opener,omitempty"`
}

// Grant is a host's consent to a Request.
type Grant struct {
	Room string `json:"room,omitempty"`
}
