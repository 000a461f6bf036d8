package pool

import (
	"bytes"
	"errors"
	"sync"

	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// maxMoves is how many hosts in a row may turn a player away before it is told.
const maxMoves = 4

// Player is a client's side of the pool. It remembers the host, so that a resume goes back
// there, and asks for another when that one turns the player away.
// assets/web/net/link/pool.js does the same. It is safe for concurrent use.
type Player struct {
	mu      sync.Mutex
	wish    Wish
	moves   int // since the last snapshot
	retried bool
	played  bool // it has had a seat
}

// NewPlayer returns a player who has no host yet.
func NewPlayer(wish invite.Wish) *Player { return &Player{wish: Wish{Wish: wish}} }

// Wish is what to ask of the hub for the next link.
func (p *Player) Wish() Wish {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.wish
}

// Placed notes the host that the hub has named.
func (p *Player) Placed(host invite.Code) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wish.Host = host
}

// moveOn reports whether another host may do better than the one that has refused.
func (p *Player) moveOn(why *wire.Refusal) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch why.Code {
	case wire.CodeDraining, wire.CodeShutdown:
	case wire.CodeFull, wire.CodeLocked:
		if p.wish.Room != "" {
			return false
		}
	default:
		return false
	}
	next := p.wish.Anew()
	if p.moves++; next.Room != "" || p.moves > maxMoves {
		return false
	}
	p.wish = next
	return true
}

// retry allows one more attempt after the first that has failed at a host, which may have
// gone while the path was being found.
func (p *Player) retry() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	first := p.wish.Host != "" && !p.retried
	p.retried = p.retried || first
	if first && !p.played {
		p.wish.Host = "" // there is no seat to wait for
	}
	return first
}

// Watch returns a receiver that turns such a refusal into link.ErrRedial.
func (p *Player) Watch(r link.Receiver) link.Receiver { return &watcher{Receiver: r, player: p} }

type watcher struct {
	link.Receiver
	player *Player
	played sync.Once
	closed sync.Once
}

func (w *watcher) Datagram(b []byte) {
	w.played.Do(func() {
		w.player.mu.Lock()
		defer w.player.mu.Unlock()
		w.player.moves, w.player.played = 0, true
	})
	w.Receiver.Datagram(b)
}

func (w *watcher) Message(b []byte) {
	if bytes.Contains(b, []byte(`"bye"`)) { // most messages need not be parsed twice
		if m, err := wire.ParseMessage(b); err == nil && m.Bye != nil && w.player.moveOn(m.Bye) {
			w.Closed(link.ErrRedial)
			return
		}
	}
	w.Receiver.Message(b)
}

func (w *watcher) Closed(err error) {
	w.closed.Do(func() {
		// A host that has closed refuses in the handshake, before any message.
		why, refused := errors.AsType[*wire.Refusal](err)
		if refused && why.Code == wire.CodeShutdown && w.player.moveOn(why) || !refused && w.player.retry() {
			err = link.ErrRedial
		}
		w.Receiver.Closed(err)
	})
}
