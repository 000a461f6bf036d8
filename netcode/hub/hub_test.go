package hub_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
)

const anyPort = "127.0.0.1:0"

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestAFriendJoinsByACodeAsItWasReadAloud(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	host := startHost(t, h.url, false, netcode.ServerOptions{Rooms: 2})
	code := strings.TrimPrefix(host.invitation(t), h.url)
	typed := strings.NewReplacer("-", "", "0", "o", "1", "l").Replace(strings.ToLower(code))
	c := must(join(t, h.addr+"/"+typed+"?room=2", netcode.ClientOptions{HostKey: host.PublicKey()}))
	if totals := plays(t, c); totals.Transport != "udp" || totals.Path != "direct" {
		t.Errorf("it plays by %s, %s", totals.Transport, totals.Path)
	}
	if rooms := host.Stats().Rooms; rooms[1].Players != 1 {
		t.Errorf("the rooms: %+v", rooms)
	}
	_ = host.Close()
	if <-c.Done(); !errors.Is(c.Err(), netcode.ErrHostLeft) {
		t.Errorf("after the host closed: %v", c.Err())
	}
}

func TestThePasswordAndAPinnedKeyStillCount(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	invitation := startHost(t, h.url, false, netcode.ServerOptions{Password: "sesame"}).invitation(t)
	if _, err := join(t, invitation, netcode.ClientOptions{}); !errors.Is(err, netcode.ErrPassword) {
		t.Errorf("without the password: %v", err)
	}
	other := startHost(t, h.url, false, netcode.ServerOptions{}).PublicKey()
	if _, err := join(t, invitation, netcode.ClientOptions{Password: "sesame", HostKey: other}); !errors.Is(err, netcode.ErrHostKey) {
		t.Errorf("with another host's key: %v", err)
	}
	plays(t, must(join(t, invitation, netcode.ClientOptions{Password: "sesame"})))
}

func TestADirectGameAndItsInvitationOutliveTheHub(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	host := startHost(t, h.url, false, netcode.ServerOptions{})
	invitation := host.invitation(t)
	c := must(join(t, invitation, netcode.ClientOptions{}))

	h.stop()
	host.await(t, true)
	plays(t, c)
	_, err := join(t, invitation, netcode.ClientOptions{})
	wantError(t, err, "is unreachable")

	startHub(t, h.addr, hub.ServerOptions{})
	if again := host.invitation(t); again != invitation {
		t.Errorf("the invitation changed from %s to %s", invitation, again)
	}
	plays(t, must(join(t, invitation, netcode.ClientOptions{})))
	if n := plays(t, c).Reconnects; n != 0 {
		t.Errorf("the first player reconnected %d times", n)
	}
}

func TestAHostWithTheSameKeyKeepsItsCode(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	options := netcode.ServerOptions{Key: bytes.Repeat([]byte{7}, 32)}
	first := startHost(t, h.url, false, options)
	if before, after := first.invitation(t), startHost(t, h.url, false, options).invitation(t); before != after {
		t.Errorf("the invitation changed from %s to %s", before, after)
	}
	wantError(t, first.await(t, true).err, "another host with the same key")
}

func TestFailuresSayWhatHappened(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{MaxHosts: 1})
	host := startHost(t, h.url, false, netcode.ServerOptions{})
	invitation := host.invitation(t)
	wantError(t, startHost(t, h.url, false, netcode.ServerOptions{}).await(t, true).err, "the hub is full")

	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	for address, words := range map[string]string{
		h.url + "7K3M-9XPD-4RTW-W":  "knows no game with the code 7K3M-9XPD-4RTW-W: its host has left",
		h.url + "7K3M-9XQD-4RTW-W":  "one of its characters is wrong",
		h.url + "7K3M-9XP-4RTW":     "mistyped",
		web.URL + "/7K3M-9XPD-4RTW": "not as a hub",
		h.addr:                      "that is a hub and not a game",
	} {
		_, err := join(t, address, netcode.ClientOptions{})
		wantError(t, err, words)
	}
	_, err := netcode.Dial(game, invitation, netcode.ClientOptions{})
	wantError(t, err, "needs hub.Join()")
}

func TestOnlyListedGamesAreListed(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	startHost(t, h.url, false, netcode.ServerOptions{}).invitation(t)
	invitation := startHost(t, h.url, true, netcode.ServerOptions{MaxPlayers: 5, Describe: func() string { return "Arena" }}).invitation(t)
	must(join(t, invitation, netcode.ClientOptions{}))
	var games []hub.Listing
	poll.Until(t, "the player in the list", func() bool {
		games = must(hub.List(t.Context(), h.url, game.Name))
		return len(games) > 0 && games[0].Players == 1
	})
	want := hub.Listing{Invitation: invitation, About: "Arena", Players: 1, MaxPlayers: 5, Ping: games[0].Ping}
	if len(games) != 1 || games[0] != want || want.Ping <= 0 {
		t.Errorf("got %+v, want %+v", games, want)
	}
	if others := must(hub.List(t.Context(), h.url, "another game")); len(others) != 0 {
		t.Errorf("another game's list: %+v", others)
	}
}

func TestAHubCannotLeadAPlayerToAnotherHost(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	other := startHost(t, h.url, false, netcode.ServerOptions{})
	code := path.Base(other.invitation(t))
	misleading := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = "version=2&code=" + code
		h.ServeHTTP(w, r)
	}))
	defer misleading.Close()
	if _, err := join(t, misleading.URL+"/7K3M-9XPD-4RTW", netcode.ClientOptions{}); !errors.Is(err, netcode.ErrHostKey) {
		t.Errorf("got %v", err)
	}
}
