package netcode

import (
	"cmp"
	"io"
	"time"

	"example.com/hindsight/netcode/internal/client"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/handshake"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/udp"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/internal/ws"
)

// ClientOptions configure a [Client]. The zero value is ready to use.
type ClientOptions struct {
	// Name is what the player wants to be called. See [Player.Name].
	Name string
	// Room is the room to join. Empty means the one in the address's "?room=", or else
	// the first with a free seat.
	Room string
	// Password is the host's, if it has one. Over ws:// it travels in the clear.
	Password string
	// Record, if set, is written a recording for [NewReplay], twice a second and from
	// another goroutine, until [Client.Close]. It holds no password or token.
	Record io.Writer

	Settings

	clockOption
}

// clockOption lets package nettest choose the clock of a client or a server.
type clockOption = clock.Option

// Dial starts to join the host at address, in any form that [ParseAddress] takes.
// It does not wait for an answer: draw frames and watch [Frame.State], or call
// [Client.Wait]. It fails only for a bad address, option or game. A browser has no
// UDP, so under GOOS=js give it a URL.
func Dial[E, I any](game Game[E, I], address string, options ClientOptions) (*Client[E, I], error) {
	compiled, err := game.compile()
	if err != nil {
		return nil, err
	}
	to, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	options.Room = cmp.Or(options.Room, to.values().Get("room"))
	if to.bridge != "" {
		return newClient(compiled, options, PublicAddress(to.bridge), func(sim *link.Simulator, meter *link.Meter) link.Dialer {
			return link.Impair(ws.Dialer(to.String(), meter), sim, clock.Real{})
		})
	}
	password := options.Password
	if err := checkPassword("ClientOptions.Password", password); err != nil {
		return nil, err
	}
	options.Password = "" // the transport proves it, and it does not travel
	return newClient(compiled, options, to.hostport, func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return udp.Dialer(to.hostport, udp.Config{Credentials: handshake.Credentials{Password: password}, Sim: sim, Meter: meter})
	})
}

// MaxPasswordLength bounds a password, in bytes, so that a hello always fits a message.
const MaxPasswordLength = 256

func checkPassword(name, password string) error {
	return within("the length of "+name, len(password), 0, MaxPasswordLength)
}

// newClient starts a client on the transport that the given function makes.
func newClient[E, I any](game *contract[E, I], options ClientOptions, host string,
	transport func(*link.Simulator, *link.Meter) link.Dialer,
) (*Client[E, I], error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	if err := checkPassword("ClientOptions.Password", options.Password); err != nil {
		return nil, err
	}
	c := blankClient(game, clock.Of(&options), options.Settings)
	dial := transport(c.sim, &c.meter)
	var recording *record.Writer
	if options.Record != nil {
		recording = record.NewWriter(options.Record, game.name, c.clock)
	}
	c.start(client.Config{
		Host: host, Recording: recording,
		Hello: wire.Hello{
			Version: wire.Version, Schema: game.fingerprint,
			Name: CleanText(options.Name, MaxNameLength), Room: CleanText(options.Room, MaxNameLength),
			Password: options.Password, Keyframes: options.Record != nil,
		},
		Dial: func(to *client.Connection) link.Link { return dial(receiver[E, I]{c, to}) },
	})
	c.clock.Loop(func(time.Duration) (next time.Duration, again bool) {
		c.locked(func(now time.Duration) { next, again = c.machine.Step(now), c.machine.Err() == nil })
		return next, again
	})
	return c, nil
}

// receiver brings what arrives on a link to the client's machine.
type receiver[E, I any] struct {
	client *Client[E, I]
	to     *client.Connection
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
