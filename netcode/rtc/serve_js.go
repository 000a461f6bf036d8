package rtc

import "example.com/hindsight/netcode/internal/transport/extension"

// serve adds nothing: a server in a browser has no port to share.
func (Options) serve(extension.Server) (extension.Service, error) { return extension.Service{}, nil }
