// Package rtc gives browsers datagrams and encryption. A client that joins by the bridge's
// URL runs its whole session on WebRTC data channels. They are encrypted even for a page on
// plain http, and no snapshot on them waits for an earlier one that was lost. Where UDP does
// not pass, the client plays on the WebSocket until it does.
//
//	server, err := netcode.NewServer(game, rules, netcode.ServerOptions{
//		Extensions: []netcode.Extension{rtc.New(rtc.Options{})},
//	})
//
// The channels share the UDP port of [netcode.Server.Listen]. They need no certificate
// and no STUN server. The JavaScript client uses them by itself. A Go client, native or
// built for wasm, does with [netcode.ClientOptions.Extension].
//
// The package links pion/webrtc, which adds about 5 MB to an executable.
package rtc

import (
	"net/netip"
	"slices"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/webrtc"
)

// Options configure a server's data channels. The zero value is ready to use.
type Options struct {
	// Addresses lists where players can reach the UDP port. They always try the host of
	// their URL and the server's own interfaces, so this is needed only if neither leads
	// there: when a proxy is on another machine, and the server behind a NAT.
	Addresses []netip.AddrPort
}

// New returns the extension. It may be given to any number of servers and clients.
func New(options Options) netcode.Extension {
	options.Addresses = slices.Clone(options.Addresses)
	return channels{options}
}

// channels is a transport.Transport.
type channels struct{ Options }

func (channels) Reach(to transport.Target) (transport.Way, bool) {
	return transport.Way{Within: webrtc.WelcomeWithin, Dialer: func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return link.Impair(webrtc.Dialer(to.WebSocket(meter), to.Bridge, meter), sim, clock.Real{})
	}}, to.Bridge != ""
}
