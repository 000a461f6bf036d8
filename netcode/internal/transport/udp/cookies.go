package udp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"hash"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
)

const (
	// generationLength makes a cookie good for 5 to 10 s: ample for a lossy handshake.
	generationLength = 5 * time.Second
	// maxKeptReplies bounds a generation's memory. Reaching it ends the generation
	// early, which shortens the life of cookies and keeps nobody out.
	maxKeptReplies = 4096
)

// attempt identifies one dial.
type attempt struct {
	from  netip.AddrPort
	nonce uint64
}

// cookieJar checks that a client can receive at the address that it claims,
// keeping nothing until it has. It then remembers the reply to each join for as
// long as the join's cookie is good, so a repeat is neither a second guess nor
// a second connection.
type cookieJar struct {
	current, previous generation
	ends              time.Duration // of the current generation
}

type generation struct {
	mac     hash.Hash // keyed at random; nil before the first
	replies map[attempt][]byte
}

// age ends the generations that are over. It comes before each use of the jar.
func (j *cookieJar) age(now time.Duration) {
	if now < j.ends && len(j.current.replies) < maxKeptReplies {
		return
	}
	j.previous, j.ends = j.current, min(now, j.ends)+generationLength
	if now >= j.ends {
		j.previous, j.ends = generation{}, now+generationLength
	}
	var key [32]byte
	_, _ = rand.Read(key[:]) // it never fails
	j.current = generation{mac: hmac.New(sha256.New, key[:]), replies: map[attempt][]byte{}}
}

func (j *cookieJar) issue(a attempt) handshake.Cookie { return j.current.issue(a) }

func (j *cookieJar) valid(a attempt, c handshake.Cookie) bool {
	return j.current.issued(a, c) || j.previous.issued(a, c)
}

// reply returns the reply to a's join, asking judge only the first time.
func (j *cookieJar) reply(a attempt, judge func() []byte) []byte {
	reply := j.current.replies[a]
	if reply == nil {
		reply = j.previous.replies[a]
	}
	if reply == nil {
		reply = judge()
	}
	j.current.replies[a] = reply
	return reply
}

func (e generation) issue(a attempt) handshake.Cookie {
	ip := a.from.Addr().As16()
	b := append(make([]byte, 0, sha256.Size), ip[:]...)
	b = le.AppendUint64(le.AppendUint16(b, a.from.Port()), a.nonce)
	e.mac.Reset()
	e.mac.Write(b)
	return handshake.Cookie(e.mac.Sum(b[:0]))
}

func (e generation) issued(a attempt, c handshake.Cookie) bool {
	if e.mac == nil {
		return false
	}
	want := e.issue(a)
	return hmac.Equal(want[:], c[:])
}
