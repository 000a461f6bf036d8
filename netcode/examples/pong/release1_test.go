package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode"
)

// releasedFingerprint is what a Pong client of release 1 sends, and all that its host takes.
const releasedFingerprint = "0809eeef4e820751"

func TestTheReleasedFingerprintIsWelcomedAndAnotherRefused(t *testing.T) {
	server := must(netcode.NewServer(pong, rules, netcode.ServerOptions{MaxPlayers: 2, Logger: slog.New(slog.DiscardHandler)}))
	defer server.Close()
	web := httptest.NewServer(server.Bridge())
	defer web.Close()
	for schema, want := range map[string]string{releasedFingerprint: `{"welcome":`, "0123456789abcdef": `"code":"schema"`} {
		conn, _, err := websocket.Dial(t.Context(), web.URL, nil) //nolint:bodyclose // Dial closes it
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"hello":{"version":1,"schema":%q}}`, schema))
		if _, answer, err := conn.Read(t.Context()); !strings.Contains(string(answer), want) {
			t.Errorf("the fingerprint %s gets %s (%v)", schema, answer, err)
		}
		_ = conn.CloseNow()
	}
}

func TestTheClientSendsTheReleasedFingerprint(t *testing.T) {
	hellos := make(chan string, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn := must(websocket.Accept(w, r, nil))
		defer func() { _ = conn.CloseNow() }()
		_, hello, _ := conn.Read(r.Context())
		select {
		case hellos <- string(hello):
		default: // the client has dialled again
		}
	}))
	defer web.Close()
	client := must(netcode.Dial(pong, "ws://"+web.Listener.Addr().String()+"/ws", netcode.ClientOptions{}))
	defer client.Close()
	if hello := <-hellos; !strings.Contains(hello, `"schema":"`+releasedFingerprint+`"`) {
		t.Errorf("a release 1 host refuses %s", hello)
	}
}
