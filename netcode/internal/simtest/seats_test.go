package simtest

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// diary returns glider's rules, and the list of what they are told of players.
func diary() (func(*room) rules, *[]string) {
	var lines []string
	write := func(what string) func(*seat) {
		return func(p *seat) { lines = append(lines, fmt.Sprint(what, " ", p.ID())) }
	}
	return with(func(_ *room, rules *rules) {
		spawn := rules.Join
		rules.Join = func(p *seat) { spawn(p); write("join")(p) }
		rules.Away, rules.Back, rules.Leave = write("away"), write("back"), write("leave")
		rules.Close = func() { lines = append(lines, "close") }
	}), &lines
}

func wantLines(t *testing.T, got *[]string, want ...string) {
	t.Helper()
	if !slices.Equal(*got, want) {
		t.Errorf("the rules were told %q; want %q", *got, want)
	}
}

func wantEnded(t *testing.T, p *player, reason error, text string) {
	t.Helper()
	if err := p.Err(); !errors.Is(err, reason) || !strings.Contains(err.Error(), text) || p.Last.State != netcode.Ended {
		t.Errorf("the player is in state %d with %q; want %q, saying %q", p.Last.State, err, reason, text)
	}
}

func TestPlayerWhoQuitsIsGoneWithinASecond(t *testing.T) {
	rules, lines := diary()
	n := start(t, rules)
	ann, bob := join(t, n, netcode.Link{}), join(t, n, poorLink)
	if err := bob.Close(); err != nil {
		t.Fatal(err)
	}
	n.Run(time.Second)
	if len(ann.Last.Entities) != 2 {
		t.Errorf("Ann sees %v", ann.Last.Entities)
	}
	wantEnded(t, bob, netcode.ErrClosed, "closed")
	wantLines(t, lines, "join 1", "join 2", "leave 2")
}

func TestKilledPlayerLeavesTheWorldBeforeTheSeat(t *testing.T) {
	rules, lines := diary()
	n := start(t, rules)
	ann, bob := join(t, n, netcode.Link{}), join(t, n, poorLink)
	setLink(t, bob, netcode.Link{Loss: 1})
	n.Run(6 * time.Second)
	if len(ann.Last.Entities) != 2 || bob.Last.State != netcode.Reconnecting || len(bob.Last.Entities) != 3 {
		t.Errorf("Ann sees %v, and Bob %+v", ann.Last.Entities, bob.Last)
	}
	wantLines(t, lines, "join 1", "join 2", "away 2")
	n.Run(40 * time.Second)
	wantLines(t, lines, "join 1", "join 2", "away 2", "leave 2")
	wantEnded(t, bob, netcode.ErrLost, "lost")
	if starved := ann.Stats().Totals.StarvedFrames; starved > 0 {
		t.Errorf("Ann starved in %d frames", starved)
	}
}

func TestSeatResumesAfterAnOutage(t *testing.T) {
	for _, length := range []time.Duration{3 * time.Second, 11 * time.Second, 30 * time.Second} {
		rules, lines := diary()
		n := startWith(t, rules, netcode.ServerOptions{MaxPlayers: 1})
		p := join(t, n, poorLink)
		neverBackwards(t, p)
		p.Input.Walk = 1
		n.Run(time.Second)
		p.Input.Walk = 0
		n.Run(time.Second)
		was, _ := find(p.Last, 2)

		rival := n.Join(over(netcode.Link{Lag: length / 20}))
		outage(t, n, p, length)
		n.Run(5 * time.Second)
		if is, _ := find(p.Last, 2); p.Last.State != netcode.Playing || p.Last.Starved || p.Last.Own != 2 || is != was {
			t.Errorf("5 s after an outage of %v: %+v, %v", length, p.Last, p.Err())
		}
		wantEnded(t, rival, netcode.ErrFull, "full")
		// An attempt can reach the host just as the client gives it up for the next.
		if told := strings.Join(*lines, ","); strings.ReplaceAll(told, ",away 1,back 1", "") != "join 1" || len(*lines) < 3 {
			t.Errorf("the rules were told %s", told)
		}
	}
}

