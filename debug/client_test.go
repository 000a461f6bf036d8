package debug

import (
	"math"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/netcode/stats"
)

type (
	ball struct{ X, Y float64 }
	idle struct{ Key bool }
)

// orbit returns a network whose one entity goes round in a circle, and its player.
func orbit(tb testing.TB, settings netcode.Settings) (*nettest.Network[ball, idle], *nettest.Player[ball, idle]) {
	rules := func(room *netcode.Room[ball, idle]) netcode.Rules[ball, idle] {
		_, b := room.Spawn(ball{})
		return netcode.Rules[ball, idle]{Tick: func() {
			sin, cos := math.Sincos(2 * room.Time().Seconds())
			b.X, b.Y = 400+200*cos, 400+200*sin
		}}
	}
	network := nettest.New(tb, netcode.Game[ball, idle]{Name: "orbit"}, rules, nettest.Options{Seed: 1})
	return network, network.Join(netcode.ClientOptions{Settings: settings})
}

func TestDropButtonLeavesOneGapAndNoBadFrame(t *testing.T) {
	network, player := orbit(t, netcode.Settings{})
	network.Run(2 * time.Second)
	r := newRig(player.Client, 1200, 750, 1)
	r.click(row(r.layout.buttons, 0), 0.75)
	network.Run(time.Second)
	r.refresh()
	gaps := 0
	for _, s := range r.stats.Timeline {
		if s.Fate == stats.Dropped {
			gaps++
		}
	}
	if gaps != 1 || r.readout.unhealthy {
		t.Errorf("%d gaps, and the verdict %q", gaps, r.readout.verdict)
	}
}

func TestCureButtonEndsTheStarving(t *testing.T) {
	network, player := orbit(t, netcode.Settings{Delay: 20 * ms})
	r := newRig(player.Client, 1200, 750, 1)
	starvedIn := func(d time.Duration) int64 {
		before := player.Stats().Totals.StarvedFrames
		network.Run(d)
		r.refresh()
		return r.stats.Totals.StarvedFrames - before
	}
	r.click(r.row(link, 0), 0.9) // the awful link
	starvedIn(5 * time.Second)
	before := starvedIn(5 * time.Second)
	r.click(r.layout.suggestion(), 0.5)
	starvedIn(2 * time.Second)
	if after := starvedIn(5 * time.Second); before < 20 || after > before/10 {
		t.Errorf("%d frames starved before the cure of %v, and %d after", before, player.Settings().Delay, after)
	}
}

func TestTheRewindWarningCountsTheGamesOwnTicks(t *testing.T) {
	rules := func(*netcode.Room[ball, idle]) netcode.Rules[ball, idle] { return netcode.Rules[ball, idle]{} }
	for rate, want := range map[int]bool{10: true, 60: false} {
		network := nettest.New(t, netcode.Game[ball, idle]{Name: "empty", TickRate: rate}, rules, nettest.Options{Seed: 1})
		player := network.Join(netcode.ClientOptions{Settings: netcode.Settings{Delay: 350 * ms}})
		network.Run(2 * time.Second)
		if warning := newRig(player.Client, 1200, 750, 1).rewindWarning(); (warning != "") != want {
			t.Errorf("at %d ticks a second the warning is %q", rate, warning)
		}
	}
}

func TestClientAcceptsEachPresetAndBothEndsOfEachSlider(t *testing.T) {
	_, player := orbit(t, netcode.Settings{})
	r := newRig(player.Client, 1200, 750, 1)
	for _, box := range []ui.Rect{r.row(link, 0), track(r.row(link, 1)), track(r.row(link, 2)), track(r.row(link, 3)), track(r.row(picture, 0))} {
		before := player.Settings()
		for _, across := range []float64{0.01, 0.3, 0.5, 0.7, 0.99} {
			if r.click(box, across); r.tuneError != nil {
				t.Error(r.tuneError)
			}
		}
		if player.Settings() == before {
			t.Errorf("the control at %v changed nothing", box)
		}
	}
}

// BenchmarkShown gives the time of Update and Draw, the client's Stats included,
// with every section open and all three trails, on the awful link. It leaves out
// the rest of the frame, in which the graphics driver does its work.
func BenchmarkShown(b *testing.B) {
	network, player := orbit(b, netcode.Settings{Link: presets[len(presets)-1]})
	network.Run(2 * time.Second)
	player.Watch(0, 0)
	network.Run(10 * time.Second)
	o := New(player.Client)
	o.Show(true)
	o.comparing = true
	screen := ebiten.NewImage(1200, 750)
	var spent time.Duration
	frame := func() {
		start := time.Now()
		o.Update()
		o.Draw(screen, ebiten.GeoM{})
		spent += time.Since(start)
	}
	inFrame(b, frame) // loads the fonts
	spent = 0
	for b.Loop() {
		network.Run(time.Second / 60)
		inFrame(b, frame)
	}
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
}
