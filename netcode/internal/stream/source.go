package stream

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"example.com/hindsight/netcode/internal/wire"
)

// Message is a line of the stream. It is encoded once and never changes, so any number of
// Senders may hold it.
type Message struct {
	line   []byte
	tick   int64
	epoch  uint8
	serial int64  // orders the messages of a Source
	key    string // of a value of state
	until  int64  // the last tick in which a perishable event is worth sending
}

func (m *Message) kind() Kind { return Kind(m.line[0]) }

// The keys of state. That of a published value is the name of its type.
const sceneKey, syncedKey = "", " synced"

// PieceKey is the key of a checkpoint's pieces. Each must have left before the next is sent.
const PieceKey = " piece"

// ChunkKey is the key of a chunk of the grid.
func ChunkKey(index int) string { return " " + strconv.Itoa(index) }

// Source makes the messages of one room, and holds its state: the latest value of each key.
type Source struct {
	// Tick is the time of the messages that are made now.
	Tick int64

	catalog Catalog
	epoch   uint8
	serial  int64
	state   map[string]*Message
}

// NewSource returns a source whose first scene, in epoch 0, has no set-up.
func NewSource(catalog Catalog, tick int64) *Source {
	s := &Source{Tick: tick, catalog: catalog}
	s.Reset(0, wire.Payload{})
	return s
}

// Reset forgets all state, and returns the message that begins an epoch.
func (s *Source) Reset(epoch uint8, setup wire.Payload) *Message {
	s.epoch = epoch
	scene := s.encode(line{kind: Scene}, setup)
	s.state = map[string]*Message{sceneKey: scene}
	return scene
}

// Publish makes value the current one for key, which is not empty, and returns its message.
func (s *Source) Publish(key string, value wire.Payload) *Message {
	m := s.encode(line{kind: Published}, value)
	m.key, s.state[key] = key, m
	return m
}

// Row returns the message of a table's row, or if that has no value, of its end. Who is sent it is
// the caller's business.
func (s *Source) Row(row wire.Payload) *Message {
	number := s.catalog.number(row.Type)
	key, _ := json.Marshal(row.Key) // a string cannot fail
	b := append(line{kind: Row, numbers: [3]int64{number}}.append(nil), " ["...)
	if b = append(b, key...); len(row.Value) > 0 {
		b = pack(append(b, ','), row.Value, &s.catalog[number-1])
	}
	return s.stamp(append(b, ']'), row.Type+" "+row.Key)
}

// Chunk returns the message of a chunk's cells, or with none, of its leaving a client's reach.
func (s *Source) Chunk(index int, cells []byte, patch bool) *Message {
	l := line{kind: Chunk, numbers: [3]int64{int64(index)}}
	if patch {
		l.numbers[1] = 1
	}
	if len(cells) > 0 {
		l.value, _ = json.Marshal(cells) // bytes cannot fail
	}
	return s.stamp(l.append(nil), ChunkKey(index))
}

// Piece returns the message of some of a checkpoint's bytes.
func (s *Source) Piece(b []byte, last bool) *Message {
	l := line{kind: Piece}
	if last {
		l.numbers[0] = 1
	}
	l.value, _ = json.Marshal(b) // bytes cannot fail
	return s.stamp(l.append(nil), PieceKey)
}

// Synced returns the message for [Sender.Sync].
func (s *Source) Synced() *Message { return s.stamp(line{kind: Synced}.append(nil), syncedKey) }

// State returns the scene and the current values, oldest first.
func (s *Source) State() []*Message {
	return slices.SortedFunc(maps.Values(s.state), func(a, b *Message) int { return cmp.Compare(a.serial, b.serial) })
}

// Event returns the message of an event. If lifetime is above 0, the event perishes after that many ticks.
func (s *Source) Event(event wire.Payload, lifetime int64) *Message {
	l := line{kind: Event, numbers: [3]int64{1: int64(event.Subject), 2: event.Input}}
	if lifetime > 0 {
		l.kind = Perishable
	}
	m := s.encode(l, event)
	m.until = s.Tick + lifetime
	return m
}

// Answer returns the message that answers the request with that number.
func (s *Source) Answer(request int64, answer wire.Payload) *Message {
	return s.encode(line{kind: Answer, numbers: [3]int64{1: request}}, answer)
}

// Refuse returns the message that answers a request with the rule's error.
func (s *Source) Refuse(request int64, reason string) *Message {
	text, _ := json.Marshal(wire.CleanText(reason, wire.MaxReason)) // a string cannot fail
	return s.encode(line{kind: Refused, numbers: [3]int64{1: request}, value: text}, wire.Payload{})
}

// Unsupported returns the message which says that no rule has run for a request.
func (s *Source) Unsupported(request int64) *Message {
	return s.encode(line{kind: Unsupported, numbers: [3]int64{1: request}}, wire.Payload{})
}

// encode completes a line with the type and value of p, if it has them.
func (s *Source) encode(l line, p wire.Payload) *Message {
	l.numbers[0] = s.catalog.number(p.Type)
	b := l.append(make([]byte, 0, 8+len(p.Value)/2))
	if l.numbers[0] > 0 {
		b = pack(append(b, ' '), p.Value, &s.catalog[l.numbers[0]-1])
	}
	return s.stamp(b, "")
}

func (s *Source) stamp(line []byte, key string) *Message {
	s.serial++
	return &Message{line: line, tick: s.Tick, epoch: s.epoch, serial: s.serial, key: key}
}
