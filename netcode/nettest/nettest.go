// Package nettest runs a netcode server and its players on a fake clock and seeded
// bad links. A minute of play takes milliseconds, and goes the same way each time.
//
//	network := nettest.New(t, game, rules, nettest.Options{Seed: 1})
//	ann := network.Join(netcode.ClientOptions{
//		Settings: netcode.Settings{Link: netcode.Link{Lag: 50 * time.Millisecond, Loss: 0.1}},
//	})
//	ann.Input = Input{Right: true}
//	network.Run(time.Second)
//	// ann.Last is the frame that she sees now.
//
// Each tick of a [netcode.Game.Step] is run twice, the second time on nothing but the fields
// that are sent. If the results differ, the test fails with the name of the field.
//
// Everything, the rules included, runs on the goroutine that calls Run. Do not call
// a client's Wait, which would wait for that goroutine.
package nettest

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
)

// T is the part of [testing.TB] that a Network uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Options configure a Network. The zero value is ready to use.
type Options struct {
	// Server configures the server. Unless it has a Logger, a panic in the rules
	// fails the test.
	Server netcode.ServerOptions
	// Seed decides which packets the links lose and delay.
	Seed uint64
	// Uptime is the server time at the start.
	Uptime time.Duration
}

// Network is a server, its players and the time that they share.
type Network[E, I any] struct {
	// Server runs on the fake clock. Its own Join gives a local player, for whom the
	// caller takes frames. Do not call its Listen or Bridge.
	Server *netcode.Server[E, I]

	t     T
	world *clock.Fake
	host  *clock.Machine
	board link.Switchboard
	crash strings.Builder // what the server has logged of a panic
}

// New starts a server, which is closed when the test ends. It fails the test where
// [netcode.NewServer] would fail.
func New[E, I any](t T, game netcode.Game[E, I], rules func(*netcode.Room[E, I]) netcode.Rules[E, I], options Options) *Network[E, I] {
	t.Helper()
	world := &clock.Fake{Luck: options.Seed}
	world.Advance(options.Uptime)
	n := &Network[E, I]{t: t, world: world, host: &clock.Machine{World: world}}
	clock.Set(&options.Server, n.host)
	clock.SetBoard(&options.Server, &n.board)
	if options.Server.Logger == nil {
		options.Server.Logger = slog.New(slog.NewTextHandler(&n.crash, &slog.HandlerOptions{Level: slog.LevelError}))
	}
	var err error
	if n.Server, err = netcode.NewServer(game, rules, options.Server); err != nil {
		t.Fatalf("nettest: %v", err)
	}
	t.Cleanup(func() { _ = n.Server.Close() }) // it has no socket whose closing could fail
	return n
}

// Run lets d pass.
func (n *Network[E, I]) Run(d time.Duration) {
	n.t.Helper()
	n.world.Advance(d)
	if n.crash.Len() > 0 {
		n.t.Fatalf("nettest: %s", strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`).Replace(n.crash.String()))
	}
}

// Now is the true server time.
func (n *Network[E, I]) Now() time.Duration { return n.world.Now() }

// Stall freezes the host for the next d.
func (n *Network[E, I]) Stall(d time.Duration) { n.host.Freeze(d) }

// Partition puts the first host's machine on a side of the network, and [Player.Partition] a player's.
// Only machines on the same side reach each other, and all start on side 0. A machine that stays on a
// side of its own is as good as dead.
//
// A [netcode.ClientOptions.Standby] runs on its player's machine, and need not listen.
func (n *Network[E, I]) Partition(side int) { n.board.Move(n.host, side) }

// Partition is [Network.Partition] for the player's machine.
func (p *Player[E, I]) Partition(side int) { p.board.Move(p.machine, side) }

// Player is a client on a simulated machine of its own, with a game loop that takes
// a frame and then gives Input. Change its fields between calls of Run, or in OnFrame.
type Player[E, I any] struct {
	*netcode.Client[E, I]

	// Input is given after each frame.
	Input I
	// FrameRate is the frames a second: 60 at first. At 0 the loop stands still.
	FrameRate float64
	// Last is the latest frame. Unlike a client's own, it stays as it is if kept, but for its rows and its grid.
	Last netcode.Frame[E]
	// Events holds the values of all events so far. A long test may empty it.
	Events []any
	// OnFrame, if set, is called with each frame.
	OnFrame func(netcode.Frame[E])

	machine *clock.Machine
	board   *link.Switchboard
}

// Join starts a player whose link to the server is options.Link; Tune changes it.
// Joining takes a few round trips, so Run before looking at a frame, and between
// two joins whose order matters.
func (n *Network[E, I]) Join(options netcode.ClientOptions) *Player[E, I] {
	n.t.Helper()
	p := &Player[E, I]{FrameRate: 60, machine: &clock.Machine{World: n.world}, board: &n.board}
	clock.SetRemote(&options, p.machine)
	clock.SetBoard(&options, &n.board)
	var err error
	if p.Client, err = n.Server.Join(options); err != nil {
		n.t.Fatalf("nettest: %v", err)
	}
	p.machine.Loop(p.frame)
	return p
}

func (p *Player[E, I]) frame(now time.Duration) (time.Duration, bool) {
	if p.FrameRate <= 0 {
		return now + time.Second/60, p.Err() == nil
	}
	p.Last = p.Frame()
	p.Last.Entities, p.Last.Events = slices.Clone(p.Last.Entities), slices.Clone(p.Last.Events)
	p.Last.Ahead = slices.Clone(p.Last.Ahead)
	for _, event := range p.Last.Events {
		p.Events = append(p.Events, event.Value)
	}
	if p.OnFrame != nil {
		p.OnFrame(p.Last)
	}
	p.SetInput(p.Input)
	rate := p.FrameRate
	if rate <= 0 {
		rate = 60
	}
	return now + time.Duration(float64(time.Second)/rate), p.Last.State != netcode.Ended
}

// Freeze stops the player's whole machine, networking too, for the next d.
func (p *Player[E, I]) Freeze(d time.Duration) { p.machine.Freeze(d) }

// SetDrift makes the player's clock run fast from now on: by 1% for 0.01, or slow
// for -0.01.
func (p *Player[E, I]) SetDrift(drift float64) { p.machine.SetDrift(drift) }
