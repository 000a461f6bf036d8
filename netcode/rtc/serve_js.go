package rtc

import "example.com/hindsight/netcode/internal/transport"

// Serve adds nothing: a server in a browser has no port to share.
func (channels) Serve(transport.Server) (transport.Service, error) { return transport.None{}, nil }
