package broker

import (
	"cmp"
	"context"
	"strings"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// The hub passes on so many messages of each end of a session, and candidates up to this long.
const (
	maxPeerMessages   = 32
	maxCandidateBytes = 256
)

var (
	errBusy    = wire.Refuse(wire.CodeBusy, "the hub is busy; try again in a moment")
	errGuesses = wire.Refuse(signal.CodeGuesses, "the hub has had too many unknown codes from your address; wait a moment, and check the code")
)

// servePlayer introduces a player to the host whose code it names.
func (b *Broker) servePlayer(c client) *wire.Refusal {
	if !b.joining.Take(c.origin.Addr) {
		return errBusy
	}
	defer b.joining.Release(c.origin.Addr)
	ctx, cancel := context.WithTimeout(b.ctx, signal.SessionLifetime)
	defer cancel()
	if strings.EqualFold(c.query.Get("code"), string(invite.Play)) {
		return b.place(ctx, c)
	}
	host, why := b.find(ctx, c)
	if why != nil {
		return why
	}
	return b.introduce(ctx, c, host)
}

// find counts each unknown code as a guess. An address that has guessed too often is
// refused even a right code, since it could otherwise go on guessing.
func (b *Broker) find(ctx context.Context, c client) (Host, *wire.Refusal) {
	code, err := invite.ParseCode(c.query.Get("code"))
	if err != nil {
		return nil, wire.Refuse(signal.CodeUnknown, "%v", err)
	}
	if !b.guesses.Take(c.origin.Addr) {
		return nil, errGuesses
	}
	host := b.config.Directory.Find(ctx, code)
	if host == nil {
		return nil, wire.Refuse(signal.CodeUnknown, "the hub knows no game with the code %s: its host has left or was restarted, so ask for a new invitation", code)
	}
	b.guesses.Refund(c.origin.Addr)
	return host, nil
}

// introduce passes messages between a player and a host until the player hangs up.
func (b *Broker) introduce(ctx context.Context, c client, host Host) *wire.Refusal {
	toPlayer, toHost, ok := b.starts(c, host)
	if !ok {
		return errBusy
	}
	b.Sessions.Add(1)
	c.Send(signal.Message{Start: &toPlayer})
	session := host.Open(toHost, c.forward)
	defer session.Close()
	return c.pass(ctx, session)
}

// starts returns the first messages of a session, or false if the relay has too many. Both
// ends use the relay of the player's hub, so the host of another hub must be told where that is.
func (b *Broker) starts(c client, host Host) (toPlayer, toHost signal.Start, ok bool) {
	toPlayer.Relay, toHost.Relay, ok = b.config.Relay.Tickets(host.Addr())
	toPlayer.Relay.Port, toHost.Player = c.relayPort, c.origin.Addr.String()
	switch at := b.config.Advertised; {
	case at.Host != "":
		port := cmp.Or(at.Port, uint16(b.Port.Load()))
		toPlayer.Relay.Host, toPlayer.Relay.Port, toHost.Relay.Host, toHost.Relay.Port = at.Host, port, at.Host, port
	case host.Remote() && c.local.IsValid():
		toHost.Relay.Host, toHost.Relay.Port = c.local.String(), uint16(b.Port.Load())
	}
	return toPlayer, toHost, ok
}

// forward gives a player a message of its host.
func (c client) forward(m signal.Message) {
	if c.Send(m); m.Bye != nil {
		c.Close()
	}
}

// fitsExchange reports whether an end's i-th message is one description, or after that a short
// candidate. With these bounds neither end can fill the other's connection, or the hub's memory.
func fitsExchange(m signal.Message, i int) bool {
	return (m.Description != nil) == (i == 0) && len(m.Candidate)+len(m.Problem) <= maxCandidateBytes
}

// pass gives a host the messages of a player, until that hangs up.
func (c client) pass(ctx context.Context, session Session) *wire.Refusal {
	for i := range maxPeerMessages {
		m, err := c.Receive(ctx)
		if err != nil {
			return nil //nolint:nilerr // a player who hangs up is not refused
		}
		if !fitsExchange(m, i) {
			return wire.Refuse(wire.CodeProtocol, "a player sends one description, and then only candidates")
		}
		session.Send(m.ForPeer())
	}
	<-ctx.Done() // a machine with many interfaces has more candidates than it needs
	return nil
}
