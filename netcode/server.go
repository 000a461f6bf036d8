package netcode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/server/lobby"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/transport/ws"
	"example.com/hindsight/netcode/internal/wire"
)

// ServerOptions configure a [Server]. The zero value is ready to use.
type ServerOptions struct {
	// Rooms is the number of independent worlds, named "1" onwards: 1 to 4096,
	// by default 1. A room is made when its first player comes and dropped when
	// the last has gone.
	Rooms int
	// MaxPlayers is the number of seats in a room: 1 to 1024, by default 64.
	MaxPlayers int
	// AlwaysOn keeps the first room running while it is empty. After a crash it too
	// waits for a player.
	AlwaysOn bool
	// MaxOpenedRooms bounds the rooms of [Server.OpenRoom]: 1 to 65,536, by default 1024.
	MaxOpenedRooms int
	// OpenedRoomsOnly does away with the numbered rooms.
	OpenedRoomsOnly bool
	// MaxSpectators is how many may watch in a room, beside its players: 0, the
	// default, to 1024. They see what [Rules.Visible] lets them.
	MaxSpectators int

	// Checkpoint, unless nil, is what the first room starts from. It implies AlwaysOn.
	Checkpoint *Checkpoint
	// Handover keeps a willing player ready to host the first room when this server goes; see
	// [ClientOptions.Standby] and [Server.HandOver]. That heir is sent all of the room, secrets too.
	Handover bool

	// Admit, if set, decides on each newcomer who has passed the password, whatever the
	// transport. An error refuses the player with [ErrDenied] and that error's text.
	// Otherwise the rules can read identity from [Player.Identity]. One who resumes a seat
	// keeps the identity, and is not asked about again.
	//
	// Each call has a goroutine of its own, and 3 seconds until ctx ends. One that takes
	// longer or panics refuses that player alone. It may call [Server.OpenRoom].
	Admit func(ctx context.Context, request *JoinRequest) (identity any, err error)

	// Rate is the number of snapshots a second: from 1 to [Game.TickRate], and at most 64.
	// The default is one for each tick, or for every second tick above 64.
	Rate int
	// Budget is the most bytes of snapshots that a player is sent in a second: at
	// least 8,000, by default 256,000. See [Rules.Importance].
	Budget int

	// Password, if set, is required of every player but those of [Server.Join].
	Password string
	// Key is the server's private key: 32 random bytes, kept secret. With the same Key,
	// [Server.PublicKey] stays the same from run to run. The default is a new one.
	Key []byte
	// MaxConnections bounds all connections. The default is twice the seats, and
	// at least 256. At the limit, a connection without a seat yields to a new one.
	MaxConnections int
	// MaxPerAddress bounds the connections from one IPv4 address or IPv6 /64,
	// loopback aside, and likewise its seats, waiting ones included. The default is 64.
	MaxPerAddress int
	// Origins lists the hosts, beside the bridge's own, whose pages may use it.
	// They are patterns for [path.Match], such as "*.example.com".
	Origins []string
	// Proxies lists the reverse proxies whose X-Forwarded-For header the bridge
	// believes.
	Proxies []netip.Prefix
	// Extensions add ways to reach the server, such as package rtc's data channels.
	Extensions []Extension

	// Describe gives the line, such as the name of the scene, that [Search]
	// reports as [Host.About]. It may be called from any goroutine.
	Describe func() string
	// Link puts a simulated bad network under all UDP traffic.
	Link Link
	// Logger hears of joins, departures, refusals and crashes, at a rate that
	// strangers cannot raise. Nil logs crashes alone, to [slog.Default]. It is called
	// from a goroutine of its own, so a slow one loses lines and holds up nothing; see
	// [ServerStats.LogLinesDropped].
	Logger *slog.Logger

	standsBy bool // it is an heir's
	clockOption
}

// Server is the authority over a game's rooms. It is safe for concurrent use.
type Server[E, I any] struct {
	game    *contract[E, I]
	options ServerOptions
	lobby   *lobby.Lobby
	meter   link.Meter
	// handshake holds the password and the key, for every transport.
	handshake *handshake.Host
	services  transport.Services

	mu        sync.Mutex
	listeners []*udp.Listener
	closed    bool
}

