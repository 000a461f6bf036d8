package portmap

import (
	"errors"
	"net/netip"
	"sync"
	"time"
)

// callTimeout bounds one request. A router on the LAN answers in milliseconds, or
// in a second or two if it rewrites its firewall first.
const callTimeout = 3 * time.Second

var protocols = [...]string{"UDP", "TCP"}

// router is one gateway, by one protocol. Its errors are this package's. Requests
// cannot be cancelled, since a mapping whose answer was not awaited would stay open.
type router interface {
	// outside returns the router's address on the internet's side, or the zero one.
	outside() (netip.Addr, error)
	// add makes or renews a mapping, and returns how long it lasts.
	add(protocol string, port uint16) (granted time.Duration, err error)
	remove(protocol string, port uint16)
}

// mapping is a port's UDP and TCP on one router.
type mapping struct {
	router  router
	port    uint16
	outside netip.Addr
	granted time.Duration
	ours    [len(protocols)]bool // to be given back
}

// request makes or renews the mapping.
func (m *mapping) request() (err error) {
	if m.outside, err = m.router.outside(); err != nil {
		return err
	}
	if !isPublic(m.outside) {
		return ErrBehindNAT
	}
	m.granted = lease
	for i, protocol := range protocols {
		granted, err := m.router.add(protocol, m.port)
		if errors.Is(err, ErrNoRouter) {
			// It has just answered. miniupnpd searches all ports before it refuses, which can outlast our wait.
			return ErrRefused
		}
		if errors.Is(err, ErrTaken) {
			// UPnP lets anyone remove any mapping, and after a restart of the router
			// both of these may be a neighbour's.
			clear(m.ours[i:])
		}
		if err != nil {
			return err
		}
		m.ours[i], m.granted = true, min(m.granted, granted)
	}
	return nil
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
}

// carrierNAT is the range that providers use behind their own NAT (RFC 6598).
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

func isPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !carrierNAT.Contains(addr)
}
