package room

import (
	"math/rand/v2"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

func TestBatchesLoseNoInputAndGainNoStep(t *testing.T) {
	for seed := range uint64(20) {
		dice := rand.New(rand.NewPCG(seed, 1))
		q := newInputQueue([]wire.Field{{Max: 1}}, 0)
		q.idling.enabled = true
		var made, applied int32
		var packet wire.InputPacket
		take := func(row []int32) {
			if applied++; row[wire.InputSeen] != applied {
				t.Fatalf("seed %d: input %d was applied in place of %d", seed, row[wire.InputSeen], applied)
			}
		}
		lead, repaid := dice.Int32N(6), 0 // by which the client is ahead
		for tick := int32(1); tick < 2000; tick++ {
			for ; made < tick+lead; made++ {
				row := make([]int32, q.width)
				if row[wire.InputSeen] = made + 1; made%100 > 90 {
					row[wire.InputFields] = 1
				}
				packet.Inputs = append(packet.Inputs, row...)
			}
			if tick%wire.IdleBatch == 0 && dice.IntN(10) > 0 {
				packet.First = uint16(q.received + 1)
				q.receive(&packet)
				packet.Inputs = nil
			}
			for row := q.repay(); row != nil; row = q.repay() {
				take(row)
				repaid++
			}
			if row, fresh, _ := q.next(); fresh {
				take(row)
			}
			if applied > tick {
				t.Fatalf("seed %d: %d inputs were applied in %d ticks", seed, applied, tick)
			}
		}
		if made-applied > 20 {
			t.Errorf("seed %d: %d inputs wait, and %d were repaid", seed, made-applied, repaid)
		}
	}
}

func TestOnlyFastGamesOfferIdle(t *testing.T) {
	for _, game := range []struct {
		ticks wire.Ticks
		rate  int
		want  bool
	}{{0, 60, true}, {0, 30, false}, {15, 5, false}, {15, 15, false}, {100, 64, true}} {
		if got := SuitsIdle(game.ticks, game.rate); got != game.want {
			t.Errorf("%+v gives %v", game, got)
		}
	}
}
