package relay

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"
)

const (
	// An allocation's port is one of these plus twice its number, so it tells apart only
	// the allocations of one session. Ports are even because some clients insist on it.
	playerPorts = 50000
	hostPorts   = 50100
	// maxQueued bounds the packets that wait for an allocation's client. It holds the
	// parts of a large snapshot.
	maxQueued = 64
)

// allocation is the net.PacketConn behind one relayed address.
type allocation struct {
	NoDeadlines
	relay   *Relay
	end     *end
	number  int
	addr    *net.UDPAddr
	packets chan packet
	used    atomic.Bool // a packet has come since the last check for idleness
	idle    *time.Ticker
	closed  chan struct{}
	closing sync.Once
}

type packet struct {
	payload []byte
	from    *net.UDPAddr
}

func newAllocation(r *Relay, e *end, number int) *allocation {
	return &allocation{
		relay: r, end: e, number: number, addr: relayed(e.firstPort() + 2*number),
		packets: make(chan packet, maxQueued), idle: time.NewTicker(idleLimit), closed: make(chan struct{}),
	}
}

func (e *end) firstPort() int {
	if e.host.IsValid() {
		return hostPorts
	}
	return playerPorts
}

func relayed(port int) *net.UDPAddr {
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(Addr, uint16(port)))
}

// ReadFrom returns a packet for the allocation's client. Its error makes pion close it.
func (a *allocation) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		select {
		case p := <-a.packets:
			a.used.Store(true)
			return copy(b, p.payload), p.from, nil
		case <-a.closed:
			return 0, nil, net.ErrClosed
		case <-a.idle.C:
			if !a.used.Swap(false) {
				return 0, nil, net.ErrClosed
			}
		}
	}
}

// WriteTo passes a packet to an allocation of the other end, or drops it. It never blocks.
func (a *allocation) WriteTo(b []byte, to net.Addr) (int, error) {
	peer := a.end.other.allocationAt(to)
	if peer == nil {
		return len(b), nil
	}
	if a.maySend(len(b)) {
		select {
		case peer.packets <- packet{bytes.Clone(b), a.addr}:
			a.relay.Bytes.Add(int64(len(b)))
			return len(b), nil
		default:
		}
	}
	a.relay.Dropped.Add(1)
	return len(b), nil
}

// maySend takes that many bytes from the limits, and reports whether they had them.
func (a *allocation) maySend(bytes int) bool {
	now := time.Now()
	return a.end.sends.AllowN(now, bytes) && a.relay.bandwidth.AllowN(now, bytes)
}

// allocationAt returns this end's open allocation with that address, or nil.
func (e *end) allocationAt(relayed net.Addr) *allocation {
	addr, ok := relayed.(*net.UDPAddr)
	if !ok || addr.AddrPort().Addr().Unmap() != Addr {
		return nil
	}
	offset := addr.Port - e.firstPort()
	if offset < 0 || offset%2 != 0 || offset/2 >= maxAllocations {
		return nil
	}
	return e.allocations[offset/2].Load()
}

func (a *allocation) Close() error {
	a.closing.Do(func() {
		close(a.closed)
		a.relay.release(a)
	})
	return nil
}

func (a *allocation) LocalAddr() net.Addr { return a.addr }

// NoDeadlines gives a net.PacketConn the methods for deadlines, where nobody needs them.
type NoDeadlines struct{}

// SetDeadline does nothing.
func (NoDeadlines) SetDeadline(time.Time) error { return nil }

// SetReadDeadline does nothing.
func (NoDeadlines) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline does nothing.
func (NoDeadlines) SetWriteDeadline(time.Time) error { return nil }

// generator is how pion asks for allocations.
type generator struct{ relay *Relay }

var errOnlyUDP = errors.New("only UDP is relayed")

func (g generator) AllocatePacketConn(config turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	switch {
	case config.UserID == "": // pion looks for an even port, and closes this at once
		return portProbe{}, relayed(playerPorts), nil
	case config.Network != "udp4":
		return nil, nil, errOnlyUDP
	}
	a, err := g.relay.allocate(config.UserID)
	if err != nil {
		return nil, nil, err
	}
	return a, a.addr, nil
}

func (generator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errOnlyUDP
}

func (generator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errOnlyUDP }
func (generator) Validate() error                                        { return nil }

type portProbe struct{ net.PacketConn }

func (portProbe) Close() error { return nil }
