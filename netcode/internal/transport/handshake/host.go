package handshake

import (
	"bytes"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/flynn/noise"

	"example.com/hindsight/netcode/internal/wire"
)

var errBadJoin = &wire.Refusal{Code: wire.CodeProtocol, Text: "the client's join does not fit the challenge"}

// Host is a server's side of all its handshakes. It keeps nothing for any one of
// them, and is safe for concurrent use.
type Host struct {
	key  noise.DHKey // long-lived: clients may pin it
	salt salt        // zero without a password
	psk  func() []byte
}

// NewHost returns a host with a password, or "" for none. privateKey has KeySize
// secret bytes, or is empty for a new key.
func NewHost(password string, privateKey []byte) (*Host, error) {
	source := rand.Reader
	if len(privateKey) == KeySize {
		source = bytes.NewReader(privateKey)
	} else if len(privateKey) > 0 {
		return nil, fmt.Errorf("a host's key has %d bytes, not %d", KeySize, len(privateKey))
	}
	h := &Host{key: must(suite.GenerateKeypair(source))}
	if password != "" {
		must(rand.Read(h.salt[:]))
	}
	h.psk = sync.OnceValue(func() []byte { return presharedKey(password, h.salt) })
	return h, nil
}

// Locked reports whether the host has a password.
func (h *Host) Locked() bool { return h.salt != salt{} }

// PublicKey is what a client pins.
func (h *Host) PublicKey() PublicKey { return PublicKey(h.key.Public) }

// Prepare stretches the password, which takes a few tenths of a second. The first
// Admit does so otherwise.
func (h *Host) Prepare() { h.psk() }

// Challenge returns the reply to a knock, or to a join whose cookie is bad.
func (h *Host) Challenge(request *Packet, cookie Cookie) Packet {
	return Packet{Kind: Challenge, Nonce: request.Nonce, Cookie: cookie, key: h.PublicKey(), salt: h.salt}
}

// Gate is what a transport asks of the lobby for one join.
type Gate struct {
	// TryPassword is link.Lobby's, for the client's origin.
	TryPassword func(right func() bool) error
	// Accept takes the connection and gives it an id, or refuses it.
	Accept func() (id uint32, err error)
}

// Admit judges a join whose cookie is good. It returns an Admit and the host's cipher, or
// why not. Each key exchange comes after one of the gate's limits, so a flood of joins
// costs little.
func (h *Host) Admit(join *Packet, gate Gate) (Packet, *Cipher, error) {
	state := newState(noise.Config{StaticKeypair: h.key}, h.psk(), join.Nonce, join.Cookie, h.salt)
	proven := sync.OnceValue(func() bool {
		_, _, _, err := state.ReadMessage(nil, join.join[:])
		return err == nil
	})
	if h.salt != (salt{}) {
		if err := gate.TryPassword(proven); err != nil {
			return Packet{}, nil, err
		}
	}
	id, err := gate.Accept()
	if err != nil {
		return Packet{}, nil, err
	}
	if !proven() {
		return Packet{}, nil, errBadJoin
	}
	message, up, down, err := state.WriteMessage(nil, le.AppendUint32(nil, id))
	if err != nil {
		return Packet{}, nil, errBadJoin
	}
	return Packet{Kind: Admit, Nonce: join.Nonce, admit: [admitSize]byte(message)}, NewCipher(down.UnsafeKey(), up.UnsafeKey()), nil
}

// Secret returns KeySize bytes that follow from the private key and a purpose alone, and
// reveal nothing of that key.
func (h *Host) Secret(purpose string) []byte {
	return must(hkdf.Key(sha256.New, h.key.Private, nil, purpose, KeySize))
}
