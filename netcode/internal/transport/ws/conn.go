// Package ws is the WebSocket transport: for a page, a text frame is a message and a
// binary frame is a datagram. A Go client's frames are sealed.
// docs/transport.md has the details.
package ws

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// writeTimeout ends a connection whose far end has stopped reading.
const writeTimeout = 10 * time.Second

// errClosed is the cause of a link that its owner closed.
var errClosed = errors.New("closed by its owner")

// conn is a link.Link, at either end.
type conn struct {
	limit int // of an incoming message
	meter *link.Meter
	// life ends with the link. Its cause is errClosed, or what the receiver is told.
	life context.Context
	end  context.CancelCauseFunc
	wake chan struct{} // the outbox has something
	done chan struct{}

	up     atomic.Bool       // datagrams are dropped until then
	cipher *handshake.Cipher // set before run; nil unless the WebSocket is sealed
	sealed []byte            // the writer's scratch

	mu     sync.Mutex
	outbox outbox
	held   bool // by a link.Batch
}

func newConn(limit int, meter *link.Meter) *conn {
	if meter == nil {
		meter = new(link.Meter)
	}
	c := &conn{limit: limit, meter: meter, wake: make(chan struct{}, 1), done: make(chan struct{})}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

// SendDatagram implements link.Link.
func (c *conn) SendDatagram(b []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.up.Load() && c.life.Err() == nil && len(b) <= wire.MaxDatagram {
		c.outbox.addDatagram(b)
		c.wakeWriter()
	}
}

// SendMessage implements link.Link.
func (c *conn) SendMessage(b []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.life.Err() != nil:
	case c.outbox.addMessage(b):
		c.wakeWriter()
	default:
		c.end(link.ErrBacklog)
	}
}

// Close implements link.Link.
func (c *conn) Close() { c.end(errClosed) }

// Done is closed once the link has ended and all that it held is free: when the
// far end has answered its closing frame, or link.Linger after it ended.
func (c *conn) Done() <-chan struct{} { return c.done }

// Route implements link.Link.
func (c *conn) Route() link.Route { return link.Route{Transport: link.WebSocket} }

// Hold implements link.Link.
func (c *conn) Hold() link.Held {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held {
		return nil
	}
	c.held = true
	return c
}

// Release implements link.Held.
func (c *conn) Release() link.Flusher {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held = false
	c.wakeWriter()
	return nil
}

// wakeWriter is called with mu held.
func (c *conn) wakeWriter() {
	if c.held || len(c.outbox.waiting.frames) == 0 {
		return
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// socket is an open WebSocket. The library takes seconds to give up on a silent
// peer, so time-outs go to the TCP connection underneath, which is nil in a browser.
type socket struct {
	*websocket.Conn
	tcp  net.Conn
	cork *cork // a host's alone
}

func underTLS(c net.Conn) net.Conn {
	if t, ok := c.(*tls.Conn); ok {
		return t.NetConn()
	}
	return c
}

func (s socket) setWriteDeadline(t time.Time) {
	if s.tcp != nil {
		_ = s.tcp.SetWriteDeadline(t) // fails only once closed
	}
}

// run carries the link over s until it has ended. r is nil for a link that
// was refused, which has ended already.
func (c *conn) run(s socket, r link.Receiver) {
	s.SetReadLimit(-1) // read has its own limits, and gives a reason

	read, finished := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(read)
		c.end(c.read(s, r))
	}()
	go func() {
		defer close(finished)
		// The reader finds any other fault too, after the goodbye that may precede it.
		if errors.Is(c.write(s), os.ErrDeadlineExceeded) {
			c.end(link.ErrBacklog)
		}
		<-c.life.Done()
		_ = s.Close(websocket.StatusNormalClosure, "") // the link has its cause
		<-read
	}()
	<-c.life.Done()
	c.report(r)
	select {
	case <-finished:
	case <-time.After(link.Linger):
	}
	if s.tcp != nil { // a browser closes by itself, in its own time
		_ = s.tcp.Close()
		<-finished
	}
}

// abandon ends a link whose WebSocket has opened but will not be used.
func (c *conn) abandon(s socket, cause error) {
	c.end(cause)
	_ = s.CloseNow() // the link has its cause
}

// report tells r why the link has ended, unless its owner closed it.
func (c *conn) report(r link.Receiver) {
	if cause := context.Cause(c.life); !errors.Is(cause, errClosed) && r != nil {
		r.Closed(cause)
	}
}

func (c *conn) read(s socket, r link.Receiver) error {
	var frame bytes.Buffer
	var limited io.LimitedReader
	for {
		kind, body, err := s.Reader(context.Background())
		if err != nil {
			return lost(err)
		}
		what, limit, overhead := "message", c.limit, 0
		if c.cipher != nil {
			overhead = sealedOverhead
		} else if kind == websocket.MessageBinary {
			what, limit = "datagram", wire.MaxDatagram
		}
		frame.Reset()
		limited = io.LimitedReader{R: body, N: int64(limit+overhead) + 1}
		n, err := frame.ReadFrom(&limited)
		c.meter.In.Add(n)
		switch {
		case err != nil:
			return lost(err)
		case frame.Len() > limit+overhead:
			refusal := &wire.Refusal{Code: wire.CodeProtocol, Text: fmt.Sprintf("a %s is over the limit of %d bytes", what, limit)}
			c.SendMessage(wire.Message{Bye: refusal}.Marshal())
			return refusal
		}
		payload := frame.Bytes()
		if c.cipher != nil {
			if kind, payload, err = c.open(payload); err != nil {
				return err
			}
		}
		switch {
		case c.life.Err() != nil: // reading on, to see the far end's closing frame
		case kind == websocket.MessageBinary:
			r.Datagram(payload)
		default:
			r.Message(payload)
		}
	}
}

// write sends the outbox until the link has ended and nothing is left.
func (c *conn) write(s socket) error {
	var sending batch
	for last := false; !last; {
		select {
		case <-c.wake:
		case <-c.life.Done():
			last = true
		}
		c.mu.Lock()
		sending = c.outbox.take(sending)
		c.mu.Unlock()
		s.setWriteDeadline(time.Now().Add(writeTimeout))
		if len(sending.frames) > 1 && len(sending.bytes) < keptBuffer {
			s.cork.hold()
		}
		for kind, b := range sending.all {
			if c.cipher != nil {
				kind, b = websocket.MessageBinary, c.seal(kind, b)
			}
			if err := s.Write(context.Background(), kind, b); err != nil {
				return err
			}
			c.meter.Out.Add(int64(len(b)))
		}
		if err := s.cork.release(); err != nil {
			return err
		}
		s.setWriteDeadline(time.Time{})
	}
	return nil
}

func lost(err error) error {
	if websocket.CloseStatus(err) != -1 || errors.Is(err, io.EOF) {
		return errors.New("the other end closed the connection")
	}
	return fmt.Errorf("the connection was lost: %w", err)
}
