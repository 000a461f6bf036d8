// Package webrtc is the WebRTC transport, over pion: a link whose datagrams and messages
// all travel inside DTLS, and its set-up through the bridge. A hub sets up the same link in
// its own way. Under GOOS=js the connection is the browser's. docs/transport.md has the
// protocol, and assets/web/net/link has the page's end.
package webrtc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	pion "github.com/pion/webrtc/v4"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Both ends create the channels with these ids, which saves the round trip that
// announcing them would take.
const (
	datagramChannel = 0
	messageChannel  = 1
)

// maxDatagramBacklog is the bytes of datagrams that may be unsent or unacked. Past it,
// more are dropped. It carries the default budget over a 500 ms round trip.
const maxDatagramBacklog = 128_000

var (
	// errClosed is the cause of a link that its owner closed.
	errClosed = errors.New("closed by its owner")
	errLost   = errors.New("the WebRTC connection has ended")
)

// Config configures a Peer.
type Config struct {
	// Settings come from [Settings].
	Settings pion.SettingEngine
	// Limit bounds an incoming message: wire.MaxCommand at a host, wire.MaxEvent at a client.
	Limit int
	// Meter, unless nil, counts the payload of datagrams and messages.
	Meter *link.Meter

	batcher batcher // of a sharedPort
}

// Peer is one end of a WebRTC connection, and a link.Link once it is open. One end calls
// Offer and then Accept, and the other Answer. Nothing is delivered before Start.
type Peer struct {
	limit      int
	meter      *link.Meter
	connection *pion.PeerConnection
	datagrams  *pion.DataChannel
	messages   *pion.DataChannel

	// life ends with the link. Its cause is errClosed, or what the receiver is told.
	life context.Context
	end  context.CancelCauseFunc

	hasPath  atomic.Bool // ICE has connected
	opened   chan struct{}
	started  chan struct{} // closed once receiver is set
	receiver link.Receiver
	done     chan struct{}

	batcher batcher // or nil
	mu      sync.Mutex
	held    held
}

// NewPeer returns a peer that is not connected yet. The caller must close it.
func NewPeer(config Config) (*Peer, error) {
	connection, err := newAPI(config.Settings, config.Limit).NewPeerConnection(pion.Configuration{})
	if err != nil {
		return nil, fmt.Errorf("cannot start WebRTC: %w", err)
	}
	p := &Peer{
		limit: config.Limit, meter: config.Meter, connection: connection, batcher: config.batcher,
		opened: make(chan struct{}), started: make(chan struct{}), done: make(chan struct{}),
	}
	if p.meter == nil {
		p.meter = new(link.Meter)
	}
	p.life, p.end = context.WithCancelCause(context.Background())
	context.AfterFunc(p.life, p.hangUp)
	if p.datagrams, err = p.newChannel(datagramChannel, datagramReliability(), p.datagram); err == nil {
		p.messages, err = p.newChannel(messageChannel, pion.DataChannelInit{}, p.message)
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("cannot make a data channel: %w", err)
	}
	p.watch()
	return p, nil
}

func (p *Peer) newChannel(id uint16, options pion.DataChannelInit, receive func([]byte)) (*pion.DataChannel, error) {
	options.Negotiated, options.ID = new(true), &id
	channel, err := p.connection.CreateDataChannel("", &options)
	if err != nil {
		return nil, err
	}
	channel.OnMessage(func(message pion.DataChannelMessage) {
		p.meter.In.Add(int64(len(message.Data)))
		if p.awaitStart() {
			receive(message.Data)
		}
	})
	return channel, nil
}

// watch follows the state of the connection.
func (p *Peer) watch() {
	p.messages.OnOpen(sync.OnceFunc(func() { close(p.opened) }))
	// An open channel closes after its last message, so a goodbye is not overtaken.
	p.messages.OnClose(func() { p.end(errLost) })
	p.connection.OnConnectionStateChange(func(state pion.PeerConnectionState) {
		if state == pion.PeerConnectionStateFailed || state == pion.PeerConnectionStateClosed && !isClosed(p.opened) {
			p.end(errLost)
		}
	})
	p.connection.OnICEConnectionStateChange(func(state pion.ICEConnectionState) {
		if state == pion.ICEConnectionStateConnected {
			p.hasPath.Store(true)
		}
	})
	// Each further channel would cost memory, and no client of ours opens one.
	p.connection.OnDataChannel(func(*pion.DataChannel) {
		p.refuse(wire.Refuse(wire.CodeProtocol, "a connection has only two data channels"))
	})
}

