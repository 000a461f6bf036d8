package session

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/scenes/scene"
)

// toy is a scene of still discs and avatars, which notes the calls of its rules. The
// one named "rounds" has a board. Its bot steers right.
func toy(name string, note func(string)) scene.Scene {
	return scene.Scene{
		Name: name, Title: strings.ToUpper(name), Entities: 2, MaxEntities: 10,
		Start: func(room *scene.Room, config scene.Config) scene.Rules {
			room.Reset(scene.Manifest{Name: name, Width: 5000, Height: 100, Control: scene.Steer, Movement: scene.Movement{Speed: 64, Grip: 256}})
			for range config.Entities {
				room.Spawn(scene.Shape{X: float64(config.Dice.IntN(5000))})
			}
			if name == "rounds" {
				room.Publish(scene.Board{Phase: scene.Play})
			}
			return scene.Rules{
				Join: func(p *scene.Player) {
					note(name + " join " + p.Name())
					id, _ := room.Spawn(scene.Shape{Kind: scene.Avatar, X: 50, Y: 50, Size: 10})
					p.SetAvatar(id)
				},
				Away:  func(p *scene.Player) { note(name + " away " + p.Name()) },
				Close: func() { note(name + " close") },
			}
		},
		NewBot: func(*rand.Rand) scene.Bot {
			return func(scene.Frame) scene.Input { return scene.Input{SteerX: scene.FullTilt} }
		},
	}
}

func toys(note func(string)) []scene.Scene {
	return []scene.Scene{toy("rounds", note), toy("free", note)}
}

// table is a room on a fake clock.
type table struct {
	*nettest.Network[scene.Shape, scene.Input]
	t     *testing.T
	calls []string
}

func newTable(t *testing.T, config roomConfig) *table {
	tb := &table{t: t}
	if config.scenes == nil {
		config.scenes = toys(func(call string) { tb.calls = append(tb.calls, call) })
	}
	config.onListing = func(listing) {}
	tb.Network = nettest.New(t, scene.Game(), func(room *scene.Room) scene.Rules { return newRoom(room, config) }, nettest.Options{
		Seed: 1,
		Server: netcode.ServerOptions{MaxSpectators: 2, Admit: admit(func(_ context.Context, r *netcode.JoinRequest) (any, error) {
			r.Addr = netip.AddrFrom4([4]byte{192, 0, 2, r.Name[0]}) // each initial has an address
			return nil, nil
		})},
	})
	return tb
}

// guest is a remote player, and all that it has heard.
type guest struct {
	*nettest.Player[scene.Shape, scene.Input]
	News
	heard map[string]int // events, by type
}

func (tb *table) arrive(name string) *guest { return tb.arriveWith(netcode.ClientOptions{Name: name}) }

func (tb *table) arriveWith(options netcode.ClientOptions) *guest {
	options.Link.Lag = 20 * time.Millisecond
	g := &guest{heard: map[string]int{}}
	g.Player = tb.Join(options)
	g.OnFrame = func(frame scene.Frame) {
		g.Read(frame)
		for _, event := range frame.Events {
			g.heard[fmt.Sprintf("%T", event.Value)]++
		}
	}
	return g
}

func (tb *table) seat(name string) *guest {
	g := tb.arrive(name)
	tb.Run(time.Second)
	return g
}

func (tb *table) seatBot() *guest {
	return tb.enter(netcode.ClientOptions{Name: "Bot", JoinData: botJoinData})
}

func (tb *table) send(from interface{ Send(any) error }, commands ...any) {
	tb.t.Helper()
	for _, command := range commands {
		check(tb.t, from.Send(command))
	}
	tb.Run(time.Second)
}

func (g *guest) said() (lines []string) {
	for _, line := range g.Log {
		lines = append(lines, strings.TrimPrefix(line.Name+": "+line.Text, ": "))
	}
	g.Log = nil
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, got []T, wanted ...T) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("got %#v, want %#v", got, wanted)
	}
}

func TestComingsAndGoingsOfPeopleAreAnnounced(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann, bob, bot := tb.seat("Ann"), tb.seat("Bob"), tb.seatBot()
	bob.Freeze(8 * time.Second)
	tb.Run(7 * time.Second)
	want(t, ann.Roster.Members, scene.Member{Player: 1, Name: "Ann"}, scene.Member{Player: 2, Name: "Bob", Away: true}, scene.Member{Player: 3, Name: "Bot", Bot: true})

	tb.Run(7 * time.Second)
	check(t, errors.Join(bob.Close(), bot.Close()))
	tb.Run(time.Second)
	want(t, ann.said(), "Ann joined", "Bob joined", "Bob lost the connection", "Bob is back", "Bob left")
	want(t, ann.Roster.Members, scene.Member{Player: 1, Name: "Ann"})
}

