package netcode

import (
	"cmp"
	"fmt"
	"time"

	"example.com/hindsight/netcode/internal/client/session"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// newClient starts a client on the transport that the given function makes. host is for
// error messages, and hostname is that of the host's machine.
func newClient[E, I any](game *contract[E, I], options ClientOptions, host, hostname string,
	transport func(*link.Simulator, *link.Meter) link.Dialer,
) (*Client[E, I], error) {
	if err := cmp.Or(options.check(), checkJoinData(options.JoinData)); err != nil {
		return nil, err
	}
	token, err := stream.ParseToken(options.Token)
	if err != nil {
		return nil, fmt.Errorf("netcode: ClientOptions.Token: %w", err)
	}
	c := blankClient(game, clock.Of(&options), options.Settings)
	dial := transport(c.sim, &c.meter)
	if options.Record != nil {
		c.recording = record.NewWriter(options.Record, game.name, c.clock)
	}
	c.newView()
	config := session.Config{
		Host: host, Hostname: hostname, Token: token, Description: game.description, AnswerWithin: options.answerWithin,
		Hello: wire.Hello{
			Version: wire.Version, Schema: game.description.Fingerprint,
			Name: CleanText(options.Name, MaxNameLength), Room: CleanText(options.Room, MaxNameLength),
			Keyframes: options.Record != nil,
			Data:      options.JoinData, Spectate: options.Spectate,
		},
		Dial: func(to *session.Connection) link.Link { return dial(receiver[E, I]{c, to}) },
		Follow: func(heir *wire.Heir, to *session.Connection) link.Link {
			if e := c.estate; e != nil && e.server != nil && e.at.key == heir.Key {
				return link.Pipe{
					Lobby: e.at.Lobby, Origin: link.Origin{Trusted: true, Local: true},
					Sim: c.sim, Meter: &c.meter, HostClock: c.clock, ClientClock: c.clock,
				}.Dial(receiver[E, I]{c, to})
			}
			return options.follow(heir, c.sim, &c.meter)(receiver[E, I]{c, to})
		},
	}
	if options.Standby != nil {
		c.estate = &estate{options: options, locked: c.locked}
		config.Estate = c.estate
	}
	c.session = session.New(config, c.view)
	c.clock.Loop(func(time.Duration) (next time.Duration, again bool) {
		c.locked(func(now time.Duration) { next, again = c.session.Step(now), c.session.Err() == nil })
		return next, again
	})
	return c, nil
}

// receiver brings what arrives on a link to the client's session.
type receiver[E, I any] struct {
	client *Client[E, I]
	to     *session.Connection
}

func (r receiver[E, I]) Datagram(b []byte) {
	r.client.locked(func(now time.Duration) { r.to.Datagram(now, b) })
}

func (r receiver[E, I]) Message(b []byte) {
	r.client.locked(func(now time.Duration) { r.to.Message(now, b) })
}

func (r receiver[E, I]) Closed(err error) {
	r.client.locked(func(now time.Duration) { r.to.Closed(now, err) })
}
