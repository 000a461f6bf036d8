//go:build !js

package webrtc

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"time"
)

const (
	// lookUpWithin bounds the wait for DNS, which a joining player shares.
	lookUpWithin = 500 * time.Millisecond
	// hostPriority is the priority that RFC 8445 gives the best host candidate.
	hostPriority = 126<<24 | 65535<<8 | 255
)

// hostName matches what may stand for an address in a candidate.
var hostName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]{0,252}$`)

// reach is what a host knows of the ways to its UDP port.
type reach struct {
	bound      netip.AddrPort
	public     []netip.AddrPort
	interfaces []netip.Addr
	lookUp     func(ctx context.Context, name string) []netip.Addr
}

// candidates returns where a client may find the port, likeliest first, as SDP
// attributes. The client is at from, and its WebSocket went to host and port.
//
// The URL leads to the host even if its address is on no interface, as behind a router
// or in a cloud. The interfaces do when a proxy on another machine is in between.
func (r reach) candidates(ctx context.Context, from netip.Addr, host string, port uint16) []string {
	type target struct {
		host string
		port uint16
	}
	var targets []target
	add := func(host string, ports ...uint16) {
		for _, port := range ports {
			if t := (target{host, port}); port != 0 && !slices.Contains(targets, t) {
				targets = append(targets, t)
			}
		}
	}
	for _, public := range r.public {
		add(public.Addr().String(), public.Port())
	}

	// A router may forward another port number. It is then the URL's, for UDP as for TCP.
	ports := []uint16{r.bound.Port(), port}
	if addr, err := netip.ParseAddr(host); err == nil {
		add(addr.Unmap().WithZone("").String(), ports...)
	} else if hostName.MatchString(host) {
		// Firefox does not resolve a name in a candidate. Private answers are left out,
		// or a stranger could read the host's internal DNS.
		if isPublic(from) {
			for _, addr := range slices.DeleteFunc(r.lookUp(ctx, host), func(a netip.Addr) bool { return !isPublic(a) }) {
				add(addr.Unmap().String(), ports...)
			}
		}
		add(host, ports...)
	}

	own := r.interfaces
	if !r.bound.Addr().IsUnspecified() {
		own = []netip.Addr{r.bound.Addr()}
	}
	for _, addr := range own {
		// A client is told nothing of a network that is more private than its own.
		if isPublic(addr) || addr.IsGlobalUnicast() && !isPublic(from) || addr.IsLoopback() && from.IsLoopback() {
			add(addr.String(), r.bound.Port())
		}
	}

	var candidates []string
	for i, t := range targets[:min(len(targets), maxCandidates)] {
		candidates = append(candidates, fmt.Sprintf("candidate:%d 1 udp %d %s %d typ host", i+1, hostPriority-i<<8, t.host, t.port))
	}
	return candidates
}

func isPublic(addr netip.Addr) bool { return addr.IsGlobalUnicast() && !addr.IsPrivate() }

// lookUp returns a name's addresses, or none.
func lookUp(ctx context.Context, name string) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, lookUpWithin)
	defer cancel()
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	return addrs
}

// interfaceAddrs returns the machine's addresses, or none.
func interfaceAddrs() (addrs []netip.Addr) {
	networks, _ := net.InterfaceAddrs()
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			addrs = append(addrs, prefix.Addr())
		}
	}
	return addrs
}
