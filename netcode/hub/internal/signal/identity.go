package signal

import (
	"bytes"
	"crypto/ed25519"
	"slices"

	"example.com/hindsight/netcode/internal/transport/invite"
)

// Purpose keeps a signature that was made for one use from serving another.
type Purpose string

// What a host signs.
const (
	ForRegistration Purpose = "hindsight hub registration\x00"
	ForHostKey      Purpose = "hindsight hub host key\x00"
	ForHeir         Purpose = "hindsight hub heir\x00"
)

// Signed is a value with the signature of the key behind a code.
type Signed struct {
	Value     []byte `json:"value"`
	Key       []byte `json:"key"`
	Signature []byte `json:"signature"`
}

// Sign signs value for a purpose.
func Sign(key ed25519.PrivateKey, purpose Purpose, value []byte) *Signed {
	return &Signed{value, key.Public().(ed25519.PublicKey), ed25519.Sign(key, slices.Concat([]byte(purpose), value))}
}

// Signer returns the code of whoever signed, or "" if s is nil or its signature is bad.
func (s *Signed) Signer(purpose Purpose) invite.Code {
	if s == nil || len(s.Key) != ed25519.PublicKeySize || !ed25519.Verify(s.Key, slices.Concat([]byte(purpose), s.Value), s.Signature) {
		return ""
	}
	return invite.CodeOf(s.Key)
}

// Deeds lead from the key behind a code to that of the host which has inherited it. Each is the next
// key, signed by the one before.
type Deeds []*Signed

// Code returns the one that the deeds pass on to whoever has signed last, or "" if they do not. With no
// deeds it is the signer's own.
func (d Deeds) Code(last *Signed, purpose Purpose) invite.Code {
	code := last.Signer(purpose)
	for _, deed := range slices.Backward(d) {
		if code == "" || deed == nil || !bytes.Equal(deed.Value, last.Key) {
			return ""
		}
		code, last = deed.Signer(ForHeir), deed
	}
	return code
}
