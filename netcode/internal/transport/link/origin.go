package link

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Origin describes the far end of an incoming connection.
type Origin struct {
	Addr netip.Addr // invalid for an in-memory link
	// Proxy is the TCP peer, if that is a trusted proxy on whose word Addr rests.
	Proxy netip.Addr
	// Transport is UDP, WebSocket, WebRTC or Memory.
	Transport string
	// Query is the query of a WebSocket's URL, still encoded. It may hold a secret.
	Query string
	// Trusted says that the transport has checked the password, or needs none.
	Trusted bool
	// Local says that the player is in the host's own process.
	Local bool
	// Opening is how much longer the link may take to come up, if it is accepted before it has.
	Opening time.Duration
	// Placement is nil unless a hub's pool has sent the player.
	Placement *Placement
}

// OriginOf describes the client that made a request. Its address, which limits count
// against, is the nearest hop that is not a trusted proxy. A TCP peer without an IP
// address, as on a Unix socket, is on this machine.
func OriginOf(r *http.Request, proxies []netip.Prefix) Origin {
	peer := cmp.Or(parseAddr(r.RemoteAddr), netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	from := Origin{Addr: peer, Transport: WebSocket, Query: r.URL.RawQuery}
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		addr := parseAddr(strings.TrimSpace(hop))
		if !addr.IsValid() || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(from.Addr) }) {
			break
		}
		from.Addr, from.Proxy = addr, peer
	}
	return from
}

// parseAddr takes an address with or without a port. Anything else is the zero Addr.
func parseAddr(s string) netip.Addr {
	addr, err := netip.ParseAddr(s)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(s)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
