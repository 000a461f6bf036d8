package netcode

import (
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/extension"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/transport/ws"
)

// dialInvitation starts a client that reaches its host through a hub.
func dialInvitation[E, I any](game *contract[E, I], address hostAddress, credentials handshake.Credentials, options ClientOptions) (*Client[E, I], error) {
	to, invited := address.invitation, extension.HooksOf(options.Extension).Invited
	if invited == nil {
		return nil, fmt.Errorf("netcode: %v is an invitation, which needs hub.Join() as ClientOptions.Extension; if it is a page's folder, end it with a slash", to)
	}
	options.Password = "" // the handshake proves it, and it does not travel
	options.answerWithin = invite.JoinWithin
	return newClient(game, options, to.String(), func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		wish := invite.Wish{Room: options.Room, Region: address.values().Get("region"), Spectate: options.Spectate}
		dial := invited(to, wish, udp.Config{Credentials: credentials, Sim: sim, Meter: meter})
		if to.Code != invite.Play {
			return dial
		}
		bridge := ws.Dialer(address.asFolder().String(), ws.DialConfig{Credentials: credentials, Meter: meter})
		return poolOrBridge(dial, link.Impair(bridge, sim, clock.Real{}))
	})
}

// asFolder reads an invitation to a pool as the page of a host that a proxy serves under "/play/".
func (a hostAddress) asFolder() hostAddress {
	folder, _ := parseURL(a.invitation.String()) // an invitation is a whole URL
	folder.query = a.query
	return folder
}

// poolOrBridge dials pool, unless its very first attempt finds that there is no hub.
func poolOrBridge(pool, bridge link.Dialer) link.Dialer {
	var tried, noHub atomic.Bool
	return func(r link.Receiver) link.Link {
		switch {
		case noHub.Load():
			return bridge(r)
		case tried.Swap(true):
			return pool(r)
		}
		return pool(firstAttempt{r, &noHub})
	}
}

type firstAttempt struct {
	link.Receiver
	noHub *atomic.Bool
}

func (r firstAttempt) Closed(err error) {
	if errors.Is(err, invite.ErrNoHub) {
		r.noHub.Store(true)
		err = link.ErrRedial
	}
	r.Receiver.Closed(err)
}
