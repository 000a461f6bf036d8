package stage

import (
	"image/color"
	"math"
	"time"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

const (
	// stripes is the number of mown stripes. It is even, so that the halfway line parts two.
	stripes = 12
	// chalk is the width of a marking, in px.
	chalk = 2
)

var white = color.NRGBA{0xff, 0xff, 0xff, 0xff}

// pitch draws the ground and its markings. Its places are in px from the centre spot.
func (p painter) pitch(pitch *scene.Pitch) {
	theme, c := assets.Theme(), &p.ground
	line, side, post := float64(pitch.Length)/2, float64(pitch.Width)/2, float64(pitch.Mouth)/2
	fill := func(x0, y0, x1, y1 float64, tint color.NRGBA) {
		x0, y0 = p.fromSpot(x0, y0)
		x1, y1 = p.fromSpot(x1, y1)
		c.Fill(ui.Rect{X: min(x0, x1), Y: y0, W: math.Abs(x1 - x0), H: y1 - y0}, tint)
	}
	c.Begin(1, ui.Pointer{})
	c.Fill(p.View.Rect(1), theme.Verge.NRGBA)
	fill(-line, -side, line, side, theme.Turf.NRGBA)
	for i := 0.0; i < stripes; i += 2 {
		fill(line*(2*i/stripes-1), -side, line*(2*(i+1)/stripes-1), side, theme.Mown.NRGBA)
	}

	tint := theme.Chalk.NRGBA
	p.polyline(chalk, tint, -line, -side, line, -side, line, side, -line, side, -line, -side)
	p.polyline(chalk, tint, 0, -side, 0, side)
	p.arc(0, 0, float64(pitch.Circle), 0, 2*math.Pi, chalk, tint)
	spot := func(x, radius float64) {
		x, y := p.fromSpot(x, 0)
		c.Mark(ui.Disc, x, y, min(radius*p.View.Scale, 32), tint)
	}
	spot(0, 3)
	for team, end := range [...]float64{-1, 1} {
		box, facing := 0.3*line, math.Pi*float64(team)
		p.polyline(chalk, tint, end*line, -1.7*post, end*(line-box), -1.7*post, end*(line-box), 1.7*post, end*line, 1.7*post)
		p.arc(end*(line-box+0.6*post*math.Cos(1)), 0, 0.6*post, facing-1, facing+1, chalk, tint)
		spot(end*(line-0.7*box), 2)
		p.arc(end*line, -side, 12, facing/2, facing/2+math.Pi/2, chalk, tint)
		p.arc(end*line, side, 12, -facing/2-math.Pi/2, -facing/2, chalk, tint)
		fill(end*line, -post, end*(line+float64(pitch.Net)), post, ui.Fade(TeamColor(scene.Team(team+1)), 0.2))
		p.net(pitch, end)
	}
	if barred := p.find(func(s *scene.Shape) bool { return s.Stance.Has(scene.Barred) }); barred != nil {
		p.arc(0, 0, float64(pitch.Circle), 0, 2*math.Pi, 2*chalk, TeamColor(barred.Team().Other()))
	}
	c.Draw(p.screen)

	for team, end := range [...]float64{-1, 1} {
		for _, y := range [...]float64{-post, post} {
			x, y := float64(p.manifest.Width)/2+end*line, float64(p.manifest.Height)/2+y
			p.figure(dot, x, y, scene.PostRadius, 0, white)
			p.figure(dot, x, y, scene.PostRadius-2, 0, TeamColor(scene.Team(team+1)))
		}
	}
}

// net draws the goal at one end, -1 or 1. Its mesh stretches around a ball, and shakes after a goal.
func (p painter) net(pitch *scene.Pitch, end float64) {
	const (
		across, deep = 16, 4 // meshes
		spread       = 26    // px to either side of the ball over which the net gives
		shaking      = 1200 * time.Millisecond
	)
	line, post, depth := float64(pitch.Length)/2, float64(pitch.Mouth)/2, float64(pitch.Net)
	var stretch, ballY, shake, beat float64
	if ball := p.find(func(s *scene.Shape) bool { return s.Kind == scene.Ball }); ball != nil {
		stretch = max(0, end*(ball.X-float64(p.manifest.Width)/2)+float64(ball.Size)-line-depth)
		ballY = ball.Y - float64(p.manifest.Height)/2
	}
	for _, e := range p.shown {
		if age := p.Frame.Time - e.born; e.Kind == scene.Cheer && end*(e.X-float64(p.manifest.Width)/2) > 0 && age < shaking {
			shake, beat = 5*math.Pow(1-age.Seconds()/shaking.Seconds(), 2), 22*age.Seconds()
		}
	}
	knot := func(row, column int) (x, y float64) {
		along := float64(column)/across*2 - 1
		y = along * post
		off := (y - ballY) / spread
		bulge := stretch*math.Exp(-off*off) + shake*(1-along*along)*math.Sin(beat-math.Abs(y-ballY)/14)
		return end * (line + float64(row)/deep*(depth+bulge)), y
	}
	thread := func(edge bool, row0, column0, row1, column1 int) {
		width, tint := 0.7, ui.Fade(white, 0.3)
		if edge {
			width, tint = 1.6, ui.Fade(white, 0.85)
		}
		x0, y0 := knot(row0, column0)
		x1, y1 := knot(row1, column1)
		p.polyline(width, tint, x0, y0, x1, y1)
	}
	for column := 0; column <= across; column++ {
		thread(column%across == 0, 0, column, deep, column)
		for row := 1; row <= deep && column < across; row++ {
			thread(row == deep, row, column, row, column+1)
		}
	}
}

func (p painter) find(match func(*scene.Shape) bool) *scene.Shape {
	for i := range p.Frame.Entities {
		if s := &p.Frame.Entities[i].State; match(s) {
			return s
		}
	}
	return nil
}

// fromSpot turns px from the centre spot into pixels.
func (p painter) fromSpot(x, y float64) (float64, float64) {
	return p.View.ToScreen(x+float64(p.manifest.Width)/2, y+float64(p.manifest.Height)/2)
}

// polyline joins places, given as x and y by turns.
func (p painter) polyline(width float64, tint color.NRGBA, places ...float64) {
	for ; len(places) >= 4; places = places[2:] {
		x0, y0 := p.fromSpot(places[0], places[1])
		x1, y1 := p.fromSpot(places[2], places[3])
		p.ground.Line(x0, y0, x1, y1, width*p.View.Scale, tint)
	}
}

func (p painter) arc(x, y, radius, from, to, width float64, tint color.NRGBA) {
	const most, length = 64, 6 // pieces, and px in each; much shorter ones look frayed
	pieces := max(1, min(math.Ceil(radius*(to-from)/length), most))
	places := make([]float64, 0, 2*(most+1))
	for i := 0.0; i <= pieces; i++ {
		sin, cos := math.Sincos(from + (to-from)*i/pieces)
		places = append(places, x+radius*cos, y+radius*sin)
	}
	p.polyline(width, tint, places...)
}
