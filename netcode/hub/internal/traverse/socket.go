// Package traverse is the host's and the player's side of a hub: registering, and finding
// a path between the two by ICE. A desktop then runs its UDP session over that path, and
// a browser its data channels.
package traverse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"example.com/hindsight/netcode/hub/internal/relay"
	"example.com/hindsight/netcode/hub/internal/signal"
	udpsocket "example.com/hindsight/netcode/internal/transport/socket"
)

const (
	// maxPacket is more than any path carries in one piece.
	maxPacket = 1600
	// maxQueued bounds the packets that wait for ICE. It holds the parts of the largest snapshot.
	maxQueued = 512
	// maxDestinations bounds the addresses to which the far end can make a socket send checks.
	maxDestinations = 32
)

// socket is one end's UDP port for one session, with the relay behind it. ICE takes it
// as an ice.UDPMux, and sees one local candidate for each IP version. What it sends to
// relay.Addr goes by the hub, and all else directly.
//
// pion could gather by itself, but it would take a relay for every player, and stop all
// checks for a round trip each time that the hub refuses to relay to a direct address.
type socket struct {
	udp     *udpsocket.Socket
	hub     netip.AddrPort // of STUN and TURN
	hubName string         // the same as "host:port"
	ticket  signal.Ticket
	turn    *turn.Client // by UDP
	v4, v6  *leg
	ctx     context.Context // ends with the socket
	cancel  context.CancelFunc

	hidden bool // see HostConfig.Hidden

	direct  atomic.Bool // a check has been answered without the relay
	relayed atomic.Bool // the latest packet of the game went by the relay
	relay   atomic.Pointer[allocation]

	mu           sync.Mutex
	destinations []netip.AddrPort
}

// openSocket binds a socket. For a hub on loopback it touches no other interface.
func openSocket(ctx context.Context, hub string, ticket signal.Ticket) (*socket, error) {
	u, err := url.Parse(hub)
	if err != nil {
		return nil, err
	}
	inURL, _ := strconv.ParseUint(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]), 10, 16)
	port := cmp.Or(ticket.Port, uint16(inURL))
	name, addr, err := findRelay(ctx, u.Hostname(), ticket.Host)
	if err != nil {
		return nil, fmt.Errorf("cannot find the hub's relay: %w", err)
	}

	s := &socket{hub: netip.AddrPortFrom(addr, port), hubName: net.JoinHostPort(name, strconv.Itoa(int(port))), ticket: ticket}
	if s.udp, err = udpsocket.Open("udp", addr, udpsocket.Options{}); err != nil {
		return nil, fmt.Errorf("cannot open a UDP port: %w", err)
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.v4, s.v6 = newLeg(s, "192.0.2.2:9"), newLeg(s, "[2001:db8::2]:9")
	if s.turn, err = s.newTURNClient(s.udp.Share()); err != nil { // it only writes there
		s.cancel()
		return nil, errors.Join(err, s.udp.Close())
	}
	s.udp.Serve(s.handle)
	return s, nil
}

// findRelay returns the relay that a ticket names, or else the one at the hub's own name. A
// hub on another machine is not believed if it names this one's loopback, or a link-local
// address: it is behind a proxy and does not know its own, or is not to be trusted.
func findRelay(ctx context.Context, hub, named string) (name string, addr netip.Addr, err error) {
	if named != "" {
		if addr, err = lookUp(ctx, named); err != nil || addr.IsGlobalUnicast() {
			return named, addr, err
		}
	}
	hubAddr, err := lookUp(ctx, hub)
	if hubAddr.IsLoopback() && addr.IsLoopback() {
		return named, addr, nil
	}
	return hub, hubAddr, err
}

// lookUp prefers IPv4: only there does a socket need STUN to learn its address.
func lookUp(ctx context.Context, name string) (netip.Addr, error) {
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	if err != nil {
		return netip.Addr{}, err
	}
	return addrs[max(0, slices.IndexFunc(addrs, func(a netip.Addr) bool { return a.Unmap().Is4() }))].Unmap(), nil
}

