package handshake

import (
	"fmt"

	"github.com/flynn/noise"

	"example.com/hindsight/netcode/internal/wire"
)

// CodeHostKey is the code with which a client refuses a host that lacks the pinned key.
const CodeHostKey wire.Code = "host-key"

// maxJoins bounds the challenges whose admit a client can still take. A second comes only
// if the host changes its cookies while a knock is repeated.
const maxJoins = 3

var (
	errNeedsPassword = &wire.Refusal{Code: wire.CodePassword, Text: "this host needs a password"}
	errNoPassword    = &wire.Refusal{
		Code: wire.CodePassword,
		Text: "this host has no password, so it may not be the one that you expect: join without one",
	}
	errImpostor = &wire.Refusal{Code: wire.CodePassword, Text: "the host could not prove that it knows the password"}
	errUnproven = &wire.Refusal{Code: CodeHostKey, Text: "the host could not prove that the key is its own"}
)

// Credentials are what a client brings to a handshake. With the zero value it takes any
// host that has no password.
type Credentials struct {
	Password string
	// HostKey, unless zero, is the key that the host must prove to be its own.
	HostKey PublicKey
}

// Client is a client's side of one handshake.
type Client struct {
	credentials Credentials
	nonce       uint64
	joins       []sentJoin // oldest first
}

type sentJoin struct {
	Packet
	state *noise.HandshakeState
}

// NewClient starts a handshake.
func NewClient(credentials Credentials) *Client {
	return &Client{credentials: credentials, nonce: Random()}
}

// Knock returns the first request. Every reply echoes its nonce.
func (c *Client) Knock() Packet { return Packet{Kind: Knock, Nonce: c.nonce} }

// Join returns the request that answers a challenge, or why this host will not do.
// With a password it is slow the first time that the process meets a host.
func (c *Client) Join(challenge *Packet) (Packet, error) {
	password, pin := c.credentials.Password, c.credentials.HostKey
	switch locked := challenge.salt != (salt{}); {
	case pin != PublicKey{} && pin != challenge.key:
		return Packet{}, &wire.Refusal{
			Code: CodeHostKey,
			Text: fmt.Sprintf("this is not the host that you expect: its key is %v, not %v", challenge.key, pin),
		}
	case locked && password == "":
		return Packet{}, errNeedsPassword
	case !locked && password != "":
		return Packet{}, errNoPassword
	}
	for _, sent := range c.joins {
		if sent.Cookie == challenge.Cookie {
			return sent.Packet, nil
		}
	}
	hostKey := challenge.key
	state := newState(noise.Config{Initiator: true, PeerStatic: hostKey[:]},
		presharedKey(password, challenge.salt), c.nonce, challenge.Cookie, challenge.salt)
	message, _, _, err := state.WriteMessage(nil, nil)
	if err != nil { // one of the few keys that would fix the result of an exchange
		return Packet{}, c.impostor()
	}
	join := Packet{Kind: Join, Nonce: c.nonce, Cookie: challenge.Cookie, join: [joinSize]byte(message)}
	c.joins = append(c.joins[max(0, len(c.joins)+1-maxJoins):], sentJoin{join, state})
	return join, nil
}

// Verify checks the host's reply to any of the joins. It returns the connection's id and
// the client's cipher.
func (c *Client) Verify(admit *Packet) (id uint32, cipher *Cipher, err error) {
	for _, sent := range c.joins {
		if payload, up, down, err := sent.state.ReadMessage(nil, admit.admit[:]); err == nil {
			return le.Uint32(payload), NewCipher(up.UnsafeKey(), down.UnsafeKey()), nil
		}
	}
	return 0, nil, c.impostor()
}

func (c *Client) impostor() error {
	if c.credentials.Password != "" {
		return errImpostor
	}
	return errUnproven
}
