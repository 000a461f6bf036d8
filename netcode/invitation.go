package netcode

import (
	"fmt"

	"example.com/hindsight/netcode/internal/extension"
	"example.com/hindsight/netcode/internal/handshake"
	"example.com/hindsight/netcode/internal/invite"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/udp"
)

// dialInvitation starts a client that reaches its host through a hub.
func dialInvitation[E, I any](game *contract[E, I], to invite.Invitation, credentials handshake.Credentials, options ClientOptions) (*Client[E, I], error) {
	invited := extension.HooksOf(options.Extension).Invited
	if invited == nil {
		return nil, fmt.Errorf("netcode: %v is an invitation, which needs hub.Join() as ClientOptions.Extension; if it is a page's folder, end it with a slash", to)
	}
	options.Password = "" // the handshake proves it, and it does not travel
	options.answerWithin = invite.JoinWithin
	return newClient(game, options, to.String(), func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return invited(to, udp.Config{Credentials: credentials, Sim: sim, Meter: meter})
	})
}
