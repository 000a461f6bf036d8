// Package udp is the native transport: datagrams as they are, and messages on a KCP
// stream, after a handshake that admits, addresses and encrypts a connection.
// docs/transport.md describes the bytes.
//
// A packet goes from a port, which makes the system calls, through a socket, which
// meters and batches, to a Listener or a dial. Those answer the handshake, and pass
// data to its conn, which delivers a datagram or feeds its stream.
package udp

import (
	"encoding/binary"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
)

// Config is what the two ends need.
type Config struct {
	// Host holds the password and keys of a listener, which must have one.
	Host *handshake.Host
	// Password makes a Host for a listener that is given none.
	Password string
	// Credentials are a client's.
	Credentials handshake.Credentials
	// Proceed, unless nil, is asked when a host first answers a client. If it returns
	// false the client does not join, and waits to be closed.
	Proceed func() bool

	// Sim, unless nil or perfect, carries each packet in and out of the socket.
	Sim *link.Simulator
	// Meter, unless nil, counts the UDP payload that crosses the socket.
	Meter *link.Meter
}

var le = binary.LittleEndian

// A data packet is a channel, a connection id and a payload, perhaps sealed.
const (
	channelDatagram = 1
	channelStream   = 2

	dataHeaderSize = 1 + 4
)

// dataID returns the connection id of a data packet.
func dataID(b []byte) (id uint32, ok bool) {
	if len(b) < dataHeaderSize || b[0] != channelDatagram && b[0] != channelStream {
		return 0, false
	}
	return le.Uint32(b[1:]), true
}
