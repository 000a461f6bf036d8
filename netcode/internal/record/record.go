// Package record reads and writes recordings: what arrived at a client, and when.
// docs/protocol.md describes the format.
package record

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Version is that of the format. Every earlier one stays readable.
const Version = 2

// magic opens a recording. Its line ends show if a transfer has changed them.
const magic = "HINDSIGHT\r\n\x1a\n"

// Errors of NewReader and Next.
var (
	ErrForeign = errors.New("this is not a Hindsight recording")
	ErrNewer   = errors.New("the recording is of a newer format")
	ErrCut     = errors.New("the recording is cut off or damaged")
	// ErrUnfinished is for a file that has only whole entries, but not the last.
	ErrUnfinished = errors.New("the recording is still being written, or its program stopped without closing it")
)

// Kind is what an entry holds.
type Kind byte

// The kinds of entry.
const (
	Game     Kind = iota // the game's name; the first entry
	Message              // a reliable message
	Datagram             // a part of a snapshot
	End                  // nothing; the last entry of a recording that was closed
)

// maxGap bounds the time between entries, so that a damaged file cannot hold years
// of nothing. A client gives up on a silent host sooner.
const maxGap = time.Minute

// Entry is one thing that arrived.
type Entry struct {
	At    time.Duration // since the first entry, in whole µs
	Kind  Kind
	Bytes []byte
}

// AppendHeader appends the start of a recording of the named game.
func AppendHeader(b []byte, game string) []byte {
	b = binary.LittleEndian.AppendUint16(append(b, magic...), Version)
	return AppendEntry(b, 0, Game, []byte(game))
}

// AppendEntry appends an entry that comes gap after the one before.
func AppendEntry(b []byte, gap time.Duration, kind Kind, content []byte) []byte {
	start := len(b)
	b = append(b, byte(kind))
	b = binary.LittleEndian.AppendUint32(b, uint32(min(gap, maxGap).Microseconds()))
	b = binary.LittleEndian.AppendUint32(b, uint32(len(content)))
	b = append(b, content...)
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
}

const entryHead, entryTail = 9, 4

// maxEntry holds the largest event with its type, its time and all their names.
const maxEntry = 2 * wire.MaxEvent

// Place is a boundary between two entries.
type Place struct {
	Offset int64         // in the file
	at     time.Duration // of the entry before
}

// Reader reads a recording, holding one entry at a time.
type Reader struct {
	Game string

	version uint16
	file    io.ReadSeeker
	from    *bufio.Reader
	place   Place // of the next entry
	buffer  []byte
}

// NewReader reads the header, at the start of the file.
func NewReader(file io.ReadSeeker) (*Reader, error) {
	r := &Reader{file: file, from: bufio.NewReader(file)}
	if err := r.MoveTo(Place{}); err != nil {
		return nil, err
	}
	header, err := r.read(0, len(magic)+2)
	if err != nil && !errors.Is(err, ErrCut) {
		return nil, err
	}
	if err != nil || string(header[:len(magic)]) != magic {
		return nil, ErrForeign
	}
	if r.version = binary.LittleEndian.Uint16(header[len(magic):]); r.version > Version {
		return nil, fmt.Errorf("%w: it has version %d, and this release reads up to %d", ErrNewer, r.version, Version)
	}
	r.place.Offset = int64(len(header))
	first, err := r.Next()
	if err != nil || first.Kind != Game {
		return nil, fmt.Errorf("%w before its first entry", ErrCut)
	}
	r.Game = string(first.Bytes)
	return r, nil
}

// Place returns the place of the next entry.
func (r *Reader) Place() Place { return r.place }

// MoveTo makes the reader go on at a place. If that has only an offset, the times of the
// entries are wrong.
func (r *Reader) MoveTo(place Place) error {
	if _, err := r.file.Seek(place.Offset, io.SeekStart); err != nil {
		return fmt.Errorf("cannot wind the recording back: %w", err)
	}
	r.from.Reset(r.file)
	r.place = place
	return nil
}

// At returns the entry at an offset, with a wrong time. The reader goes on after it.
func (r *Reader) At(offset int64) (Entry, error) {
	if err := r.MoveTo(Place{Offset: offset}); err != nil {
		return Entry{}, err
	}
	return r.Next()
}

// Next returns the next entry, whose bytes hold until the next call. At the end it
// returns io.EOF if the recording was closed, and else ErrUnfinished or ErrCut.
func (r *Reader) Next() (Entry, error) {
	if _, err := r.from.Peek(1); errors.Is(err, io.EOF) {
		return Entry{}, ErrUnfinished
	} else if err != nil {
		return Entry{}, err
	}
	head, err := r.read(0, entryHead)
	if err != nil {
		return Entry{}, err
	}
	kind := Kind(head[0])
	gap := time.Duration(binary.LittleEndian.Uint32(head[1:])) * time.Microsecond
	length := binary.LittleEndian.Uint32(head[5:])
	if length > maxEntry || gap > maxGap {
		return Entry{}, ErrCut
	}
	whole, err := r.read(entryHead, int(length)+entryTail)
	if err != nil {
		return Entry{}, err
	}
	summed := whole[:len(whole)-entryTail]
	switch {
	case crc32.ChecksumIEEE(summed) != binary.LittleEndian.Uint32(whole[len(summed):]):
		return Entry{}, ErrCut
	case kind == End:
		return Entry{}, io.EOF
	}
	r.place = Place{r.place.Offset + int64(len(whole)), r.place.at + gap}
	entry := Entry{r.place.at, kind, summed[entryHead:]}
	if r.version == 1 {
		entry = fromVersion1(entry)
	}
	return entry, nil
}

// read returns the first kept bytes of the buffer, followed by n new ones.
func (r *Reader) read(kept, n int) ([]byte, error) {
	r.buffer = append(r.buffer[:kept], make([]byte, n)...)
	_, err := io.ReadFull(r.from, r.buffer[kept:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrCut
	}
	return r.buffer, err
}
