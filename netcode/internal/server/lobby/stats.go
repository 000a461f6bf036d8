package lobby

import (
	"maps"
	"net/netip"
	"time"
)

// Stats is netcode.ServerStats, without the bytes that transports count.
type Stats struct {
	Rooms                           []RoomStats
	Connections                     int
	Draining                        bool
	Ticks, PacketsSent, PacketsLost int64
	TickTime                        time.Duration
	LateTicks                       [8]int64
	Refusals                        map[string]int64
	LogLinesDropped                 int64
	// Openers has the rooms of OpenFor, by name. It is no part of ServerStats.
	Openers map[string]Opener
}

// Opener is who has asked for a room. See link.Opener.
type Opener struct {
	Prefix netip.Prefix
	Key    string
}

// RoomStats is netcode.RoomStats.
type RoomStats struct {
	Name                string
	Players, MaxPlayers int
	Running             bool
	Overdue             time.Duration
	Spectators          int
	Private, Locked     bool
	Listing             any
}

// Stats returns the server's figures. It neither waits for a room nor makes one wait.
func (l *Lobby) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	stats := Stats{
		Connections: len(l.connections), Draining: l.closing.Load() != nil,
		Ticks: l.counters.Ticks.Load(), TickTime: time.Duration(l.counters.TickTime.Load()),
		PacketsSent: l.counters.PacketsSent.Load(), PacketsLost: l.counters.PacketsLost.Load(),
		Refusals: maps.Clone(l.refusals), LogLinesDropped: l.log.dropped.Load(), Openers: map[string]Opener{},
	}
	for i := range stats.LateTicks {
		stats.LateTicks[i] = l.counters.Late[i].Load()
	}
	now := l.Clock.Now()
	for _, in := range l.ordered {
		r := RoomStats{Name: in.Name, MaxPlayers: in.MaxPlayers, Private: in.Private}
		if in.state == running {
			status := in.room.Status()
			r.Running, r.Players, r.Spectators = true, in.players, in.spectators
			r.Overdue, r.Locked, r.Listing = max(now-status.Due, 0), status.Locked, status.Listing
		}
		if in.opener.Prefix.IsValid() {
			stats.Openers[in.Name] = in.opener
		}
		stats.Rooms = append(stats.Rooms, r)
	}
	return stats
}

// PublicSeats counts the seats of the rooms that are not private.
func (l *Lobby) PublicSeats() (taken, all int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	for _, in := range l.ordered {
		if !in.Private {
			taken, all = taken+in.players, all+in.MaxPlayers
		}
	}
	return taken, all
}
