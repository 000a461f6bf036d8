// Package udp is the native transport: datagrams as they are, and messages on a KCP
// stream, after a handshake that admits, addresses and encrypts a connection.
// docs/transport.md describes the bytes.
//
// A packet goes from a socket to a Listener or a dial. Those answer the handshake, and pass
// data to its conn, which opens it and delivers a datagram or feeds its ordered stream.
package udp

import (
	"encoding/binary"
	"log/slog"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
)

// Config is what the two ends need.
type Config struct {
	// Host holds the password and keys of a listener, which must have one.
	Host *handshake.Host
	// Credentials are a client's.
	Credentials handshake.Credentials
	// Proceed, unless nil, is asked when a host first answers a client. If it returns
	// false the client does not join, and waits to be closed.
	Proceed func() bool

	// Sim, unless nil or perfect, carries each packet in and out of the socket.
	Sim *link.Simulator
	// Meter, unless nil, counts the UDP payload that crosses the socket.
	Meter *link.Meter
	// Logger, unless nil, hears of a listener's full buffers, and of clients of another version.
	Logger *slog.Logger
}

func (c *Config) socketOptions() socket.Options {
	return socket.Options{Sim: c.Sim, Meter: c.Meter, Logger: c.Logger}
}

var le = binary.LittleEndian

// A data packet is a channel, a connection id and a sealed payload.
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

// stunCookie is bytes 4 to 7 of every STUN message.
const stunCookie = "\x21\x12\xa4\x42"

// isSTUN tells a STUN response from a datagram, which starts with the same byte.
func isSTUN(b []byte) bool { return len(b) >= 20 && string(b[4:8]) == stunCookie }

// mimicsSTUN reports whether a connection id ends where STUN's cookie starts, and
// with the same byte. No connection gets such an id.
func mimicsSTUN(id uint32) bool { return byte(id>>24) == stunCookie[0] }
