package tiles

import (
	"encoding/binary"
	"fmt"
	"math"

	"example.com/hindsight/netcode/internal/wire"
)

// A whole chunk is a list of runs, each a uvarint of its length times 2, plus 1 if it repeats the
// cells above it. Otherwise a uvarint follows, with the value of all its cells. A patch is pairs of
// uvarints: a cell, and its value.

var errCells = fmt.Errorf("%w: the cells of a chunk cannot be read", wire.ErrMalformed)

var zeros Chunk

// Encode returns a whole chunk, which is nil for one of zeros.
func Encode(c *Chunk) []byte {
	if c == nil {
		c = &zeros
	}
	var b []byte
	for i := 0; i < chunkCells; {
		same, above := 1, 0
		for i+same < chunkCells && c[i+same] == c[i] {
			same++
		}
		for i >= chunkSide && i+above < chunkCells && c[i+above] == c[i+above-chunkSide] {
			above++
		}
		if above >= same {
			b = binary.AppendUvarint(b, uint64(2*above+1))
		} else {
			b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(2*same)), uint64(c[i]))
		}
		i += max(same, above)
	}
	return b
}

// numbers reads uvarints. After a bad one, or one above 65,535, it gives only -1.
type numbers []byte

func (b *numbers) next() int {
	value, n := binary.Uvarint(*b)
	if n <= 0 || value > math.MaxUint16 {
		return -1
	}
	*b = (*b)[n:]
	return int(value)
}

// Decode undoes Encode.
func Decode(b numbers) (*Chunk, error) {
	c := new(Chunk)
	for i := 0; i < chunkCells; {
		head, value := b.next(), 0
		above, end := head%2 == 1, i+head/2
		if !above {
			value = b.next()
		}
		if end <= i || end > chunkCells || value < 0 || above && i < chunkSide {
			return nil, errCells
		}
		for ; i < end; i++ {
			if c[i] = uint16(value); above {
				c[i] = c[i-chunkSide]
			}
		}
	}
	if len(b) > 0 {
		return nil, errCells
	}
	return c, nil
}

func encodePatch(c *Chunk, cells []uint16) (b []byte) {
	for _, cell := range cells {
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(cell)), uint64(c[cell]))
	}
	return b
}

// patched returns a copy of a chunk with a patch applied.
func patched(c *Chunk, b numbers) (*Chunk, error) {
	copied := *c
	for len(b) > 0 {
		cell, value := b.next(), b.next()
		if cell < 0 || cell >= chunkCells || value < 0 {
			return nil, errCells
		}
		copied[cell] = uint16(value)
	}
	return &copied, nil
}
