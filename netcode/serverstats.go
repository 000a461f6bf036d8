package netcode

import "time"

// ServerStats is a server's state and its totals since it started.
type ServerStats struct {
	Rooms       []RoomStats // every room, running or not, private ones too; see [Server.Rooms]
	Connections int         // those without a seat included
	Draining    bool        // [Server.Drain] has been called

	Ticks    int64         // run, in all rooms
	TickTime time.Duration // that they took, sending included: real time, under nettest too
	// LateTicks[i] counts the ticks that began more than 2^i ms after they were due.
	LateTicks [8]int64

	BytesIn, BytesOut int64 // payload of UDP packets and WebSocket messages
	PacketsSent       int64 // snapshot datagrams
	PacketsLost       int64 // of those, the ones that a connected client did not ack

	// Refusals counts connections turned away or thrown out, by the protocol's
	// code for the reason, such as "full" or "password".
	Refusals map[string]int64

	// LogLinesDropped counts lines that [ServerOptions.Logger] did not get or failed to
	// write: it was too slow, or they came in a flood.
	LogLinesDropped int64
}

// RoomStats is the state of one room.
type RoomStats struct {
	Name       string
	Players    int // seats taken, by those who are away too
	MaxPlayers int
	Running    bool
	// Overdue is how long a running room's next tick has been due. It stays near
	// zero unless the rules hang or the machine is overloaded.
	Overdue time.Duration

	Spectators int
	Private    bool // its name is a secret
	Locked     bool // see [Room.SetLocked]
	Listing    any  // see [Room.SetListing]
}

// Stats returns the server's figures. It does not wait for any room.
func (s *Server[E, I]) Stats() ServerStats {
	t := s.lobby.Stats()
	stats := ServerStats{
		Connections: t.Connections, Draining: t.Draining,
		Ticks: t.Ticks, TickTime: t.TickTime, LateTicks: t.LateTicks,
		BytesIn: s.meter.In.Load(), BytesOut: s.meter.Out.Load(),
		PacketsSent: t.PacketsSent, PacketsLost: t.PacketsLost,
		Refusals: t.Refusals, LogLinesDropped: t.LogLinesDropped,
	}
	for _, room := range t.Rooms {
		stats.Rooms = append(stats.Rooms, RoomStats(room))
	}
	return stats
}
