//go:build !js

package ws

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

var (
	lockedHost, _ = handshake.NewHost("sesame", nil)
	withPassword  = DialConfig{Credentials: handshake.Credentials{Password: "sesame"}}
)

func TestContractWhenSealed(t *testing.T) {
	lockedHost.Prepare()
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		return Dialer(serve(t, Handler(lobby, Config{Host: lockedHost})), withPassword)
	})
}

func TestASealedDialIsToldWhyNot(t *testing.T) {
	busy := &wire.Refusal{Code: wire.CodeBusy, Text: "later"}
	for code, c := range map[wire.Code]struct {
		lobby       *linktest.Lobby
		host        *handshake.Host
		credentials handshake.Credentials
	}{
		wire.CodeBusy:         {&linktest.Lobby{Refusal: busy}, lockedHost, withPassword.Credentials},
		wire.CodePassword:     {new(linktest.Lobby), lockedHost, handshake.Credentials{Password: "barley"}},
		handshake.CodeHostKey: {new(linktest.Lobby), lockedHost, handshake.Credentials{HostKey: handshake.PublicKey{9}}},
		wire.CodeVersion:      {new(linktest.Lobby), nil, handshake.Credentials{Seal: true}}, // as release 1
	} {
		client := linktest.Dial(t, Dialer(serve(t, Handler(c.lobby, Config{Host: c.host})), DialConfig{Credentials: c.credentials}))
		client.SendMessage([]byte("hello"))
		_ = client.AwaitRefusal(t, code)
		for _, host := range c.lobby.Ends() {
			if host.AwaitDone(t); len(host.Messages()) > 0 {
				t.Errorf("%s: the host got the hello", code)
			}
		}
	}
}

func TestNothingPassesASealedWebSocketWithoutTheHandshake(t *testing.T) {
	lobby := new(linktest.Lobby)
	raw, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{Host: lockedHost})), &websocket.DialOptions{Subprotocols: []string{sealedProtocol}})
	_ = raw.Write(t.Context(), websocket.MessageText, []byte(`{"hello":{}}`))
	if _ = host.AwaitRefusal(t, wire.CodeProtocol); len(host.Messages()) > 0 {
		t.Error("the hello was delivered")
	}
}

func TestASealedFrameHidesItsPayloadAndCannotBeAltered(t *testing.T) {
	key := make([]byte, 32)
	c := &conn{cipher: handshake.NewCipher(key, key)}
	frame := c.seal(websocket.MessageText, []byte("secret"))
	frame[0] = channelDatagram
	hidden := !bytes.Contains(frame, []byte("secret"))
	if _, _, err := c.open(frame); !hidden || !errors.Is(err, errForged) {
		t.Errorf("hidden: %v; altered: %v", hidden, err)
	}
	if _, _, err := c.open(nil); !errors.Is(err, errForged) {
		t.Errorf("an empty frame gives %v", err)
	}
}

func TestAnHTTPRefusalIsARefusal(t *testing.T) {
	for status, code := range map[int]wire.Code{401: wire.CodeDenied, 403: wire.CodeDenied, 429: wire.CodeBusy} {
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "your ticket\x1b has expired", status) }))
		got := linktest.Dial(t, Dialer(url, DialConfig{})).AwaitRefusal(t, code)
		if !strings.Contains(got.Text, http.StatusText(status)) || !strings.HasSuffix(got.Text, "your ticket has expired") {
			t.Errorf("%d: %q", status, got.Text)
		}
	}
}
