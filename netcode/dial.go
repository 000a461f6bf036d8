package netcode

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"time"

	"example.com/hindsight/netcode/internal/client/session"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/transport/extension"
	"example.com/hindsight/netcode/internal/transport/fallback"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/ws"
	"example.com/hindsight/netcode/internal/wire"
)

// ClientOptions configure a [Client]. The zero value is ready to use.
type ClientOptions struct {
	// Name is what the player wants to be called. See [Player.Name].
	Name string
	// Room is the room to join. Empty means the one in the address's "?room=", or else
	// the first with a free seat.
	Room string
	// Password is the host's, if it has one. To a ws:// or http:// URL it travels in the
	// clear, unless HostKey or JoinData is set.
	Password string
	// HostKey, if set, is the [Server.PublicKey] that the host must prove to be its own,
	// or the client ends with [ErrHostKey]. All traffic is then encrypted.
	HostKey string
	// JoinData is the game's own word to [ServerOptions.Admit], such as a token: at most
	// 2,048 bytes of text.
	// It travels encrypted, or not at all.
	JoinData string
	// Spectate asks to watch, without a seat. See [ServerOptions.MaxSpectators].
	Spectate bool
	// Record, if set, is written a recording for [NewReplay], twice a second and from
	// another goroutine, until [Client.Close]. It holds no password or token.
	Record io.Writer
	// Logger, unless nil, hears when the client falls back from UDP to the WebSocket.
	Logger *slog.Logger
	// Extension, unless nil, adds a way to connect, such as package rtc's data channels or
	// package hub's invitations.
	Extension Extension

	Settings

	answerWithin time.Duration // for session.Config
	clockOption
}

// clockOption lets package nettest choose the clock of a client or a server.
type clockOption = clock.Option

// Dial starts to join the host at address, in any form that [ParseAddress] takes.
// It does not wait for an answer: draw frames and watch [Frame.State], or call
// [Client.Wait]. It fails only for a bad address, option or game.
//
// A host and port are tried by UDP, and after 2 seconds without an answer by the
// bridge at "/ws" on the same port. [Totals.Transport] tells which is in use. A browser
// has no UDP, so under GOOS=js give a URL.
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
	credentials, err := options.credentials()
	if err != nil {
		return nil, err
	}
	if to.invitation.Code == invite.Play && extension.HooksOf(options.Extension).Invited == nil {
		to = to.asFolder()
	}
	if to.invitation.Code != "" {
		return dialInvitation(compiled, to, credentials, options)
	}
	if to.bridge != "" && !credentials.NeedsKey() {
		credentials = handshake.Credentials{} // a plain WebSocket, with the password in the hello
	} else {
		options.Password = "" // the handshake proves it, and it does not travel
	}
	return newClient(compiled, options, PublicAddress(to.String()), func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		if to.bridge != "" {
			dial := ws.Dialer(to.String(), ws.DialConfig{Credentials: credentials, Meter: meter})
			return link.Impair(extension.Bridged(options.Extension, dial, to.bridge, meter), sim, clock.Real{})
		}
		return fallback.Dialer(to.hostport, fallback.Config{
			Credentials: credentials, Sim: sim, Meter: meter, Patience: fallback.Patience,
			FellBack: func() {
				if options.Logger != nil {
					options.Logger.Warn("UDP gets no answer: using the WebSocket, on which a lost packet holds up those behind it", "host", to.hostport)
				}
			},
		})
	})
}

// credentials returns what the client brings to a handshake.
func (o *ClientOptions) credentials() (handshake.Credentials, error) {
	pin, err := handshake.ParsePublicKey(o.HostKey)
	if err != nil {
		return handshake.Credentials{}, fmt.Errorf("netcode: ClientOptions.HostKey: %w", err)
	}
	return handshake.Credentials{Password: o.Password, HostKey: pin, Seal: o.JoinData != ""},
		checkPassword("ClientOptions.Password", o.Password)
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
	if err := cmp.Or(options.check(), checkJoinData(options.JoinData)); err != nil {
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
	c.start(session.Config{
		Host: host, Recording: recording, AnswerWithin: options.answerWithin,
		Hello: wire.Hello{
			Version: wire.Version, Schema: game.fingerprint,
			Name: CleanText(options.Name, MaxNameLength), Room: CleanText(options.Room, MaxNameLength),
			Password: options.Password, Keyframes: options.Record != nil,
			Data: options.JoinData, Spectate: options.Spectate,
		},
		Dial: func(to *session.Connection) link.Link { return dial(receiver[E, I]{c, to}) },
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
