package checkpoint

import (
	"bytes"
	"compress/gzip"
	"io"
	"reflect"
	"strings"
	"testing"

	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

func sample(x float64, chunk *tiles.Chunk, keys ...string) *Checkpoint {
	c := &Checkpoint{
		Generations: []int32{1, 257}, Slots: []int{1}, Fields: []wire.Field{{Name: "X", Blend: wire.Linear, Scale: 1}}, Values: []float64{x},
		Rows: map[RowName]Row{}, Chunks: []*tiles.Chunk{nil, chunk}, Joined: 1, Seats: []Seat{{ID: 1, Serial: 1, Name: "Ann"}},
	}
	for _, key := range keys {
		c.Rows[RowName{"Bag", key}] = Row{Value: []byte(`{}`), Everyone: true}
	}
	return c
}

func TestADeltaLeadsToTheSameAsTheWhole(t *testing.T) {
	base, next := sample(1, &tiles.Chunk{1}, "a", "b"), sample(2.5, &tiles.Chunk{2}, "b", "c")
	delta, err := Encode(next, base, MaxBequest)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(delta, base, MaxBequest); err != nil || !reflect.DeepEqual(got, next) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Decode(delta, nil, MaxBequest); err == nil {
		t.Error("it loads without its base")
	}
	if _, err := Decode(delta, base, 100); err == nil {
		t.Error("it loads past the limit")
	}
}

// FuzzDecode changes the JSON, which gzip's checksum would otherwise shield.
func FuzzDecode(f *testing.F) {
	header := len(magic) + 2
	base := sample(1, &tiles.Chunk{1}, "a")
	whole, _ := Encode(base, nil, MaxBequest)
	unpacker, _ := gzip.NewReader(bytes.NewReader(whole[header:]))
	text, _ := io.ReadAll(unpacker)
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = Decode(text, nil, MaxBequest)
		file := bytes.NewBuffer(bytes.Clone(whole[:header]))
		packer := gzip.NewWriter(file)
		_, _ = packer.Write(text)
		_ = packer.Close()
		if c, err := Decode(file.Bytes(), base, MaxBequest); err == nil {
			if _, err := Encode(c, nil, MaxBytes); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestAHugeListIsRefusedBeforeItIsDecoded(t *testing.T) {
	if checkLengths([]byte(`{"seats":[{}`+strings.Repeat(",{}", 100_000)+`]}`)) == nil {
		t.Error("100,001 seats have passed")
	}
}
