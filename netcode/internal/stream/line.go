// Package stream carries a seat's reliable messages, once each and in order, over any
// number of connections. docs/protocol.md gives the bytes.
//
// A link delivers in order, but only while it lasts. So each end numbers what it sends and
// keeps it until the other end acknowledges it. The hello and the welcome of the next
// connection say where to go on.
//
//	host to client    Source makes each Message of a room once. A seat's Sender queues
//	                  it, and the client's Receiver reads it.
//	client to host    Commands keeps the client's commands and requests. The seat's
//	                  Sender counts them.
//
// State is not numbered: what is published, the rows of tables and the chunks of a grid. A value has
// a key, a newer value replaces one that still waits, and each connection starts with the current
// values. Perishable events are not numbered either:
// they take the bandwidth that is left, and are dropped when they are too late.
//
// Nothing here is safe for concurrent use, except for a Catalog.
package stream

import (
	"bytes"
	"fmt"
	"strconv"

	"example.com/hindsight/netcode/internal/wire"
)

// Kind is the letter that starts a line of the host's stream.
type Kind byte

// The kinds of line, with their numbers. A type is an index into the Catalog, from 1.
const (
	Event       Kind = 'e' // type, and for an event of a step its subject and input
	Perishable  Kind = 'x' // the same
	Published   Kind = 'p' // type
	Row         Kind = 'v' // type; the value is a list of the key and, unless the row is gone, its value
	Synced      Kind = 'y' // 0; the connection has brought all the rows that there were at its start
	Chunk       Kind = 'k' // its index in the grid, and 1 for a patch; the value is its cells, unless it is out of reach
	Piece       Kind = 'h' // 1 for the last piece of a checkpoint, or 0; the value is its bytes
	Scene       Kind = 's' // type of the set-up, or 0
	Answer      Kind = 'a' // type or 0, and the number of the request
	Refused     Kind = 'r' // 0, and the number of the request; the value is the rule's reason
	Unsupported Kind = 'u' // 0, and the number of the request
	Missed      Kind = 'm' // how many numbered messages are skipped here
	Ran         Kind = 'c' // how many of the seat's commands the host has taken
	tickLine    Kind = 't' // what to add to the tick of the messages that follow
	epochLine   Kind = 'g' // their epoch
)

// Numbered reports whether messages of the kind count towards the position in the stream.
func (k Kind) Numbered() bool { return k == Event || k == Answer || k == Refused || k == Unsupported }

// line is a letter, up to three integers with commas between them, and perhaps a space and JSON.
type line struct {
	kind    Kind
	numbers [3]int64
	value   []byte
}

// maxNumber keeps the integers of a line exact in JavaScript.
const maxNumber = 1<<53 - 1

var errLine = fmt.Errorf("%w: a line of the stream cannot be read", wire.ErrMalformed)

// append leaves out zeros at the end of the numbers, but for the first.
func (l line) append(b []byte) []byte {
	count := len(l.numbers)
	for count > 1 && l.numbers[count-1] == 0 {
		count--
	}
	b = strconv.AppendInt(append(b, byte(l.kind)), l.numbers[0], 10)
	for _, number := range l.numbers[1:count] {
		b = strconv.AppendInt(append(b, ','), number, 10)
	}
	if len(l.value) > 0 {
		b = append(append(b, ' '), l.value...)
	}
	return b
}

func parseLine(b []byte) (line, error) {
	if len(b) == 0 || b[0] < 'a' || b[0] > 'z' {
		return line{}, errLine
	}
	numbers, value, _ := bytes.Cut(b[1:], []byte(" "))
	l, i := line{kind: Kind(b[0]), value: value}, 0
	for digits := range bytes.SplitSeq(numbers, []byte(",")) {
		number, err := strconv.ParseInt(string(digits), 10, 64)
		if err != nil || digits[0] == '+' || number > maxNumber || number < -maxNumber || i == len(l.numbers) {
			return line{}, errLine
		}
		l.numbers[i] = number
		i++
	}
	return l, nil
}

// IsChunk reports whether a link's message is a chunk of the stream, and not a wire.Message.
// A chunk is "+", the bytes that its last line still lacks if any, and lines that each
// follow a line feed.
func IsChunk(b []byte) bool { return len(b) > 0 && b[0] == '+' }