func (s *socket) handle(b []byte, path udpsocket.Path) bool {
	switch from := path.Remote; {
	case from == s.hub:
		_, _ = s.turn.HandleInbound(b, net.UDPAddrFromAddrPort(from)) // a bad packet is a lost one
	case from.Addr() != relay.Addr:
		if isCheckAnswer(b) {
			s.direct.Store(true)
		}
		s.deliver(b, net.UDPAddrFromAddrPort(from))
	}
	return true
}

func isCheckAnswer(b []byte) bool {
	return stun.IsMessage(b) && uint16(b[0])<<8|uint16(b[1]) == stun.BindingSuccess.Value()
}

func (s *socket) deliver(b []byte, from *net.UDPAddr) {
	select {
	case s.legFor(from).packets <- packet{bytes.Clone(b), from}:
	default:
	}
}

func (s *socket) legFor(addr *net.UDPAddr) *leg {
	if addr.IP.To4() != nil {
		return s.v4
	}
	return s.v6
}

// send takes every failure for a lost packet.
func (s *socket) send(b []byte, addr *net.UDPAddr) {
	to := udpsocket.AddrPort(addr)
	byRelay := to.Addr() == relay.Addr
	if !stun.IsMessage(b) {
		s.relayed.Store(byRelay)
	}
	switch a := s.relay.Load(); {
	case s.hidden && !byRelay, !s.maySendTo(to):
	case !byRelay:
		s.udp.Send(b, udpsocket.Path{Remote: to})
	case a != nil:
		_, _ = a.WriteTo(b, addr)
	}
}

// maySendTo keeps the far end from pointing this one at its own machine, or at many others.
func (s *socket) maySendTo(to netip.AddrPort) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.destinations, to) {
		return true
	}
	usable := to.Addr().IsGlobalUnicast() || to.Addr().IsLoopback() && s.hub.Addr().IsLoopback()
	if !usable || len(s.destinations) == maxDestinations {
		return false
	}
	s.destinations = append(s.destinations, to)
	return true
}

// Close frees the relay and the port. It may be called again.
func (s *socket) Close() error {
	s.cancel()
	s.relay.Swap(nil).close()
	s.turn.Close()
	_ = s.udp.Close() // it fails only the second time
	return nil
}

// GetListenAddresses returns placeholders, which the far end is never given.
func (s *socket) GetListenAddresses() []net.Addr { return []net.Addr{s.v4.addr, s.v6.addr} }

func (s *socket) GetConn(_ string, addr net.Addr) (net.PacketConn, error) {
	return s.legFor(addr.(*net.UDPAddr)), nil
}

func (s *socket) RemoveConnByUfrag(string) {}

// leg is a socket as ICE sees it for one IP version.
type leg struct {
	relay.NoDeadlines
	socket  *socket
	addr    *net.UDPAddr
	packets chan packet
	ctx     context.Context
	cancel  context.CancelFunc
}

type packet struct {
	payload []byte
	from    *net.UDPAddr
}

func newLeg(s *socket, placeholder string) *leg {
	l := &leg{socket: s, addr: net.UDPAddrFromAddrPort(netip.MustParseAddrPort(placeholder)), packets: make(chan packet, maxQueued)}
	l.ctx, l.cancel = context.WithCancel(s.ctx)
	return l
}

func (l *leg) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case p := <-l.packets:
		return copy(b, p.payload), p.from, nil
	case <-l.ctx.Done():
		return 0, nil, net.ErrClosed
	}
}

func (l *leg) WriteTo(b []byte, to net.Addr) (int, error) {
	if addr, ok := to.(*net.UDPAddr); ok {
		l.socket.send(b, addr)
	}
	return len(b), nil
}

func (l *leg) LocalAddr() net.Addr { return l.addr }

func (l *leg) Close() error {
	l.cancel()
	return nil
}
