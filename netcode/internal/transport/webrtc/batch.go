package webrtc

import (
	"example.com/hindsight/netcode/internal/transport/link"
)

// batcher sends the held peers of one UDP port together.
type batcher interface {
	link.Flusher
	// add has the next Flush call p.sendHeld.
	add(p *Peer)
}

// held is what a peer keeps back during a tick. Given to pion at once, the tick's messages and
// its snapshot share SCTP packets, and wake pion's writer once.
type held struct {
	on    bool
	bytes []byte
	items []heldItem
}

type heldItem struct {
	end     int // in bytes
	message bool
}

// keptBuffer is the most that held keeps allocated between ticks.
const keptBuffer = 16 << 10

// keep takes a datagram or a message if the peer is held, and reports whether it did.
func (p *Peer) keep(b []byte, message bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if h := &p.held; h.on {
		h.bytes = append(h.bytes, b...)
		h.items = append(h.items, heldItem{len(h.bytes), message})
	}
	return p.held.on
}

// Hold implements link.Link.
func (p *Peer) Hold() link.Held {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held.on {
		return nil
	}
	p.held.on = true
	return p
}

// Release implements link.Held.
func (p *Peer) Release() link.Flusher {
	p.mu.Lock()
	empty := len(p.held.items) == 0
	p.held.on = !empty
	p.mu.Unlock()
	switch {
	case empty:
	case p.batcher == nil:
		p.sendHeld()
	default:
		p.batcher.add(p)
		return p.batcher
	}
	return nil
}

// sendHeld gives pion all that was kept back, and ends the hold.
func (p *Peer) sendHeld() {
	p.mu.Lock()
	defer p.mu.Unlock()
	h, start := &p.held, 0
	for _, item := range h.items {
		if item.message {
			p.writeMessage(h.bytes[start:item.end])
		} else {
			p.writeDatagram(h.bytes[start:item.end])
		}
		start = item.end
	}
	*h = held{bytes: h.bytes[:0], items: h.items[:0]}
	if cap(h.bytes) > keptBuffer {
		*h = held{}
	}
}
