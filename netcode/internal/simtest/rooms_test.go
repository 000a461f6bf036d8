package simtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
)

type server = netcode.Server[dot, keys]

func openRoom(t *testing.T, s *server, options netcode.RoomOptions) string {
	t.Helper()
	name, err := s.OpenRoom(options)
	if err != nil {
		t.Fatal(err)
	}
	return name
}

func post(t *testing.T, s *server, name string, f func(*room)) {
	t.Helper()
	if err := s.Post(name, f); err != nil {
		t.Fatal(err)
	}
}

// enter joins, and gives the host time to answer.
func enter(n *network, options netcode.ClientOptions) *player {
	p := n.Join(options)
	n.Run(300 * ms)
	return p
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v; want %v", err, want)
	}
}

func TestOpenedRoomsHaveTheirOwnSettingsSeatsAndPrivacy(t *testing.T) {
	n := startWith(t, with(func(r *room, _ *rules) {
		r.SetListing(fmt.Sprint(r.Settings(), r.MaxPlayers(), r.Private()))
	}), netcode.ServerOptions{MaxPlayers: 1, MaxOpenedRooms: 2})
	code := openRoom(t, n.Server, netcode.RoomOptions{Private: true, MaxPlayers: 3})
	openRoom(t, n.Server, netcode.RoomOptions{Name: "Café", Settings: 7, MaxPlayers: 2})
	_, err := n.Server.OpenRoom(netcode.RoomOptions{Name: "CAFÉ"})
	wantError(t, err, netcode.ErrRoomExists)
	_, err = n.Server.OpenRoom(netcode.RoomOptions{})
	wantError(t, err, netcode.ErrBusy)
	if _, err = n.Server.OpenRoom(netcode.RoomOptions{Name: " a\n"}); err == nil || !strings.Contains(err.Error(), `"a" would do`) {
		t.Errorf("got %v", err)
	}

	var entered []string
	for _, name := range []string{"", "", "", strings.ToLower(code) + " "} {
		entered = append(entered, enter(n, netcode.ClientOptions{Room: name}).Seat().Room)
	}
	wantLines(t, &entered, "1", "Café", "Café", code)
	wantEnded(t, enter(n, netcode.ClientOptions{}), netcode.ErrFull, "the game is full (3 players)")
	wantEnded(t, enter(n, netcode.ClientOptions{Room: "BBBBBBBB"}), netcode.ErrNoRoom, "check the spelling")

	var listed []string
	for _, r := range n.Server.Rooms() {
		listed = append(listed, fmt.Sprintf("%s %d/%d: %v", r.Name, r.Players, r.MaxPlayers, r.Listing))
	}
	wantLines(t, &listed, "1 1/1: <nil> 1 false", "Café 2/2: 7 2 false")
}

func TestOpenedRoomGoesWhenNobodyComesOrAllHaveLeft(t *testing.T) {
	rules, lines := diary()
	n := startWith(t, rules, netcode.ServerOptions{OpenedRoomsOnly: true, Rate: 1})
	for _, name := range []string{"unvisited", "visited", "kept"} {
		openRoom(t, n.Server, netcode.RoomOptions{Name: name, AlwaysOn: name == "kept"})
	}
	names := func() *[]string {
		var names []string
		for _, r := range n.Server.Rooms() {
			names = append(names, r.Name)
		}
		return &names
	}
	n.Run(110 * time.Second)
	if err := enter(n, netcode.ClientOptions{Room: "visited"}).Close(); err != nil {
		t.Fatal(err)
	}
	n.Run(time.Second)
	wantLines(t, names(), "unvisited", "kept")
	n.Run(10 * time.Second)
	wantLines(t, names(), "kept")
	wantLines(t, lines, "join 1", "leave 1", "close", "close")
}

func TestNobodySlipsIntoARoomInTheTickThatLocksIt(t *testing.T) {
	n := startWith(t, with(func(r *room, rules *rules) {
		rules.Join = func(*seat) { r.SetLocked(len(r.Players()) == 2) }
	}), netcode.ServerOptions{Rooms: 2})
	var players []*player
	for _, name := range []string{"", "", "", "1"} {
		players = append(players, n.Join(netcode.ClientOptions{Room: name}))
	}
	n.Run(time.Second)
	wantEnded(t, players[3], netcode.ErrLocked, "room 1 is locked")
	rooms := n.Server.Rooms()
	if players[2].Seat().Room != "2" || players[2].Last.State != netcode.Playing || rooms[0].Players != 2 || !rooms[0].Locked || rooms[1].Players != 1 {
		t.Errorf("the third player has %+v; the rooms are %+v", players[2].Seat(), rooms)
	}
	post(t, n.Server, "1", func(r *room) { r.SetLocked(false) })
	if n.Run(2 * tick); enter(n, netcode.ClientOptions{}).Seat().Room != "1" {
		t.Error("the room stays locked")
	}
}

