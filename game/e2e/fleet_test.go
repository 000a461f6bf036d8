//go:build unix

package e2e_test

import (
	"flag"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
)

var wholeFleet = flag.Bool("fleet", false, "run the tests of a fleet with 4 hosts and 200 bots in circle, which takes minutes")

// fleetGame is a fleet with players: bots, and an observer in each room.
type fleetGame struct {
	*fleet
	scene     string
	seats     int // in each of a host's 2 rooms
	hosts     []*clitest.Host
	observers []*observer
	players   int
}

func (g *fleetGame) addHost() {
	g.hosts = append(g.hosts, hostIn(g.T, g.game, "-headless", "-via", g.url, "-pool", "-drain", "3m",
		"-rate", "30", // at 60, the bots and their hosts need more than two cores
		"-scene", g.scene, "-rooms", "2", "-max-players", strconv.Itoa(g.seats)))
	g.awaitPool(len(g.hosts))
}

// awaitEveryone waits until the hosts seat all the players, and returns those of each room.
func (g *fleetGame) awaitEveryone() (rooms []int) {
	g.Helper()
	poll.Until(g.T, "everyone to be seated", func() bool {
		rooms = nil
		sum := 0
		for _, h := range g.hosts {
			players, err := h.Players()
			check(g.T, err)
			rooms = append(rooms, players...)
			for _, n := range players {
				sum += n
			}
		}
		return sum == g.players
	})
	return rooms
}

// startFleetGame has a burst of bots fill the pool but for a few seats.
func startFleetGame(t *testing.T) *fleetGame {
	hosts, bots := 2, 6
	g := &fleetGame{fleet: startFleet(t), scene: "hello", seats: 3}
	if *wholeFleet {
		hosts, bots, g.scene, g.seats = 4, 200, "circle", 27
	}
	for range hosts {
		g.addHost()
	}
	for _, room := range g.rooms() {
		o, err := g.observe(room)
		check(t, err)
		g.observers = append(g.observers, o)
	}
	t.Cleanup(func() {
		for _, o := range g.observers {
			if t.Failed() {
				t.Log("an observer's error:", o.Err())
			}
		}
	})
	began := time.Now()
	for range hosts { // one process would space out its bots
		p := startIn(t, g.game, "-join", g.url+"play", "-headless", "-bots", strconv.Itoa(bots/hosts))
		t.Cleanup(func() {
			if t.Failed() {
				t.Log(p.Stderr())
			}
		})
	}
	g.players = bots + 2*hosts
	rooms := g.awaitEveryone()
	t.Logf("%d bots were seated in %v, and the rooms of %d hold %v", bots, time.Since(began).Round(time.Millisecond), g.seats, rooms)
	for _, h := range g.hosts {
		metrics, err := h.Metrics()
		check(t, err)
		if late := metrics[`hindsight_refusals_total{reason="full"}`]; late > 0 || slices.Max(rooms) > g.seats {
			t.Errorf("overbooked: %v players found a host full, and the rooms hold %v", late, rooms)
		}
	}
	return g
}

// logCosts measures what the hosts and the hubs take while everyone plays.
func (g *fleetGame) logCosts() {
	sum := func(processes []*clitest.Host, series string) (total float64) {
		for _, p := range processes {
			metrics, err := p.Metrics()
			check(g.T, err)
			total += metrics[series]
		}
		return total
	}
	const cpu, memory, sent = "process_cpu_seconds_total", "process_resident_memory_bytes", "hindsight_sent_bytes_total"
	hosts, hubs, bytes := sum(g.hosts, cpu), sum(g.hubs, cpu), sum(g.hosts, sent)
	began := time.Now()
	g.awaitSnapshots(300, g.observers...)
	window := time.Since(began)
	g.Logf("%d players: the hosts take %.2f cores and %.0f MiB, and send %.1f kB/s to each; the hubs take %.3f cores and %.0f MiB, and have relayed %.0f bytes",
		g.players, (sum(g.hosts, cpu)-hosts)/window.Seconds(), sum(g.hosts, memory)/(1<<20), (sum(g.hosts, sent)-bytes)/window.Seconds()/1000/float64(g.players),
		(sum(g.hubs, cpu)-hubs)/window.Seconds(), sum(g.hubs, memory)/(1<<20), sum(g.hubs, "hindsight_hub_relayed_bytes_total"))
}

