package ui

import (
	"image"
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
)

// An atlas doubles its side from the first to the last of these. The last holds a
// menu's worth of text at 4K.
const firstSide, lastSide = 256, 2048

// atlas is the one image that holds all of a Context's sprites and glyphs, so
// that a picture is one draw call. It is filled shelf by shelf.
type atlas struct {
	image   *ebiten.Image
	next    image.Point // where the shelf being filled has room
	bottom  int         // of that shelf
	full    bool        // something did not fit; the next picture starts afresh
	sprites map[spriteKey]image.Rectangle
	glyphs  map[*ebiten.Image]image.Rectangle
}

func (a *atlas) reset() {
	if a.image != nil {
		a.image.Clear()
	}
	*a = atlas{image: a.image}
}

// solid returns an opaque pixel among opaque neighbours.
func (a *atlas) solid() image.Rectangle {
	if a.sprites == nil {
		a.sprites, a.glyphs = map[spriteKey]image.Rectangle{}, map[*ebiten.Image]image.Rectangle{}
		if a.image == nil {
			a.image = ebiten.NewImage(firstSide, firstSide)
		}
		a.part(image.Rect(0, 0, 3, 3)).Fill(color.White)
		a.next, a.bottom = image.Pt(4, 0), 4
	}
	return image.Rect(1, 1, 2, 2)
}

func (a *atlas) part(r image.Rectangle) *ebiten.Image { return a.image.SubImage(r).(*ebiten.Image) }

// reserve returns a free box of a size, or an empty one if there is none.
func (a *atlas) reserve(size image.Point) image.Rectangle {
	a.solid()
	for {
		side := a.image.Bounds().Dx()
		if a.next.X+size.X > side {
			a.next = image.Pt(0, a.bottom)
		}
		if box := (image.Rectangle{a.next, a.next.Add(size)}); box.In(a.image.Bounds()) {
			a.next.X, a.bottom = box.Max.X+1, max(a.bottom, box.Max.Y+1)
			return box
		}
		if side == lastSide {
			a.full = true
			return image.Rectangle{}
		}
		larger := ebiten.NewImage(2*side, 2*side)
		larger.DrawImage(a.image, nil)
		a.image.Deallocate()
		a.image = larger
	}
}

// glyph returns where the atlas has a copy of an image of text/v2.
func (a *atlas) glyph(source *ebiten.Image) image.Rectangle {
	box, ok := a.glyphs[source]
	if !ok {
		if box = a.reserve(source.Bounds().Size()); !box.Empty() {
			var options ebiten.DrawImageOptions
			options.GeoM.Translate(float64(box.Min.X), float64(box.Min.Y))
			a.image.DrawImage(source, &options)
		}
		a.glyphs[source] = box
	}
	return box
}

type spriteKey struct {
	shape  Shape
	side   int // in pixels
	stroke int // the width of an outline in pixels, or zero to fill
}

// sprite returns where the atlas has a shape, white and antialiased.
func (a *atlas) sprite(key spriteKey) image.Rectangle {
	box, ok := a.sprites[key]
	if !ok {
		if box = a.reserve(image.Pt(key.side, key.side)); !box.Empty() {
			a.part(box).WritePixels(key.rasterise())
		}
		a.sprites[key] = box
	}
	return box
}

func (k spriteKey) rasterise() []byte {
	pixels := make([]byte, 0, 4*k.side*k.side)
	radius := float64(k.side) / 2
	for y := range k.side {
		for x := range k.side {
			depth := radius * k.shape.depth((float64(x)+0.5)/radius-1, (float64(y)+0.5)/radius-1)
			if k.stroke > 0 {
				depth = min(depth, float64(k.stroke)-depth)
			}
			cover := byte(0xff * min(max(depth+0.5, 0), 1))
			pixels = append(pixels, cover, cover, cover, cover)
		}
	}
	return pixels
}
