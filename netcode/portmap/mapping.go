package portmap

import (
	"errors"
	"net/netip"
	"sync"
	"time"
)

const (
	// callTimeout bounds one request. A router on the LAN answers in milliseconds, or
	// in a second or two if it rewrites its firewall first.
	callTimeout = 3 * time.Second
	// portTries bounds the search for an outside port that is free for both UDP and TCP.
	portTries = 3
)

var protocols = [...]string{"UDP", "TCP"}

// router is one gateway, by one protocol. Its errors are this package's. Requests
// cannot be cancelled, since a mapping whose answer was not awaited would stay open.
type router interface {
	// outside returns the router's address on the internet's side, or the zero one.
	outside() (netip.Addr, error)
	// add makes or renews a mapping to a local port. The router may grant another outside
	// port than the one that is wanted, and a shorter lease.
	add(protocol string, port, wanted uint16) (grant, error)
	remove(protocol string, port uint16)
}

type grant struct {
	port  uint16 // on the outside
	lease time.Duration
}

// mapping is a port's UDP and TCP on one router.
type mapping struct {
	router  router
	port    uint16
	outside netip.AddrPort
	expires time.Time
	ours    [len(protocols)]bool // to be given back
}

// errSilent is a router that has told its address, and then answers no request for a port.
// miniupnpd searches all ports before it refuses, which can outlast our wait.
var errSilent = errors.New("the router has fallen silent")

// request makes or renews the mapping.
func (m *mapping) request() error {
	asked := time.Now()
	addr, err := m.router.outside()
	if err != nil {
		return err
	}
	if !isPublic(addr) {
		return ErrBehindNAT
	}
	// Friends are given one address for both protocols, so both need the same outside port.
	wanted := m.outside.Port()
	for range portTries {
		udp, err := m.add(0, wanted)
		if err != nil {
			return err
		}
		tcp, err := m.add(1, udp.port)
		if err != nil {
			return err
		}
		if udp.port == tcp.port {
			m.outside, m.expires = netip.AddrPortFrom(addr, udp.port), asked.Add(min(udp.lease, tcp.lease, lease))
			return nil
		}
		m.release()
		wanted = tcp.port
	}
	return ErrTaken
}

// add asks for a port by protocols[i].
func (m *mapping) add(i int, wanted uint16) (grant, error) {
	granted, err := m.router.add(protocols[i], m.port, wanted)
	switch {
	case err == nil:
		m.ours[i] = true
	case errors.Is(err, ErrNoRouter):
		err = errSilent
	case errors.Is(err, ErrTaken):
		// UPnP lets anyone remove any mapping, and after a restart of the router
		// both of these may be a neighbour's.
		clear(m.ours[i:])
	}
	return granted, err
}

// release gives the ports back. If that fails, the lease runs out by itself.
func (m *mapping) release() {
	var requests sync.WaitGroup
	for i, protocol := range protocols {
		if m.ours[i] {
			requests.Go(func() { m.router.remove(protocol, m.port) })
		}
	}
	requests.Wait()
	clear(m.ours[:])
}

// carrierNAT is the range that providers use behind their own NAT (RFC 6598).
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

func isPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !carrierNAT.Contains(addr)
}
