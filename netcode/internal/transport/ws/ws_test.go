//go:build !js

package ws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// serve runs h on loopback until the end of the test, and returns its ws:// URL.
func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http")
}

// connectRaw returns a client that does only what the test does, and the host's end.
func connectRaw(t *testing.T, lobby *linktest.Lobby, url string, options *websocket.DialOptions) (*websocket.Conn, *linktest.End) {
	t.Helper()
	raw, _, err := websocket.Dial(t.Context(), url, options) //nolint:bodyclose // Dial owns the body
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = raw.CloseNow() })
	poll.Until(t, "a connection", func() bool { return len(lobby.Ends()) > 0 })
	return raw, lobby.Ends()[0]
}

func TestContract(t *testing.T) {
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		return Dialer(serve(t, Handler(lobby, Config{Host: linktest.Host}))+"/any/path", DialConfig{})
	})
}

func TestPayloadIsMetered(t *testing.T) {
	lobby, meter := new(linktest.Lobby), new(link.Meter)
	raw, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{Meter: meter})), nil)
	_ = raw.Write(t.Context(), websocket.MessageBinary, []byte("123"))
	host.SendMessage([]byte("12345"))
	poll.Until(t, "the counts", func() bool { return meter.In.Load() == 3 && meter.Out.Load() == 5 })
}

func TestARefusalIsAByeAndThenTheEnd(t *testing.T) {
	lobby := &linktest.Lobby{Refusal: &wire.Refusal{Code: wire.CodeBusy, Text: "later"}}
	raw, _, err := websocket.Dial(t.Context(), serve(t, Handler(lobby, Config{})), nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		t.Fatal(err)
	}
	_, b, _ := raw.Read(t.Context())
	bye, _ := wire.ParseMessage(b)
	if _, _, err = raw.Read(t.Context()); bye.Bye == nil || bye.Bye.Code != wire.CodeBusy || websocket.CloseStatus(err) != websocket.StatusNormalClosure {
		t.Errorf("got %s, and then %v", b, err)
	}
}

func TestAnOversizedDatagramIsRefused(t *testing.T) {
	lobby := new(linktest.Lobby)
	raw, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{})), nil)
	_ = raw.Write(t.Context(), websocket.MessageBinary, make([]byte, wire.MaxDatagram+1))
	_ = host.AwaitRefusal(t, wire.CodeProtocol)
	host.AwaitDone(t) // although the client never answers the closing frame
}

func TestAVanishedPeerIsReported(t *testing.T) {
	lobby := new(linktest.Lobby)
	raw, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{})), nil)
	_ = raw.CloseNow()
	host.AwaitDone(t)
	if len(host.Errors()) != 1 {
		t.Errorf("told %v", host.Errors())
	}
}

func part(seq uint16, index uint8, size int) []byte {
	return append((&wire.Part{Seq: seq, Index: index, Parts: 2}).Append(nil), make([]byte, size)...)
}

func TestASlowReaderSkipsToTheNewestSnapshot(t *testing.T) {
	const snapshots = 30_000 // 60 MB
	lobby := new(linktest.Lobby)
	raw, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{})), nil)
	for seq := range uint16(snapshots) {
		host.SendDatagram(part(seq, 0, 1000))
		host.SendDatagram(part(seq, 1, 1000))
	}
	host.SendMessage([]byte("end"))
	var parts []wire.Part
	for {
		kind, b, err := raw.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if kind == websocket.MessageText {
			break
		}
		p, _, _ := wire.ParsePart(b)
		parts = append(parts, p)
	}
	if n := len(parts); n > snapshots/4 || parts[n-2].Seq != snapshots-1 || parts[n-1].Seq != snapshots-1 {
		t.Errorf("got %d parts, ending with %+v", n, parts[n-2:])
	}
}

func TestAPeerThatNeverReadsIsDropped(t *testing.T) {
	lobby := new(linktest.Lobby)
	_, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{})), nil)
	poll.Until(t, "the link to end", func() bool {
		host.SendMessage(make([]byte, wire.MaxEvent))
		return len(host.Errors()) > 0
	})
	host.AwaitDone(t)
	if err := host.AwaitClosed(t); !errors.Is(err, link.ErrBacklog) {
		t.Errorf("the link ended with %v", err)
	}
}