func TestBlockedDrawingLoopKeepsItsSeatAndDoesNotFastForward(t *testing.T) {
	n := start(t, onTick(func(r *room, n int) {
		if r.Emit(news{n}); n == 600 {
			r.Publish(score{7})
		}
	}))
	p := join(t, n, poorLink)
	p.FrameRate = 0
	n.Run(5 * time.Minute)
	f := p.Frame()
	wantBehind(t, n, p, 175*ms)
	if f.State != netcode.Playing || f.Starved || p.Stats().Totals.Reconnects > 0 {
		t.Errorf("state %d, starved %v, %+v", f.State, f.Starved, p.Stats().Totals)
	}
	published := slices.ContainsFunc(f.Events, func(e netcode.Event) bool { return e.Value == score{7} })
	if len(f.Events) < 5*60*netcode.TickRate-30 || !published {
		t.Errorf("%d events waited; the published one among them: %v", len(f.Events), published)
	}
}

func TestHostLeavingIsToldWithinASecond(t *testing.T) {
	rules, lines := diary()
	n := start(t, rules)
	p := join(t, n, netcode.Link{Lag: 100 * ms})
	if err := n.Server.Close(); err != nil {
		t.Fatal(err)
	}
	late := n.Join(netcode.ClientOptions{})
	n.Run(time.Second)
	wantEnded(t, p, netcode.ErrHostLeft, "the host left")
	wantEnded(t, late, netcode.ErrHostLeft, "the host left")
	wantLines(t, lines, "join 1", "leave 1", "close")
}

func TestSilentHostIsReportedWithinFiveSeconds(t *testing.T) {
	n := start(t, glider)
	p := n.Join(over(netcode.Link{Loss: 1}))
	n.Run(5 * time.Second)
	wantEnded(t, p, netcode.ErrNoAnswer, "check the address")
}

func TestRoomsFillInOrderAndRefuseByName(t *testing.T) {
	n := startWith(t, glider, netcode.ServerOptions{Rooms: 3, MaxPlayers: 2})
	var players []*player
	for _, name := range []string{"3", "", "", "", "1", "4", "", "", ""} {
		players = append(players, n.Join(netcode.ClientOptions{Room: name}))
		n.Run(300 * ms)
	}
	wantEnded(t, players[4], netcode.ErrFull, "room 1 is full")
	wantEnded(t, players[5], netcode.ErrNoRoom, `no room "4"`)
	wantEnded(t, players[8], netcode.ErrFull, "the game is full")
	stats := n.Server.Stats()
	for _, room := range stats.Rooms {
		if room.Players != 2 {
			t.Errorf("%+v", room)
		}
	}
	if stats.Connections != 6 || stats.Refusals["full"] != 2 || stats.Refusals["no-room"] != 1 {
		t.Errorf("%+v", stats)
	}
}

func TestEmptyRoomDoesNotTick(t *testing.T) {
	rules, lines := diary()
	n := start(t, rules)
	if err := join(t, n, netcode.Link{}).Close(); err != nil {
		t.Fatal(err)
	}
	n.Run(time.Second)
	before := n.Server.Stats()
	n.Run(time.Minute)
	if after := n.Server.Stats(); after.Ticks != before.Ticks || after.Rooms[0].Running {
		t.Errorf("%+v", after)
	}
	join(t, n, netcode.Link{})
	wantLines(t, lines, "join 1", "leave 1", "close", "join 1")
}

