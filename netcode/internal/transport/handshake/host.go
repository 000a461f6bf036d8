package handshake

import (
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/text/unicode/norm"

	"example.com/hindsight/netcode/internal/wire"
)

var errBadKey = &wire.Refusal{Code: wire.CodeProtocol, Text: "the client's key is not usable"}

// Host is a server's side of all its handshakes. It keeps nothing for any one of
// them, and is safe for concurrent use.
type Host struct {
	password string
	key      keyPair // long-lived: clients may pin it
	salt     salt    // zero without a password
	// release1Key serves clients of release 1, for which it is also the salt. It is
	// zero without a password.
	release1Key keyPair

	prepare sync.Once
	// stretched holds, by the kind of join, each form of the password that is right.
	stretched map[Kind][][]byte
}

// NewHost returns a host with a password, or "" for none. privateKey has KeySize
// secret bytes, or is empty for a new key.
func NewHost(password string, privateKey []byte) (*Host, error) {
	h := &Host{password: password, key: newKeyPair()}
	if len(privateKey) > 0 {
		key, err := ecdh.X25519().NewPrivateKey(privateKey)
		if err != nil {
			return nil, fmt.Errorf("a host's key has %d bytes, not %d", KeySize, len(privateKey))
		}
		h.key = pairOf(key)
	}
	if password != "" {
		must(rand.Read(h.salt[:]))
		h.release1Key = newKeyPair()
	}
	return h, nil
}

// PublicKey is what a client pins.
func (h *Host) PublicKey() PublicKey { return h.key.public }

// Prepare stretches the password, which takes a few tenths of a second. The first
// Admit does so otherwise.
func (h *Host) Prepare() {
	h.prepare.Do(func() {
		if h.password == "" {
			return
		}
		composed := NormalizePassword(h.password)
		h.stretched = map[Kind][][]byte{KeyedJoin: {stretching{composed, h.salt, rounds}.cachedKey()}}
		// A client of release 1 stretches the bytes that were typed.
		forms := []string{h.password, composed, norm.NFD.String(h.password)}
		slices.Sort(forms)
		for _, form := range slices.Compact(forms) {
			h.stretched[Join] = append(h.stretched[Join], stretching{form, salt(h.release1Key.public), release1Rounds}.key())
		}
	})
}

// Challenge returns the reply to a knock, or to a join whose cookie is bad.
func (h *Host) Challenge(request *Packet, cookie Cookie) Packet {
	switch {
	case request.Version != wire.Version:
		return request.Refused(&wire.Refusal{
			Code: wire.CodeVersion,
			Text: fmt.Sprintf("the host speaks version %d of the protocol and you speak version %d: update the older one",
				wire.Version, request.Version),
		})
	case request.Kind == KeyedJoin || request.flags[0]&wantsKey != 0:
		return Packet{Kind: KeyedChallenge, Nonce: request.Nonce, Cookie: cookie, key: h.key.public, salt: h.salt}
	}
	return Packet{Kind: Challenge, Nonce: request.Nonce, Cookie: cookie, key: h.release1Key.public}
}

// Gate is what a transport asks of the lobby for one join.
type Gate struct {
	// TryPassword is link.Lobby's, for the client's origin.
	TryPassword func(right func() bool) error
	// Accept takes the connection and gives it an id, or refuses it.
	Accept func() (id uint32, err error)
}

// Admit judges a join whose cookie is good, and returns the reply: an Admit with the
// host's cipher, which is nil for a plain connection, or a Refuse. Each key exchange
// comes after one of the gate's limits, so a flood of joins costs little.
func (h *Host) Admit(join *Packet, gate Gate) (Packet, *Cipher) {
	var secret []byte
	if h.password != "" {
		h.Prepare()
		err := gate.TryPassword(func() bool {
			secret = h.checkProof(join)
			return secret != nil
		})
		if err != nil {
			return join.Refused(err), nil
		}
	}
	id, err := gate.Accept()
	if err != nil {
		return join.Refused(err), nil
	}
	admit := Packet{Kind: Admit, Nonce: join.Nonce}
	le.PutUint32(admit.ID[:], id)
	if secret == nil && join.Kind == Join {
		return admit, nil
	}
	if secret == nil {
		shared, err := h.key.exchange(join.key)
		if err != nil {
			return join.Refused(errBadKey), nil
		}
		secret = joinSecret(shared, nil, join, h.key.public)
	}
	// This key is forgotten at once, so past traffic stays secret if the host's is stolen.
	ephemeral := newKeyPair()
	admit.key = ephemeral.public
	var up, down []byte
	admit.proof, up, down = connectionKeys(must(ephemeral.exchange(join.key)), secret, &admit)
	return admit, NewCipher(down, up)
}

// checkProof returns the secret shared with a client that proves the password, or nil.
func (h *Host) checkProof(join *Packet) []byte {
	key := h.key
	if join.Kind == Join {
		key = h.release1Key
	}
	shared, err := key.exchange(join.key)
	if err != nil {
		return nil
	}
	for _, stretched := range h.stretched[join.Kind] {
		secret := joinSecret(shared, stretched, join, key.public)
		if want := joinProof(secret, join.Cookie); hmac.Equal(want[:], join.proof[:]) {
			return secret
		}
	}
	return nil
}

// Secret returns KeySize bytes that follow from the private key and a purpose alone, and
// reveal nothing of that key.
func (h *Host) Secret(purpose string) []byte {
	return must(hkdf.Key(sha256.New, h.key.private.Bytes(), nil, purpose, KeySize))
}
