package broker

import (
	"context"
	"crypto/hmac"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// answerWithin is how long a host has to answer a request before another is asked.
	answerWithin = 1500 * time.Millisecond
	// maxProposals bounds the hosts that are asked for one player or room.
	maxProposals = 16
	// returnWithin is how long a player who resumes waits for a host that is not registered.
	// A host whose hub has died registers again within 2 s.
	returnWithin = 2500 * time.Millisecond
	// reportWithin is how long a new room or a freed seat may take to be known at every hub:
	// 500 ms until its host reports, 100 ms until that hub announces it, and the way between.
	reportWithin = time.Second
	// pollEvery paces the wait for a host.
	pollEvery = 100 * time.Millisecond
)

var (
	errNoPool = wire.Refuse(signal.CodeUnknown, "this hub has no pool of hosts: join by an invitation that ends in a code")
	errSilent = wire.Refuse(wire.CodeBusy, "the host does not answer; try again in a moment")
)

// checkPoolProof returns the reason if a host may not join the pool.
func (b *Broker) checkPoolProof(proof, challenge []byte, code invite.Code) *wire.Refusal {
	switch {
	case b.config.PoolKey == "":
		return wire.Refuse(signal.CodePoolKey, "the hub has no pool, since it was given no pool key")
	case !hmac.Equal(proof, signal.PoolProof(b.config.PoolKey, challenge, code)):
		return wire.Refuse(signal.CodePoolKey, "the pool key is not the hub's")
	}
	return nil
}

// members yields the hosts of the pool.
func (b *Broker) members(yield func(*pool.Member) bool) {
	for host := range b.config.Directory.All {
		if m := host.Member(); m != nil && !yield(m) {
			return
		}
	}
}

// place introduces a player to a host of the pool: its own, unless that has gone.
func (b *Broker) place(ctx context.Context, c client) *wire.Refusal {
	if b.config.PoolKey == "" {
		return errNoPool
	}
	wish := pool.ParseWish(c.query)
	var session Session
	var tried []invite.Code
	if wish.Host != "" {
		var why *wire.Refusal
		if session, why = b.resume(ctx, c, wish); why != nil {
			return why
		}
		wish, tried = wish.Anew(), append(tried, wish.Host)
	}
	if session == nil {
		var why *wire.Refusal
		if session, why = b.seat(ctx, c, wish, tried); why != nil {
			return why
		}
		b.Placements.Add(1)
	}
	defer session.Close()
	defer session.Send(signal.Message{Bye: errPlayerLeft}) // frees the seat of one who never made an offer
	return c.pass(ctx, session)
}

var errPlayerLeft = wire.Refuse(wire.CodeQuit, "the player has left the hub")

// resume returns a session with the player's host, or neither a session nor a refusal if that
// has gone. A host that is only silent may still hold the seat, so its player gets no other.
func (b *Broker) resume(ctx context.Context, c client, wish pool.Wish) (Session, *wire.Refusal) {
	last := errSilent
	for deadline := time.Now().Add(returnWithin); time.Now().Before(deadline) && ctx.Err() == nil; sleep(ctx, pollEvery) {
		session, why := b.propose(ctx, c, wish.Host, wish.Resume())
		if why == nil {
			return session, nil
		}
		last = why
	}
	wait, known := b.config.Directory.Departed().Of(wish.Host)
	// A hub that has just started has not heard from all hosts yet.
	if last.Code == wire.CodeBusy || wait > 0 || !known && time.Since(b.started) < silenceLimit {
		return nil, errSilent
	}
	return nil, nil
}

// awaitsHostFor reports whether a host that is missing might have what a player wishes.
func (b *Broker) awaitsHostFor(wish pool.Wish) bool {
	for m := range b.config.Directory.Departed().Missing {
		if m.MayServe(wish) {
			return true
		}
	}
	return false
}

// seat asks one host after another for a seat. A name that no room has counts as a guess.
func (b *Broker) seat(ctx context.Context, c client, wish pool.Wish, tried []invite.Code) (Session, *wire.Refusal) {
	guessed := wish.Room != ""
	if guessed && !b.guesses.Take(c.origin.Addr) {
		return nil, errGuesses
	}
	waited, silent, gone := false, false, len(tried)
	for asked := 0; asked < maxProposals && ctx.Err() == nil; asked++ {
		proposal, why := b.placer.Place(time.Now(), wish, tried)
		if guessed && why == nil {
			guessed = false
			b.guesses.Refund(c.origin.Addr)
		}
		switch {
		case why != nil && !waited:
			// The room may just have opened, or a seat have come free.
			waited, tried = sleep(ctx, reportWithin), tried[:gone]
			continue
		case why != nil && (silent || b.awaitsHostFor(wish)):
			return nil, errSilent
		case why != nil:
			return nil, why
		}
		session, why := b.propose(ctx, c, proposal.Member.Code, proposal.Request)
		if why == nil {
			return session, nil
		}
		b.Retries.Add(1)
		b.placer.Skip(time.Now(), proposal.Member)
		tried, silent = append(tried, proposal.Member.Code), silent || why.Code == wire.CodeBusy
	}
	return nil, errBusy
}

// propose asks a host of the pool to take a player, and if it does, tells the player.
func (b *Broker) propose(ctx context.Context, c client, code invite.Code, request signal.Request) (Session, *wire.Refusal) {
	host := b.config.Directory.Find(ctx, code)
	if host == nil || host.Member() == nil {
		return nil, errHostLeft
	}
	toPlayer, toHost, ok := b.starts(c, host)
	if !ok {
		return nil, errBusy
	}
	toPlayer.Host, toHost.Request = code, &request
	// All that a host can say between its grant and the player's offer is that it has gone.
	// Until the player has been told of the host, that makes the hub ask another.
	var mu sync.Mutex
	var told, gone bool
	session, _, why := ask(ctx, host, toHost, func(m signal.Message) {
		mu.Lock()
		defer mu.Unlock()
		if gone = !told; told {
			c.forward(m)
		}
	})
	if why != nil {
		return nil, why
	}
	mu.Lock()
	if told = !gone; told {
		c.Send(signal.Message{Start: &toPlayer})
	}
	mu.Unlock()
	if !told {
		session.Close()
		return nil, errHostLeft
	}
	b.Sessions.Add(1)
	return session, nil
}

// ask opens a session with a request, and waits for the answer. What follows a grant goes
// to forward. Without a grant the session is closed.
func ask(ctx context.Context, host Host, start signal.Start, forward func(signal.Message)) (Session, signal.Grant, *wire.Refusal) {
	answers := make(chan signal.Message, 1)
	var answered, abandoned atomic.Bool
	session := host.Open(start, func(m signal.Message) {
		if !answered.Swap(true) {
			answers <- m
		} else if !abandoned.Load() {
			forward(m)
		}
	})
	why := errSilent
	select {
	case m := <-answers:
		if m.Grant != nil {
			return session, *m.Grant, nil
		}
		if m.Bye != nil {
			why = m.Bye
		}
	case <-time.After(answerWithin):
	case <-ctx.Done():
	}
	abandoned.Store(true)
	session.Send(signal.Message{Bye: errPlayerLeft})
	session.Close()
	return nil, signal.Grant{}, why
}

// sleep reports false if ctx has ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
