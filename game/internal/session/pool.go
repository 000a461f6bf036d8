package session

import (
	"net/http"

	"example.com/hindsight/netcode/hub"
)

// poolOptions returns nil unless the host is to join its hub's pool.
func (s *Server) poolOptions() *hub.PoolOptions {
	via := s.options.Via
	if via.PoolKey == "" {
		return nil
	}
	return &hub.PoolOptions{
		Key: via.PoolKey, Region: via.Region, PrivateRooms: s.options.PrivateRooms, KeepPlaying: true,
		Title: func(room string) string { return s.sceneOf(room).Title },
	}
}

// serveRooms gives the pool's rooms the route that a host has for its own.
func (h *Hub) serveRooms(w http.ResponseWriter, r *http.Request) {
	r = r.Clone(r.Context())
	r.URL.Path = "/hub/rooms"
	h.server.ServeHTTP(w, r)
}
