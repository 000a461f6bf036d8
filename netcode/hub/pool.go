package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"example.com/hindsight/netcode/hub/internal/broker"
	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
)

// PoolOptions make a server one of a hub's pool. The hub's URL followed by "play" is then
// an invitation to any free seat in the pool, and may go on with "?region=" or "?room=". A
// client that joins by it resumes at the same host, and is placed anew if that has gone.
//
// The hosts of a pool run the same game. Their admission hooks, passwords and locks apply
// as ever. docs/fleet.md has the set-up.
type PoolOptions struct {
	// Key is the hub's [ServerOptions.PoolKey]. It does not travel.
	Key string
	// Region, such as "eu", draws the players who name it. It has at most 32 characters.
	Region string
	// PrivateRooms is how many private rooms the server may have before it opens no more for
	// the hub. [netcode.ServerOptions.MaxOpenedRooms] bounds them too, and the hub hears of 4,096.
	PrivateRooms int
	// Seats is for a game whose [netcode.ServerOptions.Admit] picks or opens the rooms. The
	// hub then sends up to that many players in all. With 0 it fills the public rooms.
	Seats int
	// Title, unless nil, says what the hub's list shows beside a public room. It is called
	// twice a second for each, and must not block.
	Title func(room string) string
	// KeepPlaying places anew the players of a room that ends during a drain. Without it they
	// end with [netcode.ErrEnded], as after any match. Those who named a room that is nowhere
	// else end with [netcode.ErrDraining].
	KeepPlaying bool
}

// Cluster joins a hub to others. Package cluster makes one.
type Cluster = broker.Cluster

// minPoolKey keeps a key from being found by trial, for whoever has overheard a registration.
const minPoolKey = 16

func checkPoolKey(key string) error {
	if len(key) < minPoolKey {
		return fmt.Errorf("the pool key has %d bytes, and needs %d or more random ones", len(key), minPoolKey)
	}
	return nil
}

// parseAdvertised returns the host and port of [ServerOptions.Advertise].
func parseAdvertised(text string) (signal.Ticket, error) {
	if _, err := netip.ParseAddr(text); err == nil || text == "" {
		return signal.Ticket{Host: text}, nil
	}
	u, err := url.Parse("//" + text)
	if err == nil && u.Host == text && u.Hostname() != "" {
		if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() == "" || err == nil && port > 0 {
			return signal.Ticket{Host: u.Hostname(), Port: uint16(port)}, nil
		}
	}
	return signal.Ticket{}, fmt.Errorf("cannot advertise %q: give a name or an address, with or without a port", text)
}

// seats returns a server's side of the pool, or nil if there are no options.
func (o *PoolOptions) seats(server transport.Server) (*pool.Seats, error) {
	switch {
	case o == nil:
		return nil, nil //nolint:nilnil // no pool is no error
	case o.PrivateRooms < 0 || o.Seats < 0:
		return nil, errors.New("hub: no number in PoolOptions may be negative")
	case len([]rune(o.Region)) > signal.MaxRegion:
		return nil, fmt.Errorf("a region's name has at most %d characters", signal.MaxRegion)
	}
	options := *o
	options.PrivateRooms = min(o.PrivateRooms, signal.MaxOtherRooms)
	return &pool.Seats{
		Key: o.Key, MoveOn: o.KeepPlaying,
		OpenRoom: func(by link.Opener) (string, error) { return server.OpenPrivateRoom(by, options.PrivateRooms) },
		Actual:   func() signal.Load { return options.load(server) },
	}, checkPoolKey(o.Key)
}

func (o *PoolOptions) load(server transport.Server) signal.Load {
	stats := server.Stats()
	load := signal.Load{Region: o.Region, Draining: stats.Draining, Openable: o.PrivateRooms, Watching: server.Watching}
	all := signal.Room{MaxPlayers: o.Seats}
	for _, r := range stats.Rooms {
		room := signal.Room{Name: r.Name, Players: r.Players, MaxPlayers: r.MaxPlayers, Spectators: r.Spectators, Private: r.Private, Locked: r.Locked}
		if r.Private {
			room.Opener, room.Key = stats.Openers[r.Name].Prefix, stats.Openers[r.Name].Key
			load.Openable = max(load.Openable-1, 0)
		} else if o.Title != nil {
			room.Title = o.Title(r.Name)
		}
		room.Private = room.Private || o.Seats > 0 // it can still be named
		all.Players += r.Players
		load.Rooms = append(load.Rooms, room)
	}
	if o.Seats > 0 {
		load.Rooms = append(load.Rooms, all)
	}
	load.Rooms = reportable(load.Rooms)
	return load
}

// reportable returns the rooms that fit a report. Empty public rooms are all alike, so they
// are the first of their kind to be left out.
func reportable(rooms []signal.Room) []signal.Room {
	if len(rooms) <= signal.MaxOpenRooms {
		return rooms
	}
	var open, private, taken []signal.Room
	for _, r := range rooms {
		switch {
		case r.Private:
			private = append(private, r)
		case r.HasSeat() || r.Name == "":
			open = append(open, r)
		default:
			taken = append(taken, r)
		}
	}
	slices.SortStableFunc(open, func(a, b signal.Room) int { return cmp.Compare(b.Players, a.Players) })
	other := slices.Concat(private, taken)
	return slices.Concat(open[:min(len(open), signal.MaxOpenRooms)], other[:min(len(other), signal.MaxOtherRooms)])
}
