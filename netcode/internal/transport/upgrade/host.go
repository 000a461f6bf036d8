//go:build !js

package upgrade

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/peer"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// minOfferGap is the least time between two offers that a connection gets answered.
	minOfferGap = 5 * time.Second
	// keepAliveEvery keeps proxies from closing a WebSocket whose snapshots have left
	// it. nginx does so after 60 s.
	keepAliveEvery = 15 * time.Second
)

// Host answers the offers of a server's WebSocket clients. A connection has at most one
// peer, and only once it has been welcomed, so the lobby's limits bound peers too.
type Host struct {
	// Public lists further addresses at which the port can be reached.
	Public []netip.AddrPort

	port atomic.Pointer[peer.Port]
}

// Listening gives the host a UDP port. It keeps the first. Until then, clients stay on
// the WebSocket. It must not be called at the same time as itself or Close.
func (h *Host) Listening(share func() net.PacketConn) {
	if h.port.Load() == nil {
		h.port.Store(peer.NewPort(share()))
	}
}

// Close lets go of the port.
func (h *Host) Close() {
	if port := h.port.Swap(nil); port != nil {
		port.Close()
	}
}

// Bridge wraps the lobby that WebSockets enter.
func (h *Host) Bridge(inner link.Lobby) link.Lobby { return lobby{inner, h} }

type lobby struct {
	link.Lobby
	host *Host
}

// Accept implements link.Lobby.
func (l lobby) Accept(socket link.Link, from link.Origin) (link.Receiver, error) {
	port := l.host.port.Load()
	if port == nil {
		return l.Lobby.Accept(socket, from)
	}
	uncounted := new(link.Meter) // the port counts its own bytes
	c := &hosted{conn: newConn(uncounted), port: port, public: l.host.Public, from: from.Addr}
	c.socket = socket
	receiver, err := l.Lobby.Accept(c, from)
	if err != nil {
		c.cancel()
		return nil, err
	}
	c.receiver = receiver
	close(c.ready)
	return c, nil
}

// hosted is the host's end of a connection.
type hosted struct {
	*conn
	port   *peer.Port
	public []netip.AddrPort
	from   netip.Addr

	admitted atomic.Bool // it has been welcomed

	// Owned by the peer's goroutine.
	answeredAt, keptAliveAt time.Time
}

// Message implements link.Receiver. Until the player is admitted, a signal is a message
// like any other that the lobby does not know.
func (c *hosted) Message(b []byte) {
	if c.admitted.Load() && c.takeSignal(b) {
		return
	}
	c.receiver.Message(b)
}

// SendMessage implements link.Link.
func (c *hosted) SendMessage(b []byte) {
	if !c.admitted.Load() && bytes.HasPrefix(b, []byte(`{"welcome":`)) {
		if m, err := wire.ParseMessage(b); err == nil && m.Welcome != nil {
			c.admitted.Store(true)
			c.keptAliveAt = time.Now()
			c.start(c.keepAlive, c.answer)
		}
	}
	c.socket.SendMessage(b)
}

func (c *hosted) keepAlive(now time.Time) {
	if now.Sub(c.keptAliveAt) >= keepAliveEvery {
		c.keptAliveAt = now
		c.sendSignal(signal{})
	}
}

// answer ignores an offer that is bad or comes too soon. The client stays on the
// WebSocket, and tries again later.
func (c *hosted) answer(message []byte) {
	if time.Since(c.answeredAt) < minOfferGap {
		return
	}
	c.answeredAt = time.Now()
	offer := parseSignal(message)
	if offer.Offer == "" {
		return
	}
	p, err := c.newPeer(peer.Config{Settings: c.port.Settings()})
	if err != nil {
		return
	}
	// The host sends only to where a valid check came from, never where an offer says.
	answer, err := p.Answer(withoutCandidates(offer.Offer))
	if err != nil {
		c.dropPeer()
		return
	}
	reach := reach{bound: c.port.Addr(), public: c.public, interfaces: interfaceAddrs(), lookUp: lookUp}
	c.sendSignal(signal{
		ID: offer.ID, Answer: withoutCandidates(answer),
		Candidates: reach.candidates(c.ctx, c.from, offer.Host, offer.Port),
	})
}

func withoutCandidates(sdp string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(sdp)), func(line string) bool {
		return strings.HasPrefix(line, "a=candidate:") || strings.HasPrefix(line, "a=end-of-candidates")
	}), "")
}
