// Package transport is how a way of connecting plugs into a server or a client. UDP and
// WebSockets are built in. Others, such as those of packages rtc and hub, are given as
// options, so a game links the dependencies of those that it imports and no others.
//
// Package link, below this one, is the contract for a single connection.
package transport

import (
	"log/slog"
	"time"

	"example.com/hindsight/netcode/internal/server/lobby"
	"example.com/hindsight/netcode/internal/transport/address"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
)

// Transport is netcode.Extension. One value may serve any number of servers and clients.
type Transport interface {
	// Serve starts the transport in a new server.
	Serve(Server) (Service, error)
	// Reach returns the way to a target, or false if its address is not of this
	// transport's kind. It sends nothing.
	Reach(Target) (Way, bool)
}

// Server is what a transport may use of its server.
type Server struct {
	Lobby     link.Lobby
	Handshake *handshake.Host // the password and the key
	Describe  func() []byte   // the answer to a search, as JSON
	Sim       *link.Simulator // of ServerOptions.Link
	Meter     *link.Meter
	Logger    *slog.Logger // may be nil

	Stats           func() lobby.Stats
	OpenPrivateRoom func(by link.Opener, limit int) (name string, err error)
	Watching        bool // spectators are let in
}

// Service is a transport at work in one server.
type Service interface {
	// Listening is called for each UDP port that the server opens. A share of it
	// gets the packets that are not the game's.
	Listening(port *socket.Socket)
	// Bridge returns the lobby that WebSockets are to enter, on their way to next.
	Bridge(next link.Lobby) link.Lobby
	// Bequest returns the service's part in handovers, or nil if it has none.
	Bequest() Bequest
	// Close is called once, after the players were told that the host left.
	Close()
}

// Target is the host that a client wants to join, and what it brings.
type Target struct {
	address.Address
	Room        string
	Spectate    bool
	Credentials handshake.Credentials
	Logger      *slog.Logger // may be nil
}

// Way is how one client connects.
type Way struct {
	// Dialer is called once, with the client's simulator and meter.
	Dialer func(*link.Simulator, *link.Meter) link.Dialer
	// Within is how long a link may take to bring a welcome, if it needs longer than usual.
	Within time.Duration
}

// None is a Transport and a Service that does nothing. Embed it for the methods that a
// transport has no use for.
type None struct{}

// Serve implements Transport.
func (None) Serve(Server) (Service, error) { return None{}, nil }

// Reach implements Transport.
func (None) Reach(Target) (Way, bool) { return Way{}, false }

// Listening implements Service.
func (None) Listening(*socket.Socket) {}

// Bridge implements Service.
func (None) Bridge(next link.Lobby) link.Lobby { return next }

// Close implements Service.
func (None) Close() {}
