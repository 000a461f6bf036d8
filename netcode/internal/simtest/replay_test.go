package simtest

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

var roughLink = netcode.Link{Lag: 50 * ms, Jitter: 30 * ms, Loss: 0.1}

// record plays for d, with an event each second, and returns the recording.
func record(t testing.TB, d time.Duration) []byte {
	t.Helper()
	var file bytes.Buffer
	n := startWith(t, onTick(func(r *room, n int) {
		if n%60 == 0 {
			r.Emit(news{n / 60})
		}
	}), netcode.ServerOptions{Password: "sesame"})
	options := over(roughLink)
	options.Record, options.Password = &file, "sesame"
	p := n.Join(options)
	n.Run(d)
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(t testing.TB, file []byte, settings netcode.Settings) *netcode.Replay[dot, keys] {
	t.Helper()
	r, err := netcode.NewReplay(game, bytes.NewReader(file), settings)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// play draws the rest of a replay, and returns a digest of its frames.
func play(t testing.TB, r *netcode.Replay[dot, keys]) uint64 {
	t.Helper()
	digest := fnv.New64()
	for r.Position() < r.Length() {
		if err := r.Seek(r.Position() + tick); err != nil {
			t.Fatal(err)
		}
		_, _ = fmt.Fprint(digest, r.Client().Frame())
	}
	return digest.Sum64()
}

func TestReplaysOfOneFileGiveTheSameFrames(t *testing.T) {
	file := record(t, 20*time.Second)
	a, b := open(t, file, netcode.Settings{}), open(t, file, netcode.Settings{})
	first := play(t, a)
	if err := a.Seek(0); err != nil {
		t.Fatal(err)
	}
	other := play(t, open(t, file, netcode.Settings{Drawing: netcode.Newest}))
	if first != play(t, b) || first != play(t, a) || first == other || a.Warning() != nil {
		t.Errorf("the frames depend on more than the file and the settings; warning: %v", a.Warning())
	}
}

func TestReplayWithMoreDelayStarvesLess(t *testing.T) {
	file := record(t, 30*time.Second)
	starved := func(delay time.Duration) int64 {
		r := open(t, file, netcode.Settings{Delay: delay})
		play(t, r)
		return r.Client().Stats().Totals.StarvedFrames
	}
	if short, long := starved(30*ms), starved(150*ms); short < 100 || long > short/20 {
		t.Errorf("%d frames starve at 30 ms, and %d at 150 ms", short, long)
	}
}

func TestSeekLandsWherePlayingWould(t *testing.T) {
	file, settings := record(t, 2*time.Minute), netcode.Settings{Delay: 200 * ms}
	seeking := open(t, file, settings)
	for _, position := range []time.Duration{6000 * tick, 180 * tick, 3660 * tick, 3600 * tick} {
		playing := open(t, file, settings)
		var want frame
		for playing.Position() < position {
			if err := playing.Seek(playing.Position() + tick); err != nil {
				t.Fatal(err)
			}
			want = playing.Client().Frame()
		}
		if err := seeking.Seek(position); err != nil {
			t.Fatal(err)
		}
		// Their clocks differ by the few ms that a running one lags.
		got := seeking.Client().Frame()
		if apart := got.Time - want.Time; apart.Abs() > 10*ms || math.Abs(got.Get(1).X-want.Get(1).X-glide(apart)) > 0.1 {
			t.Errorf("at %v: %+v; want %+v", position, got, want)
		}
	}
}

func TestRecordingHoldsNoSecret(t *testing.T) {
	file := record(t, time.Second)
	if !bytes.Contains(file, []byte("welcome")) || bytes.Contains(file, []byte("token")) || bytes.Contains(file, []byte("sesame")) {
		t.Errorf("%q", file[:600])
	}
}

func TestCrashLosesAtMostASecondOfARecording(t *testing.T) {
	var file bytes.Buffer
	n := start(t, glider)
	n.Join(netcode.ClientOptions{Record: &file})
	n.Run(5900 * ms)
	if r := open(t, file.Bytes(), netcode.Settings{}); r.Length() < 4900*ms || r.Warning() == nil {
		t.Errorf("%v survive, with the warning %v", r.Length(), r.Warning())
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrPermission }

func TestFailedRecordingIsReportedAndPlayGoesOn(t *testing.T) {
	n := start(t, glider)
	p := n.Join(netcode.ClientOptions{Record: fullDisk{}})
	if n.Run(600 * ms); !errors.Is(p.RecordErr(), os.ErrPermission) {
		t.Errorf("during play the error is %v", p.RecordErr())
	}
	n.Run(2 * time.Second)
	if state, err := p.Last.State, p.Close(); state != netcode.Playing || !errors.Is(err, os.ErrPermission) {
		t.Errorf("state %d, error %v", state, err)
	}
}

func TestDamagedRecordingPlaysUpToTheDamage(t *testing.T) {
	whole := record(t, 10*time.Second)
	flipped := slices.Clone(whole)
	flipped[len(whole)/2] ^= 4
	for _, file := range [][]byte{whole[:len(whole)/2], flipped} {
		r := open(t, file, netcode.Settings{})
		play(t, r)
		if frames := r.Client().Stats().Totals.Frames; r.Warning() == nil || frames < 240 || frames > 330 {
			t.Errorf("%d frames, with the warning %v", frames, r.Warning())
		}
	}
}

func TestForeignRecordingsAreRefusedByName(t *testing.T) {
	good := record(t, time.Second)
	newer := slices.Clone(good)
	newer[13] = 99
	other := game
	other.Name = "chess"
	for why, test := range map[string]struct {
		file []byte
		game netcode.Game[dot, keys]
	}{
		"not a Hindsight recording": {[]byte("{\"wall\": 1798175079123.4}\n"), game},
		"is not a":                  {nil, game},
		"it has version 99":         {newer, game},
		`"dots", not "chess"`:       {good, other},
	} {
		if _, err := netcode.NewReplay(test.game, bytes.NewReader(test.file), netcode.Settings{}); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v; want %q", err, why)
		}
	}
}

// The fixture is never regenerated: it stands for the files that players have.
func TestVersion1RecordingOpensWholeInALaterGame(t *testing.T) {
	type laterDot struct {
		Health int
		Y, X   float32
		Tag    int32
	}
	file, err := os.ReadFile("testdata/version1.rec")
	if err != nil {
		t.Fatal(err)
	}
	r, err := netcode.NewReplay(netcode.Game[laterDot, keys]{Name: "dots", Events: game.Events}, bytes.NewReader(file), netcode.Settings{Delay: 150 * ms})
	if err != nil || r.Warning() != nil {
		t.Fatal(err, r)
	}
	var events []any
	var lead float64 // of the time over the dot, which started with its room
	for r.Position() < r.Length() {
		if err := r.Seek(r.Position() + tick); err != nil {
			t.Fatal(err)
		}
		f := r.Client().Frame()
		for _, event := range f.Events {
			events = append(events, event.Value)
		}
		if f.State != netcode.Playing {
			continue
		}
		now := glide(f.Time) - float64(f.Entities[0].State.X)
		if lead == 0 {
			lead = now
		}
		if math.Abs(now-lead) > 0.1 || f.Entities[1].State != (laterDot{Tag: 1}) {
			t.Fatalf("at %v: %+v", f.Time, f.Entities)
		}
	}
	if totals := r.Client().Stats().Totals; !slices.Equal(events, []any{news{1}, news{2}, news{3}}) || totals.Snapshots != 191 {
		t.Errorf("events %v, totals %+v", events, totals)
	}
}

func FuzzReplay(f *testing.F) {
	file := record(f, 600*ms)
	f.Add(file)
	f.Add(file[:len(file)/2])
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := netcode.NewReplay(game, bytes.NewReader(file), netcode.Settings{})
		if err != nil {
			return
		}
		for _, share := range []time.Duration{4, 2, 1, 3} {
			if err := r.Seek(r.Length() / share); err != nil {
				t.Fatal(err)
			}
			r.Client().Frame()
			r.Client().Stats()
		}
	})
}
