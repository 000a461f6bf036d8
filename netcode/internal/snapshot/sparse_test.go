package snapshot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

func wideCodec() (*History, *Codec) {
	wide := make([]wire.Field, wire.MaxEntityFields)
	for i := range wide {
		wide[i].Blend = [...]wire.Blend{wire.Linear, wire.Hold}[i%2]
	}
	h := NewHistory(len(wide))
	return h, NewCodec(wide, h)
}

// A row that did not fit a datagram could never be sent.
func TestTheLargestWideRowsFitAndComeBack(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 0))
	sent, encoder := wideCodec()
	got, decoder := wideCodec()
	for seq := range int64(300) {
		s := sent.Begin(seq, seq, 0)
		s.Grow(1)
		row := s.Put(0)
		for i := range row {
			row[i] = [...]int32{math.MinInt32, 1<<30 | dice.Int32(), int32(dice.Uint32())}[seq/100]
		}
		row[Generation] = 1
		e := Encoding{Spans: Spans{{1, Against(1<<(seq%4+1)-2, false)}}}
		encoder.Encode(&e, s)
		into := got.Begin(seq, seq, 0)
		if err := decoder.Decode(into, 0, 1, e.Bytes); err != nil || !slices.Equal(into.Row(0), row) {
			t.Fatalf("snapshot %d takes %d bytes, and gives %v, %v", seq, len(e.Bytes), into.Row(0), err)
		}
	}
}

func FuzzDecodeWideRows(f *testing.F) {
	f.Add([]byte{92, 253})
	f.Add([]byte("\x3f\xf0\x10 a list that leaves the row"))
	f.Fuzz(func(_ *testing.T, body []byte) {
		h, c := wideCodec()
		for seq := range int64(3) {
			_ = c.Decode(h.Begin(seq, seq, 0), 0, 4, body) // it must not panic or hang
		}
	})
}
