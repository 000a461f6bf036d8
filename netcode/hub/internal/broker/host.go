package broker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// registerWithin is how long a host may take to answer the challenge.
const registerWithin = 10 * time.Second

var (
	errHostLeft = wire.Refuse(signal.CodeUnknown, "the host has left")
	errHungUp   = wire.Refuse(wire.CodeTimeout, "the player has left the hub")
)

// serveHost registers a host, and routes its messages until it has gone.
func (b *Broker) serveHost(c client) *wire.Refusal {
	if !b.hosts.Take(c.origin.Addr) {
		return wire.Refuse(signal.CodeHosts, "the hub is full: it takes %d hosts, and %d from one address", b.hosts.Total, b.hosts.PerAddress)
	}
	defer b.hosts.Release(c.origin.Addr)
	proof, code, why := b.challenge(c)
	if why != nil {
		return why
	}
	tenure, endTenure := b.heirs.admit(cmp.Or(proof.Inherits, code), proof.Register.Key, proof.Inherits == "")
	if tenure == nil {
		return wire.Refuse(signal.CodeUnknown, "the game with that code is over, or has not named this host as its heir")
	}
	defer endTenure()
	code, pooled := cmp.Or(proof.Inherits, code), proof.PoolProof != nil
	if pooled {
		c.AllowLoads()
	}
	h := &connectedHost{client: c, code: code, pooled: pooled, replies: map[uint64]*replier{}}
	defer h.endSessions()
	defer b.config.Directory.Add(h)()
	c.Send(signal.Message{Registered: code})
	for {
		m, err := c.Receive(b.ctx)
		if err != nil {
			b.noteDeparture(h)
			return nil
		}
		if m.Heir != nil {
			b.heirs.name(tenure, m.Heir.Key)
		} else {
			h.route(m)
		}
	}
}

// noteDeparture remembers whether a host of the pool hung up or fell silent, unless it has
// registered again meanwhile.
func (b *Broker) noteDeparture(h *connectedHost) {
	var wait time.Duration
	if heard, silent := h.client.Silent(); silent {
		wait = Wait(heard)
	}
	if b.config.Directory.Find(b.ctx, h.code) == Host(h) {
		b.config.Directory.Departed().Add(h.Member(), wait)
	}
}

// challenge returns the host's answer, and the code whose key that proves it to have.
func (b *Broker) challenge(c client) (answer signal.Message, code invite.Code, why *wire.Refusal) {
	ctx, cancel := context.WithTimeout(b.ctx, registerWithin)
	defer cancel()
	nonce := []byte(rand.Text())
	c.Send(signal.Message{Challenge: nonce})
	m, err := c.Receive(ctx)
	if err == nil && m.Register != nil && bytes.Equal(m.Register.Value, nonce) {
		code = m.Register.Signer(signal.ForRegistration)
	}
	switch {
	case code == "":
		return m, "", wire.Refuse(wire.CodeProtocol, "the host did not prove its key")
	case m.PoolProof != nil:
		return m, code, b.checkPoolProof(m.PoolProof, nonce, code)
	}
	return m, code, nil
}

// connectedHost is a Host that has a WebSocket to this hub.
type connectedHost struct {
	client client
	code   invite.Code
	pooled bool
	member atomic.Pointer[pool.Member]

	mu          sync.Mutex
	status      signal.Status
	lastSession uint64
	replies     map[uint64]*replier // by session; nil once the host has gone
}

// replier is the way to one player.
type replier struct {
	send   func(signal.Message)
	passed int // descriptions and candidates
}

func (h *connectedHost) Addr() netip.Addr        { return h.client.origin.Addr }
func (h *connectedHost) Member() *pool.Member    { return h.member.Load() }
func (h *connectedHost) Remote() bool            { return false }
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
	h.replies[s.id] = &replier{send: reply}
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
	case m.Load != nil && h.pooled:
		h.member.Store(pool.NewMember(h.code, *m.Load))
	case reply == nil: // the player has gone
	case m.Grant != nil && h.pooled:
		reply.send(signal.Message{Grant: m.Grant})
	case m.Bye != nil:
		delete(h.replies, m.Session)
		reply.send(signal.Message{Bye: m.Bye.Cleaned()})
	case reply.passed < maxPeerMessages && fitsExchange(m, reply.passed):
		reply.passed++
		reply.send(m.ForPeer())
	}
}

func (h *connectedHost) endSessions() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, reply := range h.replies {
		reply.send(signal.Message{Bye: errHostLeft})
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

// Close tells the host, which may hold a place at the relay for the player.
func (s session) Close() {
	s.Send(signal.Message{Bye: errHungUp})
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	delete(s.host.replies, s.id)
}
