//go:build !js

package traverse

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/peer"
	"example.com/hindsight/netcode/internal/wire"
)

var errChannelsClosed = errors.New("the data channels have closed")

func (g *guest) connectBrowser(ctx context.Context, offer string) (play func(), err error) {
	c := &channels{meter: g.host.config.UDP.Meter, opened: make(chan struct{}), admitted: make(chan struct{})}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	settings := peer.Settings(false)
	settings.SetICEUDPMux(g.socket)
	settings.SetICEMaxBindingRequests(maxChecks)
	c.peer, err = peer.New(peer.Config{
		Settings: settings, Datagram: c.datagram, Message: c.message,
		Opened: sync.OnceFunc(func() { close(c.opened) }), Failed: func() { c.end(errChannelsClosed) },
	})
	if err != nil {
		return nil, errors.Join(err, g.socket.Close())
	}
	hangUp := func() {
		c.end(errChannelsClosed)
		c.peer.Close()
		_ = g.socket.Close()
	}
	answer, err := c.peer.Answer(offer)
	if err == nil {
		g.answer(ctx, &signal.Description{SDP: answer}, c.peer.AddCandidate)
		select {
		case <-c.opened:
		case <-c.ctx.Done():
			err = errChannelsClosed
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	return func() {
		defer hangUp()
		g.origin.Transport = link.WebRTC
		c.serve(g.host.config.Lobby, g.origin)
	}, nil
}

// channels is a browser's link: WebRTC data channels for both datagrams and messages.
// DTLS encrypts them, so the password in the hello does not pass the hub in the clear.
type channels struct {
	link.Nowhere

	peer     *peer.Peer
	meter    *link.Meter
	opened   chan struct{}
	admitted chan struct{} // closed once receiver is set
	receiver link.Receiver
	ctx      context.Context // its cause is context.Canceled after Close
	end      context.CancelCauseFunc
}

// serve brings the link to the lobby, and returns when it has ended.
func (c *channels) serve(lobby link.Lobby, from link.Origin) {
	receiver, err := lobby.Accept(c, from)
	if err == nil {
		c.receiver = receiver
		close(c.admitted)
		<-c.ctx.Done()
		if err = context.Cause(c.ctx); !errors.Is(err, context.Canceled) {
			receiver.Closed(err)
		}
	}
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		_ = c.peer.SendMessage(wire.Message{Bye: refusal}.Marshal()) // the link ends either way
	}
	time.Sleep(link.Linger) // for the last messages
}

// receive waits for the lobby, since a hello may come before the channels are known to be open.
func (c *channels) receive(b []byte) bool {
	c.meter.In.Add(int64(len(b)))
	select {
	case <-c.admitted:
	case <-c.ctx.Done():
	}
	return c.ctx.Err() == nil
}

func (c *channels) datagram(b []byte) {
	if c.receive(b) {
		c.receiver.Datagram(b)
	}
}

func (c *channels) message(b []byte) {
	if len(b) > wire.MaxCommand {
		c.end(wire.Refuse(wire.CodeProtocol, "a message has %d bytes, and the most is %d", len(b), wire.MaxCommand))
	} else if c.receive(b) {
		c.receiver.Message(b)
	}
}

// SendDatagram implements link.Link.
func (c *channels) SendDatagram(b []byte) {
	if c.ctx.Err() == nil && c.peer.SendDatagram(b) {
		c.meter.Out.Add(int64(len(b)))
	}
}

// SendMessage implements link.Link.
func (c *channels) SendMessage(b []byte) {
	if c.ctx.Err() != nil {
		return
	}
	c.meter.Out.Add(int64(len(b)))
	if err := c.peer.SendMessage(b); err != nil {
		c.end(err)
	}
}

// Close implements link.Link.
func (c *channels) Close() { c.end(nil) }

// Route implements link.Link.
func (c *channels) Route() link.Route { return link.Route{Transport: link.WebRTC} }
