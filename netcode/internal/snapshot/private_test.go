package snapshot

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

// withPrivate returns the fields, with the second and the last of each five private.
func withPrivate(fields []wire.Field) []wire.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Owner = i%5 == 1 || i%5 == 4
	}
	return fields
}

func TestAClientDecodesThePrivateFieldsOfWhatItOwnsAndZerosOfTheRest(t *testing.T) {
	for name, c := range map[string]struct {
		fields []wire.Field
		owned  int // one slot in so many
		shared bool
	}{
		"a few":      {withPrivate(fields), 400, true},
		"many":       {withPrivate(fields), 2, false},
		"many, wide": {withPrivate(slices.Concat(fields, slices.Repeat(fields[:2], 16))), 3, false},
	} {
		t.Run(name, func(t *testing.T) {
			const slots, player = 600, 1
			dice := rand.New(rand.NewPCG(3, 4))
			host, client := newEnd(c.fields), newEnd(c.fields)
			e, owners := Encoding{Blanks: new(Blanks)}, make([]uint16, slots)
			var tail Tail
			changes, shared := 0, true
			for seq := int64(1); seq < 40; seq++ {
				s := host.Begin(seq, seq, 0)
				s.Grow(slots)
				blank := e.Blanks.Reset(seq, slots)
				for slot := range slots {
					stir(dice, s.Put(slot), host.At(seq-1).Row(slot))
					if seq == 1 || dice.IntN(8) == 0 {
						owners[slot] = uint16(player + min(dice.IntN(c.owned), 1))
					}
					if (slot+int(seq)/3)%11 == 0 {
						blank.Add(slot)
					}
				}
				s.Owners = append(s.Owners, owners...)
				e.Spans = e.Spans[:0].Extend(10, Whole).Extend(slots, Against(Marks(dice.Uint64())&(1<<min(seq, 4)-1), false))
				host.FindTail(&tail, s, e.Spans, e.Blanks, player)
				if e.Tail = &tail; tail.Small() {
					e.Tail = nil
				}
				changes, shared = changes+len(tail.changes), shared && tail.Small()
				host.NoteResting(s)
				host.Encode(&e, s)

				got := client.Begin(seq, seq, 0)
				for _, part := range e.Parts {
					b := host.AppendPart(nil, &e, part, &tail)
					if err := client.Decode(got, part.First, part.Count, b); err != nil || len(b) > maxBody {
						t.Fatalf("snapshot %d: %v, in %d bytes", seq, err, len(b))
					}
				}
				for slot := range slots {
					want := slices.Clone(host.shown(s, blank, slot))
					for _, i := range host.private {
						if owners[slot] != player {
							want[i] = 0
						}
					}
					if !slices.Equal(got.Row(slot), want) {
						t.Fatalf("snapshot %d, slot %d: got %v; want %v", seq, slot, got.Row(slot), want)
					}
				}
			}
			if changes == 0 || shared != c.shared {
				t.Errorf("the tails had %d changes; all were small: %v", changes, shared)
			}
		})
	}
}

func FuzzTail(f *testing.F) {
	f.Add([]byte{4, 0, 0, 0, 2, 1, 3})
	f.Fuzz(func(_ *testing.T, b []byte) {
		client := newEnd(withPrivate(fields))
		_ = client.Decode(client.Begin(1, 1, 0), 2, 3, b) // it must not panic
	})
}