func TestReplacingASnapshotKeepsMessagesInPlace(t *testing.T) {
	o := outbox{snapshots: true}
	o.addDatagram(part(0xffff, 0, 0))
	o.addMessage([]byte("event"))
	o.addDatagram(part(0xffff, 1, 0))
	o.addMessage([]byte("scene"))
	o.addDatagram(part(0, 0, 0))
	o.addDatagram(part(0, 1, 0))
	o.addMessage([]byte("bye"))
	var got []string
	for _, b := range o.take(batch{}).all {
		got = append(got, string(b))
	}
	if want := []string{"event", "scene", string(part(0, 0, 0)), string(part(0, 1, 0)), "bye"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWaitingInputIsBounded(t *testing.T) {
	var o outbox
	for i := range 1000 {
		o.addDatagram(fmt.Append(nil, i))
	}
	if len(o.waiting.frames) > maxDatagrams || !strings.HasSuffix(string(o.waiting.bytes), "999") {
		t.Errorf("%d datagrams wait", len(o.waiting.frames))
	}
}

func TestOnlyOwnAndListedPagesMayConnect(t *testing.T) {
	url := serve(t, Handler(new(linktest.Lobby), Config{Origins: []string{"*.friend.test"}}))
	for _, c := range []struct {
		origin, host, forwarded string
		want                    bool
	}{
		{"", "game.test", "", true},
		{"http://game.test:7777", "game.test:7777", "", true},
		{"http://[::1]:7777", "[::1]:7777", "", true},
		{"https://GAME.test", "game.test:443", "", true},
		{"https://game.test:8443", "game.test", "", true},
		{"https://game.test", "127.0.0.1:7777", "game.test, inner.test", true},
		{"https://www.friend.test", "game.test", "", true},
		{"http://game.test:8080", "game.test:7777", "", false},
		{"http://game.test", "game.test:7777", "", false},
		{"https://other.test", "game.test", "game.test", false},
		{"https://game.test.other.test", "game.test", "", false},
		{"http://:80", "game.test", "", false},
		{"null", "game.test", "", false},
	} {
		header := http.Header{"Origin": {c.origin}, "X-Forwarded-Host": {c.forwarded}}
		raw, _, err := websocket.Dial(t.Context(), url, &websocket.DialOptions{Host: c.host, HTTPHeader: header}) //nolint:bodyclose // Dial owns the body
		if err == nil {
			_ = raw.CloseNow()
		}
		if (err == nil) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestItWorksBehindATLSProxy(t *testing.T) {
	lobby := new(linktest.Lobby)
	inner := &url.URL{Scheme: "http", Host: strings.TrimPrefix(serve(t, Handler(lobby, Config{})), "ws://")}
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(inner)
		r.SetXForwarded()
	}})
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	raw, host := connectRaw(t, lobby, proxy.URL+"/game/ws?ticket=a%20b", &websocket.DialOptions{
		HTTPClient: proxy.Client(), HTTPHeader: http.Header{"Origin": {proxy.URL}},
	})
	_ = raw.Write(t.Context(), websocket.MessageText, []byte("hello"))
	host.AwaitMessages(t, 1)
	if want := (link.Origin{Addr: netip.MustParseAddr("127.0.0.1"), Transport: link.WebSocket, Query: "ticket=a%20b"}); host.From != want {
		t.Errorf("came from %+v", host.From)
	}
	if err := linktest.Dial(t, Dialer(proxy.URL, DialConfig{})).AwaitClosed(t); !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate gives %v", err)
	}
}

func TestAPlainRequestIsToldWhatThisIs(t *testing.T) {
	w := httptest.NewRecorder()
	Handler(nil, Config{}).ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/ws", nil))
	if w.Code != http.StatusUpgradeRequired || !strings.Contains(w.Body.String(), "WebSocket") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func TestADialWaitsForAHostThatIsAway(t *testing.T) {
	lobby := new(linktest.Lobby)
	var tries atomic.Int32
	lobby.Connect(t, Dialer(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) < 3 {
			panic(http.ErrAbortHandler)
		}
		Handler(lobby, Config{Host: linktest.Host}).ServeHTTP(w, r)
	})), DialConfig{}))
}

func TestADialThatCannotWorkSaysWhy(t *testing.T) {
	usual := http.DefaultClient.Transport
	t.Cleanup(func() { http.DefaultClient.Transport = usual })
	offline := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no name server")
	}}
	http.DefaultClient.Transport = &http.Transport{DialContext: (&net.Dialer{Resolver: offline}).DialContext, DisableKeepAlives: true}
	plain := serve(t, http.NotFoundHandler())
	for url, want := range map[string]string{
		plain:                     "404",
		"wss" + plain[len("ws"):]: "HTTP response to HTTPS",
		"ws://nowhere.invalid/ws": "nowhere.invalid",
		"ws://127.0.0.1:99999":    "port",
		"gopher://127.0.0.1":      "scheme",
	} {
		if err := linktest.Dial(t, Dialer(url, DialConfig{})).AwaitClosed(t); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", url, err)
		}
	}
}
