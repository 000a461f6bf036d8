//go:build !js

package webrtc

import (
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	// applicationData is the first byte of a DTLS record that carries an SCTP packet.
	applicationData = 23
	// maxHeldRecord is the size of a SACK with a few gaps. A snapshot's record is longer.
	maxHeldRecord = 88
	// holdFor is a little over a tick, in which the next snapshot leaves.
	holdFor = 20 * time.Millisecond
	// maxBundle is the UDP payload that every IPv6 path carries.
	maxBundle = 1232
)

// bundler lets a small DTLS record wait for the next one to the same address, and sends
// both in one UDP packet, as DTLS allows. pion acks every second input in a packet of
// its own, which would make three packets of every two snapshots.
type bundler struct {
	net.PacketConn

	mu   sync.Mutex
	held map[netip.AddrPort]*bundle // each for at most holdFor
}

type bundle struct {
	records []byte
	timer   *time.Timer
}

func newBundler(conn net.PacketConn) *bundler {
	return &bundler{PacketConn: conn, held: map[netip.AddrPort]*bundle{}}
}

// WriteTo implements net.PacketConn.
func (b *bundler) WriteTo(record []byte, to net.Addr) (int, error) {
	if packet := b.add(record, to); packet != nil {
		if _, err := b.PacketConn.WriteTo(packet, to); err != nil {
			return 0, err
		}
	}
	return len(record), nil
}

// add returns the packet to send now, or nil if the record waits.
func (b *bundler) add(record []byte, to net.Addr) []byte {
	if len(record) == 0 || record[0] != applicationData {
		return record
	}
	key, small := addrPort(to), len(record) <= maxHeldRecord
	b.mu.Lock()
	defer b.mu.Unlock()
	waiting := b.held[key]
	switch {
	case waiting == nil && small:
		waiting = &bundle{records: append(make([]byte, 0, maxBundle), record...)}
		waiting.timer = time.AfterFunc(holdFor, func() { b.flush(waiting, to) })
		b.held[key] = waiting
		return nil
	case waiting == nil || len(waiting.records)+len(record) > maxBundle:
		return record
	}
	waiting.records = append(waiting.records, record...)
	if small {
		return nil
	}
	waiting.timer.Stop()
	delete(b.held, key)
	return waiting.records
}

// flush sends a bundle that no snapshot has taken along.
func (b *bundler) flush(waiting *bundle, to net.Addr) {
	key := addrPort(to)
	b.mu.Lock()
	unsent := b.held[key] == waiting
	if unsent {
		delete(b.held, key)
	}
	b.mu.Unlock()
	if unsent {
		_, _ = b.PacketConn.WriteTo(waiting.records, to) // a failure is a lost packet
	}
}
