package main

import (
	"bytes"
	"image"
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
)

// canvas draws shapes, given in the field's units, on the screen.
type canvas struct {
	screen *ebiten.Image
	fit    ebiten.GeoM // from the field to the screen

	round, square *ebiten.Image // white; the square is one pixel
	shade         *ebiten.Image // the fog, of the field's size
	font          *text.GoTextFaceSource
}

// roundRadius is that of the picture from which all discs are scaled.
const roundRadius = 128

func newCanvas() (*canvas, error) {
	round := image.NewAlpha(image.Rect(0, 0, 2*roundRadius, 2*roundRadius))
	for i := range round.Pix {
		pixel := Vector{float64(i%round.Stride) + 0.5, float64(i/round.Stride) + 0.5}
		inside := roundRadius - distance(pixel, Vector{roundRadius, roundRadius})
		round.Pix[i] = uint8(0xff * min(max(inside, 0), 1))
	}
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	c := &canvas{round: ebiten.NewImageFromImage(round), square: ebiten.NewImage(1, 1), shade: ebiten.NewImage(width, height), font: font}
	c.square.Fill(color.White)
	return c, err
}

func (c *canvas) paint(shape *ebiten.Image, place ebiten.GeoM, ink color.Color) {
	options := ebiten.DrawImageOptions{GeoM: place}
	if shape != c.square {
		options.Filter = ebiten.FilterLinear
	}
	options.GeoM.Concat(c.fit)
	options.ColorScale.ScaleWithColor(ink)
	c.screen.DrawImage(shape, &options)
}

func discAt(centre Vector, radius float64) (place ebiten.GeoM) {
	place.Scale(radius/roundRadius, radius/roundRadius)
	place.Translate(centre.X-radius, centre.Y-radius)
	return place
}

func (c *canvas) disc(centre Vector, radius float64, ink color.Color) {
	c.paint(c.round, discAt(centre, radius), ink)
}

func (c *canvas) line(from, to Vector, thickness float64, ink color.Color) {
	var place ebiten.GeoM
	place.Translate(0, -0.5)
	place.Scale(distance(from, to), thickness)
	place.Rotate(to.minus(from).angle())
	place.Translate(from.X, from.Y)
	c.paint(c.square, place, ink)
}

func (c *canvas) box(b Wall, ink color.Color) {
	y := (b.Min.Y + b.Max.Y) / 2
	c.line(Vector{b.Min.X, y}, Vector{b.Max.X, y}, b.Max.Y-b.Min.Y, ink)
}

// label centres a line of text on a place.
func (c *canvas) label(line string, at Vector, size float64, ink color.Color) {
	options := text.DrawOptions{LayoutOptions: text.LayoutOptions{PrimaryAlign: text.AlignCenter, SecondaryAlign: text.AlignCenter}}
	options.GeoM.Translate(c.fit.Apply(at.X, at.Y))
	options.ColorScale.ScaleWithColor(ink)
	text.Draw(c.screen, line, &text.GoTextFace{Source: c.font, Size: size * c.fit.Element(0, 0)}, &options)
}

// fog darkens what cannot be seen from a place. It is only a picture: the host sends no enemy that is in it.
func (c *canvas) fog(eye Vector) {
	c.shade.Fill(color.White)
	c.shade.DrawImage(c.round, &ebiten.DrawImageOptions{GeoM: discAt(eye, sight), Filter: ebiten.FilterLinear, Blend: ebiten.BlendDestinationOut})
	for _, wall := range walls {
		corners := wall.corners()
		for i, a := range corners {
			b := corners[(i+1)%len(corners)]
			beyond := func(p Vector) Vector { return p.plus(p.minus(eye).unit().times(4 * width)) }
			var shadow [4]ebiten.Vertex
			for j, p := range [...]Vector{a, b, beyond(b), beyond(a)} {
				shadow[j] = ebiten.Vertex{DstX: float32(p.X), DstY: float32(p.Y), SrcX: 0.5, SrcY: 0.5, ColorR: 1, ColorG: 1, ColorB: 1, ColorA: 1}
			}
			c.shade.DrawTriangles(shadow[:], []uint16{0, 1, 2, 0, 2, 3}, c.square, nil)
		}
	}
	c.paint(c.shade, ebiten.GeoM{}, faded(night, 0.6))
}
