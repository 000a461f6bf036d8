package simtest

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/ws"
	"example.com/hindsight/netcode/internal/wire"
)

// spoiler is a bridge that spoils a hello on its way in, as the hello's name asks.
type spoiler struct {
	transport.None
	link.Lobby
	web *httptest.Server
}

func (s *spoiler) Serve(server transport.Server) (transport.Service, error) {
	s.Lobby = server.Lobby
	s.web = httptest.NewServer(ws.Handler(s, ws.Config{Host: server.Handshake, Meter: server.Meter}))
	return s, nil
}

func (s *spoiler) Close() { s.web.Close() }

func (s *spoiler) Accept(l link.Link, from link.Origin) (link.Receiver, error) {
	r, err := s.Lobby.Accept(l, from)
	if err != nil {
		return nil, err
	}
	return spoiling{r}, nil
}

type spoiling struct{ link.Receiver }

func (s spoiling) Message(b []byte) {
	if m, _ := wire.ParseMessage(b); m.Hello != nil {
		switch m.Hello.Name {
		case "newer":
			m.Hello.Version = 7
		case "oversized":
			m.Hello.Name = strings.Repeat("x", wire.MaxCommand)
		}
		b = m.Marshal()
	}
	s.Receiver.Message(b)
}

func TestEachRefusalReachesTheClientAsItsError(t *testing.T) {
	bridge := &spoiler{}
	listen(t, netcode.ServerOptions{MaxConnections: 1, Extensions: []netcode.Extension{bridge}})
	for _, c := range []struct {
		name string
		want error
		text string
	}{
		{"newer", netcode.ErrVersion, "the player's program version 7"},
		{"oversized", netcode.ErrProtocol, "over the limit"},
		{"welcome", nil, ""},
		{"one too many", netcode.ErrBusy, "all the connections that it takes (1)"},
	} {
		_, err := dial(t, game, bridge.web.URL, netcode.ClientOptions{Name: c.name})
		if !errors.Is(err, c.want) || err != nil && !strings.Contains(err.Error(), c.text) {
			t.Errorf("%s: got %v; want %v, saying %q", c.name, err, c.want, c.text)
		}
	}
}
