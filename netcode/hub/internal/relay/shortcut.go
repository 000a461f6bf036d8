package relay

import (
	"encoding/binary"
	"net"
	"net/netip"
	"sync"
)

// channelHeader is the size of a ChannelData message's channel number and length.
const channelHeader = 4

// Forwarder judges a packet that has come to a UDP port. If it is taken, the port sends
// it on, as it now stands, to the address returned, or drops it if that is not valid.
type Forwarder = func(b []byte, from netip.AddrPort) (to netip.AddrPort, taken bool)

// shortcut passes ChannelData between two clients of one UDP port without pion, which
// would take two goroutines and a system call for each packet. It learns the channels
// from pion, and leaves all other packets to it.
type shortcut struct {
	relay *Relay

	mu       sync.RWMutex
	routes   map[binding]route
	bindings map[route]binding
}

// binding is a channel as its client knows it.
type binding struct {
	client netip.AddrPort
	number uint16
}

// route is a channel as the relay knows it.
type route struct{ from, to *allocation }

func newShortcut(r *Relay) *shortcut {
	return &shortcut{relay: r, routes: map[binding]route{}, bindings: map[route]binding{}}
}

func bindingOf(client net.Addr, number uint16) binding {
	udp, _ := client.(*net.UDPAddr) // a nil one gives the zero AddrPort
	return binding{netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port()), number}
}

func (s *shortcut) channelCreated(client, _ net.Addr, _, username, _ string, own, peer net.Addr, number uint16) {
	s.relay.mu.Lock()
	e := s.relay.ends[username]
	s.relay.mu.Unlock()
	if e == nil {
		return
	}
	if r, b := (route{e.allocationAt(own), e.other.allocationAt(peer)}), bindingOf(client, number); r.from != nil && r.to != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.bindings, s.routes[b])
		s.routes[b], s.bindings[r] = r, b
	}
}

func (s *shortcut) channelDeleted(client, _ net.Addr, _, _, _ string, _, _ net.Addr, number uint16) {
	b := bindingOf(client, number)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.bindings, s.routes[b])
	delete(s.routes, b)
}

// forward is a Forwarder. No STUN message starts with a channel's number.
func (s *shortcut) forward(b []byte, from netip.AddrPort) (to netip.AddrPort, taken bool) {
	if len(b) < channelHeader {
		return to, false
	}
	size := int(binary.BigEndian.Uint16(b[2:]))
	s.mu.RLock()
	r := s.routes[binding{from, binary.BigEndian.Uint16(b)}]
	back, ok := s.bindings[route{r.to, r.from}]
	s.mu.RUnlock()
	// What follows the payload may be padding, but no more, or it would pass uncounted.
	if padding := len(b) - channelHeader - size; !ok || padding < 0 || padding > 3 {
		return to, false
	}
	if !r.from.maySend(size) {
		s.relay.Dropped.Add(1)
		return to, true
	}
	r.to.used.Store(true)
	s.relay.Bytes.Add(int64(size))
	binary.BigEndian.PutUint16(b, back.number)
	return back.client, true
}
