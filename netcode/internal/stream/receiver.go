package stream

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"example.com/hindsight/netcode/internal/wire"
)

// Item is a line of the stream, as the client reads it.
type Item struct {
	Kind Kind
	// Payload has the value as JSON with its names. It has no Type if the line has none.
	wire.Payload
	// Number is the request that is answered, or the count of a Missed or Ran line.
	Number int64
	// Chunk is that of a Chunk line.
	Chunk *wire.Chunk
	// Piece is the bytes of a Piece line, whose Number is 1 for the last.
	Piece []byte
	// Size is the bytes that the line took on the wire.
	Size int
}

// Receiver reads the chunks of one connection.
type Receiver struct {
	catalog Catalog
	ticks   wire.Ticks
	tick    int64
	epoch   uint8

	partial []byte // the start of a line
	lacking int    // the bytes of it that are still to come
}

// NewReceiver returns the receiver for the connection that has brought that welcome.
func NewReceiver(w *wire.Welcome) *Receiver {
	return &Receiver{catalog: w.Events, ticks: w.TickRate, tick: w.Tick}
}

var errChunk = fmt.Errorf("%w: the chunks of the stream do not fit together", wire.ErrMalformed)

// Read calls take for each item that a chunk completes, and stops at the first error.
func (r *Receiver) Read(chunk []byte, take func(Item) error) error {
	header, lines, _ := bytes.Cut(chunk, []byte("\n"))
	lacking, err := strconv.ParseUint("0"+string(bytes.TrimPrefix(header, []byte("+"))), 10, 24)
	if err != nil {
		return errChunk
	}
	for more := true; more; {
		var text []byte
		text, lines, more = bytes.Cut(lines, []byte("\n"))
		left := 0
		if !more {
			left = int(lacking)
		}
		if len(text) == 0 || len(r.partial)+len(text)+left > wire.MaxEvent || r.lacking > 0 && r.lacking != len(text)+left {
			return errChunk
		}
		if r.lacking > 0 || left > 0 {
			r.partial, r.lacking = append(r.partial, text...), left
			if left > 0 {
				return nil
			}
			text, r.partial = r.partial, nil
		}
		if err := r.readLine(text, take); err != nil {
			return err
		}
	}
	return nil
}

func (r *Receiver) readLine(text []byte, take func(Item) error) error {
	l, err := parseLine(text)
	if err != nil {
		return err
	}
	first := l.numbers[0]
	item := Item{Kind: l.kind, Payload: wire.Payload{Epoch: r.epoch, Tick: r.tick}, Size: len(text)}
	switch l.kind {
	case tickLine:
		if r.tick += first; !r.ticks.Reaches(r.tick) {
			return fmt.Errorf("%w: an event has an impossible time", wire.ErrMalformed)
		}
		return nil
	case epochLine:
		r.epoch = uint8(first)
		return nil
	case Missed, Ran:
		if item.Number = first; first < 0 {
			return errLine
		}
		return take(item)
	case Event, Perishable:
		item.Subject, item.Input = int32(l.numbers[1]), l.numbers[2]
	case Answer, Refused, Unsupported:
		item.Number = l.numbers[1]
	case Synced:
		return take(item)
	case Piece:
		if item.Number = first; json.Unmarshal(l.value, &item.Piece) != nil {
			return errValue
		}
		return take(item)
	case Chunk:
		item.Chunk = &wire.Chunk{Index: int(first), Patch: l.numbers[1] == 1, Epoch: r.epoch, Tick: r.tick}
		if len(l.value) > 0 && json.Unmarshal(l.value, &item.Chunk.Cells) != nil {
			return errValue
		}
		return take(item)
	case Row:
		var parts []json.RawMessage
		if json.Unmarshal(l.value, &parts) != nil || len(parts) == 0 || json.Unmarshal(parts[0], &item.Key) != nil ||
			first < 1 || first > int64(len(r.catalog)) {
			return errValue
		}
		if item.Type = r.catalog[first-1].Name; len(parts) == 1 {
			return take(item)
		}
		l.value = parts[1]
	case Published, Scene:
	default:
		return nil // a later host's
	}
	if item.Type, item.Value, err = r.unpack(first, bytes.TrimSpace(l.value)); err != nil {
		return err
	}
	return take(item)
}

// unpack returns the name of the type with that number, and a copy of value with its names.
func (r *Receiver) unpack(number int64, value []byte) (name string, _ []byte, err error) {
	switch {
	case number == 0 && len(value) == 0:
		return "", nil, nil
	case number < 0 || number > int64(len(r.catalog)) || !json.Valid(value):
		return "", nil, errValue
	case number == 0:
		return "", bytes.Clone(value), nil
	}
	shape := &r.catalog[number-1]
	if value, err = unpack(make([]byte, 0, 2*len(value)+16), value, shape, 0); len(value) > wire.MaxEvent {
		err = errValue
	}
	return shape.Name, value, err
}

// Loading is the share of a scene's set-up that has arrived, or 0 if none is under way.
func (r *Receiver) Loading() float64 {
	if len(r.partial) == 0 || Kind(r.partial[0]) != Scene {
		return 0
	}
	return float64(len(r.partial)) / float64(len(r.partial)+r.lacking)
}
