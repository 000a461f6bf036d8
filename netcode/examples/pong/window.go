package main

import (
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"golang.org/x/image/colornames"
	"golang.org/x/image/font/basicfont"

	"example.com/hindsight/debug"
	"example.com/hindsight/netcode"
)

var font = text.NewGoXFace(basicfont.Face7x13)

type window struct {
	client  *netcode.Client[Thing, Keys]
	overlay *debug.Overlay
	court   *ebiten.Image
	score   Score
}

func play(client *netcode.Client[Thing, Keys]) {
	defer client.Close()
	ebiten.SetWindowTitle("Pong")
	ebiten.SetWindowSize(width, height)
	check(ebiten.RunGame(&window{client: client, overlay: debug.New(client), court: ebiten.NewImage(width, height)}))
}

func (w *window) Layout(int, int) (int, int) { return width, height }

func (w *window) Update() error {
	w.overlay.Update()
	w.client.SetInput(Keys{Up: ebiten.IsKeyPressed(ebiten.KeyUp), Down: ebiten.IsKeyPressed(ebiten.KeyDown)})
	return nil
}

func (w *window) Draw(screen *ebiten.Image) {
	frame := w.client.Frame()
	for _, event := range frame.Events {
		w.score = event.Value.(Score) // the game's only event
	}
	w.court.Fill(colornames.Darkslategray)
	for y := float32(8); y < height; y += 30 {
		vector.FillRect(w.court, width/2-2, y, 4, 14, colornames.Slategray, false)
	}
	for _, e := range frame.Entities {
		t, ink := e.State, colornames.White
		if e.ID == frame.Own {
			ink = colornames.Gold
		}
		vector.FillRect(w.court, float32(t.X-thickness/2), float32(t.Y-t.Height/2), thickness, float32(t.Height), ink, false)
	}
	w.label(fmt.Sprintf("%3d   %-3d", w.score.Left, w.score.Right), 20, 6)
	if err := w.client.Err(); err != nil {
		w.label(err.Error(), height-60, 1)
	} else if frame.State != netcode.Playing || len(frame.Entities) < 3 {
		w.label("Waiting for the other player", height-60, 2)
	}
	free, fit := w.overlay.Free(screen.Bounds()), &ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
	scale := min(float64(free.Dx())/width, float64(free.Dy())/height)
	fit.GeoM.Scale(scale, scale)
	fit.GeoM.Translate(float64(free.Min.X), float64(free.Min.Y))
	screen.DrawImage(w.court, fit)
	w.overlay.Draw(screen, fit.GeoM)
}

func (w *window) label(line string, y, scale float64) {
	options := text.DrawOptions{LayoutOptions: text.LayoutOptions{PrimaryAlign: text.AlignCenter}}
	options.GeoM.Scale(scale, scale)
	options.GeoM.Translate(width/2, y)
	text.Draw(w.court, line, font, &options)
}
