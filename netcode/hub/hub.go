// Package hub lets players in different homes reach each other by an invitation, which is
// a URL with a code. A hub on a public address introduces them. They then play on a direct
// path if one can be punched through their routers, and else by the hub's relay. Either
// way the traffic is encrypted from end to end.
//
// A host gives [Via] to its server, and a player gives [Join] to its client:
//
//	server, err := netcode.NewServer(game, rules, netcode.ServerOptions{
//		Extensions: []netcode.Extension{hub.Via("https://hub.example.com", hub.ViaOptions{})},
//	})
//
//	client, err := netcode.Dial(game, invitation, netcode.ClientOptions{Extension: hub.Join()})
//
// One hub serves any game. Run "game -hub", or put a [Server] in a program of your own.
// docs/hub.md has the set-up, the limits and the protocol.
package hub

import (
	"context"
	"encoding/json"
	"log/slog"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/hub/internal/traverse"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/udp"
)

// ViaOptions configure a server's use of a hub. The zero value is ready to use.
type ViaOptions struct {
	// Listed shows the game, with its code, to everyone who asks the hub. See [List]. A game with
	// a password is listed under a second code, which leads by the relay alone: strangers then
	// learn none of the host's addresses.
	Listed bool
	// Report is told the invitation each time that the server has registered, and why
	// when it is not registered. It is called from one goroutine, and must not block or
	// close the server. Nil logs to [slog.Default].
	Report func(invitation string, err error)
	// Pool, unless nil, also takes the players whom the hub places.
	Pool *PoolOptions
}

// Via returns the extension that keeps a server registered at the hub with that URL,
// through outages and restarts of either. The URL may be any that [Locate] takes. The server need not listen. Its code follows
// from its key, so with [netcode.ServerOptions.Key] an invitation outlasts the process.
// [netcode.NewServer] fails if the URL or an option is bad. With an empty URL the extension
// does nothing.
func Via(url string, options ViaOptions) netcode.Extension {
	if url == "" {
		return transport.None{}
	}
	if options.Report == nil {
		options.Report = logReport
	}
	return via{url: url, options: options}
}

// via is the transport of a server.
type via struct {
	transport.None
	url     string
	options ViaOptions
}

func (v via) Serve(server transport.Server) (transport.Service, error) {
	hub, err := invite.HubURLs(v.url, netcode.DefaultPort)
	if err != nil {
		return nil, err
	}
	seats, err := v.options.Pool.seats(server)
	if err != nil {
		return nil, err
	}
	config := traverse.HostConfig{
		Hub: hub, Lobby: server.Lobby, Report: v.options.Report, Pool: seats,
		UDP: udp.Config{Host: server.Handshake, Sim: server.Sim, Meter: server.Meter},
	}
	start := func(listed bool) transport.Service {
		config.Status = func() signal.Status {
			status := signal.Status{Listed: listed}
			_ = json.Unmarshal(server.Describe(), &status) // the server has just encoded it
			return status
		}
		return traverse.StartHost(config)
	}
	if !v.options.Listed || !server.Handshake.Locked() {
		return start(v.options.Listed), nil
	}
	forFriends := start(false)
	config.Hidden, config.Pool, config.Report = true, nil, func(string, error) {}
	return transport.Services{forFriends, start(true)}, nil
}

// Reach lets the server, and its own players, reach an heir that has registered at the hub.
func (via) Reach(to transport.Target) (transport.Way, bool) {
	if to.Invitation.Code == "" {
		return transport.Way{}, false
	}
	return join{}.Reach(to)
}

func logReport(invitation string, err error) {
	if err != nil {
		slog.Warn("not registered at the hub", "error", err)
	} else {
		slog.Info("registered at the hub", "invitation", invitation)
	}
}

// Join returns the extension with which [netcode.Dial] takes invitations. Other addresses
// are left to the extensions in others, such as package rtc's. Joining by invitation needs
// UDP sockets, so it does not work under GOOS=js.
func Join(others ...netcode.Extension) netcode.Extension { return join{others: others} }

// join is the transport of a client.
type join struct {
	transport.None
	others []netcode.Extension
}

func (j join) Reach(to transport.Target) (transport.Way, bool) {
	if to.Invitation.Code == "" {
		return transport.Reach(to, j.others...)
	}
	var folder transport.Way
	if address, ok := to.Folder(); ok {
		page := to
		page.Address = address
		folder, _ = transport.Reach(page, j.others...) // a URL always has a way
	}
	return traverse.Reach(to, folder), true
}

// ParseURL returns a hub's URL in the form that invitations begin with. It takes an
// http:// or https:// URL, an invitation, or a host with or without a port, which stands
// for http and [netcode.DefaultPort].
func ParseURL(text string) (string, error) { return invite.ParseHub(text, netcode.DefaultPort) }

// Locate is [ParseURL], but for a name without a scheme or a port it first looks for a hub at
// https, and fails if none answers either way.
func Locate(ctx context.Context, text string) (string, error) {
	urls, err := invite.HubURLs(text, netcode.DefaultPort)
	if err != nil {
		return "", err
	}
	return signal.Locate(ctx, urls)
}
