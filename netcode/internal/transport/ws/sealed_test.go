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

func TestContractWithAPassword(t *testing.T) {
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
	var key [handshake.KeySize]byte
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

func TestAKnockOfAnotherVersionIsRefusedAndTheLobbyToldWhy(t *testing.T) {
	lobby := new(linktest.Lobby)
	raw, host := connectRaw(t, lobby, serve(t, Handler(lobby, Config{Host: lockedHost})), &websocket.DialOptions{Subprotocols: []string{sealedProtocol}})
	knock := handshake.Packet{Kind: handshake.Knock}.Marshal()
	knock[len("HIND")]--
	_ = raw.Write(t.Context(), websocket.MessageBinary, knock)
	_, b, _ := raw.Read(t.Context())
	reply, _ := handshake.Parse(b)
	if told := host.AwaitRefusal(t, wire.CodeVersion); *reply.Refusal() != *told || !strings.Contains(told.Text, "update the player") {
		t.Errorf("the client is told %v, and the lobby %v", reply.Refusal(), told)
	}
}

func TestNothingIsSentToABridgeThatWillNotSeal(t *testing.T) {
	lobby, meter := new(linktest.Lobby), new(link.Meter)
	client := linktest.Dial(t, Dialer(serve(t, Handler(lobby, Config{})), DialConfig{Meter: meter}))
	client.SendMessage([]byte("hello"))
	if err := client.AwaitClosed(t); !errors.Is(err, errCannotSeal) || meter.Out.Load() > 0 {
		t.Errorf("ended with %v after %d bytes", err, meter.Out.Load())
	}
}
