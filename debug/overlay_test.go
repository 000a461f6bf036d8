package debug

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

// fake is a Source that notes what it is asked.
type fake struct {
	stats               netcode.Stats
	settings            netcode.Settings
	tuneError           error
	calls, tunes, drops int
	watches             []stats.Point
}

func (f *fake) Stats() netcode.Stats       { f.calls++; return f.stats }
func (f *fake) Settings() netcode.Settings { f.calls++; return f.settings }
func (f *fake) DropNext()                  { f.calls++; f.drops++ }
func (f *fake) Unwatch()                   { f.calls++; f.stats.Watched = stats.Watched{} }

func (f *fake) Tune(s netcode.Settings) error {
	f.calls++
	f.tunes++
	if f.tuneError == nil {
		f.settings = s
	}
	return f.tuneError
}

func (f *fake) Watch(x, y float64) {
	f.calls++
	f.watches = append(f.watches, stats.Point{X: x, Y: y})
	f.stats.Watched.ID = 7
}

// troubled returns the statistics of snapshots 110 to 349, with one of each fate
// and a run of bad frames. 342 and 344 are in use.
func troubled() netcode.Stats {
	const step = time.Second / 60
	s := netcode.Stats{
		RenderTime: 343*step + step/2, Now: 348 * step, Delay: 75 * ms, Rate: 60, From: 342, To: 344,
		BadFrames: []stats.BadFrame{{From: 320 * step, To: 323 * step, Frames: 3, Cause: stats.CauseLoss, Cure: 120 * ms}},
		Verdict:   "3 bad frames, from loss.", Cause: stats.CauseLoss, Cure: 120 * ms,
	}
	odd := map[int64]stats.Fate{343: stats.Dropped, 337: stats.Late, 334: stats.Reordered, 331: stats.Withheld}
	for seq := int64(110); seq < 350; seq++ {
		snapshot := stats.Snapshot{Seq: seq, Time: time.Duration(seq) * step, Fate: odd[seq]}
		if snapshot.Fate != stats.Dropped {
			snapshot.Bytes, snapshot.Lateness = 200, 4*ms
		}
		s.Timeline = append(s.Timeline, snapshot)
	}
	return s
}

// rig works an overlay without a display, as Update and Draw would.
type rig struct {
	*Overlay
	now time.Time
}

func newRig(client Source, width, height int, density float64) *rig {
	r := &rig{New(client), time.Unix(0, 0)}
	r.Show(true)
	r.resize(image.Rect(0, 0, width, height), density)
	r.refresh()
	return r
}

func (r *rig) refresh() {
	r.now = r.now.Add(refreshEvery)
	r.read(r.now)
}

// at returns the pointer at a share of the way across a box.
func (r *rig) at(box ui.Rect, across float64) ui.Pointer {
	return ui.Pointer{X: (box.X + across*box.W) * r.layout.scale, Y: (box.Y + box.H/2) * r.layout.scale}
}

func (r *rig) click(box ui.Rect, across float64) {
	up := r.at(box, across)
	r.point(ui.Pointer{X: up.X, Y: up.Y, Down: true, Pressed: true})
	r.point(up)
	r.refresh()
}

func (r *rig) row(s section, i int) ui.Rect { return row(r.layout.bodies[s], i) }

func TestPanelsFitAnyScreenAndLeaveMostOfItFree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		size := image.Pt(640+random.IntN(3201), 400+random.IntN(1761))
		if i < 8 {
			size = smallest
		}
		corner := image.Pt(random.IntN(100), random.IntN(100))
		recent := [...]section{figures, graphs, link, picture, traffic}
		random.Shuffle(len(recent), func(i, j int) { recent[i], recent[j] = recent[j], recent[i] })
		var l layout
		l.fit(image.Rectangle{corner, corner.Add(size)}, 1+float64(random.IntN(9))/4)
		l.arrange(recent, [sectionCount]bool{})

		inside := l.screen.Contains(l.strip.X, l.strip.Y) && l.screen.Contains(l.column.X+l.column.W, l.column.Y+l.column.H)
		covered := (l.strip.W*l.strip.H + l.column.W*l.column.H) / (l.screen.W * l.screen.H)
		if !inside || l.strip.X+l.strip.W > l.column.X || covered >= 0.5 || l.scale < 1 || l.bodies[recent[0]].H == 0 {
			t.Fatalf("on %v the panels cover %.2f, as %+v", size, covered, l)
		}
	}
}

