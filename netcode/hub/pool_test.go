package hub_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
)

const poolKey = "a key for the tests alone"

func startPoolHub(t testing.TB) *testHub {
	t.Helper()
	return startHub(t, "127.0.0.1:0", hub.ServerOptions{PoolKey: poolKey})
}

// newPoolHost starts a host whose rooms end when it drains.
func newPoolHost(t testing.TB, url string, pool hub.PoolOptions, options netcode.ServerOptions) *testHost {
	h := &testHost{reports: make(chan report, 64)}
	options.Extensions = []netcode.Extension{hub.Via(url, hub.ViaOptions{Pool: &pool, Report: func(invitation string, err error) {
		h.reports <- report{invitation, err}
	}})}
	h.server = must(netcode.NewServer(game, func(r *netcode.Room[dot, input]) netcode.Rules[dot, input] {
		return netcode.Rules[dot, input]{Drain: func() { r.End("the match is over") }}
	}, options))
	t.Cleanup(func() { _ = h.Close() })
	return h
}

// addHost starts a host, and waits until the hub has it in its pool.
func (h *testHub) addHost(t testing.TB, pool hub.PoolOptions, options netcode.ServerOptions) *testHost {
	t.Helper()
	before := h.Stats().PoolHosts
	pool.Key = poolKey
	host := newPoolHost(t, h.url, pool, options)
	poll.Until(t, "the host to be in the pool", func() bool { return h.Stats().PoolHosts > before })
	return host
}

func (h *testHub) play(t testing.TB, query string) *client {
	t.Helper()
	c, err := join(t, h.url+"play"+query, netcode.ClientOptions{})
	if err != nil {
		t.Fatalf("joining /play%s: %v", query, err)
	}
	return c
}

// seated returns the players of each room that has any, most first.
func seated(hosts ...*testHost) (players []int) {
	for _, h := range hosts {
		for _, r := range h.Stats().Rooms {
			if r.Players > 0 {
				players = append(players, r.Players)
			}
		}
	}
	slices.SortFunc(players, func(a, b int) int { return b - a })
	return players
}

func wantSeated(t testing.TB, host *testHost, want ...int) {
	t.Helper()
	poll.Until(t, "the players to be where they belong", func() bool { return slices.Equal(seated(host), want) })
}

type roomsAnswer struct {
	Room, Error  string
	PrivateRooms bool `json:"private_rooms"`
	Rooms        []struct {
		Name, Title string
		Players     int
	}
}

func (h *testHub) rooms(t testing.TB, method string) (answer roomsAnswer) {
	t.Helper()
	recorder := httptest.NewRecorder()
	request := httptest.NewRequestWithContext(t.Context(), method, "/hub/rooms", nil)
	h.ServeHTTP(recorder, request)
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil {
		t.Fatalf("%s /hub/rooms: %v", method, err)
	}
	return answer
}

// openRoom returns the code of a new private room.
func (h *testHub) openRoom(t testing.TB) string {
	t.Helper()
	answer := h.rooms(t, http.MethodPost)
	if answer.Room == "" {
		t.Fatalf("opening a private room: %s", answer.Error)
	}
	return answer.Room
}

func TestPoolFillsRoomsBeforeItOpensOthers(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	options := netcode.ServerOptions{Rooms: 2, MaxPlayers: 3}
	a, b := h.addHost(t, hub.PoolOptions{}, options), h.addHost(t, hub.PoolOptions{}, options)
	h.play(t, "?room=2") // a host by itself would go on with room 1
	for players := 1; players < 5; players++ {
		// A report that crosses a placement hides that player from the hub until the next.
		poll.Until(t, "the host's report", func() bool { return h.Stats().FreeSeats == 12-players })
		h.play(t, "")
	}
	if got := seated(a, b); !slices.Equal(got, []int{3, 2}) {
		t.Errorf("the rooms hold %v", got)
	}
}

// burst joins n players at once, by each of the hubs in turn, and returns how many were told that all is full.
func burst(t *testing.T, n int, hubs ...*testHub) (full int) {
	errs := make([]error, n)
	var joining sync.WaitGroup
	for i := range n {
		joining.Go(func() { _, errs[i] = join(t, hubs[i%len(hubs)].url+"play", netcode.ClientOptions{}) })
	}
	joining.Wait()
	for _, err := range errs {
		if errors.Is(err, netcode.ErrFull) {
			full++
		} else if err != nil {
			t.Errorf("a player failed: %v", err)
		}
	}
	return full
}

