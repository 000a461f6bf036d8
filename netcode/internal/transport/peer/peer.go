// Package peer is one WebRTC connection with the game's data channels, over pion. It
// knows nothing of how descriptions reach the far end. Under GOOS=js it is the
// browser's own connection. assets/web/net/link/peer.js is its twin.
package peer

import (
	"context"
	"errors"
	"fmt"

	"github.com/pion/webrtc/v4"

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

// maxMessageBacklog is the same for messages, of which none may be dropped.
const maxMessageBacklog = 8 * wire.MaxEvent

// Config configures a Peer. Its functions are called on the peer's goroutines, and
// keep none of the bytes.
type Config struct {
	// Settings come from [Settings] or [Port.Settings].
	Settings webrtc.SettingEngine

	Datagram func(b []byte)
	// Message, if set, adds a reliable and ordered channel. Both ends must agree.
	Message func(b []byte)
	// Opened, if set, is called when the channels are ready to send.
	Opened func()
	// Failed, if set, is called when the connection has failed or either end has closed it.
	Failed func()
}

// Peer is one end of a connection. One end calls Offer and then Accept, and the other
// Answer. It is safe for concurrent use.
type Peer struct {
	connection *webrtc.PeerConnection
	datagrams  *webrtc.DataChannel
	messages   *webrtc.DataChannel // or nil
}

// New returns a peer that is not connected yet. The caller must close it.
func New(config Config) (*Peer, error) {
	connection, err := newAPI(config.Settings).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return nil, fmt.Errorf("cannot start WebRTC: %w", err)
	}
	p := &Peer{connection: connection}
	p.datagrams, err = p.open(datagramChannel, datagramReliability(), wire.MaxDatagram, config.Datagram)
	last := p.datagrams
	if err == nil && config.Message != nil {
		p.messages, err = p.open(messageChannel, webrtc.DataChannelInit{}, wire.MaxEvent, config.Message)
		last = p.messages
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("cannot make a data channel: %w", err)
	}
	if config.Opened != nil {
		last.OnOpen(config.Opened)
	}
	// Each further channel would cost memory, and no client of ours opens one.
	connection.OnDataChannel(func(*webrtc.DataChannel) { go p.Close() })
	connection.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if config.Failed != nil && (state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed) {
			config.Failed()
		}
	})
	return p, nil
}

// open makes a channel, which ignores what is longer than limit.
func (p *Peer) open(id uint16, options webrtc.DataChannelInit, limit int, receive func([]byte)) (*webrtc.DataChannel, error) {
	options.Negotiated, options.ID = new(true), &id
	channel, err := p.connection.CreateDataChannel("", &options)
	if err != nil {
		return nil, err
	}
	channel.OnMessage(func(message webrtc.DataChannelMessage) {
		if len(message.Data) <= limit {
			receive(message.Data)
		}
	})
	return channel, nil
}

// Offer returns the description that starts a connection. It has no candidates; see
// [Peer.Gathered].
func (p *Peer) Offer() (string, error) { return p.describe(p.connection.CreateOffer(nil)) }

// Answer takes the far end's offer, and returns the description that answers it.
func (p *Peer) Answer(offer string) (string, error) {
	if err := p.connection.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", fmt.Errorf("bad WebRTC offer: %w", err)
	}
	return p.describe(p.connection.CreateAnswer(nil))
}

func (p *Peer) describe(description webrtc.SessionDescription, err error) (string, error) {
	if err == nil {
		err = p.connection.SetLocalDescription(description)
	}
	if err != nil {
		return "", fmt.Errorf("cannot describe the WebRTC connection: %w", err)
	}
	return description.SDP, nil
}

// Gathered returns the offer or answer again with this end's candidates in it: all of
// them, or those that were found when ctx ended.
func (p *Peer) Gathered(ctx context.Context) string {
	select {
	case <-webrtc.GatheringCompletePromise(p.connection):
	case <-ctx.Done():
	}
	if description := p.connection.LocalDescription(); description != nil {
		return description.SDP
	}
	return ""
}

// Accept takes the far end's answer, and further candidates of that end as SDP
// attributes. It skips those that it cannot use.
func (p *Peer) Accept(answer string, candidates []string) error {
	if err := p.connection.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer}); err != nil {
		return fmt.Errorf("bad WebRTC answer: %w", err)
	}
	for _, candidate := range candidates {
		_ = p.connection.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16)})
	}
	return nil
}

// SendDatagram sends b if the channel is open and has room, and reports whether it
// did. It does not wait for the network.
func (p *Peer) SendDatagram(b []byte) bool {
	return len(b) <= wire.MaxDatagram && p.datagrams.ReadyState() == webrtc.DataChannelStateOpen &&
		p.datagrams.BufferedAmount() < maxDatagramBacklog && p.datagrams.Send(b) == nil
}

// SendMessage sends b as text on the reliable channel, which must be open. It fails
// with link.ErrBacklog when the far end has fallen too far behind.
func (p *Peer) SendMessage(b []byte) error {
	if p.messages == nil {
		return errors.New("the peer has no channel for messages")
	}
	if p.messages.BufferedAmount()+uint64(len(b)) > maxMessageBacklog {
		return link.ErrBacklog
	}
	return p.messages.SendText(string(b))
}

// Close ends the connection, without waiting for what is unsent. It may block briefly.
func (p *Peer) Close() {
	_ = p.connection.Close() // nothing can be done about a fault in closing
}
