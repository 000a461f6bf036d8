package traverse

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"example.com/hindsight/netcode/hub/internal/relay"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/link"
	udpsocket "example.com/hindsight/netcode/internal/transport/socket"
)

const (
	// directHeadStart is how long a direct path has before a relay is asked for. A relay
	// takes four more round trips, so a direct path that is merely slow still wins.
	directHeadStart = 500 * time.Millisecond
	// udpWithin is how long the hub has to answer STUN before UDP counts as blocked. With
	// firstResend that makes four requests, which all fail once in 800 times at 10% loss.
	udpWithin   = 900 * time.Millisecond
	firstResend = 75 * time.Millisecond
	// maxHostCandidates bounds the machine's own addresses that are offered.
	maxHostCandidates = 8
)

// gather sends this end's candidates, and the problems that it meets, to the far end. It
// returns when there are no more, or ctx ends. The descriptions have been exchanged.
func (s *socket) gather(ctx context.Context, send func(signal.Message)) {
	headStart := time.After(directHeadStart)
	own := s.ownAddresses()
	offer := func(kind ice.CandidateType, addr netip.AddrPort, rank int) {
		if !s.hidden {
			send(candidate(kind, addr, rank))
		}
	}
	for i, addr := range own {
		offer(ice.CandidateTypeHost, addr, i)
	}

	outside := make(chan netip.AddrPort, 1)
	go func() {
		if addr, err := s.turn.SendBindingRequest(); err == nil {
			outside <- udpsocket.AddrPort(addr)
		}
	}()
	udpPasses := false
	select {
	case addr := <-outside:
		if udpPasses = true; !slices.Contains(own, addr) {
			offer(ice.CandidateTypeServerReflexive, addr, 0)
		}
	case <-time.After(udpWithin):
		send(signal.Message{Problem: signal.NoUDP})
	case <-ctx.Done():
	}

	select {
	case <-headStart:
	case <-ctx.Done():
	}
	if ctx.Err() != nil || s.direct.Load() {
		return
	}
	addr, err := s.allocate(ctx, udpPasses)
	refusal, refused := errors.AsType[*stun.TurnError](err)
	switch {
	case err == nil:
		send(candidate(ice.CandidateTypeRelay, addr, 0))
	case refused && refusal.ErrorCodeAttr.Code == stun.CodeInsufficientCapacity:
		send(signal.Message{Problem: signal.RelayFull})
	default:
		send(signal.Message{Problem: signal.RelayUnreachable})
	}
}

// candidate returns the rank-th best candidate of a type, with RFC 8445's priority.
func candidate(kind ice.CandidateType, addr netip.AddrPort, rank int) signal.Message {
	priority := uint32(kind.Preference())<<24 | uint32(0xffff-rank)<<8 | 255
	text := fmt.Sprintf("candidate:%d 1 udp %d %v %d typ %v", priority, priority, addr.Addr(), addr.Port(), kind)
	if kind != ice.CandidateTypeHost {
		text += " raddr 0.0.0.0 rport 0"
	}
	return signal.Message{Candidate: text}
}

// ownAddresses returns where the socket is on this machine's networks.
func (s *socket) ownAddresses() (own []netip.AddrPort) {
	bound := s.udp.Addr()
	if !bound.Addr().IsUnspecified() {
		return []netip.AddrPort{bound}
	}
	networks, _ := net.InterfaceAddrs() // without them there are still STUN and the relay
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			own = append(own, netip.AddrPortFrom(prefix.Addr(), bound.Port()))
		}
	}
	slices.SortStableFunc(own, func(a, b netip.AddrPort) int { return a.Addr().BitLen() - b.Addr().BitLen() })
	return own[:min(len(own), maxHostCandidates)]
}

func (s *socket) newTURNClient(conn net.PacketConn) (*turn.Client, error) {
	return turn.NewClient(&turn.ClientConfig{
		Conn: conn, STUNServerAddr: s.hub.String(), TURNServerAddr: s.hub.String(),
		Username: s.ticket.Username, Password: s.ticket.Password,
		RTO: firstResend, RequestedAddressFamily: turn.RequestedAddressFamilyIPv4, LoggerFactory: relay.Quiet,
	})
}

// allocation is an address at the hub's relay.
type allocation struct {
	net.PacketConn
	tcp net.Conn // or nil
}

// allocate gets an address at the relay, by UDP or else by TCP.
func (s *socket) allocate(ctx context.Context, byUDP bool) (addr netip.AddrPort, err error) {
	a, client := new(allocation), s.turn
	if !byUDP {
		if a.tcp, client, err = s.dialTCP(ctx); err != nil {
			return addr, err
		}
	}
	if a.PacketConn, err = client.AllocateWithContext(ctx); err == nil {
		// The first write waits for a permission. This keeps that wait from holding up ICE.
		_, err = a.WriteTo(make([]byte, net.IPv6len), net.UDPAddrFromAddrPort(netip.AddrPortFrom(relay.Addr, 9)))
	}
	if err != nil {
		a.close()
		return addr, err
	}
	go func() {
		for buffer := make([]byte, maxPacket); ; {
			n, from, err := a.ReadFrom(buffer)
			if err != nil {
				return
			}
			s.deliver(buffer[:n], from.(*net.UDPAddr))
		}
	}()
	if s.relay.Store(a); s.ctx.Err() != nil {
		s.relay.Swap(nil).close()
	}
	return udpsocket.AddrPort(a.LocalAddr()), nil
}

// dialTCP returns a connection to the relay, with a client that ends when that is closed.
func (s *socket) dialTCP(ctx context.Context) (net.Conn, *turn.Client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.hubName)
	if err != nil {
		return nil, nil, err
	}
	_ = conn.(*net.TCPConn).SetWriteBuffer(relay.StreamBuffer) // a larger one still works
	framed := turn.NewSTUNConn(conn)
	client, err := s.newTURNClient(framed)
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close())
	}
	go func() {
		defer client.Close()
		for buffer := make([]byte, maxPacket); ; {
			n, _, err := framed.ReadFrom(buffer)
			if err != nil {
				return
			}
			_, _ = client.HandleInbound(buffer[:n], client.TURNServerAddr()) // a bad packet is a lost one
		}
	}()
	return conn, client, nil
}

// close gives the address back. a may be nil. If the hub does not hear of it, it frees
// the address when that has been idle.
func (a *allocation) close() {
	if a == nil {
		return
	}
	if a.tcp != nil {
		_ = a.tcp.SetWriteDeadline(time.Now().Add(link.Linger))
		defer a.tcp.Close() // nothing more is expected of it
	}
	if a.PacketConn != nil {
		_ = a.Close()
	}
}
