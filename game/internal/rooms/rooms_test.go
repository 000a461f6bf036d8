package rooms_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hindsight/game/internal/rooms"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
)

func TestAnOpenedRoomsLinkAndCommandLeadIntoIt(t *testing.T) {
	host, err := session.Host(session.HostOptions{
		Listen: "127.0.0.1:0", Scenes: scenes.All(), Scene: "bounce", PrivateRooms: 1,
		Server: netcode.ServerOptions{Rooms: 2, Logger: slog.New(slog.DiscardHandler)},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	address := host.Addr().String()
	code, err := rooms.Open(t.Context(), address, "first", "")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := rooms.Open(t.Context(), address, "second", ""); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("one room too many: %v", err)
	}
	if list, err := rooms.List(t.Context(), "ws://"+address+"/ws"); err != nil || len(list.Rooms) != 2 || !list.PrivateRooms {
		t.Errorf("the list is %+v, %v", list, err)
	}
	way := rooms.Invitation(address, code)
	for _, pasted := range []string{way.URL, way.Command, rooms.Address(address+"/?room=2", code, false)} {
		parsed, err := session.ParseAddress(pasted)
		if err != nil {
			t.Fatal(err)
		}
		client, err := session.Join(parsed, netcode.ClientOptions{})
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		if err := client.Wait(t.Context()); err != nil || client.Seat().Room != code {
			t.Errorf("%s leads to %+v, %v", pasted, client.Seat(), err)
		}
	}
}

func TestALinkKeepsAProxysPrefixAndNoSecret(t *testing.T) {
	address := rooms.Address("wss://ann:secret@example.com/game/ws?key=secret", "2", true)
	if room, watch := rooms.Wanted(address); room != "2" || !watch {
		t.Errorf("%s asks for %q, %v", address, room, watch)
	}
	way := rooms.Invitation(address, "K7;X")
	if way.URL != "https://example.com/game/#room=K7%3BX" || way.Command != "game -join https://example.com/game/ -room K7%3BX" || way.Loopback {
		t.Errorf("%+v", way)
	}
}

func TestAHostWithoutAListIsExplained(t *testing.T) {
	old := httptest.NewServer(http.NotFoundHandler())
	defer old.Close()
	if _, err := rooms.List(t.Context(), old.Listener.Addr().String()); err == nil || !strings.Contains(err.Error(), "older release") {
		t.Errorf("got %v", err)
	}
}