// NewServer returns a server that nobody can reach yet: call [Server.Listen],
// mount [Server.Bridge], or play alone with [Server.Join]. It calls rules, on the
// room's goroutine, each time that a room starts. It fails if an option is out of
// range or a type of the game cannot be carried.
func NewServer[E, I any](game Game[E, I], rules func(*Room[E, I]) Rules[E, I], options ServerOptions) (*Server[E, I], error) {
	compiled, err := game.compile()
	if err != nil {
		return nil, err
	}
	if rules == nil {
		return nil, errors.New("netcode: NewServer needs a function that makes the rules")
	}
	if err := options.complete(compiled.ticks); err != nil {
		return nil, err
	}
	s := &Server[E, I]{game: compiled, options: options}
	if s.handshake, err = handshake.NewHost(options.Password, options.Key); err != nil {
		return nil, fmt.Errorf("netcode: ServerOptions.Key: %w", err)
	}
	restore, err := compiled.admitSaved(options.Checkpoint, options.MaxPlayers)
	if err != nil {
		return nil, err
	}
	var handover room.Handover
	if options.Handover {
		handover = testator[E, I]{s}
	}
	s.lobby = lobby.New(lobby.Config{
		Game: room.Game{
			Entity: compiled.entity.Fields, Input: compiled.input.Fields, Ticks: compiled.ticks,
			Events: compiled.catalog, Commands: compiled.commandNames,
			NewWorld: func(core *room.Room) room.World { return newWorld(compiled, core, rules) },
			Rate:     options.Rate, Budget: options.Budget, Clock: clock.Of(&options),
			// Step runs once a tick, so it cannot make up for an idle client's batches.
			Idle: room.SuitsIdle(compiled.ticks, options.Rate),
		},
		CheckGame: func(hello *wire.Hello) *wire.Refusal { return schema.Check(compiled.description, hello) },

		Rooms: options.Rooms, MaxPlayers: options.MaxPlayers, AlwaysOn: options.AlwaysOn,
		MaxOpenedRooms: options.MaxOpenedRooms, MaxSpectators: options.MaxSpectators,
		Password: options.Password, Admit: admissionHook(options.Admit),
		MaxConnections: options.MaxConnections, MaxPerAddress: options.MaxPerAddress,
		Logger: options.Logger, Restore: restore, Handover: handover, Standby: options.standsBy,
	})
	if board := boardOf(&options); board != nil {
		board.Add(s.PublicKey(), s.lobby, clock.Of(&options))
	}
	s.services, err = transport.Serve(transport.Server{
		Lobby: s.lobby, Handshake: s.handshake, Describe: s.describe,
		Sim: s.newSimulator(), Meter: &s.meter, Logger: options.Logger,
		Stats: s.lobby.Stats, Watching: options.MaxSpectators > 0,
		OpenPrivateRoom: s.lobby.OpenFor,
	}, options.Extensions)
	if err != nil {
		return nil, errors.Join(err, s.lobby.Close())
	}
	return s, nil
}

// PublicKey returns what a client may give as [ClientOptions.HostKey]. It is no secret.
func (s *Server[E, I]) PublicKey() string { return s.handshake.PublicKey().String() }

func (s *Server[E, I]) newSimulator() *link.Simulator {
	return link.NewSimulator(link.Conditions(s.options.Link), clock.Of(&s.options).Seed())
}

// maxSeats bounds the players of a room, and its spectators.
const maxSeats = 1024

