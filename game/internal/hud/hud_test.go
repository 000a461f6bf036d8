package hud

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/scenes/scene"
)

func room(names ...string) *session.News {
	room := &session.News{}
	for i, name := range names {
		room.Roster.Members = append(room.Roster.Members, scene.Member{Player: i + 1, Name: name})
	}
	return room
}

func TestScoreboardRanksAndAlwaysShowsTheOwnPlayer(t *testing.T) {
	room := room("Al", "Bo", "Cy", "Di", "Ed")
	room.Board.Scores = []scene.Score{{Player: 9, Points: 50}, {Player: 4, Points: 30}, {Player: 2, Points: 20}, {Player: 3}}
	all := standings(room)
	if all[0].points != 30 {
		t.Errorf("the leader is %+v", all[0])
	}
	for own, want := range map[int][]string{4: {"Di", "Bo", "Cy"}, 5: {"Di", "Bo", "Ed"}, 0: {"Di", "Bo", "Cy"}} {
		var got []string
		for _, s := range top(all, 3, own) {
			got = append(got, s.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("player %d sees %v", own, got)
		}
	}
}

func TestVerdictNamesTheWinners(t *testing.T) {
	room := room("Al", "Bo", "Cy")
	r := newRig(room)
	r.frame(ui.Pointer{})
	for want, winners := range map[string][]int{
		"No winner": nil, "You win!": {1}, "Bo wins": {2}, "Al and Cy tie": {1, 3},
		"3 players tie": {1, 2, 3}, "A player who left wins": {7},
	} {
		room.Board.Winners = winners
		if got, _ := r.verdict(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	room.Manifest.Contest = &scene.Contest{Teams: []string{"Blue", "Orange"}}
	room.Board = scene.Board{Winner: 2, Winners: []int{2, 3}, Goals: []int{1, 3}}
	if got, _ := r.verdict(); got != "Orange wins 3–1" {
		t.Errorf("got %q", got)
	}
}

func TestClockShowsZeroOnlyWhenTimeIsUp(t *testing.T) {
	board := scene.Board{Ends: 100_000}
	for now, want := range map[time.Duration]string{10_000: "1:30", 99_999: "0:01", 100_000: "0:00", 200_000: "0:00"} {
		if got := clock(time.Duration(SecondsLeft(board, now*time.Millisecond)) * time.Second); got != want {
			t.Errorf("at %d ms: got %s, want %s", now, got, want)
		}
	}
}

func TestEverythingFitsAnyWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	within := func(a, b ui.Rect) bool {
		const slack = 1.5 // the world is fitted to whole units
		return a.X > b.X-slack && a.Y > b.Y-slack && a.X+a.W < b.X+b.W+slack && a.Y+a.H < b.Y+b.H+slack
	}
	for range 2000 {
		screen := ui.Rect{W: scene.Between(random, 660, 2500), H: scene.Between(random, 450, 1500)}
		l := arrange(Body(screen), random.IntN(2) == 0, scene.Manifest{Width: scene.Width, Height: scene.Height, Contest: &scene.Contest{}})
		apart := (l.scores.X > l.world.X+l.world.W || l.scores.Y > l.world.Y+l.world.H) && within(l.scores, l.free)
		if !within(l.world, l.free) || !within(l.chat, l.free) || !within(l.match, l.free) || !apart || l.world.W < 340 {
			t.Fatalf("on %v: %+v", screen, l)
		}
	}
}

func TestPlaybackFollowsItsControls(t *testing.T) {
	const s = time.Second
	p := Playback{Length: 10 * s}
	for _, step := range []struct {
		name string
		do   func()
		want time.Duration // after a further second
	}{
		{"it plays", func() {}, s},
		{"faster", func() { p.changeSpeed(1) }, 3 * s},
		{"no slower than a sixteenth", func() { p.changeSpeed(-9) }, 3*s + s/16},
		{"a step pauses", func() { p.seek(s); p.step(-1) }, s - s/60},
		{"it stops at the end", func() { p.changeSpeed(99); p.toggle() }, 10 * s},
		{"and starts again from there", func() { p.changeSpeed(-4); p.toggle() }, s},
		{"it waits while the bar is held", func() { p.scrubbing = true; p.seek(-s) }, 0},
	} {
		step.do()
		if p.Advance(s); p.Position != step.want {
			t.Fatalf("%s: at %v, want %v", step.name, p.Position, step.want)
		}
	}
}

func TestTheCurrentScenesTabSendsNothing(t *testing.T) {
	room := room("Al")
	room.Roster.Leader, room.Roster.Scenes, room.Manifest.Title = 1, []string{"Hello", "Circle"}, "Circle"
	var sent []any
	h := New(Game{Room: room, Send: func(command any) error { sent = append(sent, command); return nil }})
	h.now.Player = 1
	h.switchScene(1)
	h.switchScene(0)
	if !slices.Equal(sent, []any{scene.Switch{Scene: 0}}) {
		t.Errorf("sent %v", sent)
	}
}

func TestTheOutsideAddressComesFirstAndGoesWithTheForwarding(t *testing.T) {
	lan, outside := session.Invitation{URL: "http://192.168.1.2:7777/"}, session.Invitation{URL: "http://198.51.100.7:7777/"}
	h := New(Game{Invitations: []session.Invitation{lan}})
	h.Forwarded(Forwarding{Outside: outside})
	if _, warn := h.reach(outside); !warn || !slices.Equal(h.invitations(), []session.Invitation{outside, lan}) {
		t.Errorf("without a password, the warning is %v and the list %v", warn, h.invitations())
	}
	h.invitation.shown = 1
	h.Forwarded(Forwarding{Problem: "No router."})
	if words, _ := h.reach(h.invitations()[h.invitation.shown]); !strings.HasSuffix(words, "alone. No router.") {
		t.Errorf("after a failure it says %q", words)
	}
}

func TestBotsDoNotPushAFriendOffTheScoreboard(t *testing.T) {
	room := room("Bot 1", "Bot 2", "Bot 3", "Al", "Bo")
	for i := range 3 {
		room.Roster.Members[i].Bot = true
	}
	if shown := top(standings(room), 3, 4); shown[0].Name != "Bot 1" || shown[1].Name != "Al" || shown[2].Name != "Bo" {
		t.Errorf("it shows %+v", shown)
	}
}
