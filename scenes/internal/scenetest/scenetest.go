// Package scenetest runs a scene on the fake network, and keeps the server's
// truth to compare frames with.
package scenetest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/scenes/scene"
)

// Player is a client on the fake network.
type Player = nettest.Player[scene.Shape, scene.Input]

// Options choose how a scene is hosted. The zero value is the defaults.
type Options struct {
	Seed     uint64
	Entities int
	Server   netcode.ServerOptions
	// Lobby has people wait in a game's lobby. Otherwise they are ready for the first match.
	Lobby  bool
	Pooled bool
}

// Stage is a hosted scene.
type Stage struct {
	*nettest.Network[scene.Shape, scene.Input]
	// Room is the room that started last.
	Room *scene.Room
	// Evening is that room's.
	Evening *scene.Evening
	// AfterTick, if set, is called at the end of each tick of each room.
	AfterTick func(*scene.Room)

	t     testing.TB
	scene scene.Scene
	dice  *rand.Rand
	ticks []tick
}

// tick is the truth at one server time.
type tick struct {
	time   time.Duration
	shapes map[netcode.ID]scene.Shape
}

// New hosts a scene.
func New(t testing.TB, s scene.Scene, options Options) *Stage {
	t.Helper()
	stage := &Stage{t: t, scene: s, dice: rand.New(rand.NewPCG(options.Seed, 1))}
	stage.Network = nettest.New(t, scene.Game(), func(room *scene.Room) scene.Rules {
		evening := &scene.Evening{}
		rules := s.Start(room, scene.Config{
			Entities: cmp.Or(options.Entities, s.Entities), Dice: stage.Dice(), Pooled: options.Pooled, Evening: evening,
		})
		stage.Room, stage.Evening = room, evening
		tick, join := rules.Tick, rules.Join
		if s.Game {
			rules.Join = func(p *scene.Player) {
				guest := evening.Guest(p.ID())
				guest.Bot, guest.Ready = strings.HasPrefix(p.Name(), botName), !options.Lobby
				join(p)
			}
		}
		rules.Tick = func() {
			tick()
			if stage.AfterTick != nil {
				stage.AfterTick(room)
			}
		}
		return rules
	}, nettest.Options{Seed: options.Seed, Server: options.Server})
	return stage
}

// Long skips a test under -short. It is for those that play for minutes on one
// goroutine, where the race detector is slow and has nothing to find.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("plays for a long time")
	}
}

// Dice returns new dice that depend on the seed alone.
func (s *Stage) Dice() *rand.Rand { return rand.New(rand.NewPCG(s.dice.Uint64(), 0)) }

// Enter joins a player over a link.
func (s *Stage) Enter(link netcode.Link) *Player {
	return s.Join(netcode.ClientOptions{Settings: netcode.Settings{Link: link}})
}

const botName = "Bot"

// EnterAsBot joins a player whom the evening counts as a bot. It plays only once given to Bot.
func (s *Stage) EnterAsBot() *Player { return s.Join(netcode.ClientOptions{Name: botName}) }

// Send gives commands, and runs until they have had their effect on a perfect link.
func (s *Stage) Send(p *Player, commands ...any) {
	s.t.Helper()
	for _, command := range commands {
		if err := p.Send(command); err != nil {
			s.t.Fatal(err)
		}
	}
	s.Run(200 * time.Millisecond)
}

// Bot hands a player to the scene's bot. The bot then owns OnFrame.
func (s *Stage) Bot(p *Player) *Player {
	bot := s.scene.NewBot(s.Dice())
	p.OnFrame = func(frame scene.Frame) { p.Input = bot(frame) }
	return p
}

// Watch adds f to what is called on each of a player's frames.
func Watch(p *Player, f func(scene.Frame)) {
	before := p.OnFrame
	p.OnFrame = func(frame scene.Frame) {
		if before != nil {
			before(frame)
		}
		f(frame)
	}
}

// Collect gathers the events of type T that a player gets from now on.
func Collect[T any](p *Player) *[]T {
	var all []T
	Watch(p, func(frame scene.Frame) {
		for _, event := range frame.Events {
			if value, ok := event.Value.(T); ok {
				all = append(all, value)
			}
		}
	})
	return &all
}

// Shapes returns the server's shapes of one kind.
func (s *Stage) Shapes(kind scene.Kind) (shapes []*scene.Shape) {
	for _, shape := range s.Room.All() {
		if shape.Kind == kind {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

// KeepTruth remembers the last two seconds of ticks, for Errors. It owns AfterTick.
func (s *Stage) KeepTruth() {
	s.AfterTick = func(room *scene.Room) {
		now := tick{room.Time(), map[netcode.ID]scene.Shape{}}
		if len(s.ticks) == 2*netcode.TickRate {
			now.shapes, s.ticks = s.ticks[0].shapes, s.ticks[1:]
			clear(now.shapes)
		}
		for id, shape := range room.All() {
			now.shapes[id] = *shape
		}
		s.ticks = append(s.ticks, now)
	}
}

// Errors appends how far, in px, each entity of a frame but the predicted one is
// from where the server had it at the frame's time.
func (s *Stage) Errors(errors []float64, frame scene.Frame) []float64 {
	i, _ := slices.BinarySearchFunc(s.ticks, frame.Time, func(t tick, at time.Duration) int { return cmp.Compare(t.time, at) })
	if i == 0 || i == len(s.ticks) {
		return append(errors, math.Inf(1))
	}
	from, to := s.ticks[i-1], s.ticks[i]
	share := float64(frame.Time-from.time) / float64(to.time-from.time)
	for _, e := range frame.Entities {
		if e.ID == frame.Own && frame.Predicted {
			continue
		}
		a, b, drawn := from.shapes[e.ID], to.shapes[e.ID], e.State
		off := math.Hypot(a.X+(b.X-a.X)*share-drawn.X, a.Y+(b.Y-a.Y)*share-drawn.Y)
		// Nothing moves this far in a tick but by a teleport. Only its ends are true.
		if math.Hypot(b.X-a.X, b.Y-a.Y) > 40 {
			off = min(math.Hypot(a.X-drawn.X, a.Y-drawn.Y), math.Hypot(b.X-drawn.X, b.Y-drawn.Y))
		}
		errors = append(errors, off)
	}
	return errors
}

// Percentile returns the value that the given percentage of values do not exceed.
// It sorts them.
func Percentile(values []float64, percent float64) float64 {
	slices.Sort(values)
	return values[int(float64(len(values)-1)*percent/100)]
}

// Link is a link with the given round trip, 10 ms of jitter and a share of loss.
func Link(roundTrip time.Duration, loss float64) netcode.Link {
	return netcode.Link{Lag: roundTrip / 2, Jitter: 10 * time.Millisecond, Loss: loss}
}
