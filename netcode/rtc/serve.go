//go:build !js

package rtc

import (
	"fmt"

	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/transport/webrtc"
)

func (o channels) Serve(server transport.Server) (transport.Service, error) {
	for _, address := range o.Addresses {
		if !address.IsValid() || address.Addr().IsUnspecified() || address.Port() == 0 {
			return nil, fmt.Errorf("rtc: Options.Addresses has %v; give an IP address and a port that players can reach", address)
		}
	}
	return &webrtc.Host{Public: o.Addresses, Socket: socket.Options{Sim: server.Sim, Meter: server.Meter, Logger: server.Logger}}, nil
}
