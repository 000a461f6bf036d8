// Package link is the contract between the state machines and the transports,
// with an in-memory transport and a simulator of bad networks.
package link

import (
	"sync/atomic"
)

// Link is the sending side of one connection. Its methods never block, never
// call a Receiver, keep none of the bytes that they are given, and are safe
// for concurrent use. After Close they do nothing.
type Link interface {
	// SendDatagram sends at most wire.MaxDatagram bytes, which may be lost,
	// duplicated or reordered.
	SendDatagram(b []byte)
	// SendMessage sends bytes that arrive once and in order. A link whose
	// backlog overflows ends, and its Receiver is told.
	SendMessage(b []byte)
	// Close ends the link. Messages already sent get a moment to arrive.
	Close()
	// Done closes once a link that has ended has delivered its last messages, or
	// given up, and has freed all that it held.
	Done() <-chan struct{}
	// Route says what carries the link at the moment.
	Route() Route
	// Hold keeps back what is sent until the result is released. It returns nil if
	// the link is held already, or gains nothing from a Batch.
	Hold() Held
}

// Receiver takes what arrives on one connection. Its methods may be called
// from several goroutines, and after Close. They return quickly and keep none
// of the bytes.
type Receiver interface {
	Datagram(b []byte)
	Message(b []byte)
	// Closed says that the link ended by itself, or never came up. If the host
	// turned the connection away, err is a *wire.Refusal.
	Closed(err error)
}

// Dialer starts a connection and returns at once, without calling r. Messages
// sent before the connection is up wait for it; datagrams are dropped. It keeps
// trying until the link is closed or fails for a known reason.
type Dialer func(r Receiver) Link

// Lobby is the server as its transports see it. It is safe for concurrent use,
// and its errors are of type *wire.Refusal.
type Lobby interface {
	// Accept takes a connection, or refuses it because a limit is reached. After
	// a refusal the transport tells the far end and drops the link.
	Accept(l Link, from Origin) (Receiver, error)
	// TryPassword runs right, a check of a password, unless the address or its proxy has
	// guessed wrongly too often. It returns nil if right ran and returned true.
	TryPassword(from Origin, right func() bool) error
}

// Meter counts a transport's bytes: UDP payload, or WebSocket message payload.
type Meter struct {
	In, Out atomic.Int64
}

// Nowhere is a Link that has ended, and so drops everything.
type Nowhere struct{}

// SendDatagram implements Link.
func (Nowhere) SendDatagram([]byte) {}

// SendMessage implements Link.
func (Nowhere) SendMessage([]byte) {}

// Close implements Link.
func (Nowhere) Close() {}

// Done implements Link.
func (Nowhere) Done() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}

// Route implements Link.
func (Nowhere) Route() Route { return Route{} }

// Hold implements Link.
func (Nowhere) Hold() Held { return nil }
