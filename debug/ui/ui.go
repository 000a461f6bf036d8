// Package ui is a small immediate-mode kit for Ebitengine: shapes, text and the
// few controls that the overlay and the game's menus need.
//
// A [Context] records a picture and draws it later in one batch:
//
//	func (g *game) Update() error {
//		g.ui.Begin(scale, ui.ReadPointer())
//		g.ui.Panel(ui.Rect{X: 10, Y: 10, W: 120, H: 44})
//		if g.ui.Button(ui.Rect{X: 20, Y: 20, W: 100, H: 24}, "Play") {
//			g.play()
//		}
//		return nil
//	}
//
//	func (g *game) Draw(screen *ebiten.Image) { g.ui.Draw(screen) }
//
// Places and sizes are in units, of which each covers scale pixels of the screen.
// Edges fall on whole pixels, so the picture is sharp at any scale. Use the
// package from the game's goroutine alone.
package ui

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
)

// The palette, which the browser client shares.
var (
	Backdrop = color.NRGBA{0x0b, 0x0e, 0x17, 0xff}
	Surface  = color.NRGBA{0x1a, 0x21, 0x36, 0xff}
	Edge     = color.NRGBA{0x32, 0x3d, 0x61, 0xff}
	Ink      = color.NRGBA{0xe9, 0xed, 0xf8, 0xff}
	Muted    = color.NRGBA{0x8f, 0x9b, 0xbd, 0xff}
	Accent   = color.NRGBA{0x62, 0xd3, 0xff, 0xff}
	Good     = color.NRGBA{0x5f, 0xd6, 0xa4, 0xff}
	Warn     = color.NRGBA{0xff, 0xc8, 0x57, 0xff}
	Bad      = color.NRGBA{0xff, 0x6b, 0x6b, 0xff}
)

// Fade returns c with its opacity multiplied by share, from 0 to 1.
func Fade(c color.NRGBA, share float64) color.NRGBA {
	c.A = uint8(float64(c.A) * min(max(share, 0), 1))
	return c
}

// Rect is a box, by its top left corner and its size.
type Rect struct{ X, Y, W, H float64 }

// Contains reports whether a place is in r.
func (r Rect) Contains(x, y float64) bool {
	return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H
}

// Inset returns r with dx taken off its left and right, and dy off its top and bottom.
func (r Rect) Inset(dx, dy float64) Rect { return Rect{r.X + dx, r.Y + dy, r.W - 2*dx, r.H - 2*dy} }

// CutTop takes a strip of height h off the top of r, and returns it.
func (r *Rect) CutTop(h float64) Rect {
	strip := Rect{r.X, r.Y, r.W, h}
	r.Y, r.H = r.Y+h, r.H-h
	return strip
}

// CutLeft takes a strip of width w off the left of r, and returns it.
func (r *Rect) CutLeft(w float64) Rect {
	strip := Rect{r.X, r.Y, w, r.H}
	r.X, r.W = r.X+w, r.W-w
	return strip
}

// CutRight takes a strip of width w off the right of r, and returns it.
func (r *Rect) CutRight(w float64) Rect {
	r.W -= w
	return Rect{r.X + r.W, r.Y, w, r.H}
}

// Column returns the i-th of n equal columns of r, which stand gap apart.
func (r Rect) Column(i, n int, gap float64) Rect {
	w := (r.W - gap*float64(n-1)) / float64(n)
	return Rect{r.X + float64(i)*(w+gap), r.Y, w, r.H}
}

// Context holds one recorded picture and the state of its controls. The zero
// value is ready for [Context.Begin].
type Context struct {
	scale    float64
	vertices []ebiten.Vertex
	indices  []uint32
	atlas    atlas
	text     typesetter

	pointer Pointer // in units
	held    Rect    // the control on which the press under way began
	clicked click   // the last one that a control took
}

// Begin forgets the picture and starts another, at scale pixels a unit. A
// picture without controls can pass the zero Pointer.
func (c *Context) Begin(scale float64, pointer Pointer) {
	if c.atlas.full || c.text.fonts != len(fallbacks) {
		c.atlas.reset()
		c.text = typesetter{fonts: len(fallbacks)}
	}
	if !pointer.Down || pointer.Pressed {
		c.held = Rect{}
	}
	pointer.X, pointer.Y = pointer.X/scale, pointer.Y/scale
	c.scale, c.pointer = scale, pointer
	c.vertices, c.indices = c.vertices[:0], c.indices[:0]
}

// Draw draws all that was recorded since [Context.Begin], in that order. It may
// be called any number of times.
func (c *Context) Draw(screen *ebiten.Image) {
	if len(c.indices) > 0 {
		screen.DrawTriangles32(c.vertices, c.indices, c.atlas.image, &ebiten.DrawTrianglesOptions{DisableMipmaps: true})
	}
}

// pixels turns units into whole pixels.
func (c *Context) pixels(units float64) int { return int(math.Floor(units*c.scale + 0.5)) }

// snap returns the pixels that r covers: at least one each way, unless r is empty.
func (c *Context) snap(r Rect) image.Rectangle {
	if !(r.W > 0 && r.H > 0) {
		return image.Rectangle{}
	}
	x, y := c.pixels(r.X), c.pixels(r.Y)
	return image.Rect(x, y, max(c.pixels(r.X+r.W), x+1), max(c.pixels(r.Y+r.H), y+1))
}

// quad records the part from of the atlas, stretched over the pixels to.
func (c *Context) quad(to, from image.Rectangle, tint color.NRGBA) {
	if to.Empty() || from.Empty() {
		return
	}
	n := uint32(len(c.vertices))
	c.indices = append(c.indices, n, n+1, n+2, n+1, n+3, n+2)
	v := vertex(tint)
	c.vertices = append(c.vertices, v, v, v, v)
	q := c.vertices[n : n+4]
	place(&q[0], to.Min.X, to.Min.Y, from.Min.X, from.Min.Y)
	place(&q[1], to.Max.X, to.Min.Y, from.Max.X, from.Min.Y)
	place(&q[2], to.Min.X, to.Max.Y, from.Min.X, from.Max.Y)
	place(&q[3], to.Max.X, to.Max.Y, from.Max.X, from.Max.Y)
}

func vertex(tint color.NRGBA) ebiten.Vertex {
	const unit = 1.0 / 0xff
	return ebiten.Vertex{
		ColorR: float32(tint.R) * unit, ColorG: float32(tint.G) * unit,
		ColorB: float32(tint.B) * unit, ColorA: float32(tint.A) * unit,
	}
}

func place(v *ebiten.Vertex, x, y, srcX, srcY int) {
	v.DstX, v.DstY, v.SrcX, v.SrcY = float32(x), float32(y), float32(srcX), float32(srcY)
}
