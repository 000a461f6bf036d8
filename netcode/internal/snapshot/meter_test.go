package snapshot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

func TestTheMeterChargesEachFieldItsBits(t *testing.T) {
	for name, fields := range map[string][]wire.Field{"narrow": fields, "wide": slices.Repeat(fields, 8), "private": withPrivate(fields)} {
		const slots, noisy, private = 100, Fields, Fields + 1
		dice := rand.New(rand.NewPCG(1, 1))
		host, client := newEnd(fields), newEnd(fields)
		bits, sent := make([]float64, Fields+len(fields)), 0.0
		client.Meter(bits)
		var e Encoding
		var tail Tail
		for seq := int64(1); seq < 30; seq++ {
			s := host.Begin(seq, seq, 0)
			s.Grow(slots)
			s.Owners = append(s.Owners, 1)
			for slot := range slots {
				row := s.Put(slot)
				row[Generation], row[noisy] = 1, dice.Int32N(1<<16)
			}
			s.Row(0)[private] = dice.Int32N(100)
			e.Spans = e.Spans[:0].Extend(slots, Against(1<<min(seq, 3)-1, false))
			host.FindTail(&tail, s, e.Spans, nil, 1)
			host.Encode(&e, s)
			b := host.AppendPart(nil, &e, e.Parts[0], &tail)
			if err := client.Decode(client.Begin(seq, seq, 0), 0, slots, b); err != nil {
				t.Fatal(err)
			}
			sent += 8 * float64(len(b))
		}
		var sum float64
		for _, n := range bits {
			sum += n
		}
		if math.Abs(sum-sent) > sent/100 || bits[noisy] < 0.9*sent || bits[private] < 8*20 {
			t.Errorf("%s: of %v bits, the columns were charged %.0f", name, sent, bits)
		}
	}
}
