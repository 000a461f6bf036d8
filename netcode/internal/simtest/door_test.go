package simtest

import (
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
)

// door lets a test connect a client of its own making, as a transport would.
type door struct {
	transport.None
	lobby link.Lobby
}

// extensions is for the options of the server that the door leads into.
func (d *door) extensions() []netcode.Extension { return []netcode.Extension{d} }

func (d *door) Serve(s transport.Server) (transport.Service, error) {
	d.lobby = s.Lobby
	return d, nil
}

func (d *door) accept(client link.Link) (link.Receiver, error) {
	return d.lobby.Accept(client, link.Origin{Trusted: true})
}
