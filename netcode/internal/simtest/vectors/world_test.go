package vectors

import (
	"fmt"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
)

type cave struct{ Tiles *netcode.Grid }

// caves has a miner who is stopped by rock, and digs it while spinning. assets/webtest/caves.js has its twin.
var caves = netcode.Game[chip, stick]{
	Events: []any{cave{}, bell{}},
	Move: func(c *chip, s stick, setup any) {
		if to := c.X + float64(s.Walk); setup.(cave).Tiles.At(int(to), 3) == 0 {
			c.X = to
		}
	},
	Step: func(w *netcode.World[chip, stick]) {
		tiles := w.Setup().(cave).Tiles
		for id, c := range w.All() {
			if s, _ := w.Input(id); s.Spin && tiles.At(int(c.X)+1, 3) != 0 {
				tiles.Set(int(c.X)+1, 3, 0)
				c.Tag++
			}
		}
	},
}

func TestVectorsOfAGridAndATable(t *testing.T) {
	const width = 400
	world := &clock.Fake{Luck: 1}
	var room *netcode.Room[chip, stick]
	var tiles *netcode.Grid
	reset := func() {
		tiles, _ = netcode.NewGrid(width, 40, 1)
		for i := range width * 40 {
			tiles.Set(i%width, i/width, uint16(i%width%5/4*(1+i/width/9*200)))
		}
		room.Reset(cave{tiles})
		id, _ := room.Spawn(chip{})
		room.Players()[0].SetAvatar(id)
	}
	rules := func(r *netcode.Room[chip, stick]) netcode.Rules[chip, stick] {
		room = r
		n, bells := 0, netcode.TableOf[bell](r)
		return netcode.Rules[chip, stick]{
			Join:     func(*netcode.Player[stick]) { reset() },
			Interest: netcode.Interest[chip, stick]{Position: func(c *chip) (float64, float64, bool) { return c.X, 0, true }, Radius: 40},
			Tick: func() {
				if n++; n%20 == 0 {
					_ = bells.Set(fmt.Sprint("é", n/20%9), bell{n}, netcode.Everyone())
					bells.Delete(fmt.Sprint("é", n/20*4%9))
				}
				if miner := r.Get(r.Players()[0].Avatar()); n%50 == 0 && miner != nil {
					tiles.Set(int(miner.X)+3, 3, 9)
				}
			},
		}
	}
	v := newTap(t, "a grid and a table", caves, world, serve(t, caves, rules, netcode.ServerOptions{Rate: 30}, &clock.Machine{World: world}))
	frames, dug := 0, int32(0)
	play := func(link netcode.Link, ms int) {
		v.tune(netcode.Settings{Link: link})
		for range ms * 25 / 1000 {
			world.Advance(time.Second / 25)
			f := v.frame()
			sum, known := 0, 0
			if on, ok := f.Setup.(cave); ok {
				for x := range width {
					sum += (x + 1) * int(on.Tiles.At(x, 3)+on.Tiles.At(x, 35))
					known += int(bit(on.Tiles.Has(x, 0, x+40, 39)))
				}
			}
			bells, rows := netcode.RowsOf[bell](f), []any{}
			for key, b := range bells.All() {
				rows = append(rows, key, b.N)
			}
			v.takes("cave")
			v.gives("cave", sum, known, rows, append([]string{}, bells.Changed()...))
			if own := f.Get(f.Own); own != nil {
				dug = max(dug, own.Tag)
			}
			if frames++; f.Player != 0 {
				v.input(stick{Walk: 1, Spin: frames%4 != 0})
			}
		}
	}
	rough := netcode.Link{Lag: 50 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.1}
	play(rough, 4000)
	play(netcode.Link{Loss: 1}, 2400)
	play(rough, 1600)
	reset()
	play(rough, 800)
	if totals := v.stats().Totals; dug < 20 || totals.Reconnects == 0 {
		t.Errorf("%d cells were dug, with %d reconnections", dug, totals.Reconnects)
	}
	checkVectors(t, "run-world", v.rows)
}
