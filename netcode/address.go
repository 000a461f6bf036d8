package netcode

import (
	"net/netip"
	"net/url"
	"strings"

	"example.com/hindsight/netcode/internal/transport/address"
	"example.com/hindsight/netcode/internal/transport/link"
)

// ParseAddress returns the address that [Dial] makes of text: "host:port" for KCP,
// a ws:// or wss:// URL for the bridge, or an invitation, which is a hub's URL and a
// code (see package hub). Each may end in a query that names a room, as in
// "example.com:7777/?room=2". A "#room=2" in text means the same.
//
// It takes what people type and paste, with any quotes or punctuation around it: a name
// or an IP address with or without a port, a ws:// or wss:// URL, or the http:// or
// https:// URL of a page whose bridge is at "ws" beside it. A URL's query is kept, and
// all of it but the room reaches the bridge.
func ParseAddress(text string) (string, error) {
	parsed, err := address.Parse(text, DefaultPort)
	return parsed.String(), err
}

// PublicAddress returns an address from [ParseAddress] without the parts that could
// be secret, which are a URL's user and the query. Show, log and save this form.
func PublicAddress(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host + u.EscapedPath()
	}
	hostport, _, _ := strings.Cut(address, "/?")
	return hostport
}

// AddrPrefix returns what the server's limits count as one address: an IPv4 address, or an
// IPv6 /64, within which one machine can take any. Use it for bans and limits of your own.
func AddrPrefix(addr netip.Addr) netip.Prefix { return link.PrefixOf(addr) }