// outlast kills a process. Nobody may lose a snapshot or have to reconnect, and joins must work again.
func (g *fleetGame) outlast(what string, victim *clitest.Process) {
	totals := func() (starved, dropped, reconnects int64) {
		for _, o := range g.observers {
			t := o.Stats().Totals
			starved, dropped, reconnects = starved+t.StarvedFrames, dropped+t.Dropped, reconnects+t.Reconnects
		}
		return starved, dropped, reconnects
	}
	starved, dropped, reconnects := totals()
	check(g.T, victim.Kill())
	killed := time.Now()
	victim.Exit()
	g.awaitPool(len(g.hosts))
	for range 2 { // once by each hub
		g.awaitJoin()
	}
	took := time.Since(killed)
	g.awaitSnapshots(2, g.observers...) // a loss shows only when a later packet arrives
	starvedNow, droppedNow, reconnectsNow := totals()
	g.Logf("%v after %s was killed, each hub saw every host and two players had joined; %d observers starved in %d frames, and lost %d snapshots",
		took.Round(time.Millisecond), what, len(g.observers), starvedNow-starved, droppedNow-dropped)
	if droppedNow > dropped || reconnectsNow != reconnects {
		g.Errorf("the death of %s cost %d snapshots, and made %d players reconnect", what, droppedNow-dropped, reconnectsNow-reconnects)
	}
	g.awaitEveryone()
}

func TestAFleetOutlastsItsProcesses(t *testing.T) {
	t.Parallel()
	g := startFleetGame(t)
	if *wholeFleet {
		g.awaitSnapshots(90, g.observers...) // until the burst is over
		g.logCosts()
	}
	used := regexp.MustCompile(`connected to NATS.*server=(\S+)`).FindStringSubmatch(g.hubs[0].Stderr())
	g.outlast("a NATS node", g.nodes[strings.Trim(used[1], `"`)])
	g.awaitNATS(1)

	victim := g.hubs[0]
	g.hubs = g.hubs[1:]
	g.outlast("a hub", victim.Process)

	g.addHost()
	check(t, g.hosts[0].Kill())
	killed := time.Now()
	g.hosts = g.hosts[1:]
	g.awaitEveryone()
	t.Logf("%v after a host was killed, its players had new seats", time.Since(killed).Round(time.Millisecond))

	for _, node := range g.nodes {
		_ = node.Kill() // one is dead already
	}
	g.awaitNATS(0)
	g.awaitJoin()
}

func TestAFleetIsReplacedByDraining(t *testing.T) {
	t.Parallel()
	g := startFleetGame(t)
	old := slices.Clone(g.hosts)
	for range old {
		g.addHost()
	}
	g.hosts = g.hosts[len(old):]
	hasRounds := g.scene == "circle"
	for _, o := range g.observers {
		if hasRounds {
			poll.Until(g.T, "a round", o.inRound.Load)
			o.endedRounds.Store(0)
		}
	}
	// As in a rolling update of Kubernetes, the next drain does not wait for the last to end.
	began := time.Now()
	for _, h := range old {
		if hasRounds {
			g.awaitSnapshots(150, g.observers...) // into the round
		}
		check(t, h.Signal(syscall.SIGTERM))
		g.await(h.Process, `msg=(draining)`)
	}
	for _, h := range old {
		if status := h.Exit(); status != 0 || strings.Contains(h.Stderr(), "time to drain is over") {
			t.Fatalf("a host exited with %d:\n%s", status, h.Stderr())
		}
	}
	drained := time.Now()
	rooms := g.awaitEveryone()
	t.Logf("the hosts were gone after %v, and %v later their successors' rooms held %v",
		drained.Sub(began).Round(time.Millisecond), time.Since(drained).Round(time.Millisecond), rooms)
	for _, o := range g.observers {
		poll.Until(g.T, "an observer's new seat", func() bool { return o.Stats().Totals.Reconnects > 0 })
		check(t, o.Err())
		if ended, cut := o.endedRounds.Load(), o.cutRounds.Load(); hasRounds && (ended == 0 || cut > 0) {
			t.Errorf("an observer saw %d rounds to their end, and had %d cut off", ended, cut)
		}
	}
}

// A whole round takes too long without -fleet, so this sees only that one goes on.
func TestADrainingHostOfAFleetPlaysItsRoundOn(t *testing.T) {
	t.Parallel()
	g := &fleetGame{fleet: startFleet(t), scene: "circle", seats: 1}
	g.addHost()
	o, err := g.observe("")
	check(t, err)
	g.addHost() // where a player who is cut off would go
	poll.Until(g.T, "a round", o.inRound.Load)
	check(t, g.hosts[0].Signal(syscall.SIGTERM))
	g.await(g.hosts[0].Process, `msg=(draining)`)
	g.awaitSnapshots(30, o)
	if cut, reconnects := o.cutRounds.Load(), o.Stats().Totals.Reconnects; cut > 0 || reconnects > 0 {
		t.Errorf("the player had %d rounds cut off, and reconnected %d times", cut, reconnects)
	}
}
