// Package wire lays out the bytes of the protocol, as docs/protocol.md
// describes them. It holds no state, and no input makes it panic.
package wire

import (
	"errors"
	"time"
)

// Version is the protocol's version.
const Version = 2

// Limits that both ends know.
const (
	// MaxPacket bounds a UDP payload. Tunnels and IPv6 paths carry it whole.
	MaxPacket = 1200
	// MaxDatagram bounds a snapshot part or an input packet. The rest of
	// MaxPacket is for the headers of the transport.
	MaxDatagram = MaxPacket - 48
	// MaxCommand bounds a message from a client.
	MaxCommand = 4 << 10
	// A client sends at most CommandBurst messages at once, then one each CommandEvery.
	CommandBurst = 60
	CommandEvery = time.Second / 20
	// MaxEvent bounds a message from the host.
	MaxEvent = 256 << 10
	// MaxEntities bounds a world, and with it a client's memory.
	MaxEntities = 1 << 14
	// MaxFields bounds the fields of an input, and of an entity that is not wide.
	MaxFields = 30
	// MaxEntityFields bounds those of any entity, so that a row fits a datagram: a field takes
	// at most 67 bits. Only values chosen against the rounding of the arithmetic coder, in nearly
	// every field, take more. Such a row is left out of snapshots until it changes.
	MaxEntityFields = 128
	// MaxRows bounds the rows of a room's tables, and MaxRowBytes their keys and JSON together.
	MaxRows     = 1 << 16
	MaxRowBytes = 64 << 20
	// MaxKey bounds the key of a row, in bytes.
	MaxKey = 256
	// MaxStringBytes bounds a string in an entity.
	MaxStringBytes = 64
)

// SeatWaits is how long a seat is held for a player whose connection broke.
const SeatWaits = 40 * time.Second

// OwnerSeatWaits is the same for the owner of a private room, whose phone may suspend the game
// while they pass on the code.
const OwnerSeatWaits = 6 * time.Minute

// MaxRewind is how far back lag compensation reaches.
const MaxRewind = 500 * time.Millisecond

// Widen returns the number closest to near whose low 16 bits are low. Counters
// are 64 bits wide in memory and never wrap; only their low bits travel.
func Widen(low uint16, near int64) int64 {
	return near + int64(int16(low-uint16(near)))
}

// ErrMalformed says that bytes are not what the protocol allows.
var ErrMalformed = errors.New("malformed packet")
