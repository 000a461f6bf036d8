package host

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// An address may guess wrongly freeGuesses times at once, then once each guessCost.
	freeGuesses = 5
	guessCost   = 5 * time.Second
	// maxGuessers bounds the table. Past it an arbitrary address is forgiven, since
	// refusing newcomers would let a crowd of guessers lock everyone out.
	maxGuessers = 4096
)

// guesses throttles wrong passwords. The zero value is ready.
type guesses struct {
	mu       sync.Mutex
	forgiven map[netip.Prefix]time.Duration // when each address has paid for its guesses
}

func (g *guesses) try(from netip.Addr, now time.Duration, right func() bool) *wire.Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := household(from)
	debt := max(g.forgiven[key]-now, 0)
	if debt > (freeGuesses-1)*guessCost {
		return refusal(wire.CodeBusy, "too many wrong passwords; wait %v and try again", guessCost)
	}
	if right() {
		return nil
	}
	g.makeRoom(now)
	g.forgiven[key] = now + debt + guessCost
	return refusal(wire.CodePassword, "wrong password")
}

func (g *guesses) makeRoom(now time.Duration) {
	if g.forgiven == nil {
		g.forgiven = map[netip.Prefix]time.Duration{}
	}
	if len(g.forgiven) >= maxGuessers {
		maps.DeleteFunc(g.forgiven, func(_ netip.Prefix, at time.Duration) bool { return at <= now })
	}
	for key := range g.forgiven {
		if len(g.forgiven) < maxGuessers {
			break
		}
		delete(g.forgiven, key)
	}
}

// household is what counts as one address: an IPv6 user has a whole /64.
func household(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64))
	return prefix
}