func TestPanicEndsOneRoomAlone(t *testing.T) {
	var log bytes.Buffer
	n := startWith(t, with(func(_ *room, rules *rules) {
		rules.Command = func(*seat, any) { panic("oh no") }
	}), netcode.ServerOptions{Rooms: 2, MaxPlayers: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	ann, bob := join(t, n, netcode.Link{}), join(t, n, netcode.Link{})
	if err := ann.Send(note{}); err != nil {
		t.Fatal(err)
	}
	n.Run(time.Second)
	wantEnded(t, ann, netcode.ErrCrashed, "crashed")
	join(t, n, netcode.Link{})
	if bob.Last.State != netcode.Playing || bob.Stats().Totals.StarvedFrames > 0 || !strings.Contains(log.String(), "oh no") {
		t.Errorf("Bob has %v; the log is:\n%s", bob.Err(), &log)
	}
}

func TestKickedPlayerIsToldWhyAndStaysOut(t *testing.T) {
	rules, lines := diary()
	n := start(t, func(r *room) netcode.Rules[dot, keys] {
		made := rules(r)
		made.Command = func(p *seat, _ any) { r.Kick(p, "too\x1b loud") }
		return made
	})
	p := join(t, n, netcode.Link{Lag: 50 * ms})
	if err := p.Send(note{}); err != nil {
		t.Fatal(err)
	}
	n.Run(10 * time.Second)
	wantEnded(t, p, netcode.ErrKicked, "too loud")
	wantLines(t, lines, "join 1", "leave 1", "close")
}

func TestKickedPlayerWhoMissedTheGoodbyeStaysOut(t *testing.T) {
	n := start(t, onTick(func(r *room, n int) {
		if n == 260 {
			r.Kick(r.Players()[0], "out")
		}
	}))
	p := join(t, n, netcode.Link{Lag: 30 * ms})
	outage(t, n, p, 2*time.Second)
	n.Run(6 * time.Second)
	wantEnded(t, p, netcode.ErrKicked, "out")
}

func TestSuspendedHostKeepsItsOwnPlayer(t *testing.T) {
	n := start(t, glider)
	own, err := n.Server.Join(netcode.ClientOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range time.Duration(3) {
		n.Run(2*time.Second + i*7*ms)
		n.Stall(time.Minute)
		n.Run(time.Minute + 5*time.Second)
	}
	if f := own.Frame(); f.State != netcode.Playing || f.Own != 2 {
		t.Errorf("%+v, %v", f, own.Err())
	}
}

func TestResetOnLeavingKeepsTheNewScene(t *testing.T) {
	n := start(t, with(func(r *room, rules *rules) {
		rules.Leave = func(*seat) {
			r.Reset(nil)
			for range 5 {
				r.Spawn(dot{})
			}
		}
	}))
	ann := join(t, n, netcode.Link{})
	if err := join(t, n, netcode.Link{}).Close(); err != nil {
		t.Fatal(err)
	}
	if n.Run(time.Second); len(ann.Last.Entities) != 5 {
		t.Errorf("Ann sees %v", ann.Last.Entities)
	}
}

func TestNamesAreCleanAndDistinct(t *testing.T) {
	var got []string
	n := start(t, with(func(_ *room, rules *rules) {
		rules.Join = func(p *seat) { got = append(got, p.Name()) }
	}))
	long := strings.Repeat("é", 32)
	for _, name := range []string{"Ann", " ann\n", "\u202e\x00\u3164", "<b>李 \t 娜</b>", long + "x", long, "می\u200cخواهم"} {
		n.Join(netcode.ClientOptions{Name: name})
		n.Run(100 * ms)
	}
	wantLines(t, &got, "Ann", "ann (2)", "Player 3", "<b>李 娜</b>", long, long[:56]+" (2)", "می\u200cخواهم")
}

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(5) {
		n := nettest.New(t, game, with(func(r *room, rules *rules) {
			rules.Command = func(p *seat, command any) { r.EmitTo(p, news{command.(note).N}) }
		}), nettest.Options{Seed: seed})
		p := n.Join(over(netcode.Link{Lag: 30 * ms, Jitter: 25 * ms, Loss: 0.25, Burst: 2, Duplicate: 0.3, Reorder: 0.3}))
		echoes := 0
		p.OnFrame = func(f frame) {
			for _, event := range f.Events {
				if event.Value != (news{echoes}) {
					t.Fatalf("seed %d: %v came for %d", seed, event.Value, echoes)
				}
				echoes++
			}
		}
		for i := range 200 { // the first ones before there is a seat
			if err := p.Send(note{N: i}); err != nil {
				t.Fatal(err)
			}
			n.Run(60 * ms)
		}
		if n.Run(3 * time.Second); echoes != 200 {
			t.Errorf("seed %d: %d echoes", seed, echoes)
		}
	}
}

func TestSendSaysWhyItRefuses(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{})
	refuses := func(command any, why string) {
		t.Helper()
		if err := p.Send(command); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v; want %q", err, why)
		}
	}
	refuses(news{}, "does not list the type simtest.news")
	refuses(note{Text: strings.Repeat("x", 5000)}, "the limit is")
	for range 60 {
		if err := p.Send(note{Text: strings.Repeat("x", 3950)}); err != nil {
			t.Fatal(err)
		}
	}
	refuses(note{}, "too many commands")
	if n.Run(time.Second); p.Err() != nil {
		t.Errorf("what Send allows got the player thrown out: %v", p.Err())
	}
}
