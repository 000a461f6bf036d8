package stage

import (
	"image"
	"math"
	"testing"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestViewCentresTheWorldAndMapsBothWays(t *testing.T) {
	view := Fit(scene.Manifest{Width: 700, Height: 450}, ui.Rect{X: 10, Y: 20, W: 2000, H: 900})
	if view != (View{image.Rect(310, 20, 1710, 920), 2}) {
		t.Fatalf("got %+v", view)
	}
	geoM := view.GeoM()
	if x, y := view.ToWorld(geoM.Apply(12.5, 40)); x != 12.5 || y != 40 {
		t.Errorf("came back as %v, %v", x, y)
	}
}

func TestViewOfABrokenManifestIsStillOnTheScreen(t *testing.T) {
	for _, m := range []scene.Manifest{{}, {Width: -5, Height: 9}, {Width: math.MaxInt, Height: 1}} {
		if view := Fit(m, ui.Rect{W: 800, H: 600}); !(view.Scale > 0) || !view.Bounds.In(image.Rect(0, 0, 800, 600)) {
			t.Errorf("%d × %d: got %+v", m.Width, m.Height, view)
		}
	}
}

func TestEffectsLiveInRenderTime(t *testing.T) {
	frame := func(now time.Duration, kind scene.EffectKind, times ...time.Duration) scene.Frame {
		f := scene.Frame{Time: now * time.Millisecond}
		for _, at := range times {
			f.Events = append(f.Events, netcode.Event{Time: at * time.Millisecond, Value: scene.Effect{Kind: kind}})
		}
		return f
	}
	var effects []effect
	for _, step := range []struct {
		name  string
		frame scene.Frame
		want  int
	}{
		{"a stale one is skipped", frame(5000, scene.Ripple, 1000, 4990), 1},
		{"so is an unknown kind", frame(5000, "rainbow", 5000), 1},
		{"it lasts", frame(5500, ""), 1},
		{"and ends", frame(5700, "", 5700), 0},
		{"another starts", frame(6000, scene.Spark, 6000), 1},
		{"and goes when a replay is wound back", frame(0, ""), 0},
		{"a flood is bounded", frame(0, scene.Spark, make([]time.Duration, 1000)...), maxEffects},
	} {
		if effects = current(effects, step.frame); len(effects) != step.want {
			t.Fatalf("%s: %d effects, want %d", step.name, len(effects), step.want)
		}
	}
}

func TestSpritesHaveTheirTrueAreaAndAClearBorder(t *testing.T) {
	for _, radius := range []float64{4, 13.5, 64} {
		for f := range arrow + 1 {
			picture, area := f.rasterise(radius), 0.0
			side := picture.Bounds().Dx()
			for i := range side * side {
				x, y := i%side, i/side
				cover := picture.RGBAAt(x, y).A
				if area += float64(cover) / 0xff; cover > 0 && (min(x, y) == 0 || max(x, y) == side-1) {
					t.Fatalf("figure %d at radius %v is cut off", f, radius)
				}
			}
			if want := math.Pi * radius * radius; f == disc && math.Abs(area/want-1) > 0.02 {
				t.Errorf("a disc of radius %v covers %.1f pixels, not %.1f", radius, area, want)
			}
		}
	}
}

func TestAGoalIsShownAgainAtHalfSpeedUntilItIsSkipped(t *testing.T) {
	const goal, ends = 10 * time.Second, 17 * time.Second
	// The ball's X is the time in hundredths of a second.
	play := func(r *replay, from, to time.Duration, button bool) (shown still, on bool) {
		for now := from; now <= to; now += 20 * time.Millisecond {
			board := scene.Board{Phase: scene.Play}
			if now >= ends-replayTime {
				board = scene.Board{Phase: scene.Replay, Ends: ends.Milliseconds(), Goal: scene.Goal{Time: goal.Milliseconds()}}
			}
			frame := scene.Frame{Time: now, Entities: []netcode.Entity[scene.Shape]{{ID: 1, State: scene.Shape{X: 100 * now.Seconds()}}}}
			shown, _, on = r.watch(frame, nil, board, button)
		}
		return shown, on
	}
	var r, late replay
	shown, on := play(&r, 0, ends-replayTime+1020*time.Millisecond, false)
	if want := 100 * (goal - replayLead + 510*time.Millisecond).Seconds(); !on || math.Abs(shown.entities[0].State.X-want) > 0.01 {
		t.Errorf("shown %v: %+v, want the ball at %v", on, shown, want)
	}
	if len(r.footage) > 301 {
		t.Errorf("%d stills are kept", len(r.footage))
	}
	play(&r, 14*time.Second, 14*time.Second, true)
	if _, on := play(&r, 15*time.Second, 16*time.Second, false); on {
		t.Error("a skipped replay came back")
	}
	if _, on := play(&late, goal+time.Second, 15*time.Second, false); on {
		t.Error("one who came after the goal is shown a replay")
	}
}
