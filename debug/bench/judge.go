package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/hindsight/game/cli/clitest"
)

// teleport is a step, in px a tick, that nothing in a scene takes by moving.
const teleport = 60

// judge compares a client's frames with the server's ticks.
type judge struct {
	truth           []clitest.Line
	frames, starved int
	errors          []float32 // px, one for each entity in each frame
}

// frame measures how far each entity is drawn from where the server had it at the
// frame's time. It leaves out the own avatar, which is drawn ahead on purpose, and
// what has no one true place: an entity in the very tick in which it jumps.
func (j *judge) frame(frame clitest.Line) {
	j.frames++
	if frame.Starved {
		j.starved++
	}
	next, _ := slices.BinarySearchFunc(j.truth, frame.Time, func(l clitest.Line, t float64) int { return cmp.Compare(l.Time, t) })
	if next == 0 || next == len(j.truth) {
		return
	}
	before, after := j.truth[next-1], j.truth[next]
	share := (frame.Time - before.Time) / (after.Time - before.Time)
	for _, drawn := range frame.Entities {
		a, wasThere := find(before, drawn)
		b, isThere := find(after, drawn)
		if drawn.Own || !wasThere || !isThere || math.Hypot(b.X-a.X, b.Y-a.Y) > teleport {
			continue
		}
		j.errors = append(j.errors, float32(math.Hypot(a.X+(b.X-a.X)*share-drawn.X, a.Y+(b.Y-a.Y)*share-drawn.Y)))
	}
}

func find(line clitest.Line, e clitest.Entity) (clitest.Entity, bool) {
	i := slices.IndexFunc(line.Entities, func(other clitest.Entity) bool { return other.ID == e.ID })
	if i < 0 {
		return clitest.Entity{}, false
	}
	return line.Entities[i], true
}

var verdictColumns = []string{"Starved frames", "Error, median", "99th percentile", "99.9th"}

// verdict fills verdictColumns.
func (j *judge) verdict() ([]string, error) {
	if len(j.errors) == 0 {
		return nil, fmt.Errorf("none of %d frames could be compared with the server's ticks", j.frames)
	}
	cells := []string{percent(float64(j.starved) / float64(j.frames))}
	for _, q := range []float64{0.5, 0.99, 0.999} {
		cells = append(cells, fmt.Sprintf("%.3f px", quantile(j.errors, q)))
	}
	return cells, nil
}

// quantile sorts values, of which there must be some.
func quantile[T cmp.Ordered](values []T, q float64) T {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}
