// These tests play recordings that released versions made. Each must open whole for good.
package recordings_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// recorded are the scenes with a recording, NAME.rec, and the trace of its replay by the
// release that made it, NAME.trace.gz. Their link was bad enough to starve some frames. The first two are of d8a936a.
var recorded = []string{"circle", "physics", "circle-612471a"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// traceStep is what a trace rounds places to.
const traceStep = 1e-4

// sameEntities says how a frame differs from a line of a trace.
func sameEntities(frame scene.Frame, want []clitest.Entity) error {
	if len(frame.Entities) != len(want) {
		return fmt.Errorf("%d entities are drawn, and the release drew %d", len(frame.Entities), len(want))
	}
	for i, e := range frame.Entities {
		got, want := clitest.Entity{ID: e.ID, X: e.State.X, Y: e.State.Y, Angle: e.State.Angle, Own: e.ID == frame.Own}, want[i]
		off := max(math.Abs(got.X-want.X), math.Abs(got.Y-want.Y), math.Abs(got.Angle-want.Angle))
		if got.ID != want.ID || got.Own != want.Own || !(off <= traceStep) {
			return fmt.Errorf("%+v is drawn, and the release drew %+v", got, want)
		}
	}
	return nil
}

func TestAVersion1RecordingDrawsTheSameFrames(t *testing.T) {
	for _, name := range recorded {
		t.Run(name, func(t *testing.T) {
			file, err := os.Open("testdata/" + name + ".trace.gz")
			check(t, err)
			defer file.Close()
			unzipped, err := gzip.NewReader(file)
			check(t, err)
			trace := json.NewDecoder(unzipped)
			replay, err := session.OpenReplay("testdata/"+name+".rec", netcode.Settings{})
			check(t, err)
			defer replay.Close()
			check(t, replay.Warning())

			frames := 0
			check(t, replay.Rush(t.Context(), func(frame scene.Frame) {
				if frame.State == netcode.Connecting {
					return
				}
				frames++
				var want clitest.Line
				check(t, trace.Decode(&want))
				if ms := frame.Time.Seconds() * 1000; math.Abs(ms-want.Time) > 0.1 || frame.Starved != want.Starved {
					t.Fatalf("frame %d is at %v ms, starved: %v; in the release at %v, %v", frames, ms, frame.Starved, want.Time, want.Starved)
				}
				if err := sameEntities(frame, want.Entities); err != nil {
					t.Fatalf("frame %d: %v", frames, err)
				}
			}))
			if trace.More() || frames < 120 {
				t.Errorf("the replay ends after %d frames", frames)
			}
		})
	}
}