func TestFreeIsTheScreenLessThePanels(t *testing.T) {
	r := newRig(&fake{}, 2400, 1500, 2)
	free := r.Free(r.bounds)
	right, top := float64(free.Max.X), float64(free.Min.Y)
	if r.layout.covers(right-1, top) || !r.layout.covers(right, top) || !r.layout.covers(100, top-1) || free.Min.X != 0 || free.Max.Y != 1500 {
		t.Errorf("shown, it leaves %v", free)
	}
	screen := r.bounds
	if r.Show(false); r.Free(screen) != screen {
		t.Errorf("hidden, it leaves %v", r.Free(screen))
	}
}

func TestEveryExplanationFitsTheSmallestScreen(t *testing.T) {
	r := newRig(&fake{stats: troubled()}, smallest.X, smallest.Y, 1)
	seen := map[string]bool{}
	for s := range sectionCount {
		if r.layout.bodies[s].H == 0 {
			r.click(r.layout.headers[s], 0.5)
		}
		for y := 0.0; y < 400; y += 8 {
			for x := 300.0; x < 640; x += 60 {
				r.point(ui.Pointer{X: x, Y: y})
				seen[r.footnote()] = true
			}
		}
	}
	if len(seen) < len(gauges)+len(charts) {
		t.Errorf("only %d explanations were shown", len(seen))
	}
	for words := range seen {
		if r.controls.Fit(words, r.layout.footnote.W, helpStyle) != words {
			t.Errorf("%q is cut short", words)
		}
	}
}

func TestOpeningASectionOnASmallScreenClosesOthers(t *testing.T) {
	r := newRig(&fake{}, 640, 400, 1)
	if r.layout.bodies[graphs].H > 0 || r.layout.bodies[figures].H == 0 {
		t.Fatal("want the figures open at first, and the graphs closed")
	}
	r.click(r.layout.headers[graphs], 0.5)
	if r.layout.bodies[graphs].H == 0 || r.layout.bodies[figures].H > 0 {
		t.Fatal("want the graphs in place of the figures")
	}
	r.click(r.layout.headers[graphs], 0.5)
	if r.layout.bodies[graphs].H > 0 || r.layout.bodies[figures].H == 0 {
		t.Fatal("want the figures back once the graphs are folded")
	}
}

func TestControlsChangeTheirOwnSettingAlone(t *testing.T) {
	start := netcode.Settings{AutoDelay: true, Link: netcode.Link{Lag: 2 * time.Second, Duplicate: 0.1}}
	for name, c := range map[string]struct {
		section section
		row     int
		slider  bool
		across  float64
		want    func(*netcode.Settings)
	}{
		"no preset":    {link, 0, false, 0.1, func(s *netcode.Settings) { s.Link = netcode.Link{} }},
		"mobile":       {link, 0, false, 0.7, func(s *netcode.Settings) { s.Link = netcode.Link{Lag: 50 * ms, Jitter: 20 * ms, Loss: 0.03, Burst: 2} }},
		"lag":          {link, 1, true, 0.5, func(s *netcode.Settings) { s.Link.Lag = 125 * ms }},
		"jitter":       {link, 2, true, 0.5, func(s *netcode.Settings) { s.Link.Jitter = 50 * ms }},
		"loss":         {link, 3, true, 0.99, func(s *netcode.Settings) { s.Link.Loss = 0.5 }},
		"delay":        {picture, 0, true, 0.5, func(s *netcode.Settings) { s.Delay, s.AutoDelay = 250*ms, false }},
		"least delay":  {picture, 0, true, 0.01, func(s *netcode.Settings) { s.Delay, s.AutoDelay = ms, false }},
		"auto":         {picture, 1, false, 0.1, func(s *netcode.Settings) { s.AutoDelay = false }},
		"prediction":   {picture, 1, false, 0.6, func(s *netcode.Settings) { s.NoPrediction = true }},
		"extrapolated": {picture, 2, false, 0.5, func(s *netcode.Settings) { s.Drawing = netcode.Extrapolated }},
		"newest":       {picture, 2, false, 0.9, func(s *netcode.Settings) { s.Drawing = netcode.Newest }},
	} {
		t.Run(name, func(t *testing.T) {
			client := &fake{settings: start}
			r := newRig(client, 2400, 1500, 2)
			box := r.row(c.section, c.row)
			if c.slider {
				box = track(box)
			}
			r.click(box, c.across)
			want := start
			c.want(&want)
			if client.settings != want || client.tunes != 1 {
				t.Errorf("after %d calls of Tune: %+v\nwant %+v", client.tunes, client.settings, want)
			}
		})
	}
}

