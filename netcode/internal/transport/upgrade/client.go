package upgrade

import (
	"net/netip"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/peer"
	"example.com/hindsight/netcode/internal/wire"
)

// The time from one offer to the next starts at firstRetry, and doubles up to
// lastRetry while no peer works.
const (
	firstRetry = giveUpAfter
	lastRetry  = 2 * time.Minute
)

// Dialer wraps the dialer of the WebSocket at address, a valid URL.
func Dialer(dial link.Dialer, address string, meter *link.Meter) link.Dialer {
	var target signal
	if u, err := url.Parse(address); err == nil {
		port, _ := strconv.ParseUint(u.Port(), 10, 16) // without one, 0
		target = signal{Host: u.Hostname(), Port: uint16(port)}
	}
	return func(r link.Receiver) link.Link {
		c := &client{conn: newConn(meter), offer: target, retry: firstRetry}
		c.receiver = r
		c.socket = dial(c)
		close(c.ready)
		return c
	}
}

// client is the end that makes offers.
type client struct {
	*conn
	welcomed atomic.Bool

	// Owned by the peer's goroutine.
	offer   signal     // the last
	offered *peer.Peer // the peer that waits for its answer, or nil
	retryAt time.Time
	retry   time.Duration
}

// Message implements link.Receiver.
func (c *client) Message(b []byte) {
	if c.takeSignal(b) {
		return
	}
	if !c.welcomed.Load() {
		if m, err := wire.ParseMessage(b); err == nil && m.Welcome != nil {
			c.welcomed.Store(true)
			<-c.ready
			c.start(c.offerIfDue, c.accept)
		}
	}
	c.receiver.Message(b)
}

func (c *client) offerIfDue(now time.Time) {
	c.mu.Lock()
	hasPeer, works := c.peer != nil, c.path.works(now)
	c.mu.Unlock()
	if works {
		c.retry = firstRetry
	}
	if hasPeer || now.Before(c.retryAt) {
		return
	}
	c.retryAt, c.retry = now.Add(c.retry), min(2*c.retry, lastRetry)
	addr, _ := netip.ParseAddr(c.offer.Host) // a name gives the zero Addr
	p, err := c.newPeer(peer.Config{Settings: peer.Settings(addr.IsLoopback() || c.offer.Host == "localhost")})
	if err != nil {
		return // as in a browser without WebRTC: the WebSocket goes on
	}
	if c.offer.Offer, err = p.Offer(); err != nil {
		c.dropPeer()
		return
	}
	c.offer.ID++
	c.offered = p
	c.sendSignal(c.offer)
}

func (c *client) accept(message []byte) {
	answer := parseSignal(message)
	if c.offered == nil || answer.ID != c.offer.ID {
		return
	}
	if c.offered.Accept(answer.Answer, answer.Candidates) != nil {
		c.dropPeer()
	}
	c.offered = nil
}

// SendMessage implements link.Link.
func (c *client) SendMessage(b []byte) { c.socket.SendMessage(b) }
