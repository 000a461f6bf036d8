//go:build !js

package webrtc

import (
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"

	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

// liteReceiveBuffer bounds what one client can make the host hold. Input is small.
const liteReceiveBuffer = 64 << 10

// sharedPort lets any number of peers share one UDP port, as ICE-lite: they answer checks
// from wherever those come, and send none. So the host need not know its own address.
type sharedPort struct {
	mux  mux
	out  *bundler
	addr netip.AddrPort
}

// newSharedPort takes over conn.
func newSharedPort(conn queueingConn) *sharedPort {
	out := newBundler(conn)
	params := ice.UDPMuxParams{UDPConn: anyAddress{out}, Logger: quiet.NewLogger("ice")}
	return &sharedPort{mux{ice.NewUDPMuxDefault(params)}, out, socket.AddrPort(conn.LocalAddr())}
}

// Addr is the address that the port is bound to.
func (p *sharedPort) Addr() netip.AddrPort { return p.addr }

// newPeer returns a host's peer on this port, which counts the bytes itself. The peer's
// candidates are placeholders, which the far end must not be given.
func (p *sharedPort) newPeer() (*Peer, error) {
	settings := Settings(false)
	settings.SetLite(true)
	settings.SetICEUDPMux(p.mux)
	// DTLS starts on the first path that a check comes by. Waiting for the client to nominate one
	// would cost a round trip, and its choice still takes over.
	var checked atomic.Bool
	settings.SetICEBindingRequestHandler(func(*stun.Message, ice.Candidate, ice.Candidate, *ice.CandidatePair) bool {
		return !checked.Swap(true)
	})
	settings.SetSCTPMaxReceiveBufferSize(liteReceiveBuffer)
	return NewPeer(Config{Settings: settings, Limit: wire.MaxCommand, batcher: p.out})
}

// Close closes the connection that newSharedPort was given.
func (p *sharedPort) Close() {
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
