package diagnose

import (
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

const (
	trailSpan = 1500 * time.Millisecond
	dotsShown = 60
)

// Scene is the world of one frame, which a Watch only reads.
type Scene struct {
	Epoch  uint8
	Moment timeline.Moment
	View   *timeline.View
}

// Watch follows one entity from snapshots to the screen. The zero value follows none.
type Watch struct {
	id     int32
	epoch  uint8
	schema []wire.Field
	x, y   int      // the fields that hold its place
	trails [3]trail // by timeline.Drawing
	row    []float64
}

type trail struct {
	points     []stats.Point
	times      []time.Duration
	generation int32
}

// PlaceFields finds the fields that say where an entity is.
func PlaceFields(schema []wire.Field) (x, y int, ok bool) {
	x = slices.IndexFunc(schema, func(f wire.Field) bool { return f.Name == "X" })
	y = slices.IndexFunc(schema, func(f wire.Field) bool { return f.Name == "Y" })
	if x >= 0 && y >= 0 {
		return x, y, true
	}
	linear := func(f wire.Field) bool { return f.Blend == wire.Linear }
	x = slices.IndexFunc(schema, linear)
	y = x + 1 + slices.IndexFunc(schema[x+1:], linear)
	return x, y, x >= 0 && y > x
}

func (w *Watch) point(x, y float64, jump bool) stats.Point {
	return stats.Point{X: x / w.schema[w.x].Scale, Y: y / w.schema[w.y].Scale, Jump: jump}
}

// Pick follows the entity that is nearest to (x, y), whose fields schema describes.
// It passes over the entity except.
func (w *Watch) Pick(scene Scene, schema []wire.Field, x, y float64, except uint16) {
	*w = Watch{epoch: scene.Epoch, schema: schema}
	var ok bool
	if w.x, w.y, ok = PlaceFields(w.schema); !ok {
		return
	}
	w.row = make([]float64, len(w.schema))
	nearest := math.Inf(1)
	for i, slot := range scene.View.Slots {
		at := w.point(scene.View.Row(i)[w.x], scene.View.Row(i)[w.y], false)
		if distance := math.Hypot(at.X-x, at.Y-y); distance < nearest && slot+1 != int(except) {
			nearest, w.id = distance, scene.View.ID(i)
		}
	}
}

// Follow adds a frame, which was drawn from buffer, to the trails.
func (w *Watch) Follow(scene Scene, buffer *timeline.Buffer) {
	if w.id == 0 || scene.Moment.Elapsed == 0 && w.trails[timeline.Interpolated].points != nil {
		return
	}
	if scene.Epoch != w.epoch || scene.View.IDAt(snapshot.Slot(w.id)) != w.id {
		*w = Watch{}
		return
	}
	for way := range w.trails {
		t := &w.trails[way]
		if generation := buffer.Sample(w.row, snapshot.Slot(w.id), scene.Moment, timeline.Drawing(way)); generation != 0 {
			t.points = append(t.points, w.point(w.row[w.x], w.row[w.y], generation != t.generation))
			t.times, t.generation = append(t.times, scene.Moment.Now), generation
		}
		for len(t.times) > 0 && (scene.Moment.Now-t.times[0]).Abs() > trailSpan {
			t.points, t.times = t.points[1:], t.times[1:]
		}
	}
}

// Report returns the trails, and the entity's places in buffer, which may be nil.
func (w *Watch) Report(buffer *timeline.Buffer) stats.Watched {
	if w.id == 0 || buffer == nil || buffer.Newest() == nil {
		return stats.Watched{}
	}
	watched := stats.Watched{ID: w.id}
	for way := range w.trails {
		watched.Trails[way] = slices.Clone(w.trails[way].points)
	}
	var generation int32
	for seq := buffer.Newest().Seq - dotsShown + 1; seq <= buffer.Newest().Seq; seq++ {
		s := buffer.History.At(seq)
		if row := s.Row(snapshot.Slot(w.id)); row != nil && s.Epoch == w.epoch && row[snapshot.Generation] != 0 {
			fields := row[snapshot.Fields:]
			at := w.point(float64(fields[w.x]), float64(fields[w.y]), row[snapshot.Generation] != generation)
			watched.Dots = append(watched.Dots, stats.Dot{Seq: seq, Point: at})
			generation = row[snapshot.Generation]
		}
	}
	return watched
}
