package simtest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/wire"
)

// wiretap is a listener on the network. It passes everything on, and keeps a copy.
type wiretap struct {
	mu   sync.Mutex
	seen []byte
}

func (w *wiretap) hear(b []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = append(w.seen, b...)
}

// heard returns those of words that have passed.
func (w *wiretap) heard(words ...string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.Contains(string(w.seen), word) })
}

// onUDP returns an address that leads to host.
func (w *wiretap) onUDP(t *testing.T, host netip.AddrPort) string {
	c, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	go func() {
		var client netip.AddrPort
		for packet := make([]byte, wire.MaxPacket); ; {
			n, from, err := c.ReadFromUDPAddrPort(packet)
			if err != nil {
				return
			}
			to := client
			if from != host {
				client, to = from, host
			}
			w.hear(packet[:n])
			_, _ = c.WriteToUDPAddrPort(packet[:n], to) // the ends mend a loss
		}
	}()
	return c.LocalAddr().String()
}

// onWebSocket returns an address that leads to bridge. It reads whole frames, since a
// client masks its bytes.
func (w *wiretap) onWebSocket(t *testing.T, bridge string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		w.hear(fmt.Append(nil, r.URL, r.Header))
		protocols := r.Header.Values("Sec-WebSocket-Protocol")
		host, _, err := websocket.Dial(r.Context(), bridge, &websocket.DialOptions{Subprotocols: protocols}) //nolint:bodyclose // Dial owns the body
		if err != nil {
			return
		}
		client, err := websocket.Accept(response, r, &websocket.AcceptOptions{Subprotocols: protocols})
		if err != nil {
			_ = host.CloseNow()
			return
		}
		go w.pass(t.Context(), host, client)
		w.pass(t.Context(), client, host)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func (w *wiretap) pass(ctx context.Context, from, to *websocket.Conn) {
	for {
		kind, frame, err := from.Read(ctx)
		if w.hear(frame); err != nil || to.Write(ctx, kind, frame) != nil {
			_, _ = from.CloseNow(), to.CloseNow()
			return
		}
	}
}

// tappedHost starts a host that says each line of chat back. It returns its addresses through
// a new tap, and the name of a private room.
func tappedHost(t *testing.T, password string) (tap *wiretap, udp, tcp, code string) {
	server, err := netcode.NewServer(game, func(r *room) rules {
		return rules{Command: func(_ *seat, command any) { r.Emit(stage{command.(note).Text}) }}
	}, netcode.ServerOptions{Password: password})
	if err != nil {
		t.Fatal(err)
	}
	bridge := httptest.NewServer(server.Bridge())
	t.Cleanup(func() {
		_ = server.Close()
		bridge.Close()
	})
	addr, err := server.Listen("127.0.0.1:0")
	if err == nil {
		code, err = server.OpenRoom(netcode.RoomOptions{Private: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	tap = new(wiretap)
	return tap, tap.onUDP(t, addr), tap.onWebSocket(t, bridge.URL), code
}

func TestATapOnAGoClientsTransportFindsNoSecret(t *testing.T) {
	const name, chat, data = "Annabelle", "meet at the mill", "account-1234"
	for _, c := range []struct{ way, transport, password string }{
		{"address", "udp", ""}, {"address", "udp", "open sesame"},
		{"URL", "websocket", ""}, {"URL", "websocket", "open sesame"},
		{"fallback", "websocket", "open sesame"},
	} {
		t.Run(c.way+" "+c.password, func(t *testing.T) {
			tap, udp, tcp, code := tappedHost(t, c.password)
			address := map[string]string{"address": udp, "URL": "http://" + tcp, "fallback": tcp}[c.way]
			options := netcode.ClientOptions{Name: name, Password: c.password}
			if c.password != "" {
				options.JoinData = data // the other cases bring nothing that asks for secrecy
			}
			client, err := dial(t, game, address+"/?room="+code, options)
			if err == nil {
				err = client.Send(note{Text: chat})
			}
			if err != nil {
				t.Fatal(err)
			}
			poll.Until(t, "the chat to come back", func() bool { return len(client.Frame().Events) > 0 })
			if got := client.Stats().Totals.Transport; got != c.transport || len(tap.heard("HIND")) == 0 {
				t.Errorf("the client plays by %s, or has passed the tap by", got)
			}
			if leaked := tap.heard("open sesame", "token", name, chat, data, code); len(leaked) > 0 {
				t.Errorf("the tap heard %q", leaked)
			}
		})
	}
}

// Without this, a tap that is deaf would pass.
func TestTheTapReadsAPlainWebSocket(t *testing.T) {
	tap, _, tcp, _ := tappedHost(t, "")
	page, _, err := websocket.Dial(t.Context(), "ws://"+tcp, nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = page.CloseNow() }()
	_ = page.Write(t.Context(), websocket.MessageText, wire.Message{Hello: &wire.Hello{Version: wire.Version, Name: "Annabelle", Data: "account-1234"}}.Marshal())
	poll.Until(t, "the tap to hear both directions", func() bool { return len(tap.heard("account-1234", "token")) == 2 })
}
