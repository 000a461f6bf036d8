package lobby

import (
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// An address may give a wrong password freeAttempts times at once, then once each attemptEvery.
	freeAttempts = 5
	attemptEvery = 5 * time.Second
	// maxThrottled bounds the table. Past it an arbitrary address is forgotten, since
	// refusing newcomers would let a crowd of guessers lock everyone out.
	maxThrottled = 4096
)

// passwordAttempts throttles wrong passwords. The zero value is ready.
type passwordAttempts struct {
	clearAt map[netip.Prefix]time.Duration // when each address has all its free attempts again
}

// TryPassword implements link.Lobby.
func (l *Lobby) TryPassword(from netip.Addr, right func() bool) error {
	l.lock()
	defer l.mu.Unlock()
	if why := l.attempts.try(from, l.Clock.Now(), right); why != nil {
		l.countRefusal(from, why)
		return why
	}
	return nil
}

// checkPassword checks the password in a hello, unless the transport has checked one.
func (l *Lobby) checkPassword(from link.Origin, given string) *wire.Refusal {
	switch {
	case from.Trusted || l.Password == "":
		return nil
	case given == "":
		return wire.Refuse(wire.CodePassword, "this game needs a password")
	}
	return l.attempts.try(from.Addr, l.Clock.Now(), func() bool {
		a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(l.Password))
		return subtle.ConstantTimeCompare(a[:], b[:]) == 1
	})
}

func (p *passwordAttempts) try(from netip.Addr, now time.Duration, right func() bool) *wire.Refusal {
	key := addressPrefix(from)
	debt := max(p.clearAt[key]-now, 0)
	if debt > (freeAttempts-1)*attemptEvery {
		return wire.Refuse(wire.CodeBusy, "too many wrong passwords; wait %v and try again", attemptEvery)
	}
	if right() {
		return nil
	}
	p.makeRoom(now)
	p.clearAt[key] = now + debt + attemptEvery
	return wire.Refuse(wire.CodePassword, "wrong password")
}

func (p *passwordAttempts) makeRoom(now time.Duration) {
	if p.clearAt == nil {
		p.clearAt = map[netip.Prefix]time.Duration{}
	}
	if len(p.clearAt) >= maxThrottled {
		maps.DeleteFunc(p.clearAt, func(_ netip.Prefix, at time.Duration) bool { return at <= now })
	}
	for key := range p.clearAt {
		if len(p.clearAt) < maxThrottled {
			break
		}
		delete(p.clearAt, key)
	}
}
