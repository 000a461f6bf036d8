package snapshot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

var fields = []wire.Field{{Blend: wire.Linear}, {Blend: wire.Linear}, {Blend: wire.Angle}, {Blend: wire.Hold}, {Blend: wire.Hold}}

// end is a history with its codec.
type end struct {
	*History
	*Codec
}

func newEnd(fields []wire.Field) end {
	h := NewHistory(len(fields))
	return end{h, NewCodec(fields, h)}
}

// stir fills a row from the one before, with changes of every size.
func stir(dice *rand.Rand, row, before []int32) {
	copy(row, before)
	for i := Fields; i < len(row); i++ {
		switch dice.IntN(12) {
		case 0:
			row[i] = []int32{math.MinInt32, math.MaxInt32, 0}[dice.IntN(3)]
		case 1:
			row[i] += int32(dice.Uint32()) >> dice.IntN(32)
		case 2, 3, 4, 5:
			row[i] += int32(i)
		}
	}
	row[Fields+2] &= wire.AngleSteps - 1
	if before == nil || dice.IntN(15) == 0 {
		row[Generation] = dice.Int32N(4)
	}
	if row[Generation] == 0 {
		clear(row)
	}
}

func TestDecodingIsExactUnderLossDuplicationAndReordering(t *testing.T) {
	type packet struct {
		seq, tick    int64
		first, count int
		body         []byte
		want         [][]int32
	}
	for seed := range uint64(12) {
		dice := rand.New(rand.NewPCG(seed, 1))
		host, client := newEnd(fields), newEnd(fields)
		confirmed := make([]Marks, dice.IntN(700))
		loss, tick, decoded := dice.Float64()*0.6, int64(0), 0
		var flying []packet
		var e Encoding
		for seq := int64(1); seq < 100; seq++ {
			tick += 1 + dice.Int64N(3)
			s := host.Begin(seq, tick, 0)
			s.Grow(len(confirmed))
			var plans []Plan
			for slot := range confirmed {
				stir(dice, s.Put(slot), host.At(seq-1).Row(slot))
				confirmed[slot] = confirmed[slot].Advance(seq-1, seq, true)
				plan := Against(confirmed[slot], seed%2 == 0)
				if s.Row(slot)[Generation] == 0 {
					plan = Absent
				} else if dice.IntN(10) == 0 {
					plan = Skip
				}
				plans = append(plans, plan)
			}
			e.Spans = e.Spans.Set(plans)
			host.Encode(&e, s)

			for _, part := range e.Parts {
				p := packet{seq, tick, part.First, part.Count, slices.Clone(e.Bytes[part.Start:part.End]), nil}
				if len(p.body) > maxBody {
					t.Fatalf("a body of %d bytes", len(p.body))
				}
				for slot := part.First; slot < part.First+part.Count; slot++ {
					if p.want = append(p.want, slices.Clone(s.Row(slot))); plans[slot] == Skip {
						p.want[slot-part.First] = nil
					}
				}
				for range 2 {
					if dice.Float64() > math.Sqrt(loss) {
						flying = append(flying, p)
					}
				}
			}
			dice.Shuffle(len(flying), func(i, j int) { flying[i], flying[j] = flying[j], flying[i] })
			flying = slices.DeleteFunc(flying, func(p packet) bool {
				if seq-p.seq < 6 && dice.IntN(2) == 0 {
					return false
				}
				into := client.At(p.seq)
				if into == nil {
					into = client.Begin(p.seq, p.tick, 0)
				}
				if err := client.Decode(into, p.first, p.count, p.body); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				for i, want := range p.want {
					if got := into.Row(p.first + i); !slices.Equal(got, want) {
						t.Fatalf("seed %d, snapshot %d, slot %d: got %v; want %v", seed, p.seq, p.first+i, got, want)
					}
					if want != nil && want[Generation] != 0 {
						confirmed[p.first+i] |= Mark(p.seq, seq)
					}
				}
				decoded++
				return true
			})
		}
		if decoded == 0 {
			t.Errorf("seed %d decoded nothing", seed)
		}
	}
}

func TestAgainstPicksRecentBaselinesThatLieApart(t *testing.T) {
	for confirmed, want := range map[Marks][2]int64{
		0b0: {0, int64(Whole)}, 0b1: {0, int64(Whole)}, 0b111 << 60: {60, 61}, 0b111 << 55: {55, 57},
		0b1000: {3, 0}, 0b11000: {3, 4}, 0b11111000: {3, 3 + spread}, 1<<40 | 0b110: {1, 40},
	} {
		if near, far := Against(confirmed, false).references(); [2]int64{near, far} != want {
			t.Errorf("%b gave %d and %d; want %v", confirmed, near, far, want)
		}
	}
}

func TestCrowdSharesPlansThoughConfirmationsDifferByOne(t *testing.T) {
	const early, late = 0xfff8, 0xfff0
	if Against(early, true) != Against(late, true) || Against(early, false) == Against(late, false) {
		t.Errorf("crowded: %b and %b", Against(early, true), Against(late, true))
	}
}

// drifting returns a host whose history holds n entities on straight lines, and the
// last snapshot's encoding over a round trip of four snapshots.
func drifting(n int) (end, *Snapshot, *Encoding) {
	host, e := newEnd(fields), &Encoding{}
	var s *Snapshot
	for seq := range int64(10) {
		s = host.Begin(seq, 2*seq, 0)
		s.Grow(n)
		for slot := range n {
			copy(s.Put(slot), []int32{1, int32(float64(seq) * (32 + float64(slot%97)*0.66)), int32(slot), 0, 8, 0})
		}
	}
	e.Spans = Spans{{n, Against(0x3f0, false)}}
	host.Encode(e, s)
	return host, s, e
}

func FuzzDecode(f *testing.F) {
	host, s, e := drifting(50)
	f.Add(uint16(0), uint16(50), e.Bytes)
	f.Add(uint16(40), uint16(900), []byte{0xff, 0, 0x55})
	f.Fuzz(func(_ *testing.T, first, count uint16, body []byte) {
		_ = host.Decode(host.Begin(s.Seq, s.Tick, 0), int(first%100), int(count%1000), body)
	})
}

func BenchmarkEncode300(b *testing.B) {
	host, s, e := drifting(300)
	b.ReportAllocs()
	for b.Loop() {
		host.Encode(e, s)
	}
	b.ReportMetric(float64(len(e.Bytes)), "bytes")
}

func BenchmarkDecode300(b *testing.B) {
	host, s, e := drifting(300)
	b.ReportAllocs()
	for b.Loop() {
		if err := host.Decode(s, 0, 300, e.Bytes); err != nil {
			b.Fatal(err)
		}
	}
}
