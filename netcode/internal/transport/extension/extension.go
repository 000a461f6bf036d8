// Package extension is how an opt-in package, such as rtc, plugs into a server or a
// client. Package netcode knows only these hooks, so a game links the dependencies of
// the extensions that it imports and no others.
package extension

import (
	"log/slog"
	"net"

	"example.com/hindsight/netcode/internal/server/lobby"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
)

// Extension is netcode.Extension. Only *Hooks implements it, so the hooks stay out of
// the public API and are free to change.
type Extension interface{ hooks() *Hooks }

// Hooks are what an extension does. Any of them may be nil.
type Hooks struct {
	// Serve is called by NewServer, once for each server that has the extension.
	Serve func(Server) (Service, error)
	// Bridged wraps the dialer of a client that joins the WebSocket at url.
	Bridged func(dial link.Dialer, url string, meter *link.Meter) link.Dialer
	// Invited returns the dialer of a client that joins by an invitation.
	Invited func(invite.Invitation, invite.Wish, udp.Config) link.Dialer
}

func (h *Hooks) hooks() *Hooks { return h }

// HooksOf returns an extension's hooks. A nil extension has none.
func HooksOf(e Extension) Hooks {
	if e == nil {
		return Hooks{}
	}
	return *e.hooks()
}

// Bridged applies an extension's hook of that name, if it has one.
func Bridged(e Extension, dial link.Dialer, url string, meter *link.Meter) link.Dialer {
	if wrap := HooksOf(e).Bridged; wrap != nil {
		return wrap(dial, url, meter)
	}
	return dial
}

// Server is what an extension may use of its server.
type Server struct {
	Lobby     link.Lobby
	Handshake *handshake.Host // the password and the key
	Describe  func() []byte   // the answer to a search, as JSON
	Sim       *link.Simulator // of ServerOptions.Link
	Meter     *link.Meter
	Logger    *slog.Logger // may be nil

	Stats           func() lobby.Stats
	OpenPrivateRoom func() (name string, err error)
	Watching        bool // spectators are let in
}

// Service is an extension at work in one server. Any of its members may be nil.
type Service struct {
	// Listening is called for each UDP port that the server opens. share returns the
	// STUN and DTLS packets of that port.
	Listening func(share func() net.PacketConn)
	// Bridge wraps the lobby that WebSockets enter.
	Bridge func(link.Lobby) link.Lobby
	// Close is called once, after the players were told that the host left.
	Close func()
}

// Services are the extensions of one server.
type Services []Service

// Start starts each extension, or none.
func Start[E Extension](extensions []E, server Server) (Services, error) {
	var started Services
	for _, e := range extensions {
		serve := HooksOf(e).Serve
		if serve == nil {
			continue
		}
		service, err := serve(server)
		if err != nil {
			started.Close()
			return nil, err
		}
		started = append(started, service)
	}
	return started, nil
}

// Listening tells each service of a UDP port.
func (services Services) Listening(share func() net.PacketConn) {
	for _, s := range services {
		if s.Listening != nil {
			s.Listening(share)
		}
	}
}

// Bridge returns the lobby that WebSockets are to enter.
func (services Services) Bridge(lobby link.Lobby) link.Lobby {
	for _, s := range services {
		if s.Bridge != nil {
			lobby = s.Bridge(lobby)
		}
	}
	return lobby
}

// Close ends each service.
func (services Services) Close() {
	for _, s := range services {
		if s.Close != nil {
			s.Close()
		}
	}
}
