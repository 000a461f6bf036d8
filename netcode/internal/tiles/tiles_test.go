package tiles

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAChunkComesBackAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c Chunk
		for range rapid.IntRange(0, 40).Draw(t, "strokes") {
			value, step := rapid.Uint16().Draw(t, "value"), rapid.SampledFrom([]int{1, 3, chunkSide}).Draw(t, "step")
			for i, n := rapid.IntRange(0, chunkCells).Draw(t, "from"), rapid.IntRange(1, 200).Draw(t, "cells"); i < chunkCells && n > 0; i, n = i+step, n-1 {
				c[i] = value
			}
		}
		if got, err := Decode(Encode(&c)); err != nil || *got != c {
			t.Fatal(err)
		}
	})
}

func TestASharedChunkNeverChanges(t *testing.T) {
	g, _ := New(40, 40, 1)
	g.Set(1, 0, 7)
	shared := Host{g}.Share()
	if g.Set(1, 0, 8); shared[0][1] != 7 || g.At(1, 0) != 8 {
		t.Errorf("the copy has %d, and the grid %d", shared[0][1], g.At(1, 0))
	}
}

func TestChunksGoNearestFirstAndAreForgottenLate(t *testing.T) {
	g, _ := New(10*chunkSide, chunkSide, 2)
	var r Reach
	const side = 2 * chunkSide
	r.Aim(g, 4.5*side, 0, 2*side, 1)
	var got []int
	for chunk, _ := r.Next(); chunk != Synced; chunk, _ = r.Next() {
		got = append(got, max(chunk-4, 4-chunk))
	}
	if len(got) != 5 || got[0] != 0 || got[2] != 1 || got[4] != 2 {
		t.Errorf("the chunks came at distances of %v", got)
	}
	if near, far := r.Aim(g, 5.5*side, 0, 2*side, 1), r.Aim(g, 6.5*side, 0, 2*side, 1); len(near) != 0 || len(far) != 1 || r.Has(2) {
		t.Errorf("one step drops %v, and the next %v", near, far)
	}
}

func FuzzCells(f *testing.F) {
	f.Add(Encode(&Chunk{5: 300, 70: 1}))
	f.Add([]byte{3, 9})
	f.Fuzz(func(t *testing.T, b []byte) {
		_, _ = patched(&zeros, b)
		if c, err := Decode(b); err == nil {
			if again, err := Decode(Encode(c)); err != nil || *again != *c {
				t.Error("a chunk changes on its second way")
			}
		}
	})
}