func TestPoolSeatsABurstAndTellsTheRestThatItIsFull(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	options := netcode.ServerOptions{Rooms: 2, MaxPlayers: 2}
	a, b := h.addHost(t, hub.PoolOptions{}, options), h.addHost(t, hub.PoolOptions{}, options)
	if full, got := burst(t, 10, h), seated(a, b); full != 2 || !slices.Equal(got, []int{2, 2, 2, 2}) {
		t.Errorf("%d were refused, and the rooms hold %v", full, got)
	}
}

func TestPoolPrefersThePlayersRegion(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	eu := h.addHost(t, hub.PoolOptions{Region: "eu"}, netcode.ServerOptions{MaxPlayers: 4})
	us := h.addHost(t, hub.PoolOptions{Region: "US"}, netcode.ServerOptions{MaxPlayers: 1})
	h.play(t, "?region=eu")
	h.play(t, "?region=us")
	wantSeated(t, us, 1)
	h.play(t, "?region=us") // which is full
	wantSeated(t, eu, 2)
}

func TestPoolPlacesAgainWhenTheReservedSeatIsGone(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	var near *testHost
	var rival sync.Once
	created := make(chan struct{})
	// While the pool's player is being admitted, another takes the only seat.
	admit := func(ctx context.Context, r *netcode.JoinRequest) (any, error) {
		if <-created; r.Addr.IsValid() {
			rival.Do(func() {
				c := must(near.Join(netcode.ClientOptions{}))
				t.Cleanup(func() { _ = c.Close() })
				_ = c.Wait(ctx)
			})
		}
		return nil, nil //nolint:nilnil // no identity
	}
	near = h.addHost(t, hub.PoolOptions{Region: "near"}, netcode.ServerOptions{MaxPlayers: 1, Admit: admit})
	close(created)
	far := h.addHost(t, hub.PoolOptions{}, netcode.ServerOptions{})
	c := h.play(t, "?region=near")
	wantSeated(t, far, 1)
	if totals := plays(t, c); totals.Reconnects != 0 || near.Stats().Refusals["full"] != 1 {
		t.Errorf("%d reconnects, and the first host refused %v", totals.Reconnects, near.Stats().Refusals)
	}
}

func TestPoolHasPrivateRoomsAndAListOfTheOthers(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	a := h.addHost(t, hub.PoolOptions{PrivateRooms: 1, Title: func(string) string { return "a" }}, netcode.ServerOptions{})
	b := h.addHost(t, hub.PoolOptions{Title: func(string) string { return "b" }}, netcode.ServerOptions{})
	code := h.openRoom(t)
	h.play(t, "?room="+code)
	h.play(t, "?room="+strings.ToLower(code))
	wantSeated(t, a, 2)
	if second := h.rooms(t, http.MethodPost); !strings.Contains(second.Error, "no host can open") {
		t.Errorf("a second private room: %+v", second)
	}
	if _, err := join(t, h.url+"play", netcode.ClientOptions{Room: "BCDFGHJK"}); !errors.Is(err, netcode.ErrNoRoom) {
		t.Errorf("a room that nobody has: %v", err)
	}

	list := h.rooms(t, http.MethodGet).Rooms
	if len(list) != 2 {
		t.Fatalf("the list is %+v", list)
	}
	for _, room := range list {
		if room.Title == "b" {
			h.play(t, "?room="+room.Name)
		}
	}
	wantSeated(t, b, 1)
}

