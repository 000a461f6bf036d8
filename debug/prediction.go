package debug

import (
	"fmt"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode/stats"
)

// describePrediction puts a step function's figures in one line, which is empty if there are none.
func describePrediction(p *stats.Prediction) string {
	if p.Entities == 0 && p.Rollbacks == 0 {
		return ""
	}
	line := fmt.Sprintf("%d predicted (ringed), %s", p.Entities, counted(p.Rollbacks, "rollback"))
	if p.Rollbacks > 0 {
		line += fmt.Sprintf(", the last %s in %s", counted(int64(p.Depth), "tick"), millis(p.Cost))
	}
	if p.Withdrawn > 0 {
		line += fmt.Sprintf("; %d of %d spawns withdrawn", p.Withdrawn, p.Withdrawn+p.Matched)
	}
	if p.Field != "" {
		line += fmt.Sprintf("; last wrong: %s of entity %d, by %s", p.Field, p.Entity, brief(p.Miss))
	}
	return line
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// drawPrediction rings the predicted entities, and writes the figures at the foot of the screen.
func (o *Overlay) drawPrediction() {
	c, line := &o.live, o.readout.prediction
	if line == "" {
		return
	}
	for _, place := range o.stats.Prediction.Places {
		x, y := o.onScreen(place)
		c.Mark(ui.Ring, x, y, 9, ui.Warn)
	}
	screen, style := o.layout.screen, ui.Style{Size: 11, Align: ui.Center}
	box := ui.Rect{X: screen.X + margin, Y: screen.Y + screen.H - margin - rowHeight, H: rowHeight}
	box.W = min(c.Measure(line, style)+2*padding, screen.W-2*margin)
	c.Round(box, 4, ui.Fade(ui.Backdrop, 0.85))
	c.Label(box, line, style)
}
