package handshake

import (
	"crypto/hmac"
	"fmt"

	"example.com/hindsight/netcode/internal/wire"
)

// CodeHostKey is the code with which a client refuses a host that lacks the pinned key.
const CodeHostKey wire.Code = "host-key"

// ErrCannotSeal is the end of a dial that must be sealed, at a host of release 1.
var ErrCannotSeal = &wire.Refusal{
	Code: wire.CodeVersion,
	Text: "this host is too old to prove its key or to take join data encrypted: update the host",
}

var (
	errNeedsPassword = &wire.Refusal{Code: wire.CodePassword, Text: "this host needs a password"}
	errNoPassword    = &wire.Refusal{
		Code: wire.CodePassword,
		Text: "this host has no password, so it may not be the one that you expect: join without one",
	}
	errImpostor = &wire.Refusal{Code: wire.CodePassword, Text: "the host could not prove that it knows the password"}
	errUnproven = &wire.Refusal{Code: CodeHostKey, Text: "the host could not prove that the key is its own"}
)

// Credentials are what a client brings to a handshake. With the zero value the
// connection is plain.
type Credentials struct {
	Password string
	// HostKey, unless zero, is the key that the host must prove to be its own.
	HostKey PublicKey
	// Seal asks for encryption even without a password or a HostKey.
	Seal bool
}

// NeedsKey reports whether only a host with a long-lived key will do.
func (c Credentials) NeedsKey() bool { return c.Seal || c.HostKey != PublicKey{} }

// Sealed reports whether the connection is encrypted.
func (c Credentials) Sealed() bool { return c.NeedsKey() || c.Password != "" }

// Client is a client's side of one handshake.
type Client struct {
	credentials Credentials
	nonce       uint64
	key         keyPair // zero for a plain connection
	secret      []byte  // of the latest join
}

// NewClient starts a handshake.
func NewClient(credentials Credentials) *Client {
	c := &Client{credentials: credentials, nonce: Random()}
	if credentials.Sealed() {
		c.key = newKeyPair()
	}
	return c
}

// Knock returns the first request. Every reply echoes its nonce.
func (c *Client) Knock() Packet {
	knock := Packet{Kind: Knock, Nonce: c.nonce}
	if c.credentials.Sealed() {
		knock.flags[0] = wantsKey
	}
	return knock
}

// Join returns the request that answers a challenge, or why this host will not do.
// With a password it is slow the first time that the process meets a host.
func (c *Client) Join(challenge *Packet) (Packet, error) {
	join := Packet{Kind: Join, Nonce: c.nonce, Cookie: challenge.Cookie, key: c.key.public}
	password, pin := c.credentials.Password, c.credentials.HostKey
	stretch := stretching{password, salt(challenge.key), release1Rounds}
	if challenge.Kind == KeyedChallenge {
		join.Kind, stretch = KeyedJoin, stretching{NormalizePassword(password), challenge.salt, rounds}
	}
	switch locked := stretch.salt != (salt{}); {
	case c.credentials.NeedsKey() && join.Kind != KeyedJoin:
		return Packet{}, ErrCannotSeal
	case pin != PublicKey{} && pin != challenge.key:
		return Packet{}, &wire.Refusal{
			Code: CodeHostKey,
			Text: fmt.Sprintf("this is not the host that you expect: its key is %v, not %v", challenge.key, pin),
		}
	case locked && password == "":
		return Packet{}, errNeedsPassword
	case !locked && password != "":
		return Packet{}, errNoPassword
	case !c.credentials.Sealed():
		return join, nil
	}
	shared, err := c.key.exchange(challenge.key)
	if err != nil {
		return Packet{}, c.impostor()
	}
	var stretched []byte
	if password != "" {
		stretched = stretch.cachedKey()
	}
	c.secret = joinSecret(shared, stretched, &join, challenge.key)
	join.proof = joinProof(c.secret, join.Cookie)
	return join, nil
}

// Verify checks the host's proof in the reply to a join. It returns the client's
// cipher, which is nil for a plain connection.
func (c *Client) Verify(admit *Packet) (*Cipher, error) {
	if !c.credentials.Sealed() {
		return nil, nil
	}
	shared, err := c.key.exchange(admit.key)
	if err != nil || c.secret == nil {
		return nil, c.impostor()
	}
	want, up, down := connectionKeys(shared, c.secret, admit)
	if !hmac.Equal(want[:], admit.proof[:]) {
		return nil, c.impostor()
	}
	return NewCipher(up, down), nil
}

func (c *Client) impostor() error {
	if c.credentials.Password != "" {
		return errImpostor
	}
	return errUnproven
}
