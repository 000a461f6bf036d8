package ws

import (
	"context"
	"errors"
	"time"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// A sealed WebSocket starts with the handshake of the UDP transport, one packet in each
// binary frame. Every later frame is binary too: a channel, and a sealed payload.
const (
	sealedProtocol = "hindsight-sealed"

	channelDatagram = 1
	channelMessage  = 2
	sealedOverhead  = 1 + handshake.Overhead

	// handshakeTimeout bounds two round trips and the stretching of a password.
	handshakeTimeout = 10 * time.Second
)

var (
	errBadHandshake = &wire.Refusal{Code: wire.CodeProtocol, Text: "the other end broke the handshake"}
	errForged       = errors.New("the connection was tampered with")
	// errRefused tells the lobby of a refusal that it has counted already.
	errRefused = errors.New("the handshake was refused")
)

// sealAsClient runs the client's side of the handshake.
func (c *conn) sealAsClient(s socket, credentials handshake.Credentials) error {
	ctx, cancel := context.WithTimeout(c.life, handshakeTimeout)
	defer cancel()
	client := handshake.NewClient(credentials)
	challenge, err := c.exchange(ctx, s, client.Knock(), handshake.KeyedChallenge)
	if err != nil {
		return err
	}
	join, err := client.Join(&challenge)
	if err != nil {
		return err
	}
	admit, err := c.exchange(ctx, s, join, handshake.Admit)
	if err == nil {
		c.cipher, err = client.Verify(&admit)
	}
	return err
}

// sealAsHost runs the host's side of the handshake. refusal, unless nil, is why the
// lobby has turned the connection away.
func (c *conn) sealAsHost(s socket, host *handshake.Host, lobby link.Lobby, from link.Origin, refusal error) error {
	ctx, cancel := context.WithTimeout(c.life, handshakeTimeout)
	defer cancel()
	knock, err := c.readPacket(ctx, s, handshake.Knock)
	if err != nil {
		return err
	}
	if refusal != nil {
		return errors.Join(errRefused, c.writePacket(ctx, s, knock.Refused(refusal)))
	}
	cookie := handshake.NewCookie() // so that a recorded join is of no use
	join, err := c.exchange(ctx, s, host.Challenge(&knock, cookie), handshake.KeyedJoin)
	if err != nil {
		return err
	}
	if join.Cookie != cookie {
		return errBadHandshake
	}
	reply, cipher := host.Admit(&join, handshake.Gate{
		TryPassword: func(right func() bool) error { return lobby.TryPassword(from, right) },
		Accept:      func() (uint32, error) { return 0, nil }, // the lobby has, and a WebSocket needs no id
	})
	if c.cipher, err = cipher, c.writePacket(ctx, s, reply); cipher == nil {
		return errRefused
	}
	return err
}

// exchange sends a packet and returns the next that arrives.
func (c *conn) exchange(ctx context.Context, s socket, send handshake.Packet, want handshake.Kind) (handshake.Packet, error) {
	if err := c.writePacket(ctx, s, send); err != nil {
		return handshake.Packet{}, err
	}
	return c.readPacket(ctx, s, want)
}

func (c *conn) writePacket(ctx context.Context, s socket, p handshake.Packet) error {
	b := p.Marshal()
	if err := s.Write(ctx, websocket.MessageBinary, b); err != nil {
		return lost(err)
	}
	c.meter.Out.Add(int64(len(b)))
	return nil
}

func (c *conn) readPacket(ctx context.Context, s socket, want handshake.Kind) (handshake.Packet, error) {
	s.SetReadLimit(handshake.RequestSize)
	_, b, err := s.Read(ctx)
	c.meter.In.Add(int64(len(b)))
	p, ok := handshake.Parse(b)
	switch {
	case err != nil:
		return p, lost(err)
	case ok && p.Kind == want:
		return p, nil
	case ok && p.Kind == handshake.Refuse && (want == handshake.KeyedChallenge || want == handshake.Admit):
		return p, p.Refusal() // only a host may refuse
	}
	return p, errBadHandshake
}

// seal returns the frame that carries what would be a plain frame of the given kind.
// It is valid until the next call.
func (c *conn) seal(kind websocket.MessageType, payload []byte) []byte {
	channel := byte(channelMessage)
	if kind == websocket.MessageBinary {
		channel = channelDatagram
	}
	if cap(c.sealed) > keptBuffer {
		c.sealed = nil
	}
	c.sealed = c.cipher.Seal(append(c.sealed[:0], channel), payload)
	return c.sealed
}

// open undoes seal, in place.
func (c *conn) open(frame []byte) (kind websocket.MessageType, payload []byte, err error) {
	payload, ok := c.cipher.OpenNext(frame, 1)
	switch {
	case ok && frame[0] == channelDatagram && len(payload) <= wire.MaxDatagram:
		return websocket.MessageBinary, payload, nil
	case ok && frame[0] == channelMessage:
		return websocket.MessageText, payload, nil
	}
	return 0, nil, errForged
}
