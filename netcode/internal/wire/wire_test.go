package wire

import (
	"bytes"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// examples calls check with values drawn from fixed seeds.
func examples[V any](draw func(*rapid.T) V, check func(V)) {
	for seed := range 300 {
		check(rapid.Custom(draw).Example(seed))
	}
}

func TestTickAtUndoesTickTime(t *testing.T) {
	examples(func(r *rapid.T) int64 { return rapid.Int64Range(1, maxTick).Draw(r, "tick") }, func(tick int64) {
		if at := TickTime(tick); TickAt(at) != tick || TickAt(at-1) != tick-1 {
			t.Errorf("tick %d is at %v, which gives %d", tick, at, TickAt(at))
		}
	})
}

func TestWidenCrossesEveryWrap(t *testing.T) {
	for _, near := range []int64{0, 1<<16 - 1, 1 << 16, 1<<32 - 2} {
		for _, by := range []int64{-32768, -1, 0, 1, 32767} {
			if got := Widen(uint16(near+by), near); got != near+by {
				t.Errorf("%d near %d gave %d", near+by, near, got)
			}
		}
	}
}

func TestReportKeepsTheInputsThatFit(t *testing.T) {
	const width = InputFields + MaxFields
	cut := 0
	examples(func(r *rapid.T) InputPacket {
		n := width * rapid.IntRange(0, MaxInputs).Draw(r, "inputs")
		return InputPacket{
			Ack: rapid.Uint16().Draw(r, "ack"), AckBits: rapid.Uint32().Draw(r, "bits"), Held: 3 * time.Millisecond,
			First: rapid.Uint16().Draw(r, "first"), Inputs: rapid.SliceOfN(rapid.Int32(), n, n).Draw(r, "rows"),
		}
	}, func(sent InputPacket) {
		got := InputPacket{Inputs: []int32{}}
		err := got.Parse(sent.Append(nil, width), width)
		if len(got.Inputs) < len(sent.Inputs) && len(got.Inputs) >= 6*width {
			sent.Inputs = sent.Inputs[:len(got.Inputs)]
			cut++
		}
		if err != nil || !reflect.DeepEqual(got, sent) {
			t.Errorf("got %v, %v; want %v", got, err, sent)
		}
	})
	if cut == 0 {
		t.Error("no report was too long")
	}
}

func FuzzDatagrams(f *testing.F) {
	f.Add((&Part{Packet: 1, Parts: 2, Index: 1, Thinned: true, Spare: -1, Late: 8 * time.Millisecond, Count: 9}).Append(nil))
	f.Add((&InputPacket{Ack: 7, AckBits: 5, Inputs: []int32{1, 0, -1, 18, 0, 1}}).Append(nil, 3))
	f.Fuzz(func(t *testing.T, b []byte) {
		if part, body, err := ParsePart(b); err == nil && !bytes.Equal(append(part.Append(nil), body...), b) {
			t.Errorf("%+v does not give its bytes back", part)
		}
		var first, second InputPacket
		if first.Parse(b, 3) == nil && (second.Parse(first.Append(nil, 3), 3) != nil || !slices.Equal(first.Inputs, second.Inputs)) {
			t.Errorf("%+v came back as %+v", first, second)
		}
	})
}
