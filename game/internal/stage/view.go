package stage

import (
	"image"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

// View is where the world is on the screen.
type View struct {
	Bounds image.Rectangle // in pixels
	Scale  float64         // pixels to a world px
}

// Fit returns the largest view of a world that fits in the middle of an area of pixels.
func Fit(manifest scene.Manifest, area ui.Rect) View {
	// The host may send any size, and the window may have none.
	width, height := float64(max(manifest.Width, 1)), float64(max(manifest.Height, 1))
	scale := min(max(area.W, 1)/width, max(area.H, 1)/height)
	size := image.Pt(int(math.Round(width*scale)), int(math.Round(height*scale)))
	corner := image.Pt(int(area.X+(area.W-float64(size.X))/2), int(area.Y+(area.H-float64(size.Y))/2))
	return View{image.Rectangle{corner, corner.Add(size)}, scale}
}

// ToScreen turns a place in the world into pixels.
func (v View) ToScreen(x, y float64) (float64, float64) {
	return float64(v.Bounds.Min.X) + x*v.Scale, float64(v.Bounds.Min.Y) + y*v.Scale
}

// ToWorld is the inverse of [View.ToScreen].
func (v View) ToWorld(x, y float64) (float64, float64) {
	return (x - float64(v.Bounds.Min.X)) / v.Scale, (y - float64(v.Bounds.Min.Y)) / v.Scale
}

// GeoM is [View.ToScreen] as a matrix.
func (v View) GeoM() ebiten.GeoM {
	var m ebiten.GeoM
	m.Scale(v.Scale, v.Scale)
	m.Translate(v.ToScreen(0, 0))
	return m
}

// Rect returns Bounds in units of that many pixels.
func (v View) Rect(unit float64) ui.Rect {
	b := v.Bounds
	return ui.Rect{X: float64(b.Min.X) / unit, Y: float64(b.Min.Y) / unit, W: float64(b.Dx()) / unit, H: float64(b.Dy()) / unit}
}
