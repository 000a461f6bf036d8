package netcode

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/address"
	"example.com/hindsight/netcode/internal/transport/handshake"
)

// ClientOptions configure a [Client]. The zero value is ready to use.
type ClientOptions struct {
	// Name is what the player wants to be called. See [Player.Name].
	Name string
	// Room is the room to join. Empty means the one in the address's "?room=", or else
	// the first with a free seat.
	Room string
	// Password is the host's, if it has one. It never travels: each end proves
	// that it knows it, so a host that has none is refused with [ErrPassword].
	Password string
	// HostKey, if set, is the [Server.PublicKey] that the host must prove to be its own,
	// or the client ends with [ErrHostKey].
	HostKey string
	// JoinData is the game's own word to [ServerOptions.Admit], such as a token: at most
	// 2,048 bytes of text.
	JoinData string
	// Token, if set, is the [Client.Token] of an earlier client whose seat to take over. If the host no
	// longer holds that seat the player joins anew, and [Seat.Lost] says so.
	Token string
	// Spectate asks to watch, without a seat. See [ServerOptions.MaxSpectators].
	Spectate bool
	// Standby, if set, makes the player willing to host when the host goes; see [ServerOptions.Handover].
	// It is called when the host has chosen this player, on a goroutine of its own. It adds what it needs
	// to the options, makes a server from them, and has that listen. If hub is not empty, the server
	// needs that URL's hub.Via. The client closes the server again, unless it takes over: see
	// [Client.Succession].
	Standby func(options ServerOptions, hub string) (Standby, error)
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
// All traffic is encrypted, with or without a password.
//
// A host and port are tried by UDP, and after 2 seconds without an answer by the
// bridge at "/ws" on the same port. [Totals.Transport] tells which is in use. A browser
// has no UDP, so under GOOS=js give a URL.
func Dial[E, I any](game Game[E, I], address string, options ClientOptions) (*Client[E, I], error) {
	compiled, err := game.compile()
	if err != nil {
		return nil, err
	}
	to, way, err := options.reach(address)
	if err != nil {
		return nil, err
	}
	options.Room, options.answerWithin = to.Room, way.Within
	return newClient(compiled, options, PublicAddress(to.String()), to.Hostname(), way.Dialer)
}

// reach finds the transport for an address.
func (o *ClientOptions) reach(text string) (to transport.Target, way transport.Way, err error) {
	to = transport.Target{Spectate: o.Spectate, Logger: o.Logger}
	if to.Address, err = address.Parse(text, DefaultPort); err != nil {
		return to, way, err
	}
	if to.Credentials, err = o.credentials(); err != nil {
		return to, way, err
	}
	to.Room = cmp.Or(o.Room, to.Values().Get("room"))
	way, ok := transport.Reach(to, o.Extension)
	if folder, is := to.Folder(); !ok && is {
		to.Address = folder
		way, ok = transport.Reach(to, o.Extension)
	}
	if o.Password != "" {
		way.Within += handshake.StretchWithin()
	}
	if !ok {
		err = fmt.Errorf("netcode: %v is an invitation, which needs hub.Join() as ClientOptions.Extension; if it is a page's folder, end it with a slash", to.Invitation)
	}
	return to, way, err
}

// credentials returns what the client brings to a handshake.
func (o *ClientOptions) credentials() (handshake.Credentials, error) {
	pin, err := handshake.ParsePublicKey(o.HostKey)
	if err != nil {
		return handshake.Credentials{}, fmt.Errorf("netcode: ClientOptions.HostKey: %w", err)
	}
	return handshake.Credentials{Password: o.Password, HostKey: pin},
		checkPassword("ClientOptions.Password", o.Password)
}

// MaxPasswordLength bounds a password, in bytes, so that a page's hello always fits a message.
const MaxPasswordLength = 256

func checkPassword(name, password string) error {
	return within("the length of "+name, len(password), 0, MaxPasswordLength)
}
