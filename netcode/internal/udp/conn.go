package udp

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxBacklog bounds the bytes that wait for room in the send window. Past
	// it the link ends with link.ErrBacklog.
	maxBacklog = 4 * wire.MaxEvent
	// lingerBeat is how often a closed link resends. A dozen tries fit in
	// link.Linger, where KCP's own timer would make two.
	lingerBeat = 40 * time.Millisecond
)

// conn is a link.Link, at either end. It has a goroutine only while it closes.
type conn struct {
	limit   int    // of an incoming message
	abort   func() // cuts a handshake short
	release func() // frees what the conn's owner holds for it

	receiver link.Receiver           // set by settle; nil if the lobby refused
	session  atomic.Pointer[session] // set by settle, unless the link never came up
	inbox    []byte                  // the stream's undelivered bytes; owned by receive

	settled, done chan struct{}

	mu      sync.Mutex
	closed  atomic.Bool // set under mu
	backlog []byte
}

func newConn(limit int, abort, release func()) *conn {
	return &conn{
		limit: limit, abort: abort, release: release,
		settled: make(chan struct{}), done: make(chan struct{}),
	}
}

// settle ends the handshake. It is called once, with a nil route if the link
// did not come up.
func (c *conn) settle(r link.Receiver, to *route) {
	defer close(c.settled)
	c.receiver = r
	if to == nil {
		return
	}
	s := newSession(*to, r.Datagram)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session.Store(s)
	c.pump()
}

// SendDatagram implements link.Link.
func (c *conn) SendDatagram(b []byte) {
	if s := c.session.Load(); s != nil && !c.closed.Load() && len(b) <= wire.MaxDatagram {
		_ = s.kcp.SendOOB(b) // fails only once closed
	}
}

// SendMessage implements link.Link.
func (c *conn) SendMessage(b []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed.Load():
	case len(c.backlog)+prefixSize+len(b) > maxBacklog:
		c.endLocked(link.ErrBacklog)
	default:
		c.backlog = appendFrame(c.backlog, b)
		c.pump()
	}
}

// Close implements link.Link.
func (c *conn) Close() { c.end(nil) }

// Done is closed once the link has ended and all that it held is free: soon
// after its last message is acknowledged, or link.Linger after it ended.
func (c *conn) Done() <-chan struct{} { return c.done }

// pump moves the backlog into the send window. The caller holds mu.
func (c *conn) pump() {
	if s := c.session.Load(); s != nil {
		c.backlog = discard(c.backlog, s.write(c.backlog))
	}
}

// cameFrom reports whether the link is up, and was opened from that address.
func (c *conn) cameFrom(a netip.AddrPort) bool {
	s := c.session.Load()
	return s != nil && s.to == a
}

// receive takes the data packets that the socket reads, one at a time.
func (c *conn) receive(id uint32, packet []byte) {
	s := c.session.Load()
	if s == nil || s.id != id || !s.input(packet) {
		return
	}
	c.mu.Lock()
	c.pump()
	c.mu.Unlock()
	for {
		c.inbox = slices.Grow(c.inbox, wire.MaxPacket)
		n, _ := s.kcp.TryRead(c.inbox[len(c.inbox):cap(c.inbox)])
		if n == 0 {
			return
		}
		if c.closed.Load() {
			continue // acknowledged, so that the far end need not linger, but unwanted
		}
		c.inbox = c.inbox[:len(c.inbox)+n]
		used, refusal := cutFrames(c.inbox, c.limit, c.receiver.Message)
		c.inbox = discard(c.inbox, used)
		if refusal != nil {
			c.SendMessage(wire.Message{Bye: refusal}.Marshal())
			c.end(refusal)
		}
	}
}

// end closes the link. The receiver is told of a cause that is not nil.
func (c *conn) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endLocked(cause)
}

func (c *conn) endLocked(cause error) {
	if c.closed.Swap(true) {
		return
	}
	c.abort()
	go func() {
		defer close(c.done)
		defer c.release()
		<-c.settled
		if cause != nil && c.receiver != nil {
			c.receiver.Closed(cause)
		}
		if s := c.session.Load(); s != nil {
			c.linger(s)
			_ = s.kcp.Close() // fails only the second time
		}
	}()
}

// linger waits until the last message is acknowledged, or link.Linger is over.
// It waits one beat at least: closing a kcp-go session discards what it has not
// sent, such as the acknowledgement of the far end's goodbye.
func (c *conn) linger(s *session) {
	var last uint32 // the count of segments, once the backlog is among them
	drained := false
	for deadline := time.Now().Add(link.Linger); time.Until(deadline) > lingerBeat; {
		time.Sleep(lingerBeat)
		c.mu.Lock()
		if !drained && len(c.backlog) == 0 {
			last, drained = s.written, true
		}
		delivered := drained && !after(last, s.acked.Load())
		if drained && !delivered {
			// All is due again, and only a write makes kcp-go look before its next visit.
			s.kcp.ResetRTO()
			s.write(appendFrame(nil, nil))
		}
		c.mu.Unlock()
		if delivered {
			return
		}
	}
}
