package transport

import (
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
)

// Services are the transports of one server, as one Service.
type Services []Service

// Serve starts each transport that is not nil, or none.
func Serve[T Transport](server Server, transports []T) (Services, error) {
	var started Services
	for _, t := range transports {
		if any(t) == nil {
			continue
		}
		service, err := t.Serve(server)
		if err != nil {
			started.Close()
			return nil, err
		}
		started = append(started, service)
	}
	return started, nil
}

// Listening implements Service.
func (services Services) Listening(port *socket.Socket) {
	for _, s := range services {
		s.Listening(port)
	}
}

// Bridge implements Service.
func (services Services) Bridge(next link.Lobby) link.Lobby {
	for _, s := range services {
		next = s.Bridge(next)
	}
	return next
}

// Close implements Service.
func (services Services) Close() {
	for _, s := range services {
		s.Close()
	}
}
