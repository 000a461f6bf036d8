package main

import (
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug"
	"example.com/hindsight/netcode"
)

type frame = netcode.Frame[Thing]

// window reads the controls, and draws what the client gives it.
type window struct {
	client  *netcode.Client[Thing, Controls]
	overlay *debug.Overlay
	canvas  *canvas
	fit     ebiten.GeoM // from the field to the screen

	own     Vector // where the player's tank was last drawn
	score   Score
	scored  time.Duration // when the host published it
	flashes []flash
}

// flash is the passing picture of a Shot or a Burst.
type flash struct {
	at    Vector
	size  float64
	began time.Time
}

const flashFor = 250 * time.Millisecond

// play opens a window on a client, unless making that has failed.
func play(client *netcode.Client[Thing, Controls], err error) error {
	if err != nil {
		return err
	}
	defer client.Close()
	canvas, err := newCanvas()
	if err != nil {
		return err
	}
	ebiten.SetWindowTitle("Arena")
	ebiten.SetWindowSize(width+2*margin, height+2*margin)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetCursorShape(ebiten.CursorShapeCrosshair)
	return ebiten.RunGame(&window{client: client, overlay: debug.New(client), canvas: canvas})
}

func (w *window) Layout(width, height int) (int, int) { return max(width, 1), max(height, 1) }

func (w *window) Update() error {
	overlayHasMouse := w.overlay.Update()
	toField := w.fit
	if toField.IsInvertible() {
		toField.Invert()
	}
	x, y := ebiten.CursorPosition()
	var cursor Vector
	cursor.X, cursor.Y = toField.Apply(float64(x), float64(y))
	w.client.SetInput(Controls{
		X:    held(ebiten.KeyD, ebiten.KeyRight) - held(ebiten.KeyA, ebiten.KeyLeft),
		Y:    held(ebiten.KeyS, ebiten.KeyDown) - held(ebiten.KeyW, ebiten.KeyUp),
		Aim:  cursor.minus(w.own).angle(),
		Fire: held(ebiten.KeySpace) == 1 || !overlayHasMouse && ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft),
	})
	return nil
}

// held is 1 if one of the keys is down, and else 0.
func held(keys ...ebiten.Key) int8 {
	if slices.ContainsFunc(keys, ebiten.IsKeyPressed) {
		return 1
	}
	return 0
}

func (w *window) Draw(screen *ebiten.Image) {
	f := w.client.Frame()
	w.remember(f)

	free := w.overlay.Free(screen.Bounds())
	scale := min(float64(free.Dx())/(width+2*margin), float64(free.Dy())/(height+2*margin))
	w.fit.Reset()
	w.fit.Translate(-width/2, -height/2)
	w.fit.Scale(scale, scale)
	w.fit.Translate(float64(free.Min.X+free.Max.X)/2, float64(free.Min.Y+free.Max.Y)/2)

	screen.Fill(night)
	w.canvas.screen, w.canvas.fit = screen, w.fit
	w.drawWorld(f)
	w.drawStatus(f)
	w.overlay.Draw(screen, w.fit)
}

// remember keeps what outlasts a frame.
func (w *window) remember(f frame) {
	if own := f.Get(f.Own); own != nil {
		w.own = own.At
	}
	w.flashes = slices.DeleteFunc(w.flashes, func(f flash) bool { return time.Since(f.began) > flashFor })
	for _, event := range f.Events {
		switch e := event.Value.(type) {
		case Shot:
			w.flashes = append(w.flashes, flash{e.At, 9, time.Now()})
		case Burst:
			size := 14.0
			if e.Hit {
				size = 34
			}
			w.flashes = append(w.flashes, flash{e.At, size, time.Now()})
		case Score:
			w.score, w.scored = e, event.Time
		}
	}
}