func TestEndTellsEveryoneWhyThoseAwayToo(t *testing.T) {
	rules, lines := diary()
	n := start(t, rules)
	ann, bob := join(t, n, poorLink), join(t, n, netcode.Link{})
	setLink(t, bob, netcode.Link{Loss: 1})
	n.Run(6 * time.Second)
	var ended *room
	post(t, n.Server, "1", func(r *room) {
		ended = r
		r.Emit(score{3})
		r.End("red\nwins")
		if err := r.Post(func() { *lines = append(*lines, "posted") }); err != nil {
			t.Error(err)
		}
	})
	n.Run(time.Second)
	setLink(t, bob, netcode.Link{})
	n.Run(6 * time.Second)
	wantEnded(t, ann, netcode.ErrEnded, "red wins")
	wantEnded(t, bob, netcode.ErrEnded, "red wins")
	if len(ann.Events) != 1 || ann.Events[0] != (score{3}) {
		t.Errorf("the last events are %v", ann.Events)
	}
	wantError(t, n.Server.Post("1", func(*room) {}), netcode.ErrNoRoom)
	join(t, n, netcode.Link{})
	wantError(t, ended.Post(func() {}), netcode.ErrEnded) // and not in its successor
	wantLines(t, lines, "join 1", "join 2", "away 2", "posted", "leave 1", "leave 2", "close", "join 1")
}

func TestPostIsBounded(t *testing.T) {
	n := startWith(t, glider, netcode.ServerOptions{AlwaysOn: true})
	ran := 0
	for range 1024 {
		post(t, n.Server, "1", func(*room) { ran++ })
	}
	wantError(t, n.Server.Post("1", func(*room) { ran++ }), netcode.ErrBusy)
	if n.Run(2 * tick); ran != 1024 {
		t.Errorf("%d ran", ran)
	}
}

func TestSpectatorWatchesWithoutASeat(t *testing.T) {
	watch := netcode.ClientOptions{Spectate: true}
	wantEnded(t, enter(start(t, glider), watch), netcode.ErrFull, "takes no spectators")

	made, lines := diary()
	n := startWith(t, func(r *room) rules {
		rules := made(r)
		rules.Watch = func(p *seat) {
			p.SetAvatar(1)
			*lines = append(*lines, fmt.Sprint("watch ", p.ID(), p.Spectator(), len(r.Players()), len(r.Spectators())))
		}
		rules.Unwatch = func(*seat) { *lines = append(*lines, "unwatch") }
		return rules
	}, netcode.ServerOptions{Rooms: 2, MaxPlayers: 1, MaxSpectators: 1})
	enter(n, netcode.ClientOptions{Room: "2"})
	post(t, n.Server, "2", func(r *room) { r.SetLocked(true) })
	p := enter(n, watch)
	if seat := p.Seat(); !seat.Spectator || seat.Room != "2" || len(p.Last.Entities) != 2 || p.Last.Own != 0 {
		t.Errorf("the spectator has %+v and sees %+v", seat, p.Last)
	}
	if r := n.Server.Rooms()[1]; r.Players != 1 || r.Spectators != 1 {
		t.Errorf("%+v", r)
	}
	wantEnded(t, enter(n, netcode.ClientOptions{Spectate: true, Room: "2"}), netcode.ErrFull, "another spectator")
	setLink(t, p, netcode.Link{Loss: 1})
	n.Run(6 * time.Second)
	wantLines(t, lines, "join 1", "watch 2 true 1 1", "unwatch")
}

func TestClientKnowsThatItsSeatIsANewOne(t *testing.T) {
	n := startWith(t, glider, netcode.ServerOptions{MaxPlayers: 1})
	p := join(t, n, netcode.Link{})
	setLink(t, p, netcode.Link{Loss: 1})
	n.Run(11 * time.Second)
	if err := join(t, n, netcode.Link{}).Close(); err != nil { // to whom the seat yields
		t.Fatal(err)
	}
	setLink(t, p, netcode.Link{})
	if n.Run(6 * time.Second); p.Last.State != netcode.Playing || p.Seat().Resumed || p.Stats().Totals.Reconnects == 0 {
		t.Errorf("%+v, %v", p.Seat(), p.Err())
	}
}

