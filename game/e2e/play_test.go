//go:build unix

package e2e_test

import (
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
)

func TestAPlayerSeesAnotherProcessMove(t *testing.T) {
	t.Parallel()
	h := host(t, "-scene", "hello", "-entities", "10", "-json")
	botTrace, watcherTrace := scratch(t, "bot"), scratch(t, "watcher")
	bot := join(t, h.Addr, "-bots", "1", "-trace", botTrace)
	watcher := join(t, h.Addr, "-name", "Ann", "-trace", watcherTrace, "-json")

	frames := awaitTrace(t, botTrace, atLeast(10))
	avatar := own(frames[len(frames)-1]).ID
	awaitTrace(t, watcherTrace, func(lines []clitest.Line) bool {
		var path []clitest.Entity
		for _, line := range lines {
			path = append(path, slices.DeleteFunc(line.Entities, func(e clitest.Entity) bool { return e.ID != avatar || e.Own })...)
		}
		return slices.ContainsFunc(path, func(e clitest.Entity) bool { return math.Hypot(e.X-path[0].X, e.Y-path[0].Y) > 30 })
	})

	seen := totals(t, watcher).Client
	if seen.Frames == 0 || seen.Snapshots == 0 || seen.BytesIn == 0 || seen.Delay != 75 {
		t.Errorf("the client's totals are %s", watcher.Stdout())
	}
	check(t, bot.Stop())
	check(t, h.AwaitPlayers(0))
	if served := totals(t, h.Process).Host; served.Ticks == 0 || served.BytesOut < seen.BytesIn {
		t.Errorf("the host's totals are %s, and the client's %s", h.Stdout(), watcher.Stdout())
	}
}

// It runs alone, and takes a median, so that a busy machine does not fail it.
func TestOnLoopbackThePictureIs75msBehindTheHost(t *testing.T) {
	hostTrace, clientTrace := scratch(t, "host"), scratch(t, "client")
	h := host(t, "-scene", "hello", "-entities", "5", "-trace", hostTrace)
	client := join(t, h.Addr, "-trace", clientTrace)
	frames := awaitTrace(t, clientTrace, atLeast(240))
	check(t, client.Stop())
	check(t, h.Stop())

	behind := clitest.Behind(awaitTrace(t, hostTrace, atLeast(1)), frames)
	slices.Sort(behind)
	if median := behind[len(behind)/2]; median < 65 || median > 85 {
		t.Errorf("the picture is %.1f ms behind", median)
	}
}

func TestBotsFillTheRoomsInOrderAndTheRestAreRefused(t *testing.T) {
	t.Parallel()
	h := host(t, "-scene", "hello", "-entities", "5", "-rooms", "3", "-max-players", "2")
	join(t, h.Addr, "-bots", "5") // the host's own bots would give their seats up
	check(t, h.AwaitPlayers(5))
	if rooms, err := h.Players(); !slices.Equal(rooms, []int{2, 2, 1}) {
		t.Errorf("the rooms hold %v (%v)", rooms, err)
	}
	wantExit(t, join(t, h.Addr, "-room", "1"), 1, "room 1 is full.*without -room")
	wantExit(t, join(t, h.Addr, "-room", "4"), 1, `no room "4"`)
	await(t, join(t, h.Addr, "-bots", "3"), "a bot is out of the game.*full")
	wantExit(t, join(t, h.Addr), 1, "full")
}

func TestASignalTellsThePlayersThatTheHostLeft(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		h := host(t, "-bots", "2")
		native, bridged := join(t, h.Addr), join(t, h.URL)
		await(t, native, "joined")
		await(t, bridged, "joined")
		check(t, h.Signal(signal))
		wantExit(t, h.Process, 0, "shutting down")
		wantExit(t, native, 0, "the host left")
		wantExit(t, bridged, 0, "the host left")
	}
}

func TestDurationEndsBothEnds(t *testing.T) {
	t.Parallel()
	wantExit(t, host(t, "-duration", "1s").Process, 0, "duration")
	h := host(t)
	wantExit(t, join(t, h.Addr, "-duration", "3s"), 0, "joined")
	check(t, h.AwaitPlayers(0))
}

func TestTheHostsBadLinkReachesItsClients(t *testing.T) {
	t.Parallel()
	h, trace := host(t, "-scene", "bounce", "-lag", "40ms", "-loss", "20%"), scratch(t, "trace")
	client := join(t, h.Addr, "-json", "-trace", trace)
	awaitTrace(t, trace, atLeast(150))
	if got := totals(t, client).Client; got.RoundTrip < 70 || got.Dropped == 0 {
		t.Errorf("the totals are %s", client.Stdout())
	}
}

