package lobby

import (
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// An address may give a wrong password freeAttempts times at once, then once each attemptEvery.
	freeAttempts = 5
	attemptEvery = 5 * time.Second
	// All behind one proxy share these too, or else a forged X-Forwarded-For would buy more
	// attempts. One address cannot use them up.
	freeProxyAttempts = 2 * freeAttempts
	proxyAttemptEvery = time.Second
	// maxThrottled bounds the table. Past it an arbitrary address is forgotten, since
	// refusing newcomers would let a crowd of guessers lock everyone out.
	maxThrottled = 4096
)

// passwordAttempts throttles wrong passwords. The zero value is ready.
type passwordAttempts struct{ byAddress, byProxy debts }

// debts holds when each address has all its free attempts again.
type debts map[netip.Prefix]time.Duration

// TryPassword implements link.Lobby.
func (l *Lobby) TryPassword(from link.Origin, right func() bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if why := l.attempts.try(from, l.Clock.Now(), right); why != nil {
		l.countRefusal(from.Addr, why)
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
	return l.attempts.try(from, l.Clock.Now(), func() bool {
		a := sha256.Sum256([]byte(handshake.NormalizePassword(given)))
		b := sha256.Sum256([]byte(handshake.NormalizePassword(l.Password)))
		return subtle.ConstantTimeCompare(a[:], b[:]) == 1
	})
}

func (p *passwordAttempts) try(from link.Origin, now time.Duration, right func() bool) *wire.Refusal {
	if p.byAddress.of(from.Addr, now) > (freeAttempts-1)*attemptEvery || p.byProxy.of(from.Proxy, now) > (freeProxyAttempts-1)*proxyAttemptEvery {
		return wire.Refuse(wire.CodeBusy, "too many wrong passwords; wait %v and try again", attemptEvery)
	}
	if right() {
		return nil
	}
	p.byAddress.add(from.Addr, now, attemptEvery)
	if from.Proxy.IsValid() {
		p.byProxy.add(from.Proxy, now, proxyAttemptEvery)
	}
	return wire.Refuse(wire.CodePassword, "wrong password")
}

func (d *debts) of(addr netip.Addr, now time.Duration) time.Duration {
	return max((*d)[link.PrefixOf(addr)]-now, 0)
}

func (d *debts) add(addr netip.Addr, now, more time.Duration) {
	clearAt := now + d.of(addr, now) + more
	if *d == nil {
		*d = debts{}
	}
	if len(*d) >= maxThrottled {
		maps.DeleteFunc(*d, func(_ netip.Prefix, at time.Duration) bool { return at <= now })
	}
	for key := range *d {
		if len(*d) < maxThrottled {
			break
		}
		delete(*d, key)
	}
	(*d)[link.PrefixOf(addr)] = clearAt
}
