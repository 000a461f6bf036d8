package scene_test

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// The avatar of these tests has radius 17, and the disc 10.
const reach = 27

// draw applies c to a frame with an avatar at x, 500 and a disc at discX, 500.
func draw(c *scene.Contact, at time.Duration, x, discX float64, change ...func(*scene.Frame)) scene.Shape {
	frame := scene.Frame{Time: at, Setup: field, Own: 2, Predicted: true, Entities: []netcode.Entity[scene.Shape]{
		{ID: 1, State: scene.Shape{X: discX, Y: 500, Size: 10}},
		{ID: 2, State: scene.Shape{X: x, Y: 500, Size: 17, Kind: scene.Avatar}},
	}}
	for _, f := range change {
		f(&frame)
	}
	c.Apply(&frame)
	return frame.Entities[0].State
}

func TestAHitDiscStaysAheadOfTheAvatarUntilTheTrueOneCatchesUp(t *testing.T) {
	// The avatar touches at 0.1 s. The hit shows 0.19 s later.
	for _, rate := range []time.Duration{30, 60, 144, 240} {
		var c scene.Contact
		last := 0.0
		for at := time.Duration(0); at < 2500*time.Millisecond; at += time.Second / rate {
			x, truth := 500+240*(at.Seconds()-0.1), 500+reach+480*max(0, at.Seconds()-0.29)
			disc := draw(&c, at, x, truth)
			if disc.X < x+reach-1e-6 || disc.X < last || disc.Y != 500 {
				t.Fatalf("%d Hz, at %v: the avatar is at %.1f, and the disc went from %.1f to %+v", rate, at, x, last, disc)
			}
			if last = disc.X; at > 2*time.Second && disc.X != truth {
				t.Fatalf("%d Hz, at %v: the disc is still %v px off", rate, at, disc.X-truth)
			}
		}
	}
}

func TestADiscThatTheServerNeverHitsIsLetGoWithoutAJump(t *testing.T) {
	for name, stop := range map[string]float64{"driving on": 5000, "standing on it": 530} {
		var c scene.Contact
		last := 530.0
		for at := time.Duration(0); at < 4*time.Second; at += time.Second / 60 {
			x := draw(&c, at, min(stop, 490+240*at.Seconds()), 530).X
			if math.Abs(x-last) > 8 {
				t.Fatalf("%s, at %v: the disc jumped from %.1f to %.1f", name, at, last, x)
			}
			last = x
		}
		if math.Abs(last-530) > 0.1 {
			t.Errorf("%s: the disc ends at %.1f, want 530", name, last)
		}
	}
}

func TestContactLeavesOtherFramesAlone(t *testing.T) {
	for name, change := range map[string]func(*scene.Frame){
		"not predicted": func(f *scene.Frame) { f.Predicted = false },
		"not solid":     func(f *scene.Frame) { f.Setup = scene.Manifest{Width: 700, Height: 700} },
		"no scene":      func(f *scene.Frame) { f.Setup = nil },
		"no avatar":     func(f *scene.Frame) { f.Own = 0 },
	} {
		var c scene.Contact
		if disc := draw(&c, 0, 500, 510); disc.X != 500+reach {
			t.Fatalf("the disc is at %v, want it at the rim", disc.X)
		}
		if disc := draw(&c, time.Millisecond, 500, 510, change); disc.X != 510 {
			t.Errorf("%s: the disc was moved to %v", name, disc.X)
		}
	}
}

func TestADiscAtAWallIsDrawnClearOfTheAvatar(t *testing.T) {
	var c scene.Contact
	side := 0.0
	for at := time.Duration(0); at < 800*time.Millisecond; at += time.Second / 60 {
		x := max(17, 60-240*at.Seconds())
		disc := draw(&c, at, x, 10)
		if gap := math.Hypot(disc.X-x, disc.Y-500); gap < reach-1e-3 || disc.X < 10 || side*(disc.Y-500) < 0 {
			t.Fatalf("at %v the avatar is at %.1f, and the disc at %+v", at, x, disc)
		}
		side = disc.Y - 500
	}
}
