package scenes_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

// The figures that the project promises, over seeded links.

const seeds = 3

func TestThePictureStaysTrueOnALossyLink(t *testing.T) {
	scenetest.Long(t)
	for _, c := range []struct {
		scene           string
		entities        int
		length          time.Duration
		loss            float64
		starved, offset float64 // the most: a share of frames, and px at the 99th percentile
	}{
		{"hello", 300, 30 * time.Second, 0.1, 0.001, 0.1},
		{"hello", 300, 30 * time.Second, 0.2, 0.005, 0.1},
		{"physics", 100, 30 * time.Second, 0.1, 0.001, 1},
		{"physics", 100, 30 * time.Second, 0.2, 0.005, 1},
		{"hello", 3000, 5 * time.Second, 0.05, 0.001, 0.1},
	} {
		t.Run(fmt.Sprintf("%s of %d at %v%% loss", c.scene, c.entities, 100*c.loss), func(t *testing.T) {
			t.Parallel()
			var frames, starved float64
			var errors []float64
			for seed := range uint64(seeds) {
				stage := scenetest.New(t, find(t, c.scene), scenetest.Options{Seed: seed, Entities: c.entities})
				stage.KeepTruth()
				p := stage.Bot(stage.Enter(scenetest.Link(100*time.Millisecond, c.loss)))
				stage.Run(3 * time.Second)
				scenetest.Watch(p, func(frame scene.Frame) {
					if len(frame.Entities) <= c.entities {
						t.Fatalf("seed %d: a frame has only %d entities", seed, len(frame.Entities))
					}
					if frames++; frame.Starved {
						starved++
					}
					errors = stage.Errors(errors, frame)
				})
				stage.Run(c.length)
			}
			offset := scenetest.Percentile(errors, 99)
			t.Logf("%.3f%% of %v frames starved; 99th percentile %.3f px", 100*starved/frames, frames, offset)
			if starved/frames > c.starved || offset > c.offset {
				t.Errorf("want at most %v%% and %v px", 100*c.starved, c.offset)
			}
		})
	}
}

// farLink is the link on which controls must still feel instant.
var farLink = scenetest.Link(200*time.Millisecond, 0.05)

func TestTheAvatarMovesInTheFirstFrameAfterAKeyPress(t *testing.T) {
	for _, name := range []string{"hello", "circle"} {
		for seed := range uint64(seeds) {
			stage := scenetest.New(t, find(t, name), scenetest.Options{Seed: seed})
			p := stage.Enter(farLink)
			stage.Run(2 * time.Second)
			var before scene.Shape
			frames := 0
			p.OnFrame = func(frame scene.Frame) {
				own := *frame.Get(frame.Own)
				switch frames++; frames % 50 {
				case 1:
					before, p.Input = own, scene.Towards(scene.Width/2-own.X, 0)
				case 2:
					if (own.X-before.X)*float64(p.Input.SteerX) <= 0 {
						t.Errorf("%s, seed %d, frame %d: it went from %v to %v", name, seed, frames, before.X, own.X)
					}
				case 10:
					p.Input = scene.Input{}
				}
			}
			stage.Run(10 * time.Second)
			if frames < 500 {
				t.Fatalf("only %d frames were drawn", frames)
			}
		}
	}
}

// In circle the bot hits discs all the time, which must make no difference.
func TestPredictionIsExactInFreeMovement(t *testing.T) {
	scenetest.Long(t)
	for _, name := range []string{"hello", "circle", "physics"} {
		var predictions, corrections int64
		for seed := range uint64(seeds) {
			stage := scenetest.New(t, find(t, name), scenetest.Options{Seed: seed})
			p := stage.Bot(stage.Enter(farLink))
			stage.Run(15 * time.Second)
			totals := p.Stats().Totals
			predictions, corrections = predictions+totals.Predictions, corrections+totals.Corrections
		}
		t.Logf("%s: %d of %d predictions were corrected", name, corrections, predictions)
		if predictions < 2000 || corrections*100 > predictions {
			t.Errorf("%s: want at most 1%% of at least 2000", name)
		}
	}
}

func TestOnlyInterpolationKeepsTheBallOnItsPath(t *testing.T) {
	for seed := range uint64(seeds) {
		newest, guess, blend := watchBall(t, seed, netcode.Newest), watchBall(t, seed, netcode.Extrapolated), watchBall(t, seed, netcode.Interpolated)
		t.Logf("seed %d:\nnewest       %+v\nextrapolated %+v\ninterpolated %+v", seed, newest, guess, blend)
		if newest.still < 0.5 || newest.leap < 50 {
			t.Error("the newest snapshot does not stutter")
		}
		if guess.below < 30 || guess.above < 5 {
			t.Error("extrapolation neither overshoots the arc nor goes through the floor")
		}
		// A straight line across one lost snapshot is at most 5.9 px from this arc.
		if blend.still > 0.02 || blend.below > 0.1 || blend.above > 0.1 || blend.off > 6 {
			t.Error("interpolation leaves the path")
		}
	}
}

// flight is how a ball was drawn. All but still are in px.
type flight struct {
	still        float64 // the share of frames in which it did not move
	leap         float64 // the longest move in a frame
	above, below float64 // the furthest beyond the top of the arc, and the floor
	off          float64 // from the true place at Frame.Time, at the 90th percentile
}

func watchBall(t *testing.T, seed uint64, drawing netcode.Drawing) (f flight) {
	t.Helper()
	stage := scenetest.New(t, find(t, "bounce"), scenetest.Options{Seed: seed, Server: netcode.ServerOptions{Rate: 10}})
	stage.KeepTruth()
	p := stage.Join(netcode.ClientOptions{Settings: netcode.Settings{
		// At this rate the delay bridges five losses in a row.
		Drawing: drawing, Delay: 650 * time.Millisecond, Link: scenetest.Link(100*time.Millisecond, 0.1),
	}})
	stage.Run(3 * time.Second)
	var errors []float64
	top, floor, highest, lowest := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	last := p.Last.Entities[0].State
	p.OnFrame = func(frame scene.Frame) {
		ball, truth := frame.Entities[0].State, stage.Room.Get(frame.Entities[0].ID)
		top, floor = min(top, truth.Y), max(floor, truth.Y)
		highest, lowest = min(highest, ball.Y), max(lowest, ball.Y)
		step := math.Hypot(ball.X-last.X, ball.Y-last.Y)
		if step == 0 {
			f.still++
		}
		f.leap, last = max(f.leap, step), ball
		errors = stage.Errors(errors, frame)
	}
	stage.Run(30 * time.Second)
	f.still /= float64(len(errors))
	f.above, f.below, f.off = top-highest, lowest-floor, scenetest.Percentile(errors, 90)
	return f
}
