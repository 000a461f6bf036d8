//go:build !js

package webrtc

import (
	"net"
	"net/netip"

	"github.com/pion/ice/v4"
	pion "github.com/pion/webrtc/v4"
)

// liteReceiveBuffer bounds what one client can make the host hold. Input is small.
const liteReceiveBuffer = 64 << 10

// Port lets any number of peers share one UDP port, as ICE-lite: they answer checks
// from wherever those come, and send none. So the host need not know its own address.
type Port struct {
	mux  mux
	addr netip.AddrPort
}

// NewPort takes over conn, whose addresses are of type *net.UDPAddr.
func NewPort(conn net.PacketConn) *Port {
	params := ice.UDPMuxParams{UDPConn: anyAddress{newBundler(conn)}, Logger: quiet.NewLogger("ice")}
	return &Port{mux{ice.NewUDPMuxDefault(params)}, addrPort(conn.LocalAddr())}
}

// Addr is the address that the port is bound to.
func (p *Port) Addr() netip.AddrPort { return p.addr }

// Settings returns the settings of a peer on this port. Its candidates are
// placeholders, which the far end must not be given.
func (p *Port) Settings() pion.SettingEngine {
	settings := Settings(false)
	settings.SetLite(true)
	settings.SetICEUDPMux(p.mux)
	settings.SetSCTPMaxReceiveBufferSize(liteReceiveBuffer)
	return settings
}

// Close closes the connection that NewPort was given.
func (p *Port) Close() {
	_ = p.mux.Close() // it returns no error
}

// mux gives each peer one candidate for each IP version, where pion's would give one
// for each address of the machine. The socket picks the real source of a reply.
type mux struct{ *ice.UDPMuxDefault }

// GetListenAddresses returns addresses that are reserved for documentation.
func (mux) GetListenAddresses() []net.Addr {
	return []net.Addr{
		net.UDPAddrFromAddrPort(netip.MustParseAddrPort("192.0.2.1:9")),
		net.UDPAddrFromAddrPort(netip.MustParseAddrPort("[2001:db8::1]:9")),
	}
}

// anyAddress claims to be bound to every address, so that the mux takes the placeholders.
type anyAddress struct{ net.PacketConn }

func (anyAddress) LocalAddr() net.Addr { return &net.UDPAddr{IP: net.IPv6unspecified} }

func addrPort(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr) // a nil one gives the zero AddrPort
	return netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port())
}