func TestASeedFixesTheScene(t *testing.T) {
	t.Parallel()
	// A trace may miss the first ticks, so two runs are alike if they share one.
	ticks := func(seed string) []clitest.Line {
		trace := scratch(t, "trace")
		h := host(t, "-scene", "hello", "-entities", "5", "-seed", seed, "-trace", trace)
		defer func() { check(t, h.Stop()) }()
		return awaitTrace(t, trace, atLeast(60))
	}
	first := ticks("0")
	shared := func(tick clitest.Line) bool {
		return slices.ContainsFunc(first, func(l clitest.Line) bool { return slices.Equal(l.Entities, tick.Entities) })
	}
	if !slices.ContainsFunc(ticks("0"), shared) {
		t.Error("one seed gave two worlds")
	}
	if slices.ContainsFunc(ticks("1"), shared) {
		t.Error("two seeds gave one world")
	}
}

func TestARecordingReplays(t *testing.T) {
	t.Parallel()
	const password = "open sesame"
	h := host(t, "-scene", "hello", "-entities", "10", "-password", password)
	recording, live := scratch(t, "match.rec"), scratch(t, "live")
	client := join(t, h.Addr, "-password", password, "-record", recording, "-trace", live, "-lag", "40ms", "-jitter", "35ms", "-loss", "10")
	awaitTrace(t, live, atLeast(240))
	check(t, client.Stop())
	recorded, err := os.ReadFile(recording)
	check(t, err)
	if strings.Contains(string(recorded), password) {
		t.Error("the recording holds the password")
	}

	replay := func(file string, args ...string) (*clitest.Process, []clitest.Line) {
		trace := scratch(t, "replay")
		p := start(t, append([]string{"-replay", file, "-headless", "-json", "-trace", trace}, args...)...)
		wantExit(t, p, 0, "")
		frames := awaitTrace(t, trace, atLeast(1))
		for i := range frames {
			frames[i].Wall = 0
		}
		return p, frames
	}
	_, frames := replay(recording)

	t.Run("the same each time", func(t *testing.T) {
		if _, again := replay(recording); len(frames) < 200 || !reflect.DeepEqual(frames, again) {
			t.Errorf("replays of %d and %d frames differ", len(frames), len(again))
		}
	})
	t.Run("drawn another way", func(t *testing.T) {
		if _, newest := replay(recording, "-draw", "newest"); reflect.DeepEqual(frames, newest) {
			t.Error("-draw changed nothing")
		}
	})
	t.Run("smoother with a longer delay", func(t *testing.T) {
		short, _ := replay(recording, "-delay", "10ms")
		long, _ := replay(recording, "-delay", "300ms")
		if a, b := totals(t, short).Client.StarvedFrames, totals(t, long).Client.StarvedFrames; b*2 >= a {
			t.Errorf("%d frames starved at 10 ms and %d at 300 ms", a, b)
		}
	})
	t.Run("up to a cut", func(t *testing.T) {
		cut := scratch(t, "cut.rec")
		check(t, os.WriteFile(cut, recorded[:len(recorded)-3], 0o600))
		if p, start := replay(cut); len(start) > len(frames) || !strings.Contains(p.Stderr(), "cut off") {
			t.Errorf("%d of %d frames, and the log:\n%s", len(start), len(frames), p.Stderr())
		}
	})
	t.Run("and is never overwritten", func(t *testing.T) {
		wantExit(t, join(t, h.Addr, "-password", password, "-record", recording), 1, "match.rec exists")
		wantExit(t, start(t, "-replay", recording, "-headless", "-trace", recording), 2, "overwrite")
		if now, err := os.ReadFile(recording); !slices.Equal(now, recorded) {
			t.Errorf("the recording has changed (%v)", err)
		}
	})
}

func TestAPlayerResumesItsSeat(t *testing.T) {
	t.Parallel()
	for name, upset := range map[string]func(*testing.T, *relay, *clitest.Host){
		"after an outage": func(t *testing.T, r *relay, h *clitest.Host) {
			r.down.Store(true)
			await(t, h.Process, "away")
			r.down.Store(false)
		},
		"from another port": func(_ *testing.T, r *relay, _ *clitest.Host) { r.forget() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, trace := host(t, "-scene", "hello", "-entities", "3"), scratch(t, "trace")
			r := newRelay(t, h.Addr)
			client := join(t, r.addr(), "-json", "-trace", trace)
			before := own(awaitTrace(t, trace, atLeast(30))[29])

			upset(t, r, h)
			restored := float64(time.Now().Add(500 * time.Millisecond).UnixMilli())
			var last clitest.Line
			awaitTrace(t, trace, func(lines []clitest.Line) bool {
				last = lines[len(lines)-1]
				return last.Wall > restored && !last.Starved && own(last).ID != 0
			})
			if after := own(last); after != before {
				t.Errorf("the avatar was %+v and is %+v", before, after)
			}
			check(t, h.AwaitPlayers(1))
			if totals(t, client).Client.Reconnects == 0 {
				t.Errorf("the client never reconnected: %s", client.Stdout())
			}
		})
	}
}
