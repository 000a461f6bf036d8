package ui

import (
	"image"
	"image/color"
	"math"
)

// Shape is a small figure for [Context.Mark].
type Shape int

// The shapes.
const (
	Disc Shape = iota
	Ring
	Square
	Diamond
	Triangle // points up
	Cross
)

// depth is how far inside the shape a place is. The shape fills the square from -1 to 1.
func (s Shape) depth(x, y float64) float64 {
	x = math.Abs(x)
	switch s {
	case Ring:
		return 0.2 - math.Abs(math.Hypot(x, y)-0.8)
	case Square:
		return 0.8 - max(x, math.Abs(y))
	case Diamond:
		return (1 - x - math.Abs(y)) / math.Sqrt2
	case Triangle:
		return min(0.85-y, (y+1-1.85*x)/2.1)
	case Cross:
		return min(0.22-math.Abs(x-math.Abs(y))/math.Sqrt2, 1.15-math.Hypot(x, y))
	default:
		return 1 - math.Hypot(x, y)
	}
}

// Mark draws a shape around a centre.
func (c *Context) Mark(shape Shape, x, y, radius float64, tint color.NRGBA) {
	side := max(c.pixels(2*radius), 1)
	half := float64(side) / 2 / c.scale
	left, top := c.pixels(x-half), c.pixels(y-half)
	c.quad(image.Rect(left, top, left+side, top+side), c.atlas.sprite(spriteKey{shape: shape, side: side}), tint)
}

// Fill fills a box.
func (c *Context) Fill(r Rect, tint color.NRGBA) { c.quad(c.snap(r), c.atlas.solid(), tint) }

// Round fills a box whose corners have a radius.
func (c *Context) Round(r Rect, radius float64, tint color.NRGBA) { c.rounded(r, radius, 0, tint) }

// Outline draws a line of a width just inside the edge of what [Context.Round] fills.
func (c *Context) Outline(r Rect, radius, width float64, tint color.NRGBA) {
	c.rounded(r, radius, max(c.pixels(width), 1), tint)
}

// Panel draws the ground for a group of controls. A little of the game shows through.
func (c *Context) Panel(r Rect) {
	c.Round(r, 8, Fade(Surface, 0.94))
	c.Outline(r, 8, 1, Edge)
}

// rounded cuts a disc in nine: its quarters are the corners, and its middle row
// and column are stretched between them.
func (c *Context) rounded(r Rect, radius float64, stroke int, tint color.NRGBA) {
	to := c.snap(r)
	corner := min(max(c.pixels(radius), stroke), to.Dx()/2, to.Dy()/2)
	from := c.atlas.sprite(spriteKey{Disc, 2*corner + 1, stroke})
	if to.Empty() || from.Empty() {
		return
	}
	cuts := func(low, high int) [4]int { return [4]int{low, low + corner, high - corner, high} }
	x, y := cuts(to.Min.X, to.Max.X), cuts(to.Min.Y, to.Max.Y)
	u, v := cuts(from.Min.X, from.Max.X), cuts(from.Min.Y, from.Max.Y)
	for i := range 3 {
		for j := range 3 {
			if stroke == 0 || i != 1 || j != 1 {
				c.quad(image.Rect(x[i], y[j], x[i+1], y[j+1]), image.Rect(u[i], v[j], u[i+1], v[j+1]), tint)
			}
		}
	}
}

// Line draws a straight line, with edges that fade over one pixel.
func (c *Context) Line(x0, y0, x1, y1, width float64, tint color.NRGBA) {
	dx, dy := x1-x0, y1-y0
	length := math.Sqrt(dx*dx + dy*dy)
	if !(length > 0) {
		return
	}
	core := max(width*c.scale-1, 0) / 2
	solid := c.atlas.solid()
	n := uint32(len(c.vertices))
	for i, side := range [...]float64{-core - 1, -core, core, core + 1} {
		v := vertex(tint)
		v.SrcX, v.SrcY = float32(solid.Min.X), float32(solid.Min.Y)
		if i == 0 || i == 3 {
			v.ColorA = 0
		}
		offX, offY := -dy/length*side, dx/length*side
		v.DstX, v.DstY = float32(x0*c.scale+offX), float32(y0*c.scale+offY)
		c.vertices = append(c.vertices, v)
		v.DstX, v.DstY = float32(x1*c.scale+offX), float32(y1*c.scale+offY)
		c.vertices = append(c.vertices, v)
	}
	for i := n; i < n+6; i += 2 {
		c.indices = append(c.indices, i, i+1, i+2, i+1, i+3, i+2)
	}
}
