package socket

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	// readSize holds any packet that fits an Ethernet frame. One that fills it was cut.
	readSize = 1500
	// maxQueued bounds the packets that wait to be written. It is also the most that
	// Linux takes in one system call.
	maxQueued = 1024
	// drainWithin is how long closing a queuedPort waits for its last packets to leave.
	drainWithin = 100 * time.Millisecond
)

// Path is the two addresses between which packets travel.
type Path struct {
	Remote netip.AddrPort
	Local  netip.Addr // invalid to let the system choose
}

// Packet is one that waits to be written.
type Packet struct {
	Bytes []byte
	To    Path
}

// packetQueue holds copies of packets. Its memory is reused.
type packetQueue struct {
	packets []Packet
	bytes   []byte
}

func (q *packetQueue) add(b []byte, to Path) {
	q.bytes = append(q.bytes, b...)
	q.packets = append(q.packets, Packet{q.bytes[len(q.bytes)-len(b):], to})
}

// takeFrom empties q, and then exchanges it with other.
func (q *packetQueue) takeFrom(other *packetQueue) {
	*q, *other = *other, packetQueue{q.packets[:0], q.bytes[:0]}
}

// Port makes the system calls of a Socket. Read and Write may run at the same time,
// but neither beside itself.
type Port interface {
	// Read waits for packets and passes them to deliver, which may change the bytes
	// but not keep them. Only net.ErrClosed is final.
	Read(deliver func(b []byte, from Path)) error
	// Write returns the number of bytes that left. It keeps none.
	Write(packets []Packet) (sent int)
	io.Closer
}

// plainPort makes one system call for each packet.
type plainPort struct {
	*net.UDPConn
	buffer [readSize]byte
}

func (p *plainPort) Read(deliver func([]byte, Path)) error {
	n, from, err := p.ReadFromUDPAddrPort(p.buffer[:])
	if err == nil {
		deliver(p.buffer[:n], Path{Remote: unmap(from)})
	}
	return err
}

func (p *plainPort) Write(packets []Packet) (sent int) {
	for _, packet := range packets {
		if n, err := p.WriteToUDPAddrPort(packet.Bytes, packet.To.Remote); err == nil {
			sent += n
		}
	}
	return sent
}

// queuedPort writes from a goroutine of its own, for a port whose writes may block.
// Packets beyond maxQueued are dropped.
type queuedPort struct {
	Port
	wake, drained chan struct{}

	mu      sync.Mutex
	waiting packetQueue
	closed  bool
}

func newQueuedPort(p Port) *queuedPort {
	q := &queuedPort{Port: p, wake: make(chan struct{}, 1), drained: make(chan struct{})}
	go func() {
		defer close(q.drained)
		var writing packetQueue
		for range q.wake {
			q.mu.Lock()
			writing.takeFrom(&q.waiting)
			q.mu.Unlock()
			p.Write(writing.packets)
		}
	}()
	return q
}

func (q *queuedPort) Write(packets []Packet) (sent int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return 0
	}
	for _, p := range packets[:min(len(packets), maxQueued-len(q.waiting.packets))] {
		q.waiting.add(p.Bytes, p.To)
		sent += len(p.Bytes)
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return sent
}

func (q *queuedPort) Close() error {
	q.mu.Lock()
	if !q.closed {
		q.closed = true
		close(q.wake)
	}
	q.mu.Unlock()
	select {
	case <-q.drained:
	case <-time.After(drainWithin):
	}
	return q.Port.Close()
}

// unmap gives an IPv4 address one form, whichever kind of socket reported it.
func unmap(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}
