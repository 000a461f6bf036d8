package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

type openedRoom struct{ Room, Error string }

// post asks for a private room, through a proxy on loopback.
func post(t *testing.T, s *Server, from string) (status int, answer openedRoom) {
	t.Helper()
	request, response := httptest.NewRequest(http.MethodPost, "/rooms", nil), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:1"
	request.Header.Set("X-Forwarded-For", from)
	s.web.Handler.ServeHTTP(response, request)
	check(t, json.Unmarshal(response.Body.Bytes(), &answer))
	return response.Code, answer
}

func TestAnotherSitesPageOpensNoRoomOverPlainHTTP(t *testing.T) {
	s := serve(t, HostOptions{PrivateRooms: 4})
	for origin, want := range map[string]int{"http://game.test": http.StatusOK, "http://other.test": http.StatusForbidden} {
		request, response := httptest.NewRequest(http.MethodPost, "http://game.test/rooms", nil), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		if s.web.Handler.ServeHTTP(response, request); response.Code != want {
			t.Errorf("%s got %d", origin, response.Code)
		}
	}
}

func TestPrivateRoomsAreBoundedAndShownByNoRoute(t *testing.T) {
	if status, answer := post(t, serve(t, HostOptions{}), ""); status != http.StatusForbidden || !strings.Contains(answer.Error, "-private-rooms") {
		t.Errorf("a host without private rooms answers %d %+v", status, answer)
	}

	s := serve(t, HostOptions{PrivateRooms: 4, Server: netcode.ServerOptions{Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}})
	var statuses []int
	var codes []string
	for _, from := range []string{"2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.1", "", ""} {
		status, answer := post(t, s, from)
		if statuses = append(statuses, status); answer.Room != "" {
			codes = append(codes, answer.Room)
		}
	}
	want(t, statuses, 200, 200, 429, 200, 200, 503)

	ann, err := s.Join(netcode.ClientOptions{Room: codes[0]})
	check(t, err)
	var news News
	watchUntil(t, ann, &news, func(scene.Frame) bool { return news.Roster.Private && news.Roster.Room == codes[0] })
	for _, path := range []string{"/status", "/rooms", "/metrics", "/healthz"} {
		if body := get(s.web.Handler, path).Body.String(); strings.Contains(body, codes[0]) {
			t.Errorf("%s shows a code: %s", path, body)
		}
	}

	check(t, ann.Close())
	awaitRoute(t, s, "/metrics", 200, "\nhindsight_rooms 4\n")
	if status, answer := post(t, s, "2001:db8::3"); status != http.StatusOK {
		t.Errorf("after its room has closed, an address gets %d %+v", status, answer)
	}
}

func TestADrainTellsThePlayersAndWaitsForThemButNotForItsOwnBots(t *testing.T) {
	s := serve(t, HostOptions{})
	s.AddBots(1)
	ann, err := Join(s.Addr().String(), netcode.ClientOptions{Name: "Ann"})
	check(t, err)
	var news News
	watchUntil(t, ann, &news, func(scene.Frame) bool { return len(news.Roster.Members) == 2 })

	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	drained := make(chan error, 1)
	go func() { drained <- s.Drain(ctx) }()
	watchUntil(t, ann, &news, func(frame scene.Frame) bool {
		return time.Duration(news.Roster.Closes)*time.Millisecond > frame.Time &&
			strings.Contains(fmt.Sprint(news.Log), "The host is shutting down in")
	})
	late, err := Join(s.Addr().String(), netcode.ClientOptions{})
	check(t, err)
	if err := late.Wait(ctx); !errors.Is(err, netcode.ErrDraining) || len(drained) > 0 {
		t.Errorf("a newcomer got %v, and %d drains have returned", err, len(drained))
	}
	check(t, errors.Join(late.Close(), ann.Close(), <-drained))
}
