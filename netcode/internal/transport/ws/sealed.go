package ws

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// A Go client's WebSocket is sealed. It starts with the handshake of the UDP transport, one
// packet in each binary frame. Every later frame is binary too: a channel, and a sealed payload.
const (
	sealedProtocol = "hindsight-sealed"

	channelDatagram = 1
	channelMessage  = 2
	sealedOverhead  = 1 + handshake.Overhead

	// handshakeTimeout bounds two round trips and the stretching of a password.
	handshakeTimeout = 10 * time.Second
	// slowStretch is nearly all the time that a host gives for a hello. A client that has
	// taken longer to stretch its password dials once more, and then has the key at hand.
	slowStretch = 3 * time.Second
)

var (
	errBadHandshake = &wire.Refusal{Code: wire.CodeProtocol, Text: "the other end broke the handshake"}
	errForged       = errors.New("the connection was tampered with")
	// errRefused tells the lobby of a refusal that it has counted already.
	errRefused = errors.New("the handshake was refused")
)

// sealAsClient runs the client's side of the handshake. redialled is its dialer's.
func (c *conn) sealAsClient(s socket, credentials handshake.Credentials, redialled *atomic.Bool) error {
	ctx, cancel := context.WithTimeout(c.life, handshakeTimeout)
	defer cancel()
	client := handshake.NewClient(credentials)
	challenge, err := c.exchange(ctx, s, client.Knock())
	if err = expectOfHost(&challenge, handshake.Challenge, err); err != nil {
		return err
	}
	started := time.Now()
	join, err := client.Join(&challenge)
	if err != nil {
		return err
	}
	if time.Since(started) > slowStretch && !redialled.Swap(true) {
		return link.ErrRedial
	}
	admit, err := c.exchange(ctx, s, join)
	if err = expectOfHost(&admit, handshake.Admit, err); err == nil {
		_, c.cipher, err = client.Verify(&admit)
	}
	return err
}

// expectOfHost returns why a reply, which was read with err, is not the one wanted.
func expectOfHost(reply *handshake.Packet, want handshake.Kind, err error) error {
	switch {
	case err != nil:
		return err
	case reply.Refusal() != nil:
		return reply.Refusal()
	case reply.Kind != want:
		return errBadHandshake
	}
	return nil
}

// sealAsHost runs the host's side of the handshake. refusal, unless nil, is why the
// lobby has turned the connection away.
func (c *conn) sealAsHost(s socket, host *handshake.Host, lobby link.Lobby, from link.Origin, refusal error) error {
	ctx, cancel := context.WithTimeout(c.life, handshakeTimeout)
	defer cancel()
	knock, err := c.readPacket(ctx, s)
	switch {
	case err != nil:
		return err
	case knock.Kind != handshake.Knock:
		return errBadHandshake
	case knock.Version != wire.Version:
		why := wire.RefuseVersion(wire.Version, int(knock.Version))
		return errors.Join(why, c.writePacket(ctx, s, knock.Refused(why)))
	case refusal != nil:
		return errors.Join(errRefused, c.writePacket(ctx, s, knock.Refused(refusal)))
	}
	cookie := handshake.NewCookie() // so that a recorded join is of no use
	join, err := c.exchange(ctx, s, host.Challenge(&knock, cookie))
	if err != nil {
		return err
	}
	if join.Kind != handshake.Join || join.Cookie != cookie {
		return errBadHandshake
	}
	admit, cipher, err := host.Admit(&join, handshake.Gate{
		TryPassword: func(right func() bool) error { return lobby.TryPassword(from, right) },
		Accept:      func() (uint32, error) { return 0, nil }, // the lobby has, and a WebSocket needs no id
	})
	if err != nil {
		return errors.Join(errRefused, c.writePacket(ctx, s, join.Refused(err)))
	}
	c.cipher = cipher
	return c.writePacket(ctx, s, admit)
}

// exchange sends a packet and returns the next that arrives.
func (c *conn) exchange(ctx context.Context, s socket, send handshake.Packet) (handshake.Packet, error) {
	if err := c.writePacket(ctx, s, send); err != nil {
		return handshake.Packet{}, err
	}
	return c.readPacket(ctx, s)
}

func (c *conn) writePacket(ctx context.Context, s socket, p handshake.Packet) error {
	b := p.Marshal()
	if err := s.Write(ctx, websocket.MessageBinary, b); err != nil {
		return lost(err)
	}
	c.meter.Out.Add(int64(len(b)))
	return nil
}

func (c *conn) readPacket(ctx context.Context, s socket) (handshake.Packet, error) {
	s.SetReadLimit(handshake.RequestSize)
	_, b, err := s.Read(ctx)
	c.meter.In.Add(int64(len(b)))
	p, ok := handshake.Parse(b)
	switch {
	case err != nil:
		return p, lost(err)
	case !ok:
		return p, errBadHandshake
	}
	return p, nil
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
