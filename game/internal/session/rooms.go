package session

import (
	"encoding/json"
	"net/http"
)

// RoomList is a host's answer to GET /rooms.
type RoomList struct {
	Rooms []ListedRoom `json:"rooms"` // the public ones
	// PrivateRooms says that players may open rooms of their own, and Watching that
	// spectators are let in.
	PrivateRooms bool `json:"private_rooms"`
	Watching     bool `json:"watching"`
	// Password says that joining, and opening a room, take one.
	Password bool `json:"password,omitempty"`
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

func (s *Server) serveRoomList(w http.ResponseWriter, _ *http.Request) {
	list := RoomList{Rooms: []ListedRoom{}, PrivateRooms: s.options.PrivateRooms > 0, Watching: s.options.Server.MaxSpectators > 0}
	list.Closing = s.Stats().Draining
	list.Password = s.options.Server.Password != ""
	for _, room := range s.game.Rooms() {
		list.Rooms = append(list.Rooms, ListedRoom{
			Name: room.Name, Title: s.sceneOf(room.Name).Title, Players: room.Players, Bots: min(s.listingOf(room.Name).bots, room.Players),
			MaxPlayers: room.MaxPlayers, Spectators: room.Spectators,
		})
	}
	writeJSON(w, http.StatusOK, list)
}

func (s *Server) serveNewRoom(w http.ResponseWriter, r *http.Request) {
	if s.options.PrivateRooms == 0 {
		writeJSON(w, http.StatusForbidden, map[string]string{"error": "this host opens no private rooms; it needs -private-rooms for that"})
		return
	}
	s.game.RoomOpener().ServeHTTP(w, r)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the reader left
}
