package debug

import (
	"image"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

func TestPredictionIsDescribedByWhatHasHappened(t *testing.T) {
	for want, prediction := range map[string]stats.Prediction{
		"":                                  {},
		"3 predicted (ringed), 0 rollbacks": {Entities: 3, Matched: 9},
		"0 predicted (ringed), 2 rollbacks, the last 7 ticks in 3 ms":        {Rollbacks: 2, Depth: 7, Cost: 3 * ms},
		"2 predicted (ringed), 1 rollback, the last 1 tick in 3 ms":          {Entities: 2, Rollbacks: 1, Depth: 1, Cost: 3 * ms},
		"1 predicted (ringed), 0 rollbacks; 2 of 9 spawns withdrawn":         {Entities: 1, Matched: 7, Withdrawn: 2},
		"1 predicted (ringed), 0 rollbacks; last wrong: X of entity 4, by 3": {Entities: 1, Field: "X", Entity: 4, Miss: 3.04},
	} {
		r := newRig(&fake{stats: netcode.Stats{Prediction: prediction}}, 1200, 750, 1)
		if got := r.readout.prediction; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPredictedEntitiesAreRingedAndTheFiguresStandAtTheFoot(t *testing.T) {
	var toScreen ebiten.GeoM
	toScreen.Scale(2, 2)
	toScreen.Translate(40, 0)
	for _, size := range []image.Point{smallest, {2880, 1620}} {
		for _, places := range [][]stats.Point{nil, {{X: 30, Y: 140}, {X: 130, Y: 160}}} {
			o := New(&fake{stats: netcode.Stats{Prediction: stats.Prediction{Entities: len(places), Places: places}}})
			o.Show(true)
			s := shoot(t, o, size.X, size.Y, toScreen)
			for _, place := range places {
				x, y := int(2*place.X+40), int(2*place.Y)
				around := ui.Rect{X: float64(x)/s.scale - 10, Y: float64(y)/s.scale - 10, W: 20, H: 20}
				if s.count(around, ui.Warn) < 20 || s.RGBAAt(x, y).A != 0 {
					t.Errorf("%v: %+v has no ring, or is hidden by it", size, place)
				}
			}
			foot := ui.Rect{Y: o.layout.screen.H - margin - rowHeight, W: 300, H: rowHeight}
			if n := s.count(foot, ui.Ink); (n > 0) != (places != nil) {
				t.Errorf("%v: with %d predicted, the foot has %d pixels of text", size, len(places), n)
			}
		}
	}
}
