package debug

import (
	"image"
	"image/color"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

// shot is one drawn frame of an overlay, on a clear screen.
type shot struct {
	*image.RGBA
	scale float64
}

func shoot(t *testing.T, o *Overlay, width, height int, worldToScreen ebiten.GeoM) shot {
	t.Helper()
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	inFrame(t, func() {
		screen := ebiten.NewImage(width, height)
		defer screen.Deallocate()
		o.Draw(screen, worldToScreen)
		screen.ReadPixels(pixels.Pix)
	})
	return shot{pixels, o.layout.scale}
}

// count returns how many pixels in a box, given in units, are close to a colour.
func (s shot) count(r ui.Rect, want color.NRGBA) (n int) {
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) < 24 }
	for y := int(r.Y * s.scale); y < int((r.Y+r.H)*s.scale); y++ {
		for x := int(r.X * s.scale); x < int((r.X+r.W)*s.scale); x++ {
			if p := s.RGBAAt(x, y); near(p.R, want.R) && near(p.G, want.G) && near(p.B, want.B) && near(p.A, want.A) {
				n++
			}
		}
	}
	return n
}

func TestTimelineShowsEachFateAtItsTime(t *testing.T) {
	for _, size := range []image.Point{smallest, {1200, 750}, {3840, 2160}} {
		shown := troubled()
		o := New(&fake{stats: shown})
		o.Show(true)
		s := shoot(t, o, size.X, size.Y, ebiten.GeoM{})
		_, lane, _ := o.layout.bands()
		slice := func(at time.Duration) ui.Rect {
			return ui.Rect{X: axisOf(&shown, lane).x(at) - 2, Y: lane.Y, W: 4, H: lane.H}
		}
		for seq, fate := range map[int]stats.Fate{
			346: stats.OnTime, 343: stats.Dropped, 337: stats.Late, 334: stats.Reordered, 331: stats.Withheld,
		} {
			if s.count(slice(shown.Timeline[seq-110].Time), fates[fate].color) == 0 {
				t.Errorf("%v: snapshot %d is not marked as %v", size, seq, fate)
			}
		}
		if s.count(slice(shown.Timeline[343-110].Time), ui.Good) > 0 {
			t.Errorf("%v: the dropped snapshot leaves no gap", size)
		}
		// Whole pixels in the full colour show that the cursor is sharp.
		if got, want := s.count(slice(shown.RenderTime), ui.Ink), int(lane.H*s.scale); got < want {
			t.Errorf("%v: the cursor has %d pixels, want at least %d", size, got, want)
		}
		if s.count(o.layout.verdict, ui.Ink) < 20 {
			t.Errorf("%v: there is no verdict", size)
		}
		if p := s.RGBAAt(size.X/2, size.Y/2); p.A != 0 {
			t.Errorf("%v: the middle of the game is covered by %v", size, p)
		}
	}
}

func TestTrailsFollowTheWorldAndBreakAtTeleports(t *testing.T) {
	shown := netcode.Stats{Watched: stats.Watched{ID: 7}}
	shown.Watched.Trails[netcode.Interpolated] = []stats.Point{{X: 20, Y: 200}, {X: 100, Y: 200, Jump: true}, {X: 200, Y: 200}}
	shown.Watched.Trails[netcode.Extrapolated] = []stats.Point{{X: 100, Y: 250}, {X: 200, Y: 250}}
	o := New(&fake{stats: shown})
	o.Show(true)
	o.comparing = true
	var double ebiten.GeoM
	double.Scale(2, 2)
	s := shoot(t, o, 1200, 750, double)
	if s.count(ui.Rect{X: 250, Y: 398, W: 100, H: 4}, ui.Good) < 100 || s.count(ui.Rect{X: 250, Y: 498, W: 100, H: 4}, ui.Bad) < 100 {
		t.Error("a trail is missing")
	}
	if s.RGBAAt(120, 400).A != 0 {
		t.Error("a line is drawn across the teleport")
	}
}

func TestLoupeShowsTheDrawnPlaceBetweenSnapshotsThatAlmostTouch(t *testing.T) {
	shown := troubled()
	shown.Watched = stats.Watched{ID: 7, Dots: []stats.Dot{
		{Seq: 342, Point: stats.Point{X: 500, Y: 400}}, {Seq: 344, Point: stats.Point{X: 502, Y: 400}},
	}}
	shown.Watched.Trails[netcode.Interpolated] = []stats.Point{{X: 501.5, Y: 400}}
	o := New(&fake{stats: shown})
	o.Show(true)
	s := shoot(t, o, 1200, 750, ebiten.GeoM{})
	box := o.layout.magnifier()
	for along, want := range map[float64]color.NRGBA{0: ui.Ink, 0.75: ui.Good, 1: ui.Accent} {
		if x := box.X + box.W/2 + (along-0.5)*pairSpan; s.count(ui.Rect{X: x - 1, Y: box.Y, W: 2, H: box.H}, want) < 6 {
			t.Errorf("no mark of %v at %v of the way", want, along)
		}
	}
}
