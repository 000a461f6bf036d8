package udp

import (
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
)

// stretchRounds makes each offline guess cost about a tenth of a second of a
// core, which is also what a player's first join pays.
const stretchRounds = 300_000

// lock is a host's side of a password. Its key lasts as long as the listener,
// so that a challenge needs no state. The client's proof depends on an exchange
// with that key, which leaves an eavesdropper nothing to test guesses against.
type lock struct {
	key       *ecdh.PrivateKey
	public    publicKey
	stretched []byte
}

func newLock(password string) *lock {
	key, public := newKey()
	return &lock{key: key, public: public, stretched: stretch(password, public)}
}

// check returns the secret shared with a client whose join proves the password.
func (l *lock) check(join *control) (secret []byte, ok bool) {
	shared, err := exchange(l.key, join.key)
	if err != nil {
		return nil, false
	}
	secret = joinSecret(shared, l.stretched, join, l.public)
	want := joinProof(secret, join.cookie)
	return secret, hmac.Equal(want[:], join.proof[:])
}

// vouch signs admit, and returns the host's seal for the connection. The key
// that it adds is forgotten at once, so past traffic outlives a stolen lock.
func vouch(secret []byte, join, admit *control) *seal {
	var key *ecdh.PrivateKey
	key, admit.key = newKey()
	shared := must(exchange(key, join.key)) // check has accepted join.key
	var up, down []byte
	admit.proof, up, down = connectionKeys(shared, secret, admit)
	return newSeal(down, up)
}

// claim is a client's side of a password, for one dial.
type claim struct {
	password string
	key      *ecdh.PrivateKey
	public   publicKey
	secret   []byte
}

func newClaim(password string) *claim {
	key, public := newKey()
	return &claim{password: password, key: key, public: public}
}

// sign adds the proof to join. It is slow the first time that it sees a host.
func (c *claim) sign(join *control, host publicKey) (ok bool) {
	shared, err := exchange(c.key, host)
	if err != nil {
		return false
	}
	join.key = c.public
	c.secret = joinSecret(shared, stretch(c.password, host), join, host)
	join.proof = joinProof(c.secret, join.cookie)
	return true
}

// verify returns the client's seal if admit proves that the host has the password.
func (c *claim) verify(admit *control) (s *seal, ok bool) {
	shared, err := exchange(c.key, admit.key)
	if err != nil {
		return nil, false
	}
	want, up, down := connectionKeys(shared, c.secret, admit)
	return newSeal(up, down), hmac.Equal(want[:], admit.proof[:])
}

func joinSecret(shared, stretched []byte, join *control, host publicKey) []byte {
	info := slices.Concat(le.AppendUint64([]byte("hindsight join"), join.nonce), join.key[:], host[:])
	return must(hkdf.Key(sha256.New, shared, stretched, string(info), 32))
}

// joinProof covers the cookie, so a recorded proof expires with it.
func joinProof(secret []byte, c cookie) proof {
	mac := hmac.New(sha256.New, secret)
	mac.Write(c[:])
	return proof(mac.Sum(nil))
}

// connectionKeys returns the host's proof and the keys towards and from the host.
func connectionKeys(shared, secret []byte, admit *control) (p proof, up, down []byte) {
	info := slices.Concat([]byte("hindsight admit"), admit.id[:], admit.key[:])
	b := must(hkdf.Key(sha256.New, shared, secret, string(info), 96))
	return proof(b[:32]), b[32:64], b[64:]
}

// lastStretch spares resumes, and a process full of bots, from stretching again.
var lastStretch struct {
	sync.Mutex
	password string
	salt     publicKey
	key      []byte
}

func stretch(password string, salt publicKey) []byte {
	last := &lastStretch
	last.Lock()
	defer last.Unlock()
	if last.password != password || last.salt != salt {
		last.password, last.salt = password, salt
		last.key = must(pbkdf2.Key(sha256.New, password, salt[:], stretchRounds, 32))
	}
	return last.key
}

func newKey() (*ecdh.PrivateKey, publicKey) {
	key := must(ecdh.X25519().GenerateKey(rand.Reader))
	return key, publicKey(key.PublicKey().Bytes())
}

// exchange fails for the few public keys that would fix its result.
func exchange(own *ecdh.PrivateKey, far publicKey) ([]byte, error) {
	return own.ECDH(must(ecdh.X25519().NewPublicKey(far[:])))
}

// must is for calls that fail only on sizes and settings, which are constants here.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func random(b []byte) {
	must(rand.Read(b))
}

func randomNonce() uint64 {
	var b [8]byte
	random(b[:])
	return le.Uint64(b[:])
}
