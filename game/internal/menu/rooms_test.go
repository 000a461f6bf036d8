package menu

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

var (
	card          = ui.Rect{W: 732, H: 336}
	privateButton = ui.Pointer{X: card.W - 100, Y: card.H - 40, Pressed: true}
)

// lobby is a menu that shows a host's rooms, without a display. It needs synctest's clock.
type lobby struct {
	*Menu
	host string
}

// serveRooms starts a host that gives each GET the next of its answers, and each POST too.
func serveRooms(t *testing.T, lists []any, opened ...any) (address string) {
	answers := map[string]chan any{"GET": make(chan any, len(lists)), "POST": make(chan any, len(opened))}
	mux := http.NewServeMux()
	for method, all := range map[string][]any{"GET": lists, "POST": opened} {
		for _, answer := range all {
			answers[method] <- answer
		}
		mux.HandleFunc(method+" /rooms", func(w http.ResponseWriter, _ *http.Request) {
			select {
			case answer := <-answers[method]:
				_ = json.NewEncoder(w).Encode(answer) // the menu tells of a failure
			default:
				t.Error("one", method, "too many")
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func browseAt(host string) lobby {
	l := lobby{New(nil, "", netcode.ClientOptions{}, func(string) {}), host}
	l.address.Set(host)
	l.browse()
	l.wait(time.Second)
	return l
}

// frame returns what the address of the room that was picked adds to the host's, or "".
func (l lobby) frame(pointer ui.Pointer) (picked string) {
	l.form.Begin(1, pointer)
	if l.browsing(card) {
		picked = strings.TrimPrefix(l.address.Text(), l.host)
	}
	l.form.End()
	return picked
}

// wait lets time pass, and the host answer what the menu then asks.
func (l lobby) wait(d time.Duration) {
	time.Sleep(d)
	l.frame(ui.Pointer{})
	l.browser.work.Finish()
}

// offers clicks all over the list, and returns where that leads.
func (l lobby) offers() []string {
	browser, picked := l.browser, map[string]bool{}
	for y := 0.0; y < card.H-60; y += 20 {
		for x := 0.0; x < card.W; x += 40 {
			picked[l.frame(ui.Pointer{X: x, Y: y, Pressed: true})] = true
			l.browser = browser
		}
	}
	delete(picked, "")
	return slices.Sorted(maps.Keys(picked))
}

func TestEveryRoomCanBeJoinedAndOneWithPlayersWatchedIfTheHostAllows(t *testing.T) {
	rooms := []session.ListedRoom{{Name: "1", Players: 4, MaxPlayers: 4}, {Name: "2", MaxPlayers: 4}}
	host := serveRooms(t, []any{session.RoomList{Rooms: rooms, Watching: true}, session.RoomList{Rooms: rooms}})
	synctest.Test(t, func(t *testing.T) {
		l := browseAt(host)
		l.wait(refreshEvery - 1)
		if got := l.offers(); !slices.Equal(got, []string{"/?room=1", "/?room=1&watch=1", "/?room=2"}) {
			t.Errorf("it offers %q", got)
		}
		l.wait(1)
		if got := l.offers(); !slices.Equal(got, []string{"/?room=1", "/?room=2"}) {
			t.Errorf("once the host takes no spectators, it offers %q", got)
		}
		if l.frame(privateButton); l.browser.opening {
			t.Error("it asks for a private room of a host that has none")
		}
	})
}

func TestAListThatCannotBeHadIsExplainedAndAskedForAgain(t *testing.T) {
	host := serveRooms(t, []any{"no list", session.RoomList{Rooms: []session.ListedRoom{{Name: "1"}}}})
	synctest.Test(t, func(t *testing.T) {
		l := browseAt(host)
		if !strings.HasPrefix(l.browser.problem, "http://"+host+"/ has no list of rooms") {
			t.Errorf("it says %q", l.browser.problem)
		}
		if l.wait(refreshEvery); len(l.offers()) != 1 {
			t.Errorf("after a good answer it says %q", l.browser.problem)
		}
	})
}

func TestANewPrivateRoomIsAskedForOnceAndJoinedOrItsRefusalShown(t *testing.T) {
	host := serveRooms(t, []any{session.RoomList{PrivateRooms: true}},
		map[string]string{"error": "too many rooms"}, map[string]string{"room": "K7QP"})
	synctest.Test(t, func(t *testing.T) {
		l := browseAt(host)
		l.frame(privateButton)
		l.browser.work.Finish()
		if got := l.frame(ui.Pointer{}); got != "" || l.notice != "Too many rooms." {
			t.Fatalf("a refusal leads to %q, with the notice %q", got, l.notice)
		}

		slow := make(chan struct{})
		l.browser.work.Add(func() func() { <-slow; return nil })
		l.frame(privateButton)
		l.frame(privateButton)
		close(slow)
		l.browser.work.Finish()
		if got := l.frame(ui.Pointer{}); got != "/?room=K7QP" || l.browser != nil {
			t.Errorf("it leads to %q", got)
		}
	})
}
