package session

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/hindsight/assets"
	"example.com/hindsight/netcode/hub"
)

// HubOptions configure [StartHub]. The zero value is ready to use.
type HubOptions struct {
	// Listen is as in [HostOptions].
	Listen string
	TLS    TLS
	// Server is passed on to the library.
	Server hub.ServerOptions
	// Logger hears of the HTTP server's errors. Nil means [slog.Default].
	Logger *slog.Logger
}

// Hub is a running hub, with the game's page. It is safe for concurrent use.
type Hub struct {
	server     *hub.Server
	addr       netip.AddrPort
	tls        TLS
	hasCluster bool
	close      func() error
}

// StartHub starts a hub. Its errors name the cause and the way out.
func StartHub(options HubOptions) (*Hub, error) {
	logger := cmp.Or(options.Logger, slog.Default())
	secure, err := options.TLS.config(logger)
	if err != nil {
		return nil, err
	}
	server, err := hub.NewServer(options.Server)
	if err != nil {
		return nil, err
	}
	listener, addr, err := listenOnBoth(cmp.Or(options.Listen, options.TLS.defaultListen()), server.Listen)
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	h := &Hub{server: server, addr: addr, tls: options.TLS, hasCluster: options.Server.Cluster != nil}
	web := serveHTTP(server.Share(listener), h.routes(), secure, logger)
	h.close = sync.OnceValue(func() error {
		err := errors.Join(web.Close(), server.Close())
		_ = listener.Close() // closed already, unless the web server had not yet begun to serve
		return err
	})
	return h, nil
}

// Addr is the address bound, for UDP and TCP alike.
func (h *Hub) Addr() netip.AddrPort { return h.addr }

// URL is where the hub is most likely reached, to judge by this machine's interfaces.
func (h *Hub) URL() string {
	if h.tls.Name != "" {
		return h.tls.named(h.addr.Port()).URL
	}
	addr := h.addr.Addr().Unmap()
	if addr.IsUnspecified() {
		addr = reachable(interfaceAddrs())[0]
	}
	return invite(netip.AddrPortFrom(addr, h.addr.Port()), h.tls.on()).URL
}

// Close frees the port. Games on a direct path go on. It may be called again.
func (h *Hub) Close() error { return h.close() }

// invitationPath matches the paths that get the game's page. The page checks the code.
var invitationPath = regexp.MustCompile(`^/([2-9][[:alnum:] -]{11,16}|(?i:play))$`)

func (h *Hub) routes() http.Handler {
	page, metrics := pageHandler(assets.Web()), metricsHandler(h.collect)
	serveFile := func(w http.ResponseWriter, r *http.Request, path string) {
		r = r.Clone(r.Context())
		r.URL.Path = path
		page.ServeHTTP(w, r)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSafeHeaders(w.Header())
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, "/hub/"):
			h.server.ServeHTTP(w, r)
		case path == "/rooms":
			h.serveRooms(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "Only GET and HEAD are served.", http.StatusMethodNotAllowed)
		case path == "/ws":
			http.Error(w, "this is a hub, not a game: add the host's code to its address, as in /7K3M-9XPD-4RTW-W", http.StatusForbidden)
		case strings.HasSuffix(path, "/ws") && invitationPath.MatchString(strings.TrimSuffix(path, "/ws")):
			http.Error(w, "your program does not know this form of invitation: update it", http.StatusForbidden)
		case path == "/healthz", path == "/readyz": // without NATS it still serves its own hosts
			_, _ = io.WriteString(w, "ok\n")
		case path == "/metrics":
			metrics.ServeHTTP(w, r)
		case path == "/" || path == "/index.html":
			serveFile(w, r, "/hub.html")
		case invitationPath.MatchString(path):
			serveFile(w, r, "/index.html")
		case isLost(r):
			// The front page finds the code in a link that a chat has mangled, or asks for it.
			query := r.URL.Query()
			query.Set("code", path[1:])
			redirectHome(w, r, query.Encode())
		default:
			page.ServeHTTP(w, r)
		}
	})
}

func (h *Hub) collect(out chan<- prometheus.Metric) {
	stats := h.server.Stats()
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	for _, m := range []struct {
		name  string
		kind  prometheus.ValueType
		value float64
		help  string
	}{
		{"hosts", gauge, float64(stats.Hosts), "Hosts that are connected to this hub."},
		{"relayed_players", gauge, float64(stats.Relayed), "Players whose host has an address at the relay."},
		{"joins_total", counter, float64(stats.Joins), "Players who were introduced to a host."},
		{"relayed_bytes_total", counter, float64(stats.RelayedBytes), "Payload that the relay passed on."},
		{"dropped_packets_total", counter, float64(stats.DroppedPackets), "Packets that the relay dropped because of a limit."},
		{"pool_hosts", gauge, float64(stats.PoolHosts), "Hosts of the pool, at any hub."},
		{"pool_players", gauge, float64(stats.PoolPlayers), "Their players."},
		{"pool_free_seats", gauge, float64(stats.FreeSeats), "Their public seats to which a player can be sent."},
		{"placements_total", counter, float64(stats.Placements), "Players for whom this hub chose a host."},
		{"placement_retries_total", counter, float64(stats.PlacementRetries), "Hosts that were asked for a seat in vain."},
		{"remote_hosts", gauge, float64(stats.RemoteHosts), "Hosts that are connected to other hubs."},
	} {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("hindsight_hub_"+m.name, m.help, nil, nil), m.kind, m.value)
	}
	if h.hasCluster {
		connected := 0.0
		if stats.Clustered {
			connected = 1
		}
		desc := prometheus.NewDesc("hindsight_hub_nats_connected", "1, or 0 while this hub serves only its own hosts.", nil, nil)
		out <- prometheus.MustNewConstMetric(desc, gauge, connected)
	}
	refusals := prometheus.NewDesc("hindsight_hub_refusals_total", "Hosts, players and relays turned away.", []string{"reason"}, nil)
	for reason, n := range stats.Refusals {
		out <- prometheus.MustNewConstMetric(refusals, counter, float64(n), reason)
	}
}
