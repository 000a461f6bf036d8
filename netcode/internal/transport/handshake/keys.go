package handshake

import (
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

const (
	// rounds of PBKDF2 are OWASP's figure for SHA-256. An offline guess pays for them,
	// and so does a player's first join.
	rounds = 600_000
	// release1Rounds are those of a handshake with release 1 at either end.
	release1Rounds = 300_000

	// KeySize is the length of a host's private key, in bytes.
	KeySize = 32
)

// String returns the form in which a key is published and pinned.
func (k PublicKey) String() string { return base64.RawURLEncoding.EncodeToString(k[:]) }

// ParsePublicKey undoes String. The empty text is the zero key.
func ParsePublicKey(text string) (PublicKey, error) {
	if text == "" {
		return PublicKey{}, nil
	}
	b, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(b) != len(PublicKey{}) || PublicKey(b) == (PublicKey{}) {
		return PublicKey{}, errors.New("a host's public key is 43 letters, digits, - and _")
	}
	return PublicKey(b), nil
}

// NormalizePassword gives one form to the ways in which keyboards encode the same
// letters, such as é as one code point or two.
func NormalizePassword(password string) string { return norm.NFC.String(password) }

// joinSecret is what a client and the holder of the host's key share if both know the
// password. It rests on a key exchange, so an eavesdropper cannot test guesses at it.
func joinSecret(shared, stretched []byte, join *Packet, host PublicKey) []byte {
	label := "hindsight join"
	if join.Kind == KeyedJoin {
		label = "hindsight keyed join"
	}
	info := slices.Concat(le.AppendUint64([]byte(label), join.Nonce), join.key[:], host[:])
	return must(hkdf.Key(sha256.New, shared, stretched, string(info), 32))
}

// joinProof covers the cookie, so a recorded proof expires with it.
func joinProof(secret []byte, c Cookie) proof {
	mac := hmac.New(sha256.New, secret)
	mac.Write(c[:])
	return proof(mac.Sum(nil))
}

// connectionKeys returns the host's proof and the keys towards and from the host.
func connectionKeys(shared, secret []byte, admit *Packet) (p proof, up, down []byte) {
	info := slices.Concat([]byte("hindsight admit"), admit.ID[:], admit.key[:])
	b := must(hkdf.Key(sha256.New, shared, secret, string(info), 96))
	return proof(b[:32]), b[32:64], b[64:]
}

// stretching is the input of PBKDF2.
type stretching struct {
	password string
	salt     salt
	rounds   int
}

func (s stretching) key() []byte {
	return must(pbkdf2.Key(sha256.New, s.password, s.salt[:], s.rounds, 32))
}

// lastStretch spares reconnections, and a process full of bots, from stretching again.
var lastStretch struct {
	sync.Mutex
	of  stretching
	key []byte
}

func (s stretching) cachedKey() []byte {
	lastStretch.Lock()
	defer lastStretch.Unlock()
	if lastStretch.of != s {
		lastStretch.of, lastStretch.key = s, s.key()
	}
	return lastStretch.key
}

type keyPair struct {
	private *ecdh.PrivateKey
	public  PublicKey
}

func pairOf(private *ecdh.PrivateKey) keyPair {
	return keyPair{private, PublicKey(private.PublicKey().Bytes())}
}

func newKeyPair() keyPair { return pairOf(must(ecdh.X25519().GenerateKey(rand.Reader))) }

// exchange fails for the few public keys that would fix its result.
func (k keyPair) exchange(far PublicKey) ([]byte, error) {
	return k.private.ECDH(must(ecdh.X25519().NewPublicKey(far[:])))
}

// must is for calls that fail only on sizes and settings, which are constants here.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// NewCookie returns a random cookie, for a host that can remember it.
func NewCookie() (c Cookie) {
	must(rand.Read(c[:]))
	return c
}

// Random returns a number that nobody can guess.
func Random() uint64 {
	var b [8]byte
	must(rand.Read(b[:]))
	return le.Uint64(b[:])
}
