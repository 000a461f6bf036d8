package main

import (
	"fmt"
	"image/color"
	"time"

	"example.com/hindsight/netcode"
)

// margin surrounds the field. It holds the goals, the score and the hints.
const margin = 44

var (
	night = color.NRGBA{0x10, 0x14, 0x1c, 0xff}
	turf  = color.NRGBA{0x2c, 0x44, 0x40, 0xff}
	chalk = color.NRGBA{0x48, 0x66, 0x60, 0xff}
	stone = color.NRGBA{0x8a, 0x94, 0xa6, 0xff}
	white = color.NRGBA{0xf2, 0xf4, 0xf8, 0xff}
	fire  = color.NRGBA{0xff, 0xe0, 0x8a, 0xff}

	teamColors = [2]color.NRGBA{{0x4d, 0xa8, 0xff, 0xff}, {0xff, 0x8c, 0x42, 0xff}}
	teamNames  = [2]string{"Blue", "Orange"}
	centre     = Vector{width / 2, height / 2}
)

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(float64(c.A) * min(max(opacity, 0), 1))
	return c
}

func (w *window) drawWorld(f frame) {
	c := w.canvas
	c.box(Wall{Max: Vector{width, height}}, turf)
	c.disc(centre, 72, chalk)
	c.disc(centre, 69, turf)
	c.line(Vector{width / 2, 0}, Vector{width / 2, height}, 3, chalk)
	if f.Get(f.Own) != nil {
		c.fog(w.own)
	}
	for team, x := range [2]float64{-margin + 8, width} {
		c.box(Wall{Vector{x, (height - goalWidth) / 2}, Vector{x + margin - 8, (height + goalWidth) / 2}}, faded(teamColors[team], 0.45))
	}
	for _, wall := range walls {
		c.box(wall, stone)
	}
	for _, e := range f.Entities {
		switch t := &e.State; t.Kind {
		case Tank:
			w.drawTank(t, e.ID == f.Own)
		case Shell:
			c.line(t.At.minus(t.Speed.times(2)), t.At, shellRadius, faded(teamColors[t.Team], 0.6))
			c.disc(t.At, shellRadius+1, fire)
		case Ball:
			if t.At.X > -margin && t.At.X < width+margin {
				c.disc(t.At, ballRadius, white)
			}
		}
	}
	for _, flash := range w.flashes {
		age := float64(time.Since(flash.began)) / float64(flashFor)
		c.disc(flash.at, flash.size*(0.5+age), faded(fire, 1-age))
	}
}

func (w *window) drawTank(t *Thing, own bool) {
	c, ink := w.canvas, teamColors[t.Team]
	c.label(t.Name, t.At.minus(Vector{0, tankRadius + 22}), 12, faded(white, 0.8))
	if t.Health == 0 {
		c.disc(t.At, tankRadius, faded(ink, 0.25))
		return
	}
	if own {
		c.disc(t.At, tankRadius+2.5, white)
	}
	c.disc(t.At, tankRadius, ink)
	recoil := 5 * float64(t.Timer) / reloadTicks
	c.line(t.At, t.At.plus(heading(t.Controls.Aim).times(tankRadius+8-recoil)), 6, night)
	c.disc(t.At, 7, night)
	w.drawPips(t.At.minus(Vector{0, tankRadius + 9}), float64(t.Health), fullHealth, ink)
	if own { // the others' ammunition is private, and reads as zero
		w.drawPips(t.At.plus(Vector{0, tankRadius + 9}), float64(t.Ammo)+float64(t.Refill)/refillTicks, fullAmmo, fire)
	}
}

// drawPips draws a row of that many boxes, of which some are filled.
func (w *window) drawPips(middle Vector, filled float64, count int, ink color.NRGBA) {
	const length, pitch = 7, 9
	for i := range count {
		left := middle.plus(Vector{(float64(i)-float64(count)/2)*pitch + 1, 0})
		w.canvas.line(left, left.plus(Vector{length, 0}), 4, faded(night, 0.7))
		w.canvas.line(left, left.plus(Vector{length * min(max(filled-float64(i), 0), 1), 0}), 4, ink)
	}
}

func (w *window) drawStatus(f frame) {
	c, own := w.canvas, f.Get(f.Own)
	for team, goals := range w.score.Goals {
		c.label(fmt.Sprint(goals), Vector{width/2 + float64(team*2-1)*30, -margin / 2}, 30, teamColors[team])
	}
	c.label(":", Vector{width / 2, -margin / 2}, 24, stone)
	if room := w.client.Seat().Room; room != "" {
		c.label("Room "+room, Vector{width - 80, -margin / 2}, 15, stone)
	}
	hint := "WASD drives, the mouse aims and fires. F3 shows the network."
	if own != nil {
		hint = fmt.Sprintf("Get the ball into the %s goal. First to %d wins.   %s", teamNames[1-own.Team%2], goalsToWin, hint)
	}
	if !w.overlay.Visible() { // which writes there too
		c.label(hint, Vector{width / 2, height + margin/2}, 14, stone)
	}

	above, scorer := centre.minus(Vector{0, 100}), w.score.Scorer%2
	switch {
	case f.State == netcode.Ended:
		c.label(w.client.Err().Error(), above, 16, white)
	case f.State != netcode.Playing:
		c.label(f.State.String()+"…", above, 28, white)
	case w.score.Won:
		c.label(teamNames[scorer]+" wins!", above, 56, teamColors[scorer])
	case w.score.Goals[scorer] > 0 && f.Time-w.scored < cheerTicks*time.Second/netcode.TickRate:
		c.label("Goal!", above, 56, teamColors[scorer])
	case own != nil && own.Health == 0:
		c.label(fmt.Sprint("Back in ", own.Timer/netcode.TickRate+1), above, 28, white)
	}
}
