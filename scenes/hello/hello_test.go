package hello_test

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/hello"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

func TestEachCircleKeepsItsSpeedAndWrapsOutOfSight(t *testing.T) {
	stage := scenetest.New(t, hello.Scene(), scenetest.Options{})
	p := stage.Enter(scenetest.Link(100*time.Millisecond, 0.1))
	stage.Run(2 * time.Second)
	type sighting struct {
		at time.Duration
		x  float64
	}
	last, wraps := map[netcode.ID]sighting{}, 0
	p.OnFrame = func(frame scene.Frame) {
		for _, e := range frame.Entities[:300] {
			s := e.State
			was, seen := last[e.ID]
			last[e.ID] = sighting{frame.Time, s.X}
			if s.Size < 8 || s.Size > 13 {
				t.Fatalf("a circle is %+v", s)
			}
			switch speed := (s.X - was.x) / (frame.Time - was.at).Seconds(); {
			case !seen || min(s.X, was.x) > scene.Width:
			case speed < 0:
				if wraps++; was.x < scene.Width || s.X > 0 {
					t.Fatalf("a circle was drawn on its way back, from %v to %v", was.x, s.X)
				}
			case s.X < scene.Width && math.Abs(speed-120) > 65:
				t.Fatalf("a circle at %v goes at %.0f px/s", s.X, speed)
			}
		}
	}
	stage.Run(13 * time.Second)
	if wraps < 300 {
		t.Errorf("only %d wraps", wraps)
	}
}
