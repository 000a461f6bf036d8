package hub_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
)

// askForRoom posts a form as if from an address. It opens no connection.
func askForRoom(t *testing.T, to http.Handler, from, form string) (status int, room string) {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/hub/rooms", strings.NewReader(form))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.RemoteAddr = from + ":1"
	recorder := httptest.NewRecorder()
	to.ServeHTTP(recorder, request)
	var answer roomsAnswer
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil {
		t.Fatal(err)
	}
	return recorder.Code, answer.Room
}

func TestOpeningARoomTakesThePasswordAndARepeatGivesTheSameRoom(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	locked := netcode.ServerOptions{Password: "sesame"}
	host := h.addHost(t, hub.PoolOptions{PrivateRooms: 20}, locked)
	h.addHost(t, hub.PoolOptions{PrivateRooms: 20}, locked)
	for from, door := range map[string]http.Handler{"192.0.2.1": h, "192.0.2.2": host.RoomOpener()} {
		var statuses []int
		var rooms []string
		for _, form := range []string{"key=a", "key=a&password=barley", "key=a&password=sesame", "key=a&password=sesame", "key=a", "key=b&password=sesame", strings.Repeat("x", 5000)} {
			status, room := askForRoom(t, door, from, form)
			statuses, rooms = append(statuses, status), append(rooms, room)
		}
		if !slices.Equal(statuses, []int{401, 401, 200, 200, 401, 200, 400}) || rooms[2] != rooms[3] || rooms[2] == rooms[5] {
			t.Errorf("%T answers %v, with the rooms %q", door, statuses, rooms)
		}
	}
}

func TestOneAddressGetsHalfOfAPoolsPrivateRooms(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	for range 4 {
		h.addHost(t, hub.PoolOptions{PrivateRooms: 1}, netcode.ServerOptions{})
	}
	var statuses []int
	for _, from := range []string{"[2001:db8::1]", "[2001:db8::2]", "[2001:db8::3]", "192.0.2.1", "192.0.2.2", "192.0.2.3"} {
		status, _ := askForRoom(t, h, from, "")
		statuses = append(statuses, status)
	}
	if !slices.Equal(statuses, []int{200, 200, 429, 200, 200, 503}) {
		t.Errorf("the answers are %v", statuses)
	}
}

func TestPrivateRoomsDoNotCrowdOutAHostsPublicSeats(t *testing.T) {
	if testing.Short() {
		t.Skip("runs 1,100 rooms")
	}
	h := startPoolHub(t)
	host := h.addHost(t, hub.PoolOptions{PrivateRooms: 1100}, netcode.ServerOptions{MaxOpenedRooms: 2000, Rate: 1})
	var last string
	for range 1100 {
		last = must(host.OpenRoom(netcode.RoomOptions{Private: true}))
	}
	poll.Until(t, "the host's report", func() bool { return !h.rooms(t, http.MethodGet).PrivateRooms })
	h.play(t, "")
	h.play(t, "?room="+last)
	wantSeated(t, host, 1, 1)
}