func TestDrainLetsHeldSeatsResumeAndWaitsForTheRooms(t *testing.T) {
	made, lines := diary()
	n := startWith(t, func(r *room) rules {
		rules := made(r)
		rules.Drain = func() { *lines = append(*lines, "drain") }
		return rules
	}, netcode.ServerOptions{AlwaysOn: true, MaxSpectators: 1})
	p, spectator := join(t, n, netcode.Link{}), enter(n, netcode.ClientOptions{Spectate: true})
	setLink(t, p, netcode.Link{Loss: 1})
	n.Run(6 * time.Second)

	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, n.Server.Drain(impatient), context.Canceled)
	wantEnded(t, enter(n, netcode.ClientOptions{}), netcode.ErrDraining, "no new players")
	_, err := n.Server.OpenRoom(netcode.RoomOptions{})
	wantError(t, err, netcode.ErrDraining)
	setLink(t, p, netcode.Link{})
	if n.Run(6 * time.Second); p.Last.State != netcode.Playing || !p.Seat().Resumed || !n.Server.Stats().Draining {
		t.Errorf("%+v, %v", p.Seat(), p.Err())
	}

	wantError(t, p.Close(), nil)
	wantError(t, n.Server.Drain(t.Context()), nil)
	wantLines(t, lines, "join 1", "away 1", "drain", "back 1", "leave 1", "close")
	n.Run(time.Second)
	wantEnded(t, spectator, netcode.ErrHostLeft, "the host left")
}

// realServer runs rules on the real clock, with no socket.
func realServer(t *testing.T, rules func(*room) rules, options netcode.ServerOptions) *server {
	t.Helper()
	s, err := netcode.NewServer(game, rules, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSlowCloseIsWaitedForByTheSuccessorAndTheServer(t *testing.T) {
	var mu sync.Mutex
	var lines []string
	write := func(line string) int {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, line)
		return len(lines)
	}
	closing := make(chan struct{}, 2)
	s := realServer(t, func(*room) rules {
		write("start")
		return rules{Close: func() {
			closing <- struct{}{}
			time.Sleep(700 * ms)
			write("saved")
		}}
	}, netcode.ServerOptions{})
	post(t, s, openRoom(t, s, netcode.RoomOptions{Name: "cup"}), func(r *room) { r.End("") })
	<-closing
	openRoom(t, s, netcode.RoomOptions{Name: "cup"})
	wantError(t, s.Close(), nil)
	wantLines(t, &lines, "start", "saved", "start", "saved")
}

func TestCloseReportsRulesThatPanicOrHang(t *testing.T) {
	hung, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s := realServer(t, func(r *room) rules {
		if r.Name() == "stuck" {
			return rules{Tick: func() { close(hung); <-release }}
		}
		return rules{Close: func() { panic("the disk is full") }}
	}, netcode.ServerOptions{AlwaysOn: true, Logger: slog.New(slog.DiscardHandler)})
	openRoom(t, s, netcode.RoomOptions{Name: "stuck"})
	<-hung
	err := fmt.Sprint(s.Close())
	if !strings.Contains(err, "room 1 panicked: the disk is full") || !strings.Contains(err, "room stuck have not finished") {
		t.Errorf("got %s", err)
	}
}

func TestAThousandRoomsLeaveHeapAndGoroutinesFlat(t *testing.T) {
	const batch = 100
	before := goleak.IgnoreCurrent()
	var closed atomic.Int64
	s := realServer(t, func(r *room) rules {
		for range 50 {
			r.Spawn(dot{})
		}
		ticks := 0
		return rules{
			Tick: func() {
				if ticks += len(r.Players()); ticks == 2 {
					r.End("over")
				}
			},
			Close: func() { closed.Add(1) },
		}
	}, netcode.ServerOptions{OpenedRoomsOnly: true})
	heapAfter := func(rooms int64) int64 {
		for closed.Load() < rooms {
			want := closed.Load() + batch
			for range batch {
				if _, err := s.Join(netcode.ClientOptions{Room: openRoom(t, s, netcode.RoomOptions{Private: true})}); err != nil {
					t.Fatal(err)
				}
			}
			poll.Until(t, "the rooms have closed", func() bool { return closed.Load() == want })
		}
		poll.Until(t, "all goroutines end", func() bool { return goleak.Find(before) == nil })
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	// Closed links are kept for half a second, so wait for the heap to come down. What may
	// stay is a revoked token for each player; a room that leaked would be over 20 kB.
	start := heapAfter(0)
	var grown int64
	poll.Until(t, "the heap is back within 1 kB a room", func() bool {
		grown = heapAfter(1000) - start
		return grown < 1000*1000
	})
	t.Logf("the heap has grown by %d bytes", grown)
	if stats := s.Stats(); len(stats.Rooms)+stats.Connections > 0 {
		t.Errorf("%+v", stats)
	}
	wantError(t, s.Close(), nil)
}
