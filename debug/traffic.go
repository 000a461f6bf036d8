package debug

import (
	"fmt"
	"image/color"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode/stats"
)

const usesShown, useHeight = 7, 15

var useTint = color.NRGBA{R: ui.Good.R, G: ui.Good.G, B: ui.Good.B, A: 56}

// useRow is one use of the bytes, in words.
type useRow struct {
	name, kind, amount string
	share              float64
}

func useRows(uses []stats.Use) (rows []useRow) {
	total := 0
	for _, u := range uses {
		total += u.Bytes
	}
	for _, u := range uses[:min(len(uses), usesShown)] {
		row := useRow{name: u.Name, share: float64(u.Bytes) / float64(total)}
		if row.amount = fmt.Sprintf("%s kB/s, %.0f%%", brief(kilo(u.Bytes)), 100*row.share); u.Kind != stats.UseOther {
			row.kind = u.Kind
		}
		rows = append(rows, row)
	}
	return rows
}

// countTraffic has the client count its bytes while their section is open.
func (o *Overlay) countTraffic(open bool) {
	if open != o.counting {
		o.counting, o.settings.CountTraffic = open, open
	}
}

func (o *Overlay) drawTraffic(r ui.Rect) {
	c, style := &o.live, ui.Style{Size: 11}
	for _, use := range o.readout.uses {
		box := r.CutTop(useHeight).Inset(0, 1)
		c.Fill(box, plotBackground)
		c.Fill(ui.Rect{X: box.X, Y: box.Y, W: use.share * box.W, H: box.H}, useTint)
		box = box.Inset(3, 0)
		c.Label(box.CutRight(92), use.amount, ui.Style{Size: note.Size, Align: ui.Right})
		c.Label(box, use.name, style)
		box.CutLeft(min(c.Measure(use.name, style)+4, box.W))
		c.Label(box, use.kind, note)
	}
}
