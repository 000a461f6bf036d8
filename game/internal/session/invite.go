package session

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"

	"example.com/hindsight/netcode"
)

// Invitation is one way to reach a host.
type Invitation struct {
	Address string // for -join, without the port if that is the default
	Command string // "game -join 192.168.1.20"
	URL     string // of the page
	// Loopback says that it works on this machine alone.
	Loopback bool
	// Local says that it leads by a hub on a private address, which other homes cannot reach.
	Local bool
	// Code is the part to read aloud, if there is one.
	Code string
}

// Invitations returns the ways to reach the server, at least one, with the one
// that a friend most likely needs first. It asks the system for its interfaces,
// so do not call it each frame.
func (s *Server) Invitations() []Invitation {
	if s.options.TLS.Name != "" {
		return []Invitation{s.options.TLS.named(s.addr.Port())}
	}
	addrs := []netip.Addr{s.addr.Addr().Unmap()}
	if addrs[0].IsUnspecified() {
		addrs = reachable(interfaceAddrs())
	}
	invitations := make([]Invitation, len(addrs))
	for i, addr := range addrs {
		invitations[i] = invite(netip.AddrPortFrom(addr, s.addr.Port()), s.options.TLS.on())
	}
	return invitations
}

func invite(at netip.AddrPort, secure bool) Invitation {
	address := at.String()
	if at.Port() == netcode.DefaultPort && at.Addr().Is4() {
		address = at.Addr().String()
	}
	word := address
	if at.Addr().Is6() {
		word = `"` + address + `"` // some shells take brackets for a pattern
	}
	scheme := "http://"
	if secure {
		scheme = "https://"
	}
	return Invitation{Address: address, Command: "game -join " + word, URL: scheme + at.String() + "/", Loopback: at.Addr().IsLoopback()}
}

// interfaceAddr is one address of one of this machine's interfaces.
type interfaceAddr struct {
	name string
	addr netip.Addr
}

func interfaceAddrs() []interfaceAddr {
	var all []interfaceAddr
	interfaces, _ := net.Interfaces() // without them, loopback is still offered
	for _, in := range interfaces {
		if in.Flags&net.FlagRunning == 0 {
			continue
		}
		addrs, _ := in.Addrs()
		for _, addr := range addrs {
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil {
				all = append(all, interfaceAddr{in.Name, prefix.Addr()})
			}
		}
	}
	return all
}

// virtual holds how the names of interfaces begin that lead to containers, virtual
// machines and tunnels, where a friend is less likely to be.
var virtual = []string{"docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "lxc", "lxd", "cni", "podman", "tun", "utun"}

// reachable orders the addresses that others can reach, and ends with loopback.
func reachable(all []interfaceAddr) []netip.Addr {
	rank := func(a interfaceAddr) int {
		switch name := strings.ToLower(a.name); {
		case a.addr.Is6():
			return 3
		case slices.ContainsFunc(virtual, func(v string) bool { return strings.HasPrefix(name, v) }):
			return 2
		case !a.addr.IsPrivate():
			return 1
		}
		return 0
	}
	all = slices.DeleteFunc(all, func(a interfaceAddr) bool { return !a.addr.IsGlobalUnicast() })
	slices.SortStableFunc(all, func(a, b interfaceAddr) int { return cmp.Compare(rank(a), rank(b)) })
	var addrs []netip.Addr
	for _, a := range all {
		addrs = append(addrs, a.addr)
	}
	return append(addrs, netip.AddrFrom4([4]byte{127, 0, 0, 1}))
}
