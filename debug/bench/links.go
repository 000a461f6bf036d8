package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/scene"
)

const ms = time.Millisecond

var namedLinks = []struct {
	name string
	netcode.Link
}{
	{"LAN", netcode.Link{Lag: ms, Jitter: ms / 2}},
	{"Wi-Fi", netcode.Link{Lag: 10 * ms, Jitter: 8 * ms, Loss: 0.01}},
	{"mobile", netcode.Link{Lag: 50 * ms, Jitter: 20 * ms, Loss: 0.03, Burst: 2}},
	{"awful", netcode.Link{Lag: 150 * ms, Jitter: 60 * ms, Loss: 0.15}},
}

const (
	// simulatedLonger is how much longer a row runs on simulated time, which is cheap.
	simulatedLonger = 10
	// keptTicks is far more than any frame is behind the server.
	keptTicks = 5 * netcode.TickRate
)

func (b *bench) links(ctx context.Context) error {
	fmt.Printf("An idle client's frames against the server's ticks, for %v, while one bot plays. Each way:\n\n", simulatedLonger*b.duration)
	for _, link := range namedLinks {
		fmt.Printf("- %s: %v ± %v, %g%% loss", link.name, link.Lag, link.Jitter, 100*link.Loss)
		if link.Burst > 1 {
			fmt.Printf(" in bursts of %g", link.Burst)
		}
		fmt.Println()
	}
	fmt.Println()
	header(slices.Concat([]string{"Work", "Delay"}, verdictColumns)...)
	for _, link := range namedLinks {
		for _, name := range []string{"hello", "circle", "physics"} {
			for _, auto := range []bool{false, true} {
				work := fmt.Sprintf("%s, `%s`", link.name, name)
				if auto {
					work += ", `-delay auto`"
				}
				// One scene shows what the automatic delay does with each link.
				if !b.rows.MatchString(work) || (auto && name != "physics") {
					continue
				}
				played, _ := scenes.Find(name)
				cells, err := b.simulate(ctx, played, netcode.Settings{Link: link.Link, AutoDelay: auto})
				if err != nil {
					return fmt.Errorf("%s: %w", work, err)
				}
				row(append([]string{work}, cells...)...)
			}
		}
	}
	return nil
}

func (b *bench) simulate(ctx context.Context, played scene.Scene, settings netcode.Settings) ([]string, error) {
	var j judge
	var t harness
	defer t.clean()
	network := nettest.New(&t, scene.Game(), func(room *scene.Room) scene.Rules {
		rules := played.Start(room, scene.Config{Entities: played.Entities, Dice: rand.New(rand.NewPCG(1, 0))})
		tick := rules.Tick
		rules.Tick = func() {
			tick()
			line := clitest.Line{Time: room.Time().Seconds() * 1000}
			for id, shape := range room.All() {
				line.Entities = append(line.Entities, clitest.Entity{ID: id, X: shape.X, Y: shape.Y})
			}
			j.truth = append(j.truth[max(0, len(j.truth)-keptTicks):], line)
		}
		return rules
	}, nettest.Options{Seed: 1})

	bot, script := network.Join(netcode.ClientOptions{}), played.NewBot(rand.New(rand.NewPCG(1, 1)))
	bot.OnFrame = func(frame scene.Frame) {
		if frame.State == netcode.Playing {
			bot.Input = script(frame)
		}
	}
	watcher := network.Join(netcode.ClientOptions{Settings: settings})
	network.Run(b.warmUp)
	watcher.OnFrame = func(frame scene.Frame) {
		line := clitest.Line{Time: frame.Time.Seconds() * 1000, Starved: frame.Starved || frame.State != netcode.Playing}
		for _, e := range frame.Entities {
			line.Entities = append(line.Entities, clitest.Entity{ID: e.ID, X: e.State.X, Y: e.State.Y, Own: e.ID == frame.Own})
		}
		j.frame(line)
	}
	for range simulatedLonger {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		network.Run(b.duration)
	}
	cells, err := j.verdict()
	return append([]string{fmt.Sprintf("%d ms", watcher.Stats().Delay.Milliseconds())}, cells...), err
}

// harness stands in for a test, for package nettest.
type harness struct{ cleanups []func() }

func (h *harness) Helper()                           {}
func (h *harness) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (h *harness) Cleanup(f func())                  { h.cleanups = append(h.cleanups, f) }

func (h *harness) clean() {
	for _, f := range slices.Backward(h.cleanups) {
		f()
	}
}
