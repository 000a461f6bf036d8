// Package stage draws the world of any scene, from its shapes and its manifest.
package stage

import (
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/scenes/scene"
)

// Stage holds sprites and the effects under way. The zero value is ready to use.
type Stage struct {
	sprites      sprites
	effects      []effect
	scene        string // the name of the one that they happened in
	replay       replay
	ground, tags ui.Context // under the shapes, and over them
}

// Picture is what to draw, and where.
type Picture struct {
	Frame scene.Frame
	Room  *session.News
	View  View
	Unit  float64 // pixels to a unit of text
	// Aim, unless nil, is the player's input. The own pointer is then drawn from it,
	// at once, and not from the frame.
	Aim *scene.Input
}

// painter draws one Picture. Its methods take world px.
type painter struct {
	*Stage
	Picture
	screen   *ebiten.Image // clipped to the world
	manifest scene.Manifest
	shown    []effect
}

// Draw draws a picture. Give it every frame, once, or effects are missed.
func (s *Stage) Draw(screen *ebiten.Image, picture Picture) {
	if name := picture.Room.Manifest.Name; name != s.scene {
		s.scene, s.effects, s.replay = name, nil, replay{}
	}
	s.effects = current(s.effects, picture.Frame)
	p := painter{Stage: s, Picture: picture, manifest: picture.Room.Manifest, shown: s.effects}
	var replayed float64
	var replaying bool
	if p.manifest.Pitch != nil {
		var past still
		if past, replayed, replaying = s.replay.watch(p.Frame, s.effects, p.Room.Board, p.Aim != nil && p.Aim.Dash); replaying {
			// The pitch may have grown since.
			p.manifest, _ = past.setup.(scene.Manifest)
			p.Frame.Time, p.Frame.Entities, p.shown, p.View = past.time, past.entities, past.effects, Fit(p.manifest, p.View.Rect(1))
		}
	}
	p.screen = screen.SubImage(p.View.Bounds).(*ebiten.Image)
	if p.manifest.Pitch != nil {
		p.pitch(p.manifest.Pitch)
	} else {
		p.field()
	}
	s.tags.Begin(p.Unit, ui.Pointer{})
	for _, layer := range [...]func(*scene.Shape){p.body, p.avatar, p.hand} {
		for i := range p.Frame.Entities {
			layer(&p.Frame.Entities[i].State)
		}
	}
	if p.Aim != nil && p.Aim.Pointing {
		p.sight()
	}
	for _, e := range p.shown {
		p.effect(e, p.Frame.Time)
	}
	if replaying {
		p.caption(replayed)
	}
	s.tags.Draw(p.screen)
}

// Drift fills the screen with circles that glide by, as the ground for a menu.
func (s *Stage) Drift(screen *ebiten.Image, seconds, unit float64) {
	const circles, largest = 70, 26
	theme, size := assets.Theme(), screen.Bounds().Size()
	for i := range circles {
		// Multiples of irrational numbers scatter evenly.
		scatter := func(by float64) float64 { return math.Mod(float64(i)*by, 1) }
		near := float64(i) / circles
		span := float64(size.X) + 2*largest*unit
		x := math.Mod(scatter(math.Sqrt2)*span+seconds*(8+30*near)*unit, span) - largest*unit
		tint := ui.Fade(theme.Shade(uint8(i)).NRGBA, 0.15+0.3*near)
		if i%9 == 8 {
			tint = ui.Fade(PlayerColor(1+i/9), 0.25+0.3*near)
		}
		s.sprites.draw(screen, disc, x, scatter(math.Phi)*float64(size.Y), (6+(largest-6)*near*near)*unit, 0, tint)
	}
}

const (
	gridStep = 50 // world px
	// minGridGap, in pixels, thins the grid of a large world.
	minGridGap = 24
)

func (p painter) field() {
	theme, c, all := assets.Theme(), &p.ground, p.View.Rect(1)
	c.Begin(1, ui.Pointer{})
	hair := math.Round(p.Unit)
	c.Fill(all, theme.Field.NRGBA)
	gap := gridStep * p.View.Scale
	gap *= math.Ceil(minGridGap / gap)
	for x := gap; x < all.W-1; x += gap {
		c.Fill(ui.Rect{X: all.X + x, Y: all.Y, W: hair, H: all.H}, theme.Grid.NRGBA)
	}
	for y := gap; y < all.H-1; y += gap {
		c.Fill(ui.Rect{X: all.X, Y: all.Y + y, W: all.W, H: hair}, theme.Grid.NRGBA)
	}
	for _, wall := range p.manifest.Walls {
		x, y := p.View.ToScreen(wall.X, wall.Y)
		c.Fill(ui.Rect{X: x, Y: y, W: wall.W * p.View.Scale, H: wall.H * p.View.Scale}, theme.Wall.NRGBA)
	}
	c.Outline(all, 0, hair, theme.Wall.NRGBA)
	c.Draw(p.screen)
}

func (p painter) body(s *scene.Shape) {
	switch s.Kind {
	case scene.Disc:
		p.shape(disc, s, 0)
	case scene.Ball:
		if p.manifest.Pitch != nil {
			p.football(s)
		} else {
			p.shape(ball, s, s.Angle)
		}
	case scene.Box:
		p.shape(box, s, s.Angle)
	}
}

