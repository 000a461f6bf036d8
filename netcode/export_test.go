package netcode

import "example.com/hindsight/netcode/internal/link"

// Accept lets a test connect a client of its own making.
func Accept[E, I any](s *Server[E, I], client link.Link) (link.Receiver, error) {
	return s.lobby.Accept(client, link.Origin{Trusted: true})
}
