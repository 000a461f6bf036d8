package wire

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// Flow tells a client that it gets less than all. The zero value says that this is over.
type Flow struct {
	// Bandwidth is what the host finds the line to carry, in bits a second, or 0 if it
	// has not found it narrow.
	Bandwidth int `json:"bandwidth,omitempty"`
	// Gap is the longest time between two snapshots lately, in ms, or 0 at the full rate.
	Gap int `json:"gap,omitempty"`
}

// MaxGap bounds the Flow.Gap that a client heeds.
const MaxGap = 250

// AppendPiece appends a piece with up to most bytes from the start of rest, and returns how
// many it took. A piece is "+", the number of bytes still to come after it, a space, and
// whole characters of the message. most is at least utf8.UTFMax.
func AppendPiece(b, rest []byte, most int) (piece []byte, taken int) {
	taken = min(most, len(rest))
	for taken < len(rest) && taken > most-utf8.UTFMax+1 && !utf8.RuneStart(rest[taken]) {
		taken--
	}
	b = strconv.AppendInt(append(b, '+'), int64(len(rest)-taken), 10)
	return append(append(b, ' '), rest[:taken]...), taken
}

// IsPiece reports whether what came as a message is a piece of one.
func IsPiece(b []byte) bool { return len(b) > 0 && b[0] == '+' }

// Pieces joins the pieces of one message after another. The zero value is ready.
type Pieces struct {
	joined []byte
	left   int
}

// Add takes a piece. It returns the message if that is now whole, and else nil.
func (p *Pieces) Add(piece []byte) ([]byte, error) {
	count, text, _ := bytes.Cut(bytes.TrimPrefix(piece, []byte("+")), []byte(" "))
	left, err := strconv.ParseUint(string(count), 10, 24)
	if err != nil || len(text) == 0 || len(p.joined)+len(text)+int(left) > MaxEvent || p.left > 0 && p.left != len(text)+int(left) {
		return nil, fmt.Errorf("%w: the pieces of a message do not fit", ErrMalformed)
	}
	p.joined, p.left = append(p.joined, text...), int(left)
	if left > 0 {
		return nil, nil
	}
	whole := p.joined
	p.joined = nil
	return whole, nil
}

// Progress is the share of a scene's set-up that has arrived, or 0 if none is under way.
func (p *Pieces) Progress() float64 {
	if !bytes.HasPrefix(p.joined, []byte(`{"scene":`)) {
		return 0
	}
	return float64(len(p.joined)) / float64(len(p.joined)+p.left)
}