func TestTheLongestPresentPersonLeads(t *testing.T) {
	tb := newTable(t, roomConfig{})
	tb.seatBot()
	ann, bob := tb.seat("Ann"), tb.seat("Bob")
	bob.said()
	tb.send(bob, scene.Switch{Scene: 1})
	want(t, bob.said(), "Only Ann can switch the scene")

	ann.Freeze(time.Minute)
	tb.Run(7 * time.Second)
	tb.calls = nil
	tb.send(bob, scene.Switch{Scene: 1})
	want(t, tb.calls, "rounds close", "free join Bot", "free join Ann", "free away Ann", "free join Bob")
	want(t, []int{bob.Roster.Leader, bob.Roster.Host}, 3, 0)
}

func TestASwitchReachesEveryoneAndLateComers(t *testing.T) {
	tb := newTable(t, roomConfig{entities: 7})
	ann := tb.seat("Ann")
	if len(ann.Last.Entities) != 7+1 || ann.Board.Phase != scene.Play {
		t.Fatalf("the first scene has %d entities and the board %+v", len(ann.Last.Entities), ann.Board)
	}
	ann.FrameRate = 0 // so that she gets the old scene's events with the new scene
	tb.send(ann, scene.Switch{Scene: 0}, scene.Switch{Scene: 1})
	ann.FrameRate = 60
	for _, g := range []*guest{ann, tb.seat("Bob")} {
		if g.Manifest.Name != "free" || len(g.Last.Entities) != 2+2 || g.Board.Phase != "" || len(g.Roster.Members) != 2 {
			t.Errorf("%d entities and %+v", len(g.Last.Entities), g.News)
		}
		want(t, g.Roster.Scenes, "ROUNDS", "FREE")
	}
}

func TestBadAndHastySwitchesAreRefused(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann := tb.seat("Ann")
	ann.said()
	tb.send(ann, scene.Switch{Scene: -1}, scene.Switch{Scene: 2})
	want(t, ann.said(), "The scenes are numbered 1 to 2", "The scenes are numbered 1 to 2")

	tb.calls = nil
	tb.send(ann, slices.Repeat([]any{scene.Switch{Scene: 1}, scene.Switch{Scene: 0}}, 15)...)
	if switches := len(tb.calls) / 2; switches != switchBurst {
		t.Errorf("%d switches", switches)
	}
}

func TestASwitchToTheCurrentSceneDoesNothing(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann := tb.seat("Ann")
	ann.said()
	tb.calls = nil
	tb.send(ann, scene.Switch{Scene: 0})
	if said := ann.said(); len(tb.calls) > 0 || len(said) > 0 {
		t.Errorf("the rules got %q, and Ann was told %q", tb.calls, said)
	}
}

func TestASeedStartsASceneAlikeEachTime(t *testing.T) {
	for seed, alike := range map[uint64]bool{0: false, 7: true} {
		tb := newTable(t, roomConfig{seed: seed})
		ann := tb.seat("Ann")
		first := slices.Clone(ann.Last.Entities)
		tb.send(ann, scene.Switch{Scene: 1}, scene.Switch{Scene: 0})
		sameState := func(a, b netcode.Entity[scene.Shape]) bool { return a.State == b.State }
		if slices.EqualFunc(first, ann.Last.Entities, sameState) != alike {
			t.Errorf("seed %d gave %v and then %v", seed, first, ann.Last.Entities)
		}
	}
}

func TestOnlyTheHostKicks(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann, bob := tb.seat("Ann"), tb.seat("Bob")
	host, err := tb.Server.Join(netcode.ClientOptions{Name: "Cy"})
	check(t, err)
	tb.Run(time.Second)
	ann.said()
	want(t, []int{ann.Roster.Leader, ann.Roster.Host}, 3, 3)

	tb.send(ann, scene.Kick{Player: 2})
	check(t, bob.Err())
	tb.send(host, scene.Kick{Player: 3}, scene.Kick{Player: 99}, scene.Kick{Player: 2})
	want(t, ann.said(), "Only the host can kick", "Bob was kicked")
	if !errors.Is(bob.Err(), netcode.ErrKicked) || host.Err() != nil {
		t.Errorf("Bob has %v and the host %v", bob.Err(), host.Err())
	}
}

