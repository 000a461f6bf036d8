package session

import (
	"context"
	"errors"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// standby is a Server as a netcode.Standby.
type standby struct {
	netcode.Standby
	host *Server
}

func (s standby) Close() error { return s.host.Close() }

// Standby returns the [netcode.ClientOptions.Standby] of a player who is willing to host. Of own it uses
// Scenes, Listen, and the server's Logger and Link; the last host decides the rest.
func Standby(own HostOptions) func(netcode.ServerOptions, string) (netcode.Standby, error) {
	return func(given netcode.ServerOptions, hub string) (netcode.Standby, error) {
		given.Logger, given.Link = own.Server.Logger, own.Server.Link
		options := HostOptions{Scenes: own.Scenes, Listen: own.Listen, Via: Via{URL: hub}, Server: given}
		if hub != "" && own.Listen == "" {
			options.Listen = "127.0.0.1:0" // all come by the invitation, so no port is opened to the network
		}
		host, err := Host(options)
		if err != nil && options.Listen == "" {
			options.Listen = ":0"
			host, err = Host(options)
		}
		if err != nil {
			return nil, err
		}
		return standby{host.game, host}, nil
	}
}

// Inherited returns the server with which a client has taken over, or nil. The caller closes it.
func Inherited(client *scene.Client) *Server {
	hosting, _ := client.Succession().Hosting.(standby)
	return hosting.host
}

// HandOver has the heir go on with the first room, if there is an heir. Close the client of the host's own
// player before, and the server afterwards.
func (s *Server) HandOver() error {
	err := s.game.HandOver(context.Background())
	if errors.Is(err, netcode.ErrNoHeir) {
		return nil
	} else if err == nil {
		s.options.Server.Logger.Info("a player hosts now; an invitation by a hub leads there")
	}
	return err
}

// Moved returns a channel that closes once the game has gone on at the heir, as when this host was cut off.
func (s *Server) Moved() <-chan struct{} { return s.game.Moved() }
