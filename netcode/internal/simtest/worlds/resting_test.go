package worlds

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

// BenchmarkRestingEntities times the ticks of 4,096 entities of 128 fields, of which one moves, with one
// player. It runs on the real clock, since nettest's check of Step would double the work.
func BenchmarkRestingEntities(b *testing.B) {
	type wide struct {
		X, Y  float64
		Cells [126]int32
	}
	type input struct{ Run bool }
	step := func(w *netcode.World[wide, input]) {
		for id, e := range w.All() {
			if _, steered := w.Input(id); steered {
				e.X++
			}
		}
	}
	for name, game := range map[string]netcode.Game[wide, input]{"plain": {Name: "rest"}, "step": {Name: "rest", Step: step}} {
		b.Run(name, func(b *testing.B) {
			server := must(netcode.NewServer(game, func(r *netcode.Room[wide, input]) netcode.Rules[wide, input] {
				for i := range 4095 {
					r.Spawn(wide{X: float64(i % 64), Y: float64(i / 64), Cells: [126]int32{1, int32(i)}})
				}
				return netcode.Rules[wide, input]{Join: func(p *netcode.Player[input]) {
					id, _ := r.Spawn(wide{})
					p.SetAvatar(id)
				}}
			}, netcode.ServerOptions{}))
			defer server.Close()
			defer must(server.Join(netcode.ClientOptions{})).Close()
			time.Sleep(3 * time.Second) // for the client to get them all
			before := server.Stats()
			for b.Loop() {
				time.Sleep(time.Second)
			}
			after := server.Stats()
			b.ReportMetric(float64((after.TickTime-before.TickTime).Microseconds())/float64(after.Ticks-before.Ticks), "µs/tick")
			b.ReportMetric(0, "ns/op")
		})
	}
}
