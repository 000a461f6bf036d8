//go:build !js

package traverse

import (
	"context"
	"errors"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/webrtc"
	"example.com/hindsight/netcode/internal/wire"
)

// connectBrowser answers a browser's offer. DTLS encrypts the link, so the password in the
// hello does not pass the hub in the clear.
func (g *guest) connectBrowser(ctx context.Context, offer string) (play func(), err error) {
	settings := webrtc.Settings(false)
	settings.SetICEUDPMux(g.socket)
	settings.SetICEMaxBindingRequests(maxChecks)
	peer, err := webrtc.NewPeer(webrtc.Config{Settings: settings, Limit: wire.MaxCommand, Meter: g.host.config.UDP.Meter})
	if err != nil {
		return nil, errors.Join(err, g.socket.Close())
	}
	awaitEnd := func() {
		<-peer.Done()
		_ = g.socket.Close()
	}
	answer, err := peer.Answer(offer)
	if err == nil {
		g.answer(ctx, &signal.Description{SDP: answer}, peer.AddCandidate)
		err = peer.AwaitOpen(ctx)
	}
	if err != nil {
		peer.Close()
		awaitEnd()
		return nil, err
	}
	return func() {
		_ = peer.Enter(g.host.config.Lobby, g.origin) // the player is told of a refusal
		awaitEnd()
	}, nil
}