func TestCureIsOfferedOnlyWhileItWouldRaiseTheDelay(t *testing.T) {
	client := &fake{stats: troubled()}
	r := newRig(client, 1200, 750, 1)
	if r.click(r.layout.suggestion(), 0.5); client.settings.Delay != 120*ms {
		t.Fatalf("the delay is %v, want the cure of 120ms", client.settings.Delay)
	}
	client.settings.Delay = 300 * ms
	if r.click(r.layout.suggestion(), 0.5); client.settings.Delay != 300*ms {
		t.Errorf("a cure that is no longer needed set the delay to %v", client.settings.Delay)
	}
}

func TestRefusedSettingsAreExplained(t *testing.T) {
	r := newRig(&fake{tuneError: errors.New("not that")}, 1200, 750, 1)
	if r.click(r.row(link, 0), 0.9); r.footnote() != "not that" {
		t.Errorf("the footnote is %q", r.footnote())
	}
}

func TestFrozenTimelineStandsStillAndTellsOfItsMarks(t *testing.T) {
	client := &fake{stats: troubled()}
	r := newRig(client, 1200, 750, 1)
	r.click(row(r.layout.buttons, 0), 0.25)
	client.stats = netcode.Stats{From: 999}
	r.refresh()

	_, lane, _ := r.layout.bands()
	for seq, want := range map[time.Duration]string{
		343: "Snapshot #343: dropped.",
		337: "Snapshot #337: late, 200 bytes, 4 ms behind schedule.",
		321: "Bad frames: 3. Cause: loss. Delay needed: 120 ms.",
	} {
		r.point(ui.Pointer{X: axisOf(&r.stats, lane).x(seq * time.Second / 60), Y: lane.Y + 5})
		if got := r.footnote(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if r.click(row(r.layout.buttons, 0), 0.25); r.stats.From != 999 {
		t.Error("the timeline did not thaw")
	}
}

func TestPointerIsCapturedOnPanelsAndDuringDrags(t *testing.T) {
	r := newRig(&fake{}, 1200, 750, 1)
	knob := r.at(track(r.row(link, 1)), 0.5)
	for i, step := range []struct {
		pointer ui.Pointer
		want    bool
	}{
		{ui.Pointer{X: 300, Y: 400, Down: true, Pressed: true}, false},
		{r.at(r.layout.timeline, 0.5), true},
		{ui.Pointer{X: knob.X, Y: knob.Y, Down: true, Pressed: true}, true},
		{ui.Pointer{X: 300, Y: 400, Down: true}, true},
		{ui.Pointer{X: 300, Y: 400}, false},
	} {
		if got := r.point(step.pointer); got != step.want {
			t.Errorf("step %d: captured = %v", i, got)
		}
	}
}

func TestPickingWatchesAPlaceOfTheWorldAndKeepsTheClickFromTheGame(t *testing.T) {
	client := &fake{}
	r := newRig(client, 2400, 1500, 2)
	r.worldToScreen.Scale(4, 4)
	r.worldToScreen.Translate(100, 0)
	r.click(r.row(picture, 3), 0.75)
	captured := []bool{
		r.point(ui.Pointer{X: 500, Y: 800}),
		r.point(ui.Pointer{X: 500, Y: 800, Down: true, Pressed: true}),
		r.point(ui.Pointer{X: 500, Y: 800, Down: true}),
		r.point(ui.Pointer{X: 500, Y: 800}),
	}
	if !slices.Equal(captured, []bool{true, true, true, false}) || !slices.Equal(client.watches, []stats.Point{{X: 100, Y: 200}}) {
		t.Fatalf("captured = %v, and watched %v", captured, client.watches)
	}
	r.refresh()
	if r.click(r.row(picture, 3), 0.75); client.stats.Watched.ID != 0 {
		t.Error("a second press of the button did not stop the watching")
	}
}

func TestComparingWatchesAnEntityWheneverNoneIs(t *testing.T) {
	client := &fake{}
	r := newRig(client, 1200, 750, 1)
	r.click(r.row(picture, 3), 0.1)
	r.refresh()
	client.Unwatch() // as at a change of scene
	r.refresh()
	if middle := (stats.Point{X: 600, Y: 375}); !slices.Equal(client.watches, []stats.Point{middle, middle}) {
		t.Errorf("watched %v", client.watches)
	}
}

func TestHiddenOverlayCostsNothing(t *testing.T) {
	client := &fake{}
	r := newRig(client, 1200, 750, 1)
	client.Watch(0, 0)
	r.Show(false)
	client.calls = 0
	allocations := testing.AllocsPerRun(100, func() {
		if r.Update() {
			t.Error("it captured the pointer")
		}
		r.Draw(nil, ebiten.GeoM{})
	})
	if allocations > 0 || client.calls > 0 || client.stats.Watched.ID != 0 {
		t.Errorf("%v allocations a frame, %d calls of the client, watching %d", allocations, client.calls, client.stats.Watched.ID)
	}
}

func TestAxisKeepsTimesInOrderAndTheWholeDelayInView(t *testing.T) {
	lane := ui.Rect{X: 14, W: 360}
	for _, rate := range []int{0, 1, 10, 60} {
		a := axisOf(&netcode.Stats{Now: time.Hour, Rate: rate}, lane)
		for at := time.Hour - span; at < time.Hour+100*ms; at += ms {
			if !(a.x(at) < a.x(at+ms)) {
				t.Fatalf("rate %d: the axis turns back at %v", rate, at)
			}
		}
		if math.Abs(a.x(time.Hour-span)-lane.X) > 1e-6 || a.x(time.Hour-netcode.MaxDelay) < lane.X+lane.W/4 {
			t.Errorf("rate %d: %+v does not suit the lane", rate, a)
		}
	}
}

func TestDrawnPlaceIsShownBetweenTheSnapshotsThatBroughtTheEntity(t *testing.T) {
	dots := []stats.Dot{{Seq: 340}, {Seq: 342}, {Seq: 344}, {Seq: 348}}
	for _, c := range [][4]int{{342, 344, 1, 2}, {345, 346, 2, 3}, {348, -1, 3, -1}, {338, 339, -1, 0}} {
		if before, after := around(dots, int64(c[0]), int64(c[1])); before != c[2] || after != c[3] {
			t.Errorf("from %d to %d: dots %d and %d, want %v", c[0], c[1], before, after, c[2:])
		}
	}
}

func TestFiguresAreBrief(t *testing.T) {
	for v, want := range map[float64]string{0: "0", -0.001: "0", 0.5: "0.5", 0.126: "0.13", 3.04: "3", 9.96: "10", -12.6: "-13", 1000: "1000"} {
		if got := brief(v); got != want {
			t.Errorf("brief(%v) = %q, want %q", v, got, want)
		}
	}
}

func TestADelayBeyondLagCompensationComesWithAWarning(t *testing.T) {
	for _, c := range []struct {
		offered, set time.Duration
		warns        bool
	}{{120 * ms, 0, false}, {730 * ms, 0, true}, {450 * ms, 0, true}, {0, 730 * ms, true}} {
		client := &fake{stats: troubled(), settings: netcode.Settings{Delay: c.set}}
		client.stats.Cure, client.stats.RoundTrip = c.offered, 100*ms
		r := newRig(client, smallest.X, smallest.Y, 1)
		r.point(ui.Pointer{})
		words := r.footnote()
		if (words != "") != c.warns || r.controls.Measure(words, helpStyle) > r.layout.footnote.W {
			t.Errorf("%+v: the footnote is %q", c, words)
		}
	}
}
