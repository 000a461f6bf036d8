// Package upgrade moves the datagrams of a WebSocket link to a WebRTC data channel
// while that works, and back when it does not. Messages, signalling included, stay on
// the WebSocket. The state machines above see one link throughout. docs/transport.md
// has the protocol.
package upgrade

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/peer"
)

const (
	// checkEvery is the period of heartbeats' and deadlines' checks.
	checkEvery = 100 * time.Millisecond
	// giveUpAfter ends a peer that has not worked for so long. A handshake at 20% loss
	// can take 8 s.
	giveUpAfter = 15 * time.Second
)

// signal is the value of a message {"webrtc": …}. An empty one keeps the WebSocket alive.
type signal struct {
	// ID counts a connection's offers from 1. An answer repeats it.
	ID    int    `json:"id,omitempty"`
	Offer string `json:"offer,omitempty"`
	// Host and Port are those of the URL by which the client reached the host.
	Host       string   `json:"host,omitempty"`
	Port       uint16   `json:"port,omitempty"`
	Answer     string   `json:"answer,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
}

type envelope struct {
	Signal signal `json:"webrtc"`
}

// signalPrefix tells signals from the game's messages, which are then not parsed twice.
var signalPrefix = []byte(`{"webrtc":`)

// conn is what both ends share. It is the link.Link that the state machine holds, and
// the link.Receiver of the WebSocket.
type conn struct {
	socket   link.Link
	receiver link.Receiver
	meter    *link.Meter
	ready    chan struct{} // closed once socket and receiver are set

	ctx     context.Context // ends with the link
	cancel  context.CancelFunc
	signals chan []byte    // holds one; more are dropped
	running sync.WaitGroup // the goroutine that owns the peer
	done    chan struct{}

	mu       sync.Mutex
	started  bool
	peer     *peer.Peer // or nil
	path     *path      // of that peer
	workedAt time.Time  // or when the peer was made
}

func newConn(meter *link.Meter) *conn {
	c := &conn{
		meter: meter, ready: make(chan struct{}), signals: make(chan []byte, 1), done: make(chan struct{}),
		path: new(path),
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	context.AfterFunc(c.ctx, func() {
		c.mu.Lock()
		c.started = true // so that none starts from here on
		c.mu.Unlock()
		c.running.Wait()
		<-c.socket.Done()
		close(c.done)
	})
	return c
}

// start runs the end's side of the signalling until the link ends, on a goroutine of
// its own: setting up a peer takes milliseconds, which no tick may wait for.
func (c *conn) start(check func(now time.Time), signalled func(message []byte)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.started {
		return
	}
	c.started = true
	c.running.Go(func() {
		defer c.dropPeer()
		ticker := time.NewTicker(checkEvery)
		defer ticker.Stop()
		for {
			c.checkPeer(time.Now())
			check(time.Now())
			select {
			case <-c.ctx.Done():
				return
			case message := <-c.signals:
				signalled(message)
			case <-ticker.C:
			}
		}
	})
}

// newPeer replaces the peer.
func (c *conn) newPeer(config peer.Config) (*peer.Peer, error) {
	c.dropPeer()
	path := new(path)
	config.Datagram = func(b []byte) {
		c.meter.In.Add(int64(len(b)))
		c.mu.Lock()
		isDatagram := path.received(time.Now(), b)
		c.mu.Unlock()
		if isDatagram && c.ctx.Err() == nil {
			c.receiver.Datagram(b)
		}
	}
	p, err := peer.New(config)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.peer, c.path, c.workedAt = p, path, time.Now()
	return p, err
}

func (c *conn) dropPeer() {
	c.mu.Lock()
	p := c.peer
	c.peer = nil
	c.mu.Unlock()
	if p != nil {
		p.Close()
	}
}

// checkPeer sends a heartbeat if one is due, and gives up a peer that does not work.
func (c *conn) checkPeer(now time.Time) {
	c.mu.Lock()
	if c.path.works(now) {
		c.workedAt = now
	}
	p, heartbeat, hopeless := c.peer, c.path.heartbeat(now), now.Sub(c.workedAt) > giveUpAfter
	c.mu.Unlock()
	switch {
	case p == nil:
	case hopeless:
		c.dropPeer()
	case heartbeat != nil:
		c.sendOn(p, heartbeat)
	}
}

func (c *conn) sendOn(p *peer.Peer, b []byte) {
	if p.SendDatagram(b) {
		c.meter.Out.Add(int64(len(b)))
	}
}

func (c *conn) sendSignal(s signal) {
	b, _ := json.Marshal(envelope{s}) // it holds only numbers and strings
	c.socket.SendMessage(b)
}

// takeSignal passes a signal to the peer's goroutine, and reports whether b is one.
func (c *conn) takeSignal(b []byte) bool {
	if !bytes.HasPrefix(b, signalPrefix) {
		return false
	}
	select {
	case c.signals <- bytes.Clone(b):
	default:
	}
	return true
}

// parseSignal returns the zero signal for one that is malformed.
func parseSignal(b []byte) signal {
	var e envelope
	if json.Unmarshal(b, &e) != nil {
		return signal{}
	}
	return e.Signal
}

// SendDatagram implements link.Link.
func (c *conn) SendDatagram(b []byte) {
	now := time.Now()
	c.mu.Lock()
	p := c.peer
	onChannel := p != nil && len(b) > 1 && c.path.works(now) && c.ctx.Err() == nil
	if onChannel {
		c.path.sentAt = now
	}
	c.mu.Unlock()
	if onChannel {
		c.sendOn(p, b)
	} else {
		c.socket.SendDatagram(b)
	}
}

// Hold serves link.Hold, for what goes by the WebSocket.
func (c *conn) Hold() link.Held { return c.socket.Hold() }

// Close implements link.Link.
func (c *conn) Close() {
	c.socket.Close()
	c.cancel()
}

// Done is closed once the WebSocket and the peer have let go of everything.
func (c *conn) Done() <-chan struct{} { return c.done }

// Route reports the transport to link.RouteOf.
func (c *conn) Route() link.Route {
	c.mu.Lock()
	onChannel := c.peer != nil && c.path.works(time.Now())
	c.mu.Unlock()
	if onChannel {
		return link.Route{Transport: link.WebRTC}
	}
	return c.socket.Route()
}

// Datagram implements link.Receiver.
func (c *conn) Datagram(b []byte) { c.receiver.Datagram(b) }

// Closed implements link.Receiver.
func (c *conn) Closed(err error) {
	<-c.ready
	c.cancel()
	c.receiver.Closed(err)
}
