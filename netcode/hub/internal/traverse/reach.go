package traverse

import (
	"errors"
	"sync/atomic"

	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
)

// Reach returns the way to a target that is an invitation. folder, if it has a dialer, is
// the way to the same URL as a host's page, for when there turns out to be no hub.
func Reach(to transport.Target, folder transport.Way) transport.Way {
	wish := invite.Wish{Room: to.Room, Region: to.Values().Get("region"), Spectate: to.Spectate}
	return transport.Way{Within: invite.JoinWithin, Dialer: func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		invited := dialer(to.Invitation, wish, udp.Config{Credentials: to.Credentials, Sim: sim, Meter: meter})
		if folder.Dialer == nil {
			return invited
		}
		return unlessNoHub(invited, folder.Dialer(sim, meter))
	}}
}

// unlessNoHub dials invited, unless its very first attempt finds that there is no hub.
func unlessNoHub(invited, otherwise link.Dialer) link.Dialer {
	var tried, noHub atomic.Bool
	return func(r link.Receiver) link.Link {
		switch {
		case noHub.Load():
			return otherwise(r)
		case tried.Swap(true):
			return invited(r)
		}
		return invited(firstAttempt{r, &noHub})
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
