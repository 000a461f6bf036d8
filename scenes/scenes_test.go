package scenes_test

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

func find(t testing.TB, name string) scene.Scene {
	t.Helper()
	s, ok := scenes.Find(name)
	if !ok {
		t.Fatalf("there is no scene %q", name)
	}
	return s
}

// eachScene runs a test on every scene of the list, so that a new one gets it too.
func eachScene(t *testing.T, test func(*testing.T, scene.Scene)) {
	t.Helper()
	for _, s := range scenes.All() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

func TestScenesAreFoundAsPeopleTypeThem(t *testing.T) {
	for _, c := range [][2]string{{"hello", "hello"}, {"helloworld", "hello"}, {" PHYSICS ", "physics"}, {scenes.Default, "circle"}, {"", ""}, {"pong", ""}} {
		typed, want := c[0], c[1]
		if s, ok := scenes.Find(typed); s.Name != want || ok != (want != "") {
			t.Errorf("%q found %q, want %q", typed, s.Name, want)
		}
	}
}

func TestEverySizeOfWorldStartsWithItsManifest(t *testing.T) {
	scenetest.Long(t)
	eachScene(t, func(t *testing.T, s scene.Scene) {
		for _, entities := range []int{1, s.Entities, s.MaxEntities} {
			stage := scenetest.New(t, s, scenetest.Options{Entities: entities})
			p := stage.Bot(stage.Enter(netcode.Link{}))
			stage.Run(1200 * time.Millisecond)
			m, _ := p.Last.Setup.(scene.Manifest)
			if m.Name != s.Name || m.Title != s.Title || len(m.Hints) == 0 || m.Width < scene.Width || m.Width > 8191 {
				t.Errorf("%d entities: the manifest is %+v", entities, m)
			}
			objects := 0
			for _, e := range p.Last.Entities {
				if e.State.Kind < scene.Avatar {
					objects++
				}
			}
			if objects != entities {
				t.Errorf("%d objects are drawn, want %d", objects, entities)
			}
		}
	})
}

func TestOneSeedGivesOneWorld(t *testing.T) {
	eachScene(t, func(t *testing.T, s scene.Scene) {
		play := func() string {
			stage := scenetest.New(t, s, scenetest.Options{Seed: 7})
			p := stage.Bot(stage.Enter(netcode.Link{}))
			stage.Run(4 * time.Second)
			return fmt.Sprint(p.Last.Entities)
		}
		if first, second := play(), play(); first != second {
			t.Error("two runs differ")
		}
	})
}

// wild returns input that no renderer would give.
func wild(dice *rand.Rand) scene.Input {
	places := []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 1e300, 0, 100, 350, 430, 8191}
	return scene.Input{
		SteerX: int8(dice.Int()), SteerY: int8(dice.Int()), Dash: dice.IntN(2) == 0,
		Pointing: dice.IntN(8) > 0, Press: dice.IntN(4) > 0,
		PointX: places[dice.IntN(len(places))], PointY: places[dice.IntN(len(places))],
	}
}

// checkRoom fails if a shape is far out of the usual world, or has a colour that
// is nobody's.
func checkRoom(t *testing.T, room *scene.Room) {
	width, height := float64(scene.Width), float64(scene.Height)
	present := map[uint16]bool{0: true}
	for _, p := range room.Players() {
		present[uint16(p.ID())] = true
		if avatar := room.Get(p.Avatar()); avatar != nil && avatar.Team() != 0 {
			width, height = 1212, 646 // the largest pitch, with its ground
		}
	}
	for _, s := range room.All() {
		if !(s.X >= -15 && s.X <= width+15 && s.Y >= -100 && s.Y <= height) || math.IsNaN(s.Angle) || !present[s.Owner] {
			t.Errorf("room %s at %v has %+v", room.Name(), room.Time(), *s)
			return
		}
	}
}

func TestWildPlayersComeAndGoInSeveralRooms(t *testing.T) {
	eachScene(t, func(t *testing.T, s scene.Scene) {
		const rooms = 3
		stage := scenetest.New(t, s, scenetest.Options{Server: netcode.ServerOptions{Rooms: rooms}})
		stage.AfterTick = func(room *scene.Room) { checkRoom(t, room) }
		dice := stage.Dice()
		players := make([]*scenetest.Player, 3*rooms)
		for turn := 0; turn < 36 && !t.Failed(); turn++ {
			// The first of each room stays, and would hear of a crash.
			i := turn
			if turn >= len(players) {
				i = rooms + dice.IntN(len(players)-rooms)
				_ = players[i].Close()
			}
			p := stage.Join(netcode.ClientOptions{Room: strconv.Itoa(1 + i%rooms), Settings: netcode.Settings{Link: scenetest.Link(60*time.Millisecond, 0.05)}})
			p.OnFrame = func(scene.Frame) {
				if dice.IntN(4) == 0 {
					p.Input = wild(dice)
				}
			}
			players[i] = p
			stage.Run(200 * time.Millisecond)
		}
		for _, p := range players[:rooms] {
			if p.Last.State != netcode.Playing {
				t.Errorf("a player who stayed is not playing: %v", p.Err())
			}
		}
	})
}

// The fake network has one goroutine. This is the same on real ones, for -race.
func TestRoomsRunSideBySideWhilePlayersComeAndGo(t *testing.T) {
	eachScene(t, func(t *testing.T, s scene.Scene) {
		const rooms = 3
		server, err := netcode.NewServer(scene.Game(), func(room *scene.Room) scene.Rules {
			return s.Start(room, scene.Config{Entities: s.Entities, Dice: rand.New(rand.NewPCG(1, 0))})
		}, netcode.ServerOptions{Rooms: rooms, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = server.Close() }()
		var group sync.WaitGroup
		for i := range 2 * rooms {
			group.Go(func() {
				dice := rand.New(rand.NewPCG(uint64(i), 0))
				for range 3 {
					visit(t, server, strconv.Itoa(1+i%rooms), dice)
				}
			})
		}
		group.Wait()
	})
}

// visit plays for a few frames, and leaves.
func visit(t *testing.T, server *netcode.Server[scene.Shape, scene.Input], room string, dice *rand.Rand) {
	client, err := server.Join(netcode.ClientOptions{Room: room})
	if err != nil {
		t.Error(err)
		return
	}
	defer func() { _ = client.Close() }()
	deadline := time.Now().Add(time.Minute)
	for frames := 5 + dice.IntN(15); frames > 0; time.Sleep(time.Second / 60) {
		if client.Err() != nil || time.Now().After(deadline) {
			t.Errorf("room %s gave no picture: %v", room, client.Err())
			return
		}
		if client.SetInput(wild(dice)); client.Frame().State == netcode.Playing {
			frames--
		}
	}
}

// BenchmarkTick times the rules alone, with one bot at play.
func BenchmarkTick(b *testing.B) {
	for _, s := range scenes.All() {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", s.Name, times), func(b *testing.B) {
				var spent time.Duration
				timed := s
				timed.Start = func(room *scene.Room, config scene.Config) scene.Rules {
					rules := s.Start(room, config)
					tick := rules.Tick
					rules.Tick = func() {
						began := time.Now()
						tick()
						spent += time.Since(began)
					}
					return rules
				}
				stage := scenetest.New(b, timed, scenetest.Options{Entities: times * s.Entities})
				stage.Bot(stage.Enter(netcode.Link{}))
				stage.Run(5 * time.Second)
				spent = 0
				for b.Loop() {
					stage.Run(time.Second / netcode.TickRate)
				}
				b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
			})
		}
	}
}
