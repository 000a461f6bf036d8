//go:build lab && linux

package lab

import (
	"fmt"
	"net/netip"
	"path/filepath"

	"example.com/hindsight/game/cli/clitest"
)

// Internet is one router between servers and homes. Their addresses lie in 11.0.0.0/16,
// because miniupnpd and relays refuse private and documentation addresses. No packet
// leaves the lab.
type Internet struct {
	core    *Machine
	subnets int
}

// Internet returns an internet with nobody on it.
func (l *Lab) Internet() *Internet {
	l.t.Helper()
	core := l.Machine()
	core.sysctl("ipv4/ip_forward", "1")
	return &Internet{core: core}
}

// subnet returns the core's device, the core's address and the other end's for a new line.
func (n *Internet) subnet() (device string, gateway, addr netip.Addr) {
	n.subnets++
	return fmt.Sprint("line", n.subnets), ipv4(11, 0, n.subnets, 1), ipv4(11, 0, n.subnets, 2)
}

// Server returns a machine with a public address, on a perfect line that the kernel
// carries alone.
func (n *Internet) Server() *Machine {
	n.core.lab.t.Helper()
	m := n.core.lab.Machine()
	device, gateway, addr := n.subnet()
	n.core.ip("link add %s type veth peer name eth0 netns %s", device, m.path())
	n.core.configure(device, gateway)
	m.connect("eth0", addr, gateway)
	return m
}

// NAT is a kind of home router.
type NAT int

// The kinds of router. Each lets in only what answers a packet from inside.
const (
	Cone      NAT = iota // keeps a socket's port for all destinations, so a hole can be punched
	Symmetric            // picks a random port for each destination
	NoUDP                // passes TCP alone
)

func (n NAT) String() string { return [...]string{"cone", "symmetric", "no-udp"}[n] }

// Home is a LAN behind a router.
type Home struct {
	Router *Machine // its Addr is the home's outside address
	Link   *Link    // to the internet; nil for a home inside another

	gateway  netip.Addr // the router's own
	subnet   int        // the LAN is 192.168.subnet.0/24
	machines int
}

// Home returns a home whose line has the given conditions. Two such lines, or four times
// the delay, lie in a round trip between homes. All these homes use 192.168.1.0/24, as
// real ones do.
func (n *Internet) Home(nat NAT, c Conditions) *Home {
	l := n.core.lab
	l.t.Helper()
	device, gateway, addr := n.subnet()
	h := &Home{Router: l.Machine(), gateway: gateway, subnet: 1}
	h.Link = l.link(h.Router, "wan", n.core, device, c)
	n.core.configure(device, gateway)
	h.Router.connect("wan", addr, gateway)
	h.route(nat)
	return h
}

// Home returns a home whose router stands on this one's LAN: a NAT behind a NAT.
func (h *Home) Home(nat NAT) *Home {
	h.Router.lab.t.Helper()
	inner := &Home{Router: h.plug("wan"), gateway: h.lanAddr(1), subnet: h.subnet + 1}
	inner.route(nat)
	return inner
}

// Machine returns a new machine on the home's LAN.
func (h *Home) Machine() *Machine {
	h.Router.lab.t.Helper()
	return h.plug("eth0")
}

func (h *Home) lanAddr(host int) netip.Addr { return ipv4(192, 168, h.subnet, host) }

func (h *Home) plug(device string) *Machine {
	m := h.Router.lab.Machine()
	h.machines++
	h.Router.ip("link add port%d up master lan type veth peer name %s netns %s", h.machines, device, m.path())
	m.connect(device, h.lanAddr(1+h.machines), h.lanAddr(1))
	return m
}

// firewall takes a rule for the forward chain and the flags of masquerade. Without the drop
// in the input chain, a peer's early packet would take the port that a punched hole needs.
// miniupnpd fills the chains that bear its name.
const firewall = `table inet filter {
	chain miniupnpd {}
	chain prerouting_miniupnpd {}
	chain postrouting_miniupnpd {}
	chain input {
		type filter hook input priority filter
		iifname wan ct state != { established, related } drop
	}
	chain forward {
		type filter hook forward priority filter
		%s
		jump miniupnpd
		ct status dnat accept
		iifname wan ct state != { established, related } drop
	}
	chain prerouting {
		type nat hook prerouting priority dstnat
		jump prerouting_miniupnpd
	}
	chain postrouting {
		type nat hook postrouting priority srcnat
		jump postrouting_miniupnpd
		oifname wan masquerade %s
	}
}
`

func (h *Home) route(nat NAT) {
	r := h.Router
	r.sysctl("ipv4/ip_forward", "1")
	r.ip("link add lan type bridge mcast_snooping 0")
	r.configure("lan", h.lanAddr(1))
	var rule, flags string
	switch nat {
	case Symmetric:
		flags = "fully-random"
	case NoUDP:
		rule = "oifname wan meta l4proto udp drop; iifname wan meta l4proto udp drop"
	}
	r.Run("nft", "-f", r.lab.tempFile(fmt.Sprintf(firewall, rule, flags)))
}

// Forward sends a port of the outside address, UDP and TCP, to a machine of the home. That
// machine then stands as one in a cloud does: its public address is on none of its interfaces.
func (h *Home) Forward(port int, to *Machine) {
	h.Router.lab.t.Helper()
	h.Router.Run("nft", fmt.Sprintf("add rule inet filter prerouting iifname wan meta l4proto { tcp, udp } th dport %d dnat ip to %v", port, to.Addr))
}

// Renumber gives the home another outside address, which breaks its connections.
func (h *Home) Renumber() {
	h.Router.lab.t.Helper()
	h.Router.ip("address flush dev wan")
	h.Router.connect("wan", h.Router.Addr.Next(), h.gateway)
}

// PortMapping says how a router answers requests to forward a port.
type PortMapping struct {
	UPnP, NATPMP bool
	Refuse       bool // it answers, but forwards nothing
}

// MapPorts starts miniupnpd on the router, and waits until it listens.
func (h *Home) MapPorts(p PortMapping) *clitest.Process {
	l := h.Router.lab
	l.t.Helper()
	yes := map[bool]string{true: "yes", false: "no"}
	verdict := map[bool]string{true: "deny", false: "allow"}[p.Refuse]
	config := l.tempFile(fmt.Sprintf(`ext_ifname=wan
listening_ip=lan
enable_upnp=%s
enable_natpmp=%s
uuid=00000000-0000-4000-8000-000000000001
%s 0-65535 192.168.0.0/16 0-65535
`, yes[p.UPnP], yes[p.NATPMP], verdict))
	// Without a syslog, miniupnpd logs to the system's console, a line for each port that it
	// tries. On a virtual machine's serial console that can stall the kernel for many seconds.
	const withoutConsole = `mount --bind /dev/null /dev/console; exec miniupnpd "$@"`
	daemon := h.Router.Start(clitest.Game{Path: "unshare"}, "--mount", "sh", "-c", withoutConsole, "sh",
		"-d", "-f", config, "-P", filepath.Join(l.tempDir(), "pid"))
	ready := "HTTP listening"
	if p.NATPMP {
		ready = "Listening for NAT-PMP"
	}
	_, err := daemon.Await(ready)
	l.Check(err)
	return daemon
}
