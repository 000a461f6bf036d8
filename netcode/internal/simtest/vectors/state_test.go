package vectors

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/schema"
)

// card is a chip and much more: a wide entity with private fields and strings.
type card struct {
	Spare [60]float32
	X, Y  float64 `net:"scale=4"`
	Turn  float64 `net:"angle"`
	Tag   int32
	Label string `net:"bytes=10"`
	Hand  string `net:"bytes=5,owner"`
	Ammo  int    `net:"owner"`
}

func (c card) chip() chip { return chip{c.X, c.Y, c.Turn, c.Tag} }

func cardRules(r *netcode.Room[card, stick]) netcode.Rules[card, stick] {
	r.Reset(table{Speed: 2})
	for range 3 {
		r.Spawn(card{})
	}
	n := 0
	return netcode.Rules[card, stick]{
		Join: func(p *netcode.Player[stick]) {
			id, _ := r.Spawn(card{})
			p.SetAvatar(id)
		},
		Tick: func() {
			n++
			for id, c := range r.All() {
				i := int(id)
				c.Y, c.Ammo, c.Spare[i*7] = float64(n*i%50/2), n/4, float32(n/9*i)
				c.Label, c.Hand = strings.Repeat("é♠", n/7%4), fmt.Sprint("K", n/5)
				if (n+i*5)%23 == 0 {
					r.Teleport(id)
				}
			}
			for _, p := range r.Players() {
				r.SetOwner(netcode.ID(1+n/11%2), p)
				r.SetOwner(netcode.ID(2-n/11%2), nil)
			}
			if n%13 == 0 {
				r.EmitAt(&card{}, bell{n})
			}
		},
	}
}

// TestVectorsOfState has a client that adapts to a wide entity, at the least and the greatest tick rate.
func TestVectorsOfState(t *testing.T) {
	var rows []any
	for rate, ms := range [...]int{10: 3500, 128: 700} {
		if ms == 0 {
			continue
		}
		game := netcode.Game[card, stick]{TickRate: rate, Events: chips.Events, Move: func(c *card, s stick, setup any) {
			moved := c.chip()
			chips.Move(&moved, s, setup)
			c.X, c.Turn = moved.X, moved.Turn
		}}
		world := &clock.Fake{Luck: 1}
		world.Advance(time.Hour)
		v := newTap(t, fmt.Sprint(rate, " ticks a second"), game, world, serve(t, game, cardRules, netcode.ServerOptions{}, world))
		v.tune(netcode.Settings{Link: netcode.Link{Lag: 30 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}})
		private := 0
		for i := range ms / 100 {
			v.World.Advance(50 * time.Millisecond)
			f := v.frame()
			if f.Player != 0 {
				v.input(stick{Walk: int8((i+1)%5 - 2)})
			}
			v.takes("cards")
			for _, e := range f.Entities {
				v.gives("card", e.ID, e.State.Label, e.State.Hand, e.State.Ammo, e.State.Spare[e.ID*7])
				private += e.State.Ammo
			}
			v.World.Advance(50 * time.Millisecond)
		}
		if s := v.stats().Totals; private == 0 || s.Predictions == 0 {
			t.Errorf("at %d Hz the run has no private field or no prediction", rate)
		}
		rows = append(rows, v.rows...)
	}
	checkVectors(t, "run-state", rows)
}

func TestVectorsOfStrings(t *testing.T) {
	type label struct {
		Text string `net:"bytes=10"`
	}
	fields, err := schema.OfEntity[label]()
	if err != nil {
		t.Fatal(err)
	}
	rows := []any{fields.Fields[0]}
	for _, text := range []string{"", "a", "four", "ten bytes.", "eleven byte", "ééééé", "aééééé", "🂡🂢🂣", "a\x00b\x00", "\ufeffa"} {
		var got label
		row := make([]int32, len(fields.Fields))
		fields.Load(row, &label{text})
		fields.Store(&got, row)
		rows = append(rows, []any{text, row, got.Text})
	}
	checkVectors(t, "strings", rows)
}
