package transport

import (
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/fallback"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/ws"
)

// Reach returns the way of the first transport that takes the target, or else the
// built-in one: UDP for a host and port, and a WebSocket for a URL. An invitation has none.
func Reach[T Transport](to Target, transports ...T) (Way, bool) {
	for _, t := range transports {
		if any(t) == nil {
			continue
		}
		if way, ok := t.Reach(to); ok {
			return way, true
		}
	}
	switch {
	case to.HostPort != "":
		return Way{Dialer: to.byUDP}, true
	case to.Bridge != "":
		return Way{Dialer: to.byWebSocket}, true
	}
	return Way{}, false
}

// WebSocket returns the dialer of the target's bridge, with no simulator.
func (t Target) WebSocket(meter *link.Meter) link.Dialer {
	return ws.Dialer(t.BridgeURL(), ws.DialConfig{Credentials: t.Credentials, Meter: meter})
}

func (t Target) byWebSocket(sim *link.Simulator, meter *link.Meter) link.Dialer {
	return link.Impair(t.WebSocket(meter), sim, clock.Real{})
}

func (t Target) byUDP(sim *link.Simulator, meter *link.Meter) link.Dialer {
	return fallback.Dialer(t.HostPort, fallback.Config{
		Credentials: t.Credentials, Sim: sim, Meter: meter, Patience: fallback.Patience,
		FellBack: func() {
			if t.Logger != nil {
				t.Logger.Warn("UDP gets no answer: using the WebSocket, on which a lost packet holds up those behind it", "host", t.HostPort)
			}
		},
	})
}
