package broker

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/netip"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// registerWithin is how long a host may take to answer the challenge.
const registerWithin = 10 * time.Second

var errHostLeft = wire.Refuse(signal.CodeUnknown, "the host has left")

// serveHost registers a host, and routes its messages until it has gone.
func (b *Broker) serveHost(c client) *wire.Refusal {
	if !b.hosts.Take(c.origin.Addr) {
		return wire.Refuse(signal.CodeHosts, "the hub is full: it takes %d hosts, and %d from one address", b.hosts.Total, b.hosts.PerAddress)
	}
	defer b.hosts.Release(c.origin.Addr)
	code := b.challenge(c)
	if code == "" {
		return wire.Refuse(wire.CodeProtocol, "the host did not prove its key")
	}
	h := &connectedHost{client: c, code: code, replies: map[uint64]func(signal.Message){}}
	defer h.endSessions()
	defer b.config.Directory.Add(h)()
	c.Send(signal.Message{Registered: code})
	for {
		m, err := c.Receive(b.ctx)
		if err != nil {
			return nil
		}
		h.route(m)
	}
}

// challenge returns the code whose key the host proves to have, or "".
func (b *Broker) challenge(c client) invite.Code {
	ctx, cancel := context.WithTimeout(b.ctx, registerWithin)
	defer cancel()
	nonce := []byte(rand.Text())
	c.Send(signal.Message{Challenge: nonce})
	m, err := c.Receive(ctx)
	if err != nil || m.Register == nil || !bytes.Equal(m.Register.Value, nonce) {
		return ""
	}
	return m.Register.Signer(signal.ForRegistration)
}

// connectedHost is a Host that has a WebSocket to this hub.
type connectedHost struct {
	client client
	code   invite.Code

	mu          sync.Mutex
	status      signal.Status
	lastSession uint64
	replies     map[uint64]func(signal.Message) // by session; nil once the host has gone
}

func (h *connectedHost) Addr() netip.Addr        { return h.client.origin.Addr }
func (h *connectedHost) Evict(why *wire.Refusal) { h.client.Refuse(why) }

func (h *connectedHost) Listing() signal.Listing {
	h.mu.Lock()
	defer h.mu.Unlock()
	return signal.Listing{Code: h.code, Status: h.status, RTT: int(h.client.RTT().Milliseconds())}
}

func (h *connectedHost) Open(start signal.Start, reply func(signal.Message)) Session {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastSession++
	s := session{h, h.lastSession}
	if h.replies == nil {
		reply(signal.Message{Bye: errHostLeft})
		return s
	}
	h.replies[s.id] = reply
	if start.Relay.Port == 0 {
		start.Relay.Port = h.client.relayPort
	}
	s.Send(signal.Message{Start: &start})
	return s
}

func (h *connectedHost) route(m signal.Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch reply := h.replies[m.Session]; {
	case m.Status != nil:
		h.status = m.Status.Cleaned()
	case reply == nil: // the player has gone
	case m.Bye != nil:
		delete(h.replies, m.Session)
		reply(signal.Message{Bye: m.Bye.Cleaned()})
	default:
		reply(m.ForPeer())
	}
}

func (h *connectedHost) endSessions() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, reply := range h.replies {
		reply(signal.Message{Bye: errHostLeft})
	}
	h.replies = nil
}

type session struct {
	host *connectedHost
	id   uint64
}

func (s session) Send(m signal.Message) {
	m.Session = s.id
	s.host.client.Send(m)
}

func (s session) Close() {
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	delete(s.host.replies, s.id)
}
