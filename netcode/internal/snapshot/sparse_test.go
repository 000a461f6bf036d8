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

// A row that did not fit a datagram would not be sent.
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

// costliestRow fills a wide row with values that steer the coder's interval to straddle a byte
// boundary until it is too narrow to split. Each time, one bit then costs a dozen.
func costliestRow(row []int32) {
	_, c := wideCodec()
	c.forget()
	w := &c.coder
	w.startWriting(nil)
	c.plan(Whole)
	row[Generation] = 1
	w.number(&numbers{}, 1) // the distance to the column
	w.number(&numbers{}, row[Generation])
	for i := Fields; i < len(row); i++ {
		w.number(&numbers{}, 1)
		for n := range 33 { // a length of 31 bits, and a plus sign
			w.bit(&odds{}, n < 31)
		}
		row[i] = 1
		for range 30 {
			at := split(w.low, w.high, evenChance)
			if row[i] <<= 1; w.bit(&odds{}, at == w.low || !settled(w.low, at)) {
				row[i]++
			}
		}
	}
}

func TestARowTooLargeForADatagramIsLeftOutAlone(t *testing.T) {
	sent, encoder := wideCodec()
	s := sent.Begin(0, 0, 0)
	s.Grow(3)
	for slot := range 3 {
		clear(s.Put(slot))
		s.Row(slot)[Generation] = int32(slot + 1)
	}
	costliestRow(s.Row(1))
	e := Encoding{Spans: Spans{{3, Whole}}}
	encoder.Encode(&e, s)
	if want := (Spans{{1, Whole}, {2, Skip}, {3, Whole}}); !e.Incomplete || !slices.Equal(e.Spans, want) {
		t.Fatalf("Incomplete is %v and the spans are %v, want true and %v", e.Incomplete, e.Spans, want)
	}

	got, decoder := wideCodec()
	into := got.Begin(0, 0, 0)
	for _, part := range e.Parts {
		if err := decoder.Decode(into, part.First, part.Count, e.Bytes[part.Start:part.End]); err != nil {
			t.Fatal(err)
		}
	}
	for slot, want := range [][]int32{s.Row(0), nil, s.Row(2)} {
		if !slices.Equal(into.Row(slot), want) {
			t.Errorf("slot %d has %v, want %v", slot, into.Row(slot), want)
		}
	}

	s.Row(1)[Fields] = 0
	e.Spans = Spans{{3, Whole}}
	if encoder.Encode(&e, s); e.Incomplete {
		t.Error("the row is still left out after it has changed")
	}
}
