package stage

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
)

// figure is a grey picture that takes its colour when it is drawn.
type figure int

const (
	disc figure = iota
	ball
	box
	avatar
	dot
	ring
	glow
	arrow // its tip is the centre
)

// paint returns how light the figure is at a place, and how much of the pixel
// there it covers, both from 0 to 1. The figure's radius is 1, and a pixel's
// side is pixel.
func (f figure) paint(x, y, pixel float64) (light, cover float64) {
	// inside antialiases an edge, given how far inside it the place is.
	inside := func(depth float64) float64 { return clamp(depth/pixel + 0.5) }
	r := math.Hypot(x, y)
	const body, rim = 0.86, 0.14 // a shape's rim has its full colour
	switch f {
	case disc:
		return 1 - (1-body)*inside(1-rim-r), inside(1 - r)
	case ball:
		spoke := inside(0.09 - math.Hypot(x-min(max(x, 0.3), 1), y))
		return 1 - (1-body+0.06)*inside(1-rim-r)*(1-spoke), inside(1 - r)
	case box:
		const corner = 0.18
		qx, qy := math.Abs(x)-1+corner, math.Abs(y)-1+corner
		depth := corner - math.Hypot(max(qx, 0), max(qy, 0)) - min(max(qx, qy), 0)
		return 1 - (1-body)*inside(depth-rim), inside(depth)
	case avatar:
		return 1 - 0.8*inside(0.1-math.Abs(r-0.74)), inside(1 - r)
	case ring:
		return 1, inside(max(0.03, pixel*0.75) - math.Abs(r-0.95))
	case glow:
		return 1, math.Pow(clamp(1-r), 2)
	case arrow:
		// Two sides from the tip, and a notch between their ends.
		depth := min(x, (y-x)/math.Sqrt2, max((0.88-y-x)/math.Sqrt2, 0.62-y))
		return 0.15 + 0.85*inside(depth-0.02), inside(depth + 0.04)
	default:
		return 1, inside(1 - r)
	}
}

const (
	// A sprite is made at the next of four radii to each doubling, and shrunk by
	// the rest. That is sharp, and bounds their number at any size of window.
	stepsToDouble = 4
	leastStep     = 1 * stepsToDouble // 2 pixels
	mostStep      = 7 * stepsToDouble // 128 pixels
	// margin, in pixels, keeps a sprite's soft edge inside its image.
	margin = 3
)

// sprites makes each figure's images when they are first needed. Ebitengine
// gathers them in one texture, so that a world of them is one batch.
type sprites [arrow + 1][mostStep + 1]*ebiten.Image

// draw draws a figure around a place, all in pixels.
func (s *sprites) draw(screen *ebiten.Image, f figure, x, y, radius, angle float64, tint color.NRGBA) {
	if !(radius > 0) || tint.A == 0 {
		return
	}
	step := min(max(int(math.Ceil(math.Log2(radius)*stepsToDouble)), leastStep), mostStep)
	made := math.Exp2(float64(step) / stepsToDouble)
	if s[f][step] == nil {
		s[f][step] = ebiten.NewImageFromImage(f.rasterise(made))
	}
	sprite := s[f][step]
	half := float64(sprite.Bounds().Dx()) / 2
	options := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear, DisableMipmaps: true}
	options.GeoM.Translate(-half, -half)
	options.GeoM.Scale(radius/made, radius/made)
	options.GeoM.Rotate(angle)
	options.GeoM.Translate(x, y)
	options.ColorScale.Scale(float32(tint.R)/0xff, float32(tint.G)/0xff, float32(tint.B)/0xff, 1)
	options.ColorScale.ScaleAlpha(float32(tint.A) / 0xff)
	screen.DrawImage(sprite, &options)
}

func (f figure) rasterise(radius float64) *image.RGBA {
	half := int(math.Ceil(radius)) + margin
	picture := image.NewRGBA(image.Rect(0, 0, 2*half, 2*half))
	for y := range 2 * half {
		for x := range 2 * half {
			light, cover := f.paint((float64(x-half)+0.5)/radius, (float64(y-half)+0.5)/radius, 1/radius)
			grey := uint8(0xff * light * cover)
			picture.SetRGBA(x, y, color.RGBA{grey, grey, grey, uint8(0xff * cover)})
		}
	}
	return picture
}

// Icon returns the first player's avatar, for the window's title bar.
func Icon() image.Image {
	picture, tint := avatar.rasterise(29), PlayerColor(1)
	for i := 0; i < len(picture.Pix); i += 4 {
		for j, channel := range [...]uint8{tint.R, tint.G, tint.B} {
			picture.Pix[i+j] = uint8(int(picture.Pix[i+j]) * int(channel) / 0xff)
		}
	}
	return picture
}

func clamp(share float64) float64 { return min(max(share, 0), 1) }