// AwaitOpen returns nil once the channels are ready to send, or why they will not be.
func (p *Peer) AwaitOpen(ctx context.Context) error {
	select {
	case <-p.opened:
		return nil
	case <-p.life.Done():
		return context.Cause(p.life)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Start delivers to r all that has arrived and will, and then the end of the link. It is
// called at most once.
func (p *Peer) Start(r link.Receiver) {
	p.receiver = r
	close(p.started)
	context.AfterFunc(p.life, func() {
		if cause := context.Cause(p.life); !errors.Is(cause, errClosed) {
			r.Closed(cause)
		}
	})
}

// Enter starts a host's peer with the receiver that the lobby gives it. If the lobby refuses
// it, the link ends, with a goodbye if it is open.
func (p *Peer) Enter(lobby link.Lobby, from link.Origin) error {
	from.Transport = link.WebRTC
	receiver, err := lobby.Accept(p, from)
	if err != nil {
		p.refuse(err)
		return err
	}
	p.Start(receiver)
	return nil
}

// awaitStart reports whether there is a receiver to deliver to.
func (p *Peer) awaitStart() bool {
	if !isClosed(p.started) {
		select {
		case <-p.started:
		case <-p.life.Done():
		}
	}
	return p.life.Err() == nil
}

func (p *Peer) datagram(b []byte) {
	if len(b) <= wire.MaxDatagram {
		p.receiver.Datagram(b)
	}
}

func (p *Peer) message(b []byte) {
	if len(b) > p.limit {
		p.refuse(wire.Refuse(wire.CodeProtocol, "a message is over the limit of %d bytes", p.limit))
	} else {
		p.receiver.Message(b)
	}
}

// refuse ends the link, and tells the far end why.
func (p *Peer) refuse(why error) {
	if refusal, ok := errors.AsType[*wire.Refusal](why); ok {
		p.SendMessage(wire.Message{Bye: refusal}.Marshal())
	}
	p.end(why)
}

// SendDatagram implements link.Link.
func (p *Peer) SendDatagram(b []byte) {
	if p.life.Err() == nil && len(b) <= wire.MaxDatagram && !p.keep(b, false) {
		p.writeDatagram(b)
	}
}

// SendMessage implements link.Link. A message is lost unless the peer is open, which a
// host's is by the time that a hello has come.
func (p *Peer) SendMessage(b []byte) {
	if p.life.Err() == nil && !p.keep(b, true) {
		p.writeMessage(b)
	}
}

func (p *Peer) writeDatagram(b []byte) {
	if p.datagrams.ReadyState() == pion.DataChannelStateOpen && p.datagrams.BufferedAmount() < maxDatagramBacklog && p.datagrams.Send(b) == nil {
		p.meter.Out.Add(int64(len(b)))
	}
}

func (p *Peer) writeMessage(b []byte) {
	// After a message has failed, no later one may arrive.
	if cause := context.Cause(p.life); errors.Is(cause, link.ErrBacklog) || errors.Is(cause, errLost) || p.messages.ReadyState() != pion.DataChannelStateOpen {
		return
	}
	if p.messages.BufferedAmount()+uint64(len(b)) > link.MaxBacklog {
		p.end(link.ErrBacklog)
	} else if err := p.messages.SendText(string(b)); err != nil {
		p.end(fmt.Errorf("%w: %w", errLost, err))
	} else {
		p.meter.Out.Add(int64(len(b)))
	}
}

// Close implements link.Link.
func (p *Peer) Close() { p.end(errClosed) }

// hangUp frees a link that has ended.
func (p *Peer) hangUp() {
	p.sendHeld()
	if isClosed(p.opened) && !errors.Is(context.Cause(p.life), errLost) {
		time.Sleep(link.Linger)
	}
	_ = p.connection.Close() // nothing can be done about a fault in closing
	close(p.done)
}

// Done implements link.Link.
func (p *Peer) Done() <-chan struct{} { return p.done }

// Route implements link.Link.
func (p *Peer) Route() link.Route { return link.Route{Transport: link.WebRTC} }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
