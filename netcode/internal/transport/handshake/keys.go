package handshake

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

const (
	// rounds of PBKDF2 are OWASP's figure for SHA-256. An offline guess pays for them,
	// and so does a player's first join.
	rounds = 600_000

	// KeySize is the length of every key, in bytes.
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

// lastStretch spares reconnections, and a process full of bots, from stretching again.
var lastStretch struct {
	sync.Mutex
	password string
	salt     salt
	key      []byte
}

// presharedKey stretches a password. Without one the key is all zeros.
func presharedKey(password string, s salt) []byte {
	if password == "" {
		return make([]byte, KeySize)
	}
	password = NormalizePassword(password)
	last := &lastStretch
	last.Lock()
	defer last.Unlock()
	if last.password != password || last.salt != s {
		last.password, last.salt, last.key = password, s, stretch(password, s)
	}
	return last.key
}

func stretchInGo(password string, s salt) []byte {
	return must(pbkdf2.Key(sha256.New, password, s[:], rounds, KeySize))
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
