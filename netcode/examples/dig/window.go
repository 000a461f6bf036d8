package main

import (
	"context"
	"fmt"
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"example.com/hindsight/netcode"
)

const (
	width, screenHeight, zoom = 960, 540, 24 // px, and px a cell
	help                      = "Arrows move and aim, Space jumps, X digs, Z builds, C crafts a pick, S stashes ore, T takes it, E rides"
)

var (
	sky, cave = color.RGBA{74, 124, 178, 255}, color.RGBA{38, 28, 26, 255}
	grass     = color.RGBA{92, 160, 72, 255}
	cellColor = []color.RGBA{Dirt: {122, 86, 58, 255}, Ore: {232, 190, 70, 255}, Rock: {98, 102, 114, 255}}
	// looks holds each kind's size in cells, and how far it reaches below its place.
	looks = []struct {
		w, h, below float64
		color       color.RGBA
	}{
		Miner: {2 * halfWidth, height, 0, color.RGBA{240, 240, 240, 255}}, Cart: {1.25, 0.5, 0, color.RGBA{200, 70, 60, 255}},
		Platform: {2 * platformReach, 0.4, 0.4, color.RGBA{190, 200, 215, 255}}, Chest: {1, 0.75, 0, color.RGBA{214, 134, 52, 255}},
	}
	requests = map[ebiten.Key]any{ebiten.KeyC: Craft{}, ebiten.KeyS: Stash{1}, ebiten.KeyT: Stash{-1}, ebiten.KeyE: Ride{}}
)

type window struct {
	ctx    context.Context
	client *netcode.Client[Thing, Keys]
	asked  *netcode.Pending[any] // the last request
}

func play(ctx context.Context, client *netcode.Client[Thing, Keys]) {
	ebiten.SetWindowTitle("Dig")
	ebiten.SetWindowSize(width, screenHeight)
	check(ebiten.RunGame(&window{ctx: ctx, client: client}))
	check(client.Close())
}

func (*window) Layout(int, int) (int, int) { return width, screenHeight }

func (w *window) Update() error {
	held := ebiten.IsKeyPressed
	one := map[bool]int{true: 1}
	w.client.SetInput(Keys{
		DX: one[held(ebiten.KeyRight)] - one[held(ebiten.KeyLeft)], DY: one[held(ebiten.KeyDown)] - one[held(ebiten.KeyUp)],
		Jump: held(ebiten.KeySpace), Dig: held(ebiten.KeyX), Build: held(ebiten.KeyZ),
	})
	for key, request := range requests {
		if inpututil.IsKeyJustPressed(key) {
			w.asked = netcode.Ask[any](w.client, request)
		}
	}
	if w.ctx.Err() != nil {
		return ebiten.Termination
	}
	return nil
}

func (w *window) Draw(screen *ebiten.Image) {
	frame := w.client.Frame()
	level, _ := frame.Setup.(Level)
	own := frame.Get(frame.Own)
	if err := w.client.Err(); err != nil {
		ebitenutil.DebugPrintAt(screen, err.Error(), 8, 8)
		return
	}
	if own == nil || !level.Tiles.Has(int(own.X)-21, int(own.Y)-13, int(own.X)+21, int(own.Y)+13) {
		ebitenutil.DebugPrintAt(screen, "Loading...", 8, 8)
		return
	}
	at := func(x, y float64) (float32, float32) {
		return float32(int((x-own.X)*zoom+width/2+1e4) - 1e4), float32(int((y-own.Y)*zoom+screenHeight/2+1e4) - 1e4)
	}
	box := func(x, y, w, h float64, c color.Color) {
		left, top := at(x, y)
		vector.FillRect(screen, left, top, float32(w*zoom), float32(h*zoom), c, false)
	}
	screen.Fill(sky)
	box(own.X-21, max(ground, own.Y-13), 42, 26, cave)
	for y := int(own.Y) - 13; y <= int(own.Y)+13; y++ {
		for x := int(own.X) - 21; x <= int(own.X)+21; x++ {
			if cell := int(level.Tiles.At(x, y)); cell != Air && cell < len(cellColor) {
				if box(float64(x), float64(y), 0.96, 0.96, cellColor[cell]); y == ground {
					box(float64(x), float64(y), 1, 0.25, grass)
				}
			}
		}
	}
	hoard, _ := netcode.RowsOf[Hoard](frame).Get("chest")
	blocks := 0
	for _, e := range frame.Entities {
		t, look := e.State, looks[int(e.State.Kind)%len(looks)]
		box(t.X-look.w/2, t.Y+look.below-look.h, look.w, look.h, look.color)
		if blocks += t.Blocks; t.Kind == Chest { // those of others read as zero
			t.Name = fmt.Sprint(hoard.Ore, " ore")
		}
		x, y := at(t.X, t.Y-1.7)
		ebitenutil.DebugPrintAt(screen, t.Name, int(x)-3*len(t.Name), int(y))
	}

	bag, _ := netcode.RowsOf[Bag](frame).Get(account(w.client.Seat().Name))
	status := fmt.Sprintf("%s\nBlocks %d   Ore %d   Picks %d\n", help, blocks, bag.Ore, bag.Picks)
	if frame.State == netcode.Reconnecting {
		status += "The host does not answer..."
	} else if w.asked != nil && w.asked.Ready() {
		if _, err := w.asked.Result(); err != nil {
			status += err.Error()
		}
	}
	if w.client.Succession().Undecided {
		if status += " If it has gone, press H to host."; ebiten.IsKeyPressed(ebiten.KeyH) {
			w.client.TakeOver()
		}
	}
	vector.FillRect(screen, 0, 0, width, 60, color.RGBA{0, 0, 0, 150}, false)
	ebitenutil.DebugPrintAt(screen, status, 8, 6)
}