func (p painter) shape(f figure, s *scene.Shape, angle float64) {
	p.figure(f, s.X, s.Y, float64(s.Size), angle, colorOf(s))
	radius := float64(s.Size) * p.View.Scale / p.Unit
	if f == avatar {
		radius *= 0.7 // its core
	}
	x, y := p.units(s.X, s.Y)
	mark(&p.tags, int(s.Owner), x, y, radius)
}

func (p painter) avatar(s *scene.Shape) {
	if s.Kind != scene.Avatar {
		return
	}
	size, tint := float64(s.Size), PlayerColor(int(s.Owner))
	switch own := int(s.Owner) == p.Frame.Player; {
	case s.Team() != 0:
		tint = TeamColor(s.Team())
		p.footballer(s, own)
	case own:
		p.figure(glow, s.X, s.Y, 2.8*size, 0, ui.Fade(tint, 0.75))
		p.dashGauge(s)
		fallthrough
	default:
		p.shape(avatar, s, 0)
	}
	x, y := p.units(s.X, s.Y-size-gaugeGap)
	if y -= 14; y < p.View.Rect(p.Unit).Y+tagHeight/2 {
		_, y = p.units(s.X, s.Y+size+gaugeGap)
		y += 14
	}
	p.tag(int(s.Owner), tint, x, y, 0.5)
}

// gaugeGap is how far outside the own avatar its gauge is, in world px.
const gaugeGap = 4

// dashGauge rings the own avatar with dots, which light up as its dash returns.
func (p painter) dashGauge(s *scene.Shape) {
	const dots = 20
	ready := 1 - float64(s.Dash)/float64(max(p.manifest.Movement.DashEvery, 1))
	for i := range dots {
		tint := ui.Ink
		if float64(i) >= ready*dots {
			tint = ui.Fade(tint, 0.18)
		}
		sin, cos := math.Sincos(float64(i) * 2 * math.Pi / dots)
		far := float64(s.Size) + gaugeGap
		p.figure(dot, s.X+sin*far, s.Y-cos*far, 1.1, 0, tint)
	}
}

// hand draws pointers and grips, whose size is that of text and not of the world.
func (p painter) hand(s *scene.Shape) {
	unit, tint := p.Unit/p.View.Scale, PlayerColor(int(s.Owner))
	switch {
	case s.Kind == scene.Grip:
		if toX, toY, ok := p.pointerOf(s.Owner); ok {
			x0, y0 := p.units(s.X, s.Y)
			x1, y1 := p.units(toX, toY)
			p.tags.Line(x0, y0, x1, y1, 2, lighten(tint, 0.5))
		}
		p.figure(dot, s.X, s.Y, 6.5*unit, 0, ui.Backdrop)
		p.figure(dot, s.X, s.Y, 4.5*unit, 0, lighten(tint, 0.5))
	case s.Kind == scene.Pointer && s.Size > 0 && !p.aims(s.Owner):
		p.figure(arrow, s.X, s.Y, 24*unit, 0, tint)
		x, y := p.units(s.X, s.Y)
		p.tag(int(s.Owner), tint, x+12, y+28, 0)
	}
}

// sight shows the player's own colour around the cursor, and stands in for the
// cursor when a stick moves the pointer.
func (p painter) sight() {
	unit, tint, radius := p.Unit/p.View.Scale, PlayerColor(p.Frame.Player), 13.0
	if p.Aim.Press {
		radius = 9
	}
	p.figure(glow, p.Aim.PointX, p.Aim.PointY, 24*unit, 0, ui.Fade(tint, 0.6))
	p.figure(ring, p.Aim.PointX, p.Aim.PointY, radius*unit, 0, tint)
}

func (p painter) aims(owner uint16) bool { return p.Aim != nil && int(owner) == p.Frame.Player }

func (p painter) pointerOf(owner uint16) (x, y float64, ok bool) {
	if p.aims(owner) {
		return p.Aim.PointX, p.Aim.PointY, p.Aim.Pointing
	}
	for i := range p.Frame.Entities {
		if s := &p.Frame.Entities[i].State; s.Kind == scene.Pointer && s.Owner == owner {
			return s.X, s.Y, s.Size > 0
		}
	}
	return 0, 0, false
}

const tagHeight = 18 // units

// tag writes a player's name, kept within the world. The place is in units, and
// anchor is the share of the tag's width that lies left of it.
func (p painter) tag(player int, tint color.NRGBA, x, y, anchor float64) {
	member, ok := p.Room.Member(player)
	if !ok {
		return
	}
	style := ui.Style{Size: 12, Color: tint, Bold: true, Align: ui.Center}
	if member.Away {
		style.Color = ui.Muted
	}
	world, width := p.View.Rect(p.Unit), p.tags.Measure(member.Name, style)+12
	r := ui.Rect{X: max(min(x-anchor*width, world.X+world.W-width), world.X), Y: y - tagHeight/2, W: width, H: tagHeight}
	if p.manifest.Pitch == nil { // there it would hide the ball
		p.tags.Round(r, tagHeight/2, ui.Fade(ui.Backdrop, 0.7))
	}
	p.tags.Label(r, member.Name, style)
}

func (p painter) figure(f figure, x, y, radius, angle float64, tint color.NRGBA) {
	x, y = p.View.ToScreen(x, y)
	p.sprites.draw(p.screen, f, x, y, radius*p.View.Scale, angle, tint)
}

func (p painter) units(x, y float64) (float64, float64) {
	x, y = p.View.ToScreen(x, y)
	return x / p.Unit, y / p.Unit
}
