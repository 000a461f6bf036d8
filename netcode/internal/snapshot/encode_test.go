package snapshot

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

// stirSome is stir for a world in which most rows rest or move in a line.
func stirSome(dice *rand.Rand, row, before []int32, slot int) {
	switch {
	case before == nil || dice.IntN(60) == 0:
		clear(row)
		stir(dice, row, before)
	case slot%40 < 20:
		copy(row, before)
	default:
		copy(row, before)
		row[Fields] += int32(slot) + dice.Int32N(3)
		row[Fields+2] = (row[Fields+2] + 900) & (wire.AngleSteps - 1)
	}
}

// The host's history has everything. The plain one has what a single client may know, and is
// coded slot by slot, with none of Encode's short cuts.
func TestShortCutsWriteTheBytesOfThePlainCode(t *testing.T) {
	private := slices.Clone(fields)
	private[1].Owner = true
	for name, fields := range map[string][]wire.Field{"narrow": fields, "private": private, "wide": slices.Repeat(fields, 8)} {
		t.Run(name, func(t *testing.T) {
			const slots = 900
			dice := rand.New(rand.NewPCG(1, 2))
			host, plain := newEnd(fields), newEnd(fields)
			e := Encoding{Blanks: new(Blanks)}
			parts := 0
			for seq := int64(1); seq < 45; seq++ {
				s, known := host.Begin(seq, 2*seq, 0), plain.Begin(seq, 2*seq, 0)
				s.Grow(slots)
				known.Grow(slots)
				blank := e.Blanks.Reset(seq, slots)
				var plans []Plan
				var plan Plan
				for slot := range slots {
					stirSome(dice, s.Put(slot), host.At(seq-1).Row(slot), slot)
					copy(known.Put(slot), s.Row(slot))
					if name == "private" { // no byte of a body depends on it
						known.Row(slot)[Fields+1] = 0
					}
					if (slot+int(seq)/4)%29 < 17 && seq%40 < 30 {
						blank.Add(slot)
						clear(known.Row(slot))
					}
					if slot == 0 || dice.IntN(100) == 0 {
						acked := Marks(dice.Uint64()) & (1<<min(seq, 2+dice.Int64N(9)) - 1)
						plan = [...]Plan{Skip, Absent, Against(acked, false)}[min(dice.IntN(9), 2)]
					}
					plans = append(plans, plan)
				}
				e.Spans = e.Spans.Set(plans)
				host.NoteResting(s)
				host.Encode(&e, s)

				next := 0
				for _, part := range e.Parts {
					plain.forget()
					plain.coder.startWriting(nil)
					for ; next < part.First+part.Count; next++ {
						plan := plans[next]
						if near, _ := plan.ages(seq); plan.Present() && blank.Has(next) && (near == 0 || !e.Blanks.At(seq-near).Has(next)) {
							plan = Absent
						}
						if err := plain.slot(known, next, plan); err != nil {
							t.Fatal(err)
						}
					}
					if got := e.Bytes[part.Start:part.End]; !bytes.Equal(got, plain.coder.finish()) || len(got) > maxBody {
						t.Fatalf("snapshot %d: the part from slot %d differs, or its %d bytes are too many", seq, part.First, len(got))
					}
				}
				if parts = max(parts, len(e.Parts)); next != slots {
					t.Fatalf("snapshot %d covers %d slots", seq, next)
				}
			}
			if parts < 2 {
				t.Error("no snapshot needed a second part")
			}
		})
	}
}

func TestRunEndFindsTheNextChange(t *testing.T) {
	set := Set{1<<63 | 1<<5, 1<<64 - 1, 0b11}
	for slot := range 260 {
		for _, limit := range []int{slot, slot + 1, slot + 70, 300} {
			in, want := set.Has(slot), slot
			for want < limit && set.Has(want) == in {
				want++
			}
			if got := set.RunEnd(slot, limit, in); got != want {
				t.Fatalf("from %d up to %d: got %d; want %d", slot, limit, got, want)
			}
		}
	}
}