// complete fills in the defaults and checks the ranges.
func (o *ServerOptions) complete(ticks wire.Ticks) error {
	if o.AlwaysOn = o.AlwaysOn || o.Checkpoint != nil; o.OpenedRoomsOnly && (o.Rooms != 0 || o.AlwaysOn || o.Handover) {
		return errors.New("netcode: ServerOptions.Rooms, AlwaysOn, Checkpoint and Handover are about numbered rooms, and OpenedRoomsOnly says that there are none")
	}
	fewestRooms := 0
	if !o.OpenedRoomsOnly {
		o.Rooms, fewestRooms = cmp.Or(o.Rooms, 1), 1
	}
	o.MaxOpenedRooms = cmp.Or(o.MaxOpenedRooms, 1024)
	o.MaxPlayers = cmp.Or(o.MaxPlayers, 64)
	o.Rate = cmp.Or(o.Rate, ticks.DefaultRate())
	o.Budget = cmp.Or(o.Budget, 256_000)
	o.MaxPerAddress = cmp.Or(o.MaxPerAddress, 64)
	const plenty = 1 << 30
	return cmp.Or(
		within("ServerOptions.Rooms", o.Rooms, fewestRooms, 4096),
		within("ServerOptions.MaxOpenedRooms", o.MaxOpenedRooms, 1, 1<<16),
		within("ServerOptions.MaxSpectators", o.MaxSpectators, 0, maxSeats),
		within("ServerOptions.MaxPlayers", o.MaxPlayers, 1, maxSeats),
		within("ServerOptions.Rate", o.Rate, 1, ticks.MaxRate()),
		within("ServerOptions.Budget", o.Budget, 8000, plenty),
		within("ServerOptions.MaxConnections", cmp.Or(o.MaxConnections, 1), 1, plenty),
		within("ServerOptions.MaxPerAddress", o.MaxPerAddress, 1, plenty),
		checkPassword("ServerOptions.Password", o.Password),
		o.Link.check(),
	)
}

// Listen takes players over KCP on a UDP address such as ":7777", and answers
// [Search] there. It returns the address bound, which tells the port that 0 picked.
func (s *Server[E, I]) Listen(addr string) (netip.AddrPort, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return netip.AddrPort{}, errors.New("netcode: the server is closed")
	}
	if !strings.Contains(addr, ":") {
		return netip.AddrPort{}, fmt.Errorf("netcode: cannot listen on %q: give an address with a port, such as \":7777\"", addr)
	}
	listener, err := udp.Listen(addr, s.lobby, s.describe, udp.Config{
		Host: s.handshake, Sim: s.newSimulator(), Meter: &s.meter, Logger: s.options.Logger,
	})
	if err != nil {
		return netip.AddrPort{}, err
	}
	s.listeners = append(s.listeners, listener)
	s.services.Listening(listener.Socket())
	return listener.Addr(), nil
}

// Bridge returns a handler that takes players over WebSockets, at any path.
func (s *Server[E, I]) Bridge() http.Handler {
	return ws.Handler(s.services.Bridge(s.lobby), ws.Config{
		Origins: s.options.Origins, Proxies: s.options.Proxies, Host: s.handshake, Meter: &s.meter,
	})
}

// Join adds a player from this process, over a link in memory. It is a client
// like any other, but needs no password. Join does not wait; see [Client.Wait].
func (s *Server[E, I]) Join(options ClientOptions) (*Client[E, I], error) {
	origin := link.Origin{Trusted: true, Local: !clock.IsRemote(&options)}
	if origin.Local {
		clock.Set(&options, clock.Of(&s.options))
		clock.SetBoard(&options, clock.Board(&s.options))
	}
	options.Password, options.Extension = s.options.Password, reachers{transports: s.options.Extensions} // for following an heir
	return newClient(s.game, options, "this process", loopback, func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return link.Pipe{
			Lobby: s.lobby, Origin: origin, Sim: sim, Meter: meter,
			HostClock: clock.Of(&s.options), ClientClock: clock.Of(&options), Board: boardOf(&s.options),
		}.Dial
	})
}

// Close tells every player that the host left, ends the rooms and frees the
// sockets. It waits for each [Rules.Close], for up to 12 seconds in all, and for 2 if
// the rules hang elsewhere. Its error names each room whose rules panicked or had not
// finished. Do not call it from the rules.
func (s *Server[E, I]) Close() error {
	s.mu.Lock()
	listeners, first := s.listeners, !s.closed
	s.listeners, s.closed = nil, true
	s.mu.Unlock()

	err := s.lobby.Close()
	if first {
		s.revokeUnlessMoved()
		s.services.Close()
	}
	for _, listener := range listeners {
		err = errors.Join(err, listener.Close())
	}
	return err
}

func within[T cmp.Ordered](name string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("netcode: %s is %v; it must be from %v to %v", name, value, least, most)
}
