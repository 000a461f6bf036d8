//go:build !js

package webrtc

import (
	"bytes"
	"net"
	"net/netip"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/socket"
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
	// batchWithin bounds the wait for the last packet of a tick's batch.
	batchWithin = 2 * time.Millisecond
)

// queueingConn is a socket.Share.
type queueingConn interface {
	net.PacketConn
	Queue(b []byte, to net.Addr) (int, error)
	Flush()
}

// bundler is the connection that pion writes to. It saves packets and system calls.
//
// A small DTLS record waits for the next one to the same address, and both go in one UDP
// packet, as DTLS allows. pion acks every second input in a packet of its own, which would
// make three packets of every two snapshots.
//
// A tick's packets leave together. pion writes each peer's on a goroutine of its own, after the
// tick has moved on, so the socket is flushed when as many have come as the tick had peers.
type bundler struct {
	queueingConn
	overdue *time.Timer // ends a batch in which some peer has written nothing

	mu      sync.Mutex
	small   map[netip.AddrPort]*bundle // each for at most holdFor
	peers   []*Peer                    // released, for the next Flush
	packet  []byte                     // scratch
	awaited int                        // packets that the batch still lacks
}

type bundle struct {
	records []byte
	to      net.Addr
	timer   *time.Timer
}

func newBundler(conn queueingConn) *bundler {
	b := &bundler{queueingConn: conn, small: map[netip.AddrPort]*bundle{}}
	b.overdue = time.AfterFunc(0, func() {
		b.mu.Lock()
		b.awaited = 0
		b.mu.Unlock()
		conn.Flush()
	})
	return b
}

// add implements batcher.
func (b *bundler) add(p *Peer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.peers = append(b.peers, p)
}

// Flush implements link.Flusher.
func (b *bundler) Flush() {
	b.mu.Lock()
	peers := b.peers
	b.peers = make([]*Peer, 0, len(peers))
	b.await(len(peers))
	b.mu.Unlock()
	for _, p := range peers {
		p.sendHeld()
	}
}

// await adds packets to the batch. It is called with mu held.
func (b *bundler) await(packets int) {
	if b.awaited == 0 && packets > 1 {
		b.overdue.Reset(batchWithin)
	}
	if b.awaited > 0 || packets > 1 { // a lone packet has nothing to wait for
		b.awaited += packets
	}
}

// WriteTo implements net.PacketConn.
func (b *bundler) WriteTo(record []byte, to net.Addr) (int, error) {
	b.mu.Lock()
	packet := b.bundle(record, to)
	if packet == nil {
		b.mu.Unlock()
		return len(record), nil
	}
	_, err := b.Queue(packet, to)
	if b.awaited == 1 {
		b.overdue.Stop()
	}
	b.awaited = max(b.awaited-1, 0)
	complete := b.awaited == 0
	b.mu.Unlock()
	if complete {
		b.queueingConn.Flush()
	}
	return len(record), err
}

// bundle returns the packet to send now, or nil if the record waits. It is called with mu held.
func (b *bundler) bundle(record []byte, to net.Addr) []byte {
	if len(record) == 0 || record[0] != applicationData {
		return record
	}
	key, small := socket.AddrPort(to), len(record) <= maxHeldRecord
	waiting := b.small[key]
	switch {
	case waiting == nil && small:
		waiting = &bundle{records: bytes.Clone(record), to: to}
		waiting.timer = time.AfterFunc(holdFor, func() { b.sendAlone(waiting) })
		b.small[key] = waiting
		return nil
	case waiting == nil || len(waiting.records)+len(record) > maxBundle:
		return record
	}
	if small {
		waiting.records = append(waiting.records, record...)
		return nil
	}
	waiting.timer.Stop()
	delete(b.small, key)
	b.packet = append(append(b.packet[:0], waiting.records...), record...)
	return b.packet
}

// sendAlone sends a bundle that no snapshot has taken along.
func (b *bundler) sendAlone(waiting *bundle) {
	key := socket.AddrPort(waiting.to)
	b.mu.Lock()
	unsent := b.small[key] == waiting
	if unsent {
		delete(b.small, key)
	}
	b.mu.Unlock()
	if unsent {
		_, _ = b.queueingConn.WriteTo(waiting.records, waiting.to) // a failure is a lost packet
	}
}
