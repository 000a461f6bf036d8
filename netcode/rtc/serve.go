//go:build !js

package rtc

import (
	"fmt"

	"example.com/hindsight/netcode/internal/transport/extension"
	"example.com/hindsight/netcode/internal/transport/upgrade"
)

func (o Options) serve(extension.Server) (extension.Service, error) {
	for _, address := range o.Addresses {
		if !address.IsValid() || address.Addr().IsUnspecified() || address.Port() == 0 {
			return extension.Service{}, fmt.Errorf("rtc: Options.Addresses has %v; give an IP address and a port that players can reach", address)
		}
	}
	host := &upgrade.Host{Public: o.Addresses}
	return extension.Service{Listening: host.Listening, Bridge: host.Lobby, Close: host.Close}, nil
}
