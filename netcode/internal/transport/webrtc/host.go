//go:build !js

package webrtc

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

// firstHighPort is the lowest port that Chromium takes in any candidate.
const firstHighPort = 1024

var errAnswered = errors.New("the offer is answered")

// Host answers the offers that come through a server's bridge. It is a transport.Service.
//
// The lobby counts a WebSocket from the start, and a peer takes over that place before it is
// open. So the limits on connections bound peers too.
type Host struct {
	transport.None

	// Public lists further addresses at which the port can be reached.
	Public []netip.AddrPort
	// Socket configures the port that the host opens if the game's is too low for Chromium.
	Socket socket.Options

	shared, high atomic.Pointer[sharedPort]
	highSocket   *socket.Socket
}

// Listening gives the host a UDP port. It keeps the first. Until then, clients play on
// the WebSocket. It must not be called at the same time as itself or Close.
func (h *Host) Listening(game *socket.Socket) {
	if h.shared.Load() != nil {
		return
	}
	if bound := game.Addr(); bound.Port() < firstHighPort && len(h.Public) == 0 {
		var err error
		if h.highSocket, err = socket.Listen(netip.AddrPortFrom(bound.Addr(), 0).String(), h.Socket); err != nil {
			game.Warn("Chromium cannot use WebRTC on a port under 1024, and no other could be opened", "error", err)
		} else {
			h.high.Store(newSharedPort(h.highSocket.Share()))
			h.highSocket.Serve(func([]byte, socket.Path) bool { return false })
		}
	}
	h.shared.Store(newSharedPort(game.Share()))
}

// portFor returns the port for a client's peer, or nil. Under firstHighPort, Chromium takes only
// 80 and 443, and those only on a public address.
func (h *Host) portFor(client netip.Addr) *sharedPort {
	shared, high := h.shared.Load(), h.high.Load()
	if shared == nil || high == nil || isPublic(client) && (shared.Addr().Port() == 80 || shared.Addr().Port() == 443) {
		return shared
	}
	return high
}

// Close lets go of the ports.
func (h *Host) Close() {
	if port := h.shared.Swap(nil); port != nil {
		port.Close()
	}
	if port := h.high.Swap(nil); port != nil {
		port.Close()
		_ = h.highSocket.Close() // nothing can be done about a fault in closing
	}
}

// Bridge returns the lobby that WebSockets are to enter.
func (h *Host) Bridge(next link.Lobby) link.Lobby { return bridge{next, h} }

type bridge struct {
	link.Lobby
	host *Host
}

// Accept implements link.Lobby.
func (b bridge) Accept(webSocket link.Link, from link.Origin) (link.Receiver, error) {
	port := b.host.portFor(from.Addr)
	if port == nil {
		return b.Lobby.Accept(webSocket, from)
	}
	c := &caller{Link: webSocket, bridge: b, port: port, from: from}
	var err error
	if c.Receiver, err = b.Lobby.Accept(c, from); err != nil {
		return nil, err
	}
	return c, nil
}

// caller stands between a WebSocket and the lobby. Unless the first message is an offer,
// it passes everything on.
type caller struct {
	link.Link
	link.Receiver
	bridge bridge
	port   *sharedPort
	from   link.Origin

	spoke, offered atomic.Bool
}

// Message implements link.Receiver.
func (c *caller) Message(b []byte) {
	switch {
	case !c.spoke.Swap(true) && wire.IsOffer(b):
		c.offered.Store(true)
		go c.answer(parseSignal(b).Offer) // it takes milliseconds, or longer for DNS
	case !c.offered.Load():
		c.Receiver.Message(b)
	}
}

// Closed implements link.Receiver. A caller that hangs up after its offer keeps its place in
// the lobby until the offer is answered, or it could have any number in the works.
func (c *caller) Closed(err error) {
	if !c.offered.Load() {
		c.Receiver.Closed(err)
	}
}

// Close implements link.Link. A WebSocket with an offer is closed by answer.
func (c *caller) Close() {
	if !c.offered.Load() {
		c.Link.Close()
	}
}

// answer puts a peer in the WebSocket's place, and tells the client how to reach it.
func (c *caller) answer(o *offer) {
	defer c.Link.Close()
	peer, reply, err := c.prepare(o)
	if err != nil {
		c.Receiver.Closed(wire.Refuse(wire.CodeProtocol, "%v", err)) // the lobby counts it, and says it
		return
	}
	c.Receiver.Closed(errAnswered)
	from := c.from
	from.Opening = openWithin
	if refusal, refused := errors.AsType[*wire.Refusal](peer.Enter(c.bridge.Lobby, from)); refused {
		c.SendMessage(signal{Bye: refusal}.marshal())
		return
	}
	c.SendMessage(signal{Answer: reply}.marshal())
	go func() {
		// A peer that UDP never reaches is no fault of its client, and ends without a refusal.
		ctx, cancel := context.WithTimeout(context.Background(), openWithin)
		defer cancel()
		if peer.AwaitOpen(ctx) != nil {
			peer.end(errFailed)
		}
	}()
}

func (c *caller) prepare(o *offer) (*Peer, *answer, error) {
	if o == nil {
		return nil, nil, errors.New("the WebRTC offer is malformed")
	}
	peer, err := c.port.newPeer()
	if err != nil {
		return nil, nil, err
	}
	// The host sends only to where a valid check came from, never where an offer says.
	sdp, err := peer.Answer(withoutCandidates(o.SDP))
	if err != nil {
		peer.Close()
		return nil, nil, err
	}
	reach := reach{bound: c.port.Addr(), public: c.bridge.host.Public, interfaces: interfaceAddrs(), lookUp: lookUp}
	return peer, &answer{SDP: withoutCandidates(sdp), Candidates: reach.candidates(peer.life, c.from.Addr, o.Host, o.Port)}, nil
}

func withoutCandidates(sdp string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(sdp)), func(line string) bool {
		return strings.HasPrefix(line, "a=candidate:") || strings.HasPrefix(line, "a=end-of-candidates")
	}), "")
}