func TestPoolTakesOnlyHostsWithItsKey(t *testing.T) {
	t.Parallel()
	h, plain := startPoolHub(t), startHub(t, "127.0.0.1:0", hub.ServerOptions{})
	for url, want := range map[string]string{h.url: "the pool key is not the hub's", plain.url: "the hub has no pool"} {
		host := newPoolHost(t, url, hub.PoolOptions{Key: "some other key that is long"}, netcode.ServerOptions{})
		if err := host.await(t, true).err; !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, want %q", err, want)
		}
	}
	startHost(t, h.url, true, netcode.ServerOptions{}).invitation(t)
	for url, want := range map[string]string{h.url: "has no host that takes players", plain.url: "has no pool of hosts"} {
		if _, err := join(t, url+"play", netcode.ClientOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, bad := range []hub.ServerOptions{{PoolKey: "short"}, {Advertise: "http://hub"}, {Advertise: "hub:0"}} {
		if _, err := hub.NewServer(bad); err == nil {
			t.Errorf("%+v was taken", bad)
		}
	}
}

func TestPoolMovesPlayersOffAHostThatGoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keepPlaying bool
		end         func(*testHost) error
		want        error
	}{
		"closed":                   {false, func(h *testHost) error { return h.Close() }, nil},
		"drained, to keep playing": {true, func(h *testHost) error { return h.Drain(context.Background()) }, nil},
		"drained after a match":    {false, func(h *testHost) error { return h.Drain(context.Background()) }, netcode.ErrEnded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := startPoolHub(t)
			old := h.addHost(t, hub.PoolOptions{Region: "old", KeepPlaying: c.keepPlaying}, netcode.ServerOptions{})
			fresh := h.addHost(t, hub.PoolOptions{}, netcode.ServerOptions{})
			player := h.play(t, "?region=old")
			if err := c.end(old); err != nil {
				t.Fatal(err)
			}
			h.play(t, "?region=old")
			if c.want != nil {
				poll.Until(t, "the match to end", func() bool { return errors.Is(player.Err(), c.want) })
				wantSeated(t, fresh, 1)
				return
			}
			wantSeated(t, fresh, 2)
			plays(t, player)
		})
	}
}

func TestPoolResumesAtTheSameHost(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	own := h.addHost(t, hub.PoolOptions{}, netcode.ServerOptions{MaxPlayers: 1})
	c := h.play(t, "")
	plays(t, c)
	other := h.addHost(t, hub.PoolOptions{}, netcode.ServerOptions{})
	settings := c.Settings()
	outage := settings
	outage.Link.Loss = 1
	_ = c.Tune(outage)
	poll.Until(t, "the client to notice", func() bool { return c.Frame().State == netcode.Reconnecting })
	_ = c.Tune(settings)
	poll.Until(t, "the resume", func() bool { return c.Stats().Totals.Reconnects == 1 })
	if a, b := seated(own), seated(other); len(a) != 1 || b != nil || h.Stats().Placements != 1 {
		t.Errorf("the hosts hold %v and %v after %d placements", a, b, h.Stats().Placements)
	}
}

func TestPoolLeavesRoomsToTheAdmissionHook(t *testing.T) {
	t.Parallel()
	h := startPoolHub(t)
	host := h.addHost(t, hub.PoolOptions{Seats: 2}, netcode.ServerOptions{Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
		if r.Room = r.Data; r.Data == "" {
			return nil, errors.New("no ticket")
		}
		return r.Data, nil
	}})
	must(host.OpenRoom(netcode.RoomOptions{Name: "final", Private: true}))
	for i, c := range []struct {
		ticket string
		want   error
	}{{"", netcode.ErrDenied}, {"final", nil}, {"final", nil}, {"final", netcode.ErrFull}} {
		var err error
		poll.Until(t, "the hub to hear that the denied player has no seat", func() bool {
			_, err = join(t, h.url+"play", netcode.ClientOptions{JoinData: c.ticket})
			return c.want != nil || !errors.Is(err, netcode.ErrFull)
		})
		if !errors.Is(err, c.want) {
			t.Fatalf("player %d: got %v, want %v", i, err, c.want)
		}
	}
	wantSeated(t, host, 2)
}

func TestAHostUnderAFolderNamedPlayIsStillReached(t *testing.T) {
	t.Parallel()
	s := must(netcode.NewServer(game, func(*netcode.Room[dot, input]) netcode.Rules[dot, input] {
		return netcode.Rules[dot, input]{}
	}, netcode.ServerOptions{}))
	routes := http.NewServeMux()
	routes.Handle("/play/ws", s.Bridge())
	web := httptest.NewServer(routes)
	defer web.Close()
	defer s.Close() // its rules cannot fail
	if _, err := join(t, web.URL+"/play", netcode.ClientOptions{}); err != nil {
		t.Errorf("with the extension: %v", err)
	}
	c := must(netcode.Dial(game, web.URL+"/play", netcode.ClientOptions{}))
	defer c.Close() // it records nothing
	if err := c.Wait(t.Context()); err != nil {
		t.Errorf("without it: %v", err)
	}
}
