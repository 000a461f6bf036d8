package session

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// RoomList is a host's answer to GET /rooms.
type RoomList struct {
	Rooms []ListedRoom `json:"rooms"` // the public ones
	// PrivateRooms says that players may open rooms of their own, and Watching that
	// spectators are let in.
	PrivateRooms bool `json:"private_rooms"`
	Watching     bool `json:"watching"`
	// Closing says that the host is draining, and lets nobody new in.
	Closing bool `json:"closing,omitempty"`
}

// ListedRoom is one room of a [RoomList].
type ListedRoom struct {
	Name       string `json:"name"`
	Title      string `json:"title"`   // of its scene
	Players    int    `json:"players"` // people and bots
	Bots       int    `json:"bots"`
	MaxPlayers int    `json:"max_players"`
	Spectators int    `json:"spectators"`
}

// openedRoom is a host's answer to POST /rooms.
type openedRoom struct {
	Room  string `json:"room,omitempty"`
	Error string `json:"error,omitempty"`
}

func (s *Server) serveRoomList(w http.ResponseWriter, _ *http.Request) {
	list := RoomList{Rooms: []ListedRoom{}, PrivateRooms: s.options.PrivateRooms > 0, Watching: s.options.Server.MaxSpectators > 0}
	list.Closing = s.Stats().Draining
	for _, room := range s.game.Rooms() {
		list.Rooms = append(list.Rooms, ListedRoom{
			Name: room.Name, Title: s.sceneOf(room.Name).Title, Players: room.Players, Bots: min(s.listingOf(room.Name).bots, room.Players),
			MaxPlayers: room.MaxPlayers, Spectators: room.Spectators,
		})
	}
	writeJSON(w, http.StatusOK, list)
}

func (s *Server) serveNewRoom(w http.ResponseWriter, r *http.Request) {
	if new(http.CrossOriginProtection).Check(r) != nil {
		writeJSON(w, http.StatusForbidden, openedRoom{Error: "another site's page may not open rooms here"})
		return
	}
	code, err := s.openPrivateRoom(clientAddr(r, s.options.Server.Proxies))
	status := http.StatusServiceUnavailable
	switch {
	case err == nil:
		writeJSON(w, http.StatusOK, openedRoom{Room: code})
		return
	case errors.Is(err, errNoPrivateRooms):
		status = http.StatusForbidden
	case errors.Is(err, errTooManyRooms):
		status = http.StatusTooManyRequests
	}
	writeJSON(w, status, openedRoom{Error: err.Error()})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the reader left
}

// clientAddr returns the nearest hop of a request that is not a trusted proxy, as the
// bridge does.
func clientAddr(r *http.Request, proxies []netip.Prefix) netip.Addr {
	parse := func(text string) netip.Addr {
		addr, err := netip.ParseAddr(text)
		if err != nil {
			withPort, _ := netip.ParseAddrPort(text)
			addr = withPort.Addr()
		}
		return addr.Unmap().WithZone("")
	}
	from := parse(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		addr := parse(strings.TrimSpace(hop))
		if !addr.IsValid() || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(from) }) {
			break
		}
		from = addr
	}
	return from
}
