package udp

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/transport/udp/ordered"
	"example.com/hindsight/netcode/internal/wire"
)

// session is what a handshake gives a connection.
type session struct {
	socket *socket.Socket
	path   socket.Path
	id     uint32
	cipher *handshake.Cipher
}

// owner is the listener or the dial that a conn belongs to.
type owner interface {
	// closing says that the conn has ended. It is called with the conn's lock held.
	closing(*conn)
	// release frees what the owner holds for the conn, once that has lingered.
	release(*conn)
}

// conn is a link.Link, at either end. It has a timer only while a message is
// unacknowledged, and a goroutine only while it closes.
type conn struct {
	owner owner
	limit int // of an incoming message, in bytes

	receiver link.Receiver           // set by settle; nil if the lobby refused
	session  atomic.Pointer[session] // set by settle, unless the link never came up
	inbox    ordered.Inbox           // owned by receive

	settled, done chan struct{}
	// lingering ends when a closed conn need not wait for acks any longer.
	lingering     context.Context
	stopLingering context.CancelFunc

	mu     sync.Mutex
	closed atomic.Bool // set under mu
	stream *ordered.Stream
	packet []byte      // scratch for the packet being sent
	timer  *time.Timer // of the stream's next flush; nil before the first
	held   bool        // by a link.Batch
	unsent bool        // a message has come since the stream's last flush
}

func newConn(o owner, limit int) *conn {
	c := &conn{owner: o, limit: limit, settled: make(chan struct{}), done: make(chan struct{})}
	c.lingering, c.stopLingering = context.WithCancel(context.Background())
	c.stream = ordered.New(wire.MaxPacket-dataHeaderSize-handshake.Overhead, func(b []byte) { c.queue(channelStream, b) })
	return c
}

// settle ends the handshake. It is called once, with a nil session if the link did
// not come up.
func (c *conn) settle(r link.Receiver, s *session) {
	defer close(c.settled)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.receiver = r
	c.session.Store(s)
	c.flush()
}

// SendDatagram implements link.Link.
func (c *conn) SendDatagram(b []byte) {
	s := c.session.Load()
	if s == nil || c.closed.Load() || len(b) > wire.MaxDatagram {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unsent {
		c.queueStream() // an event leaves before the snapshot that shows it
	}
	if c.queue(channelDatagram, b); !c.held {
		s.socket.Flush()
	}
}

// Hold implements link.Link.
func (c *conn) Hold() link.Held {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held || c.session.Load() == nil {
		return nil
	}
	c.held = true
	return c
}

// Release implements link.Held.
func (c *conn) Release() link.Flusher {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held = false; c.unsent {
		c.queueStream()
	}
	return c.session.Load().socket
}

// SendMessage implements link.Link.
func (c *conn) SendMessage(b []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed.Load():
	case !c.stream.Send(b, link.MaxBacklog):
		c.endLocked(link.ErrBacklog)
	default:
		if c.unsent = true; !c.held {
			c.flush()
		}
	}
}

// Close implements link.Link.
func (c *conn) Close() { c.end(nil) }

// Done is closed once the link has ended and all that it held is free: when its last
// message is acknowledged, or link.Linger after it ended.
func (c *conn) Done() <-chan struct{} { return c.done }

// Route implements link.Link.
func (c *conn) Route() link.Route { return link.Route{Transport: link.UDP} }

// queue makes a data packet and leaves it with the socket. The caller holds mu.
func (c *conn) queue(channel byte, payload []byte) {
	s := c.session.Load()
	c.packet = slices.Grow(c.packet[:0], dataHeaderSize+handshake.Overhead+len(payload))
	s.socket.Queue(s.cipher.Seal(le.AppendUint32(append(c.packet, channel), s.id), payload), s.path)
}

// flush sends what the stream has due. The caller holds mu.
func (c *conn) flush() {
	if s := c.session.Load(); s != nil {
		done := c.queueStream()
		if s.socket.Flush(); done && c.closed.Load() {
			c.stopLingering()
		}
	}
}

// queueStream leaves what the stream has due with the socket, and sets the timer for the rest,
// if there is any. The caller holds mu.
func (c *conn) queueStream() (done bool) {
	var wait time.Duration
	if c.unsent = false; c.lingering.Err() == nil {
		wait = c.stream.Flush()
	}
	switch {
	case c.timer == nil && wait > 0:
		c.timer = time.AfterFunc(wait, c.timerFired)
	case wait > 0:
		c.timer.Reset(wait) // so it never fires on a connection that is flushed often
	case c.timer != nil:
		c.timer.Stop()
	}
	return wait == 0
}

func (c *conn) timerFired() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed.Load() {
		c.stream.ResendAll() // KCP's own back-off leaves a goodbye two tries
	}
	c.flush()
}

// receive takes the data packets with the session's id, one at a time.
func (c *conn) receive(s *session, packet []byte) {
	switch payload, ok := s.cipher.Open(packet, dataHeaderSize); {
	case !ok:
	case packet[0] == channelStream:
		c.receiveStream(payload)
	case len(payload) <= wire.MaxDatagram:
		c.receiver.Datagram(payload)
	}
}

func (c *conn) receiveStream(payload []byte) {
	c.mu.Lock()
	c.inbox = c.stream.Input(payload, c.inbox)
	c.flush()
	c.mu.Unlock()
	if c.closed.Load() {
		c.inbox = nil // acknowledged, so that the far end need not linger, but unwanted
		return
	}
	if refusal := c.inbox.Deliver(c.limit, c.receiver.Message); refusal != nil {
		c.SendMessage(wire.Message{Bye: refusal}.Marshal())
		c.end(refusal)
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
	c.owner.closing(c)
	c.flush()
	go c.linger(cause)
}

// linger waits until the last message is acknowledged, or link.Linger is over.
func (c *conn) linger(cause error) {
	defer close(c.done)
	defer c.owner.release(c)
	defer c.stopLingering()
	<-c.settled
	if cause != nil && c.receiver != nil {
		c.receiver.Closed(cause)
	}
	if c.session.Load() != nil {
		select {
		case <-c.lingering.Done():
		case <-time.After(link.Linger):
		}
	}
}
