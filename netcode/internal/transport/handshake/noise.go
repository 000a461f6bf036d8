package handshake

import (
	"slices"

	"github.com/flynn/noise"

	"example.com/hindsight/netcode/internal/wire"
)

// A join and its admit are the two messages of Noise_NKpsk0_25519_AESGCM_SHA256
// (https://noiseprotocol.org/noise.html):
//
//	<- s            in the challenge, where a client can compare it with its pin
//	...
//	-> psk, e, es   the join
//	<- e, ee        the admit
//
// The psk is the stretched password, or zeros. The join's tag also rests on es, so an
// eavesdropper cannot test guesses at it. ee keeps past traffic secret if the host's key
// or the password is stolen.
var suite = noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256)

const (
	tagSize   = 16
	idSize    = 4
	joinSize  = KeySize + tagSize
	admitSize = KeySize + idSize + tagSize // its payload is the connection's id
)

// newState starts one end's handshake. The prologue ties it to one challenge, so a recorded
// join expires with its cookie.
func newState(end noise.Config, psk []byte, nonce uint64, cookie Cookie, s salt) *noise.HandshakeState {
	end.CipherSuite, end.Pattern, end.PresharedKey = suite, noise.HandshakeNK, psk
	end.Prologue = slices.Concat(le.AppendUint64(le.AppendUint16([]byte(magic), wire.Version), nonce), cookie[:], s[:])
	return must(noise.NewHandshakeState(end))
}
