package checkpoint

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// Version is that of the format. Every earlier one stays readable.
const Version = 1

// magic opens a checkpoint. Its line ends show if a transfer has changed them.
const magic = "HINDSAVE\r\n\x1a\n"

const (
	// MaxBytes bounds a checkpoint's JSON. It holds full tables, and a full grid of noise.
	MaxBytes = 512 << 20
	// MaxBequest bounds that of one which is sent to an heir, packed or not.
	MaxBequest = 32 << 20
)

// The errors of Decode.
var (
	ErrForeign = errors.New("this is not a saved game")
	ErrNewer   = errors.New("the saved game is of a newer format")
	ErrCut     = errors.New("the saved game is cut off")
	ErrDamaged = errors.New("the saved game is damaged")
)

// body is the JSON within the gzip stream. A delta has only the rows and chunks that differ from its
// base, and its values XORed with those of the same place there, so that what rests packs to nothing.
type body struct {
	*Checkpoint
	Delta      bool           `json:"delta,omitempty"`
	Values     []byte         `json:"values"` // little-endian float64s
	Rows       []namedRow     `json:"rows,omitempty"`
	ChunkCount int            `json:"chunkCount,omitempty"`
	Chunks     map[int][]byte `json:"chunks,omitempty"`
}

// namedRow has no value if the base's row is gone.
type namedRow struct {
	RowName
	Row
}

func (c *Checkpoint) bits(i int) uint64 {
	if i < len(c.Values) {
		return math.Float64bits(c.Values[i])
	}
	return 0
}

func (c *Checkpoint) chunk(i int) *tiles.Chunk {
	if i < len(c.Chunks) {
		return c.Chunks[i]
	}
	return nil
}

// Encode returns a checkpoint's bytes: all of it, or if base is not nil, how it differs from that.
// It fails if their JSON would exceed limit.
func Encode(c, base *Checkpoint, limit int) ([]byte, error) {
	b := body{Checkpoint: c, Delta: base != nil, ChunkCount: len(c.Chunks), Chunks: map[int][]byte{}}
	if base == nil {
		base = &Checkpoint{}
	}
	for i := range c.Values {
		b.Values = binary.LittleEndian.AppendUint64(b.Values, c.bits(i)^base.bits(i))
	}
	for name, row := range c.Rows {
		old, had := base.Rows[name]
		if !had || !bytes.Equal(old.Value, row.Value) || old.Everyone != row.Everyone || old.Entity != row.Entity || !slices.Equal(old.Players, row.Players) {
			b.Rows = append(b.Rows, namedRow{name, row})
		}
	}
	for name := range base.Rows {
		if _, has := c.Rows[name]; !has {
			b.Rows = append(b.Rows, namedRow{RowName: name})
		}
	}
	slices.SortFunc(b.Rows, func(x, y namedRow) int { return cmp.Or(cmp.Compare(x.Table, y.Table), cmp.Compare(x.Key, y.Key)) })
	for i, chunk := range c.Chunks {
		if chunk != base.chunk(i) { // one that has changed has been copied
			b.Chunks[i] = tiles.Encode(chunk)
		}
	}

	text, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, fmt.Errorf("the room takes %d MB, and the limit is %d", len(text)>>20, limit>>20)
	}
	out := bytes.NewBuffer(binary.LittleEndian.AppendUint16([]byte(magic), Version))
	packer := gzip.NewWriter(out)
	_, err = packer.Write(text)
	err = errors.Join(err, packer.Close())
	return out.Bytes(), err
}

// Decode undoes Encode. base is the checkpoint that a delta builds on, or nil.
func Decode(file []byte, base *Checkpoint, limit int) (*Checkpoint, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	switch {
	case !ok && !bytes.HasPrefix([]byte(magic), file):
		return nil, ErrForeign
	case len(file) < len(magic)+2:
		return nil, ErrCut
	case binary.LittleEndian.Uint16(rest) > Version:
		return nil, fmt.Errorf("%w: it has version %d, and this release reads up to %d", ErrNewer, binary.LittleEndian.Uint16(rest), Version)
	}
	var text []byte
	unpacker, err := gzip.NewReader(bytes.NewReader(rest[2:]))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(unpacker, int64(limit)+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return nil, ErrCut
	case len(text) > limit:
		return nil, fmt.Errorf("the saved game is over the limit of %d MB", limit>>20)
	}
	b := body{Checkpoint: &Checkpoint{}}
	if err == nil {
		err = checkLengths(text)
	}
	if err == nil {
		err = json.Unmarshal(text, &b)
	}
	if err == nil {
		err = b.complete(base)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return b.Checkpoint, nil
}

// unread stands for a value of any kind, and takes no memory.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

// checkLengths counts a body's lists before they are decoded, since 3 bytes of JSON can become a large struct.
func checkLengths(text []byte) error {
	var n struct {
		Seats, Generations, Slots, Fields, Published, Rows []unread
		Bequest                                            struct{ Voters []unread }
	}
	if err := json.Unmarshal(text, &n); err != nil {
		return err
	}
	if max(len(n.Seats), len(n.Generations), len(n.Slots), len(n.Fields), len(n.Published), len(n.Bequest.Voters)) > wire.MaxEntities ||
		len(n.Rows) > 2*wire.MaxRows { // a delta may replace them all
		return errors.New("it has more entities, seats or rows than a room can")
	}
	return nil
}

// complete fills in the parts of the checkpoint that travel in another form.
func (b *body) complete(base *Checkpoint) (err error) {
	c := b.Checkpoint
	switch {
	case b.Delta && base == nil:
		return errors.New("it holds only the changes since another")
	case b.ChunkCount < 0 || b.ChunkCount > tiles.MaxChunks:
		return errors.New("its grid is too large")
	case !b.Delta:
		base = &Checkpoint{}
	}
	c.Values = make([]float64, len(b.Values)/8)
	for i := range c.Values {
		c.Values[i] = math.Float64frombits(binary.LittleEndian.Uint64(b.Values[8*i:]) ^ base.bits(i))
	}
	c.Rows = map[RowName]Row{}
	maps.Copy(c.Rows, base.Rows)
	for _, row := range b.Rows {
		if c.Rows[row.RowName] = row.Row; len(row.Value) == 0 {
			delete(c.Rows, row.RowName)
		}
	}
	size := 0
	for name, row := range c.Rows {
		size += len(name.Table) + len(name.Key) + len(row.Value) + 8*len(row.Players)
	}
	if size > MaxBytes/4 {
		return errors.New("its tables are too large")
	}
	c.Chunks = make([]*tiles.Chunk, b.ChunkCount)
	for i := range c.Chunks {
		if c.Chunks[i] = base.chunk(i); b.Chunks[i] != nil {
			if c.Chunks[i], err = tiles.Decode(b.Chunks[i]); err != nil {
				return err
			}
		}
	}
	return c.check()
}
