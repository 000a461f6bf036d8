package netcode

import (
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/timeline"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	trailSpan = 1500 * time.Millisecond
	dotsShown = 60
)

// watch follows one entity for [Watched]. The zero value follows none.
type watch struct {
	id     ID
	epoch  uint8
	schema []wire.Field
	x, y   int // fields
	trails [3]trail
	row    []float64
}

type trail struct {
	points []Point
	times  []time.Duration
	life   int32
}

// placeFields finds the fields that say where an entity is.
func placeFields(schema []wire.Field) (x, y int, ok bool) {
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

func (w *watch) point(x, y float64, jump bool) Point {
	return Point{x / w.schema[w.x].Scale, y / w.schema[w.y].Scale, jump}
}

func (w *watch) pick(machine *client.Machine, x, y float64) {
	p := machine.Picture()
	if *w = (watch{epoch: p.Epoch}); !p.Drawn {
		return
	}
	var ok bool
	w.schema = machine.Welcome().Entity
	if w.x, w.y, ok = placeFields(w.schema); !ok {
		return
	}
	w.row = make([]float64, len(w.schema))
	nearest := math.Inf(1)
	for i, slot := range p.View.Slots {
		at := w.point(p.View.Row(i)[w.x], p.View.Row(i)[w.y], false)
		if distance := math.Hypot(at.X-x, at.Y-y); distance < nearest {
			nearest, w.id = distance, ID(slot+1)
		}
	}
}

// follow adds a frame to the trails.
func (w *watch) follow(machine *client.Machine, p *client.Picture) {
	if w.id == 0 || !p.Live || p.Moment.Elapsed == 0 && w.trails[Interpolated].points != nil {
		return
	}
	if p.Epoch != w.epoch || p.View.Find(int(w.id)-1) == nil {
		*w = watch{}
		return
	}
	for way := range w.trails {
		t := &w.trails[way]
		if life := machine.Buffer().Sample(w.row, int(w.id)-1, p.Moment, timeline.Drawing(way)); life != 0 {
			t.points = append(t.points, w.point(w.row[w.x], w.row[w.y], life != t.life))
			t.times, t.life = append(t.times, p.Moment.Now), life
		}
		for len(t.times) > 0 && (p.Moment.Now-t.times[0]).Abs() > trailSpan {
			t.points, t.times = t.points[1:], t.times[1:]
		}
	}
}

func (w *watch) report(machine *client.Machine) Watched {
	buffer := machine.Buffer()
	if w.id == 0 || buffer == nil || buffer.Newest() == nil {
		return Watched{}
	}
	watched := Watched{ID: w.id}
	for way := range w.trails {
		watched.Trails[way] = slices.Clone(w.trails[way].points)
	}
	var life int32
	for seq := buffer.Newest().Seq - dotsShown + 1; seq <= buffer.Newest().Seq; seq++ {
		s := buffer.History.At(seq)
		if row := s.Row(int(w.id) - 1); row != nil && s.Epoch == w.epoch && row[snapshot.Generation] != 0 {
			fields := row[snapshot.Fields:]
			watched.Dots = append(watched.Dots, Dot{seq, w.point(float64(fields[w.x]), float64(fields[w.y]), row[snapshot.Generation] != life)})
			life = row[snapshot.Generation]
		}
	}
	return watched
}
