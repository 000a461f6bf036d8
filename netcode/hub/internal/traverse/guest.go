package traverse

import (
	"context"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/wire"
)

// afterHangUp is how long the host goes on looking for a path once the player has left the hub. A
// player who has found one leaves too, and the host's end may be a few lost packets behind.
const afterHangUp = 3 * time.Second

// guest is the host's side of one player's session.
type guest struct {
	host      *Host
	start     signal.Start
	inbox     chan signal.Message
	send      func(signal.Message)
	socket    *socket
	origin    link.Origin
	placement *link.Placement // nil unless the pool sent the player
	giveUp    func()          // ends the search for a path
}

// connect finds a path to the player. It returns a function that carries the game until
// the player has gone, or nil if there is no path.
func (g *guest) connect() (play func()) {
	ctx, cancel := context.WithTimeout(g.host.ctx, signal.SessionLifetime)
	defer cancel()
	g.giveUp = cancel
	var offer *signal.Description
	select {
	case m := <-g.inbox:
		offer = m.Description
	case <-ctx.Done():
	}
	addr, err := netip.ParseAddr(g.start.Player)
	if offer == nil || err != nil {
		return nil
	}
	g.origin = link.Origin{Addr: addr.Unmap().WithZone(""), Placement: g.placement}
	if g.socket, err = openSocket(ctx, g.host.invitation.Hub, g.start.Relay); err == nil {
		g.socket.hidden = g.host.config.Hidden
		if offer.SDP != "" {
			play, err = g.connectBrowser(ctx, offer.SDP)
		} else {
			play, err = g.connectDesktop(ctx, offer)
		}
	}
	if err != nil && ctx.Err() == nil {
		g.send(signal.Message{Bye: wire.Refuse(wire.CodeProtocol, "the host cannot take the connection: %v", err)})
	}
	return play
}

// answer sends the host's description, and exchanges candidates until ctx ends.
func (g *guest) answer(ctx context.Context, description *signal.Description, addCandidate func(string)) {
	g.send(signal.Message{Description: description})
	go g.socket.gather(ctx, g.send)
	go func() {
		for {
			select {
			case m := <-g.inbox:
				if m.Candidate != "" {
					addCandidate(m.Candidate)
				} else if m.Bye != nil {
					time.AfterFunc(afterHangUp, g.giveUp)
				}
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (g *guest) connectDesktop(ctx context.Context, offer *signal.Description) (play func(), err error) {
	p, answer, err := newPath(g.socket)
	if err != nil {
		return nil, err
	}
	config := g.host.config
	hostKey := config.UDP.Host.PublicKey()
	answer.HostKey, answer.Deeds = signal.Sign(g.host.key, signal.ForHostKey, hostKey[:]), g.host.deeds
	g.answer(ctx, answer, p.addCandidate)
	if p.Conn, err = p.agent.Accept(ctx, offer.Ufrag, offer.Password); err != nil {
		_ = p.Close()
		return nil, err
	}
	return func() {
		defer context.AfterFunc(g.host.ctx, func() {
			time.Sleep(link.Linger) // the host's goodbye gets a moment to arrive
			_ = p.Close()
		})()
		g.origin.Transport = link.UDP
		udp.Serve(p, config.Lobby, g.origin, config.UDP)
	}, nil
}