func TestChatIsCleanedAndLimited(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann, bob := tb.seat("Ann"), tb.seat("Bob")
	bob.said()
	tb.send(ann, scene.Say{Text: " \x1b\u202e"}, scene.Say{Text: "<b>你好</b>\a"}, scene.Say{Text: strings.Repeat("é", 300)})
	want(t, bob.said(), "Ann: <b>你好</b>", "Ann: "+strings.Repeat("é", scene.MaxSay))

	tb.Run(sayBurst * sayEvery)
	ann.said()
	tb.send(ann, slices.Repeat([]any{scene.Say{Text: "hi"}}, 40)...)
	passed := slices.Repeat([]string{"Ann: hi"}, sayBurst)
	want(t, bob.said(), passed...)
	want(t, ann.said(), append(passed, slices.Repeat([]string{"You are writing too fast, so that was not sent"}, refusalBurst)...)...)
}

func TestACrowdIsToldInFewRostersAndAQuietRoomSaysNothing(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann := tb.seat("Ann")
	for range 20 {
		tb.arrive("Bob").FrameRate = 0
		tb.Run(20 * time.Millisecond)
	}
	tb.Run(3 * pingsEvery)
	if n := ann.heard["scene.Roster"]; n > 10 || len(ann.Roster.Members) != 21 {
		t.Errorf("%d rosters told of %d members", n, len(ann.Roster.Members))
	}

	clear(ann.heard)
	tb.Run(2 * pingsEvery)
	if len(ann.heard) > 0 {
		t.Errorf("a quiet room sent %v", ann.heard)
	}
	check(t, ann.Tune(netcode.Settings{Link: netcode.Link{Lag: 100 * time.Millisecond}}))
	tb.Run(2 * pingsEvery)
	if slow, quick := ann.Ping(1), ann.Ping(2); slow < 160*time.Millisecond || quick < 30*time.Millisecond || quick > 60*time.Millisecond {
		t.Errorf("round trips of 200 and 40 ms are told as %v and %v", slow, quick)
	}
}

func TestNewsKeepsTheLatestLinesUntilItIsWoundBack(t *testing.T) {
	var news News
	for at := range time.Duration(2 * maxLog) {
		news.Read(scene.Frame{Time: at, Events: []netcode.Event{{Time: at, Value: scene.Line{Text: "hi"}}}})
	}
	if len(news.Log) != maxLog || news.Log[0].Time != maxLog {
		t.Errorf("the log is %v", news.Log)
	}
	if news.Read(scene.Frame{Time: 1}); len(news.Log) > 0 {
		t.Errorf("wound back, the log is %v", news.Log)
	}
}

func TestANarrowLineCarriesTheAvatarsSurroundingsFirst(t *testing.T) {
	// Each disc shows in its Shade when it was sent, and shivers so that it costs bytes.
	const near, far = 20, 300
	var ticks uint8
	shivering := toy("free", func(string) {})
	plain := shivering.Start
	shivering.Entities = 0
	shivering.Start = func(room *scene.Room, config scene.Config) scene.Rules {
		rules := plain(room, config)
		for i := range near + far {
			room.Spawn(scene.Shape{X: 50 + 1000*float64(min(i/near, 1))})
		}
		rules.Tick = func() {
			ticks++
			for _, shape := range room.All() {
				if shape.Kind == scene.Disc {
					shape.Y, shape.Shade = 100*config.Dice.Float64(), ticks
				}
			}
		}
		return rules
	}
	n := nettest.New(t, scene.Game(), func(room *scene.Room) scene.Rules {
		return newRoom(room, roomConfig{scenes: []scene.Scene{shivering}, seed: 1, onListing: func(listing) {}})
	}, nettest.Options{Seed: 1})
	p := n.Join(netcode.ClientOptions{Settings: netcode.Settings{Link: netcode.Link{Lag: 20 * time.Millisecond, Bandwidth: 64_000}}})
	n.Run(10 * time.Second)
	changes, last := map[bool]int{}, map[netcode.ID]uint8{}
	p.OnFrame = func(frame scene.Frame) {
		for _, e := range frame.Entities {
			if e.State.Shade != last[e.ID] {
				last[e.ID] = e.State.Shade
				changes[e.State.X < 100]++
			}
		}
	}
	n.Run(10 * time.Second)
	if nearby, distant := changes[true]/near, changes[false]/far; nearby < 3*distant || distant < 2 {
		t.Errorf("in 10 s a nearby disc was sent %d times, and a distant one %d", nearby, distant)
	}
}
