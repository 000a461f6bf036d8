package udp

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"net/netip"
	"time"
)

const (
	// eraLength makes a cookie good for 5 to 10 s: ample for a lossy handshake.
	eraLength = 5 * time.Second
	// maxVerdicts bounds an era's memory. Reaching it ends the era early, which
	// shortens the life of cookies and keeps nobody out.
	maxVerdicts = 4096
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
	current, previous era
	ends              time.Duration // of the current era
}

type era struct {
	mac      hash.Hash // keyed at random; nil before the first
	verdicts map[attempt][]byte
}

// age ends the eras that are over. It comes before each use of the jar.
func (j *cookieJar) age(now time.Duration) {
	if now < j.ends && len(j.current.verdicts) < maxVerdicts {
		return
	}
	j.previous, j.ends = j.current, min(now, j.ends)+eraLength
	if now >= j.ends {
		j.previous, j.ends = era{}, now+eraLength
	}
	var key [32]byte
	random(key[:])
	j.current = era{mac: hmac.New(sha256.New, key[:]), verdicts: map[attempt][]byte{}}
}

func (j *cookieJar) bake(a attempt) cookie { return j.current.bake(a) }

func (j *cookieJar) good(a attempt, c cookie) bool {
	return j.current.baked(a, c) || j.previous.baked(a, c)
}

// verdict returns the reply to a's join, asking judge only the first time.
func (j *cookieJar) verdict(a attempt, judge func() []byte) []byte {
	reply := j.current.verdicts[a]
	if reply == nil {
		reply = j.previous.verdicts[a]
	}
	if reply == nil {
		reply = judge()
	}
	j.current.verdicts[a] = reply
	return reply
}

func (e era) bake(a attempt) cookie {
	ip := a.from.Addr().As16()
	b := append(make([]byte, 0, sha256.Size), ip[:]...)
	b = le.AppendUint64(le.AppendUint16(b, a.from.Port()), a.nonce)
	e.mac.Reset()
	e.mac.Write(b)
	return cookie(e.mac.Sum(b[:0]))
}

func (e era) baked(a attempt, c cookie) bool {
	if e.mac == nil {
		return false
	}
	want := e.bake(a)
	return hmac.Equal(want[:], c[:])
}
