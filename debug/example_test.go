package debug_test

import (
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"example.com/hindsight/debug"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
)

type (
	Puck  struct{ X, Y float64 }
	Input struct{ Push bool }
)

type window struct {
	client  *netcode.Client[Puck, Input]
	overlay *debug.Overlay
}

func (w *window) Update() error {
	captured := w.overlay.Update()
	w.client.SetInput(Input{Push: !captured && ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft)})
	return w.client.Err()
}

func (w *window) Draw(screen *ebiten.Image) {
	for _, e := range w.client.Frame().Entities {
		vector.FillRect(screen, float32(e.State.X)-5, float32(e.State.Y)-5, 10, 10, ui.Ink, false)
	}
	w.overlay.Draw(screen, ebiten.GeoM{})
}

func (*window) Layout(int, int) (int, int) { return 960, 600 }

func Example() {
	client, err := netcode.Dial(netcode.Game[Puck, Input]{Name: "pucks"}, "127.0.0.1", netcode.ClientOptions{})
	if err != nil {
		log.Fatal(err)
	}
	err = ebiten.RunGame(&window{client, debug.New(client)})
	log.Println(err, client.Close())
}
