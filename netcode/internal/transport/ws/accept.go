package ws

import (
	"bufio"
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// sendBuffer replaces the megabytes of stale snapshots that the system would
// hold for a slow reader. It carries 300 kB/s over a 200 ms round trip.
const sendBuffer = 64 << 10

// Config is the host's side of the bridge. Its zero value is safe.
type Config struct {
	// Origins are the other sites whose pages may connect, as path.Match patterns
	// of a host ("*.example.com") or of a scheme and host.
	Origins []string
	// Proxies are trusted to add the address of their own peer to X-Forwarded-For.
	Proxies []netip.Prefix
	// Host seals the WebSockets of Go clients. Without it only pages can connect.
	Host *handshake.Host
	// Meter, unless nil, counts the payload of frames.
	Meter *link.Meter
}

// Handler brings WebSockets to lobby, at whatever path it is mounted. A request
// lasts as long as its link.
func Handler(lobby link.Lobby, cfg Config) http.Handler {
	var protocols []string
	if cfg.Host != nil {
		protocols = []string{sealedProtocol}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			w.Header().Set("Upgrade", "websocket")
			http.Error(w, "This address takes only WebSocket connections from a game client. "+
				"A reverse proxy must pass on the Upgrade and Connection headers.", http.StatusUpgradeRequired)
			return
		}
		taken := &takeover{ResponseWriter: w}
		ws, err := websocket.Accept(taken, r, &websocket.AcceptOptions{
			Subprotocols:       protocols,
			InsecureSkipVerify: sameHost(r),
			OriginPatterns:     cfg.Origins,
		})
		if err != nil {
			return // Accept has answered
		}
		if tcp, ok := taken.tcp.(*net.TCPConn); ok {
			_ = tcp.SetWriteBuffer(sendBuffer) // a larger one still works
		}
		c := newConn(wire.MaxCommand, cfg.Meter)
		defer close(c.done)
		c.outbox.snapshots = true
		c.up.Store(true)
		s, from := socket{ws, taken.tcp, &taken.cork}, link.OriginOf(r, cfg.Proxies)
		// The lobby counts a sealed WebSocket from the start, but hears nothing from it
		// until the handshake has checked the password.
		from.Trusted = ws.Subprotocol() != ""
		receiver, err := lobby.Accept(c, from)
		if from.Trusted {
			if err := c.sealAsHost(s, cfg.Host, lobby, from, err); err != nil {
				c.abandon(s, err)
				c.report(receiver)
				return
			}
		} else if err != nil {
			if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
				c.SendMessage(wire.Message{Bye: refusal}.Marshal())
			}
			c.Close()
		}
		c.run(s, receiver)
	})
}

// takeover notes the connection that the library hijacks, and puts a cork before it.
type takeover struct {
	http.ResponseWriter
	tcp  net.Conn
	cork cork
}

// Hijack implements http.Hijacker.
func (t *takeover) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	c, buffered, err := http.NewResponseController(t.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	t.tcp, t.cork.to = underTLS(c), c
	buffered.Writer.Reset(&t.cork)
	return c, buffered, nil
}

// sameHost reports whether the page that asks came from the host that it asks.
// X-Forwarded-Host needs no trusted proxy: the check restrains only browsers,
// and a page cannot set that header on a WebSocket.
func sameHost(r *http.Request) bool {
	page, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || page.Host == "" {
		return false
	}
	port := cmp.Or(page.Port(), map[string]string{"http": "80", "https": "443"}[page.Scheme])
	forwarded, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	return slices.ContainsFunc([]string{r.Host, strings.TrimSpace(forwarded)}, func(host string) bool {
		asked := url.URL{Host: host}
		// Proxies often drop the port.
		return host != "" && strings.EqualFold(asked.Hostname(), page.Hostname()) && cmp.Or(asked.Port(), port) == port
	})
}
