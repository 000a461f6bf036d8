package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/assets"
)

// contentPolicy lets the page load from, and connect to, its own host alone.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"font-src 'self'; manifest-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// stalled is how overdue a tick may be before /healthz fails. It is far beyond the
// hiccups of a busy machine.
const stalled = time.Second

// routes name no absolute path, so they work under whatever prefix a proxy strips.
func (s *Server) routes() http.Handler {
	routes := map[string]http.Handler{
		"/ws":      s.game.Bridge(),
		"/status":  http.HandlerFunc(s.serveStatus),
		"/rooms":   http.HandlerFunc(s.serveRoomList),
		"/healthz": http.HandlerFunc(s.serveHealth),
		"/readyz":  http.HandlerFunc(s.serveReadiness),
		"/metrics": metricsHandler(s.collect),
	}
	page := pageHandler(assets.Web())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		if setSafeHeaders(header); s.options.Server.Handover { // the page follows an heir, wherever that is
			header.Set("Content-Security-Policy", strings.Replace(contentPolicy, "connect-src 'self'", "connect-src *", 1))
		}
		switch route := routes[r.URL.Path]; {
		case r.Method == http.MethodPost && r.URL.Path == "/rooms":
			s.serveNewRoom(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "Only GET and HEAD are served.", http.StatusMethodNotAllowed)
		case route != nil:
			route.ServeHTTP(w, r)
		case isLost(r):
			redirectHome(w, r, r.URL.RawQuery)
		default:
			page.ServeHTTP(w, r)
		}
	})
}

func setSafeHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
}

func (s *Server) serveStatus(w http.ResponseWriter, r *http.Request) {
	type status struct {
		Name       string `json:"name"`
		Scene      string `json:"scene"`
		Players    int    `json:"players"`
		MaxPlayers int    `json:"max_players"`
	}
	var rooms []status
	for _, room := range s.game.Rooms() {
		rooms = append(rooms, status{room.Name, s.sceneOf(room.Name).Name, room.Players, room.MaxPlayers})
	}
	answer := map[string]any{"rooms": rooms}
	if way, _ := s.registration.state(); way.URL != "" && fromThisMachine(r) {
		answer["invite"] = way.URL
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // fails only if the reader left
}

// fromThisMachine reports whether a request is the operator's own: not from elsewhere, not passed on by
// a proxy, and not from a foreign page whose name has been pointed at loopback.
func fromThisMachine(r *http.Request) bool {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	name := (&url.URL{Host: r.Host}).Hostname()
	asked, _ := netip.ParseAddr(name)
	// nginx adds no header unless told to, but then speaks HTTP/1.0.
	proxied := !r.ProtoAtLeast(1, 1) || slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header.Get(name) != "" })
	return peer.Addr().Unmap().IsLoopback() && (asked.IsLoopback() || name == "localhost") && !proxied
}

var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP"}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) { answerProbe(w, s.health()) }

func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	answerProbe(w, cmp.Or(s.health(), s.readiness()))
}

func answerProbe(w http.ResponseWriter, problem error) {
	if problem != nil {
		http.Error(w, problem.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (s *Server) health() error {
	for _, room := range s.Stats().Rooms {
		if room.Overdue > stalled {
			which := "room " + room.Name
			if room.Private {
				which = "a private room"
			}
			return fmt.Errorf("%s has not ticked for %v", which, room.Overdue.Round(time.Second))
		}
	}
	return nil
}

// readiness says why the host can take no players, if it cannot.
func (s *Server) readiness() error {
	switch way, err := s.registration.state(); {
	case s.Stats().Draining:
		return errors.New("draining")
	case err != nil:
		return fmt.Errorf("not registered at the hub: %w", err)
	case s.options.Via.URL != "" && way.URL == "":
		return errors.New("not yet registered at the hub")
	}
	return nil
}
