package hub

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"example.com/hindsight/netcode/hub/internal/broker"
	"example.com/hindsight/netcode/hub/internal/relay"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/wire"
)

// ServerOptions configure a [Server]. The zero value is ready to use.
type ServerOptions struct {
	// MaxHosts bounds the hosts, by default to 4,096. MaxPerAddress bounds those at one
	// IPv4 address or IPv6 /64, loopback aside, by default to 64.
	MaxHosts, MaxPerAddress int
	// MaxRelayed bounds the players who are relayed at one time, by default to 512.
	MaxRelayed int
	// RelayRate bounds the bytes a second that are relayed for all of them, by default to
	// 12,500,000, which is 100 Mbit/s.
	RelayRate int
	// Proxies lists the reverse proxies whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix

	// PoolKey, unless empty, gives the hub a pool of the hosts that know it: see [PoolOptions].
	// It must have 16 bytes or more.
	PoolKey string
	// Cluster, unless nil, has the hub serve as one with others. They need the same PoolKey.
	Cluster Cluster
	// Advertise is a host name or address, with or without a port, that leads to this hub
	// and to no other. Players and hosts find its relay there. It is needed where hubs share
	// a name, or in a cluster where a proxy or a NAT hides a hub's own address.
	Advertise string
}

// Server is a hub. It runs no game and stores nothing. It needs one port number, for both
// UDP and TCP:
//
//	addr, err := server.Listen(":7777")
//	tcp, err := net.Listen("tcp", addr.String())
//	err = http.Serve(server.Share(tcp), server)
//
// It is safe for concurrent use.
type Server struct {
	broker *broker.Broker
	relay  *relay.Relay
	shared broker.SharedDirectory // nil without a cluster

	mu     sync.Mutex
	ports  []*socket.Socket
	closed bool
}

// ServerStats is a hub's state and its totals since it started.
type ServerStats struct {
	Hosts, Relayed int   // registered hosts and relayed players, at present
	Joins          int64 // players who were introduced to a host
	RelayedBytes   int64
	DroppedPackets int64 // that the relay did not pass on, because of a limit
	// Refusals counts hosts, players and relays that were refused, by the reason's code.
	Refusals map[string]int64

	// The pool, over the whole cluster. FreeSeats are those to which a player can be sent.
	PoolHosts, PoolPlayers, FreeSeats int
	// Placements counts the players for whom this hub chose a host, and PlacementRetries
	// the hosts that it asked in vain.
	Placements, PlacementRetries int64
	// Clustered says that the other hubs can be reached. RemoteHosts are registered there.
	Clustered   bool
	RemoteHosts int
}

// NewServer returns a hub that nobody can reach yet.
func NewServer(options ServerOptions) (*Server, error) {
	if min(options.MaxHosts, options.MaxPerAddress, options.MaxRelayed, options.RelayRate) < 0 {
		return nil, errors.New("hub: no limit in ServerOptions may be negative")
	}
	if err := checkPoolKey(options.PoolKey); options.PoolKey != "" && err != nil {
		return nil, err
	}
	advertised, err := parseAdvertised(options.Advertise)
	if err != nil {
		return nil, err
	}
	r, err := relay.New(relay.Limits{Players: cmp.Or(options.MaxRelayed, 512), Rate: cmp.Or(options.RelayRate, 12_500_000)})
	if err != nil {
		return nil, err
	}
	s := &Server{relay: r}
	var directory broker.Directory = new(broker.Local)
	if options.Cluster != nil {
		if s.shared, err = broker.Join(options.Cluster); err != nil {
			return nil, errors.Join(err, r.Close())
		}
		directory = s.shared
	}
	s.broker = broker.New(broker.Config{
		Directory: directory, Relay: r, Proxies: options.Proxies, PoolKey: options.PoolKey, Advertised: advertised,
		MaxHosts: cmp.Or(options.MaxHosts, 4096), PerAddress: cmp.Or(options.MaxPerAddress, 64),
	})
	return s, nil
}

// Listen answers STUN and TURN on a UDP address such as ":7777". It returns the address
// bound, which tells the port that 0 picked. A buffer that overflows is logged to [slog.Default].
func (s *Server) Listen(addr string) (netip.AddrPort, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return netip.AddrPort{}, errors.New("hub: the server is closed")
	}
	port, err := socket.Listen(addr, socket.Options{Logger: slog.Default()})
	if err != nil {
		return netip.AddrPort{}, err
	}
	port.Serve(udp.Refuse(port, errNoGame))
	s.ports = append(s.ports, port)
	s.broker.Port.Store(uint32(port.Addr().Port()))
	return port.Addr(), s.relay.ServeUDP(func(forward relay.Forwarder) net.PacketConn { return port.ShareForwarding(forward) })
}

// errNoGame is for a player who takes the hub's address for a host's.
var errNoGame = wire.Refuse(wire.CodeNoRoom, "that is a hub and not a game: join by an invitation, which ends in a code")

// Share returns the listener on which to serve HTTP. It takes the TURN connections, of
// players without UDP, out of tcp. Put TLS on top of the result, not underneath.
func (s *Server) Share(tcp net.Listener) net.Listener { return s.relay.Share(tcp) }

// ServeHTTP serves the paths under "/hub/", by which hosts register and players join.
// Serve a page at each invitation's path to let browsers in.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.broker.ServeHTTP(w, r) }

// Stats returns the hub's figures.
func (s *Server) Stats() ServerStats {
	refusals := s.broker.Refusals()
	refusals["relay-full"] = s.relay.Refused.Load()
	census := s.broker.Census()
	stats := ServerStats{
		Hosts: s.broker.Hosts(), Relayed: s.relay.Players(), Joins: s.broker.Sessions.Load(),
		RelayedBytes: s.relay.Bytes.Load(), DroppedPackets: s.relay.Dropped.Load(), Refusals: refusals,
		PoolHosts: census.Hosts, PoolPlayers: census.Players, FreeSeats: census.FreeSeats,
		Placements: s.broker.Placements.Load(), PlacementRetries: s.broker.Retries.Load(),
	}
	if s.shared != nil {
		stats.Clustered, stats.RemoteHosts = s.shared.Connected(), s.shared.RemoteHosts()
	}
	return stats
}

// Close ends the relay and every connection, and frees the UDP ports. Games on a direct
// path go on.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.broker.Close()
	if s.shared != nil {
		s.shared.Close()
	}
	err := s.relay.Close()
	for _, port := range s.ports {
		err = errors.Join(err, port.Close())
	}
	return err
}
