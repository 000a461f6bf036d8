package traverse

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// hubWithin is how long a hub has to take a connection.
	hubWithin = 4 * time.Second
	// pathWithin is how long the host then has to answer, and ICE to connect. A relay by
	// TCP takes a second and 14 round trips. With hubWithin it stays under invite.JoinWithin.
	pathWithin = 7 * time.Second
	// lastChance is how long a direct path still has once it is known that no relay will come.
	lastChance = 1500 * time.Millisecond
)

var errImpostor = wire.Refuse(handshake.CodeHostKey, "the host that answered could not prove that the code is its own")

// dialer returns the dialer of an invitation. Each link finds a path of its own, and is
// sealed to the key behind the code.
func dialer(invitation invite.Invitation, wish invite.Wish, config udp.Config) link.Dialer {
	var player *pool.Player
	if invitation.Code == invite.Play {
		player = pool.NewPlayer(wish)
	}
	return func(r link.Receiver) link.Link {
		if player != nil {
			r = player.Watch(r)
		}
		var found atomic.Pointer[path]
		dial := udp.DialOver(func(ctx context.Context) (net.Conn, handshake.PublicKey, error) {
			j := &join{invitation: invitation, pool: player}
			if err := j.run(ctx); err != nil {
				return nil, handshake.PublicKey{}, err
			}
			found.Store(j.path)
			return j.path, j.hostKey, nil
		}, config)
		return link.WithRoute(dial, func() link.Route {
			if p := found.Load(); p != nil {
				return link.Route{Transport: link.UDP, Relayed: p.socket.relayed.Load()}
			}
			return link.Route{}
		})(r)
	}
}

// join is one attempt of a player to reach a host.
type join struct {
	invitation invite.Invitation
	pool       *pool.Player // nil unless the invitation is to the pool
	hub        *signal.Conn
	path       *path
	hostKey    handshake.PublicKey

	mu          sync.Mutex
	own, theirs problems
}

// run returns once the path works. Only an impostor is a *wire.Refusal, which would be
// final: a player who has a seat must outlast a restart of the hub.
func (j *join) run(ctx context.Context) (err error) {
	dialing, cancel := context.WithTimeout(ctx, hubWithin)
	defer cancel()
	if j.hub, err = signal.Dial(dialing, j.invitation.Hub, signal.RouteJoin, j.query()); err != nil {
		return err
	}
	defer j.hub.Close()
	ctx, cancel = context.WithTimeout(ctx, pathWithin)
	defer cancel()

	m, err := j.await(ctx, "the hub", func(m signal.Message) bool { return m.Start != nil })
	if err != nil {
		return err
	}
	j.placed(m.Start)
	s, err := openSocket(ctx, j.invitation.Hub, m.Start.Relay)
	if err != nil {
		return err
	}
	var offer *signal.Description
	if j.path, offer, err = newPath(s); err != nil {
		return err
	}
	if err = j.connect(ctx, offer); err != nil {
		_ = j.path.Close()
	}
	return err
}

// await returns the first message that is wanted, which comes from whom.
func (j *join) await(ctx context.Context, whom string, wanted func(signal.Message) bool) (signal.Message, error) {
	for {
		m, err := j.hub.Receive(ctx)
		switch refusal, refused := errors.AsType[*wire.Refusal](err); {
		case refused:
			return m, j.hubRefusal(refusal)
		case ctx.Err() != nil:
			return m, fmt.Errorf("%s does not answer", whom)
		case err != nil:
			return m, errors.New("the hub hung up")
		case wanted(m):
			return m, nil
		}
	}
}

func (j *join) connect(ctx context.Context, offer *signal.Description) error {
	j.hub.Send(signal.Message{Description: offer})
	m, err := j.await(ctx, "the hub knows the code, but its host", func(m signal.Message) bool { return m.Description != nil })
	if err != nil {
		return err
	}
	answer := m.Description
	if answer.Deeds.Code(answer.HostKey, signal.ForHostKey) != j.invitation.Code || len(answer.HostKey.Value) != len(j.hostKey) {
		return errImpostor
	}
	if j.hostKey = handshake.PublicKey(answer.HostKey.Value); j.hostKey == (handshake.PublicKey{}) {
		return errImpostor // the zero key would pin nothing
	}

	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	note := func(whose *problems, problem signal.Problem) {
		j.mu.Lock()
		defer j.mu.Unlock()
		if whose.add(problem) {
			time.AfterFunc(lastChance, giveUp)
		}
	}
	go j.path.socket.gather(ctx, func(m signal.Message) {
		note(&j.own, m.Problem)
		j.hub.Send(m)
	})
	go func() {
		// The candidates that have come may be enough, so the hub's end is no failure.
		for m, err := j.hub.Receive(ctx); err == nil; m, err = j.hub.Receive(ctx) {
			note(&j.theirs, m.Problem)
			j.path.addCandidate(m.Candidate)
		}
	}()
	conn, err := j.path.agent.Dial(ctx, answer.Ufrag, answer.Password)
	if err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		return explain(j.own, j.theirs, j.path.socket.hubName)
	}
	j.path.Conn = conn
	return nil
}

// problems are those that one end has met.
type problems struct{ noUDP, relayFull, relayUnreachable bool }

// add reports whether the problem is new and rules out the relay.
func (p *problems) add(problem signal.Problem) (noRelay bool) {
	before := *p
	p.noUDP = p.noUDP || problem == signal.NoUDP
	p.relayFull = p.relayFull || problem == signal.RelayFull
	p.relayUnreachable = p.relayUnreachable || problem == signal.RelayUnreachable
	return *p != before && problem != signal.NoUDP
}

// explain says what was tried, when no path was found. assets/web/net/link/invitation.js
// has the same words.
func explain(player, host problems, relay string) error {
	direct := "no direct path leads through the two routers"
	switch {
	case player.noUDP && host.noUDP:
		direct = "UDP is blocked at both ends, or at the hub"
	case player.noUDP:
		direct = "UDP is blocked on your network"
	case host.noUDP:
		direct = "UDP is blocked on the host's network"
	}
	relayed := "the hub's relay at " + relay + " carried nothing"
	switch {
	case player.relayFull || host.relayFull:
		relayed = "the hub's relay is full"
	case player.relayUnreachable:
		relayed = "you cannot reach the hub's relay at " + relay
	case host.relayUnreachable:
		relayed = "the host cannot reach the hub's relay"
	}
	return fmt.Errorf("the host answered, but %s, and %s", direct, relayed)
}
