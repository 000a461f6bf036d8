package wire

import (
	"encoding/binary"
	"time"
)

// InputPacket is a datagram from a client: what it has received, and each input
// that the host has not yet acknowledged. It is also the client's heartbeat.
type InputPacket struct {
	Ack     uint16        // the newest Part.Packet decoded, or 0 before any
	AckBits uint32        // bit i says the same of Ack-i
	Held    time.Duration // from the newest packet's arrival until this was sent
	First   uint16        // the number of the first input; they count from 1
	// Inputs holds one row for each input: the columns below, then the game's
	// fields.
	Inputs []int32
}

// The columns that open each input row.
const (
	InputSeen   = iota // the render time in ms, low 32 bits, when the input was given
	InputEpoch         // the epoch that was on screen
	InputFields        // the first of the game's fields
)

// MaxInputs bounds the inputs in one packet, and those that the host queues for a client.
const MaxInputs = 64

const inputHeaderSize = 9

// Append appends the packet to b, with as many of its inputs as fit in a
// datagram. Each is a mask of the columns that differ from the row before,
// then those differences.
func (r *InputPacket) Append(b []byte, width int) []byte {
	b, _ = r.AppendCounted(b, width)
	return b
}

// AppendCounted is Append that also returns how many inputs fitted.
func (r *InputPacket) AppendCounted(b []byte, width int) ([]byte, int) {
	start := len(b)
	b = binary.LittleEndian.AppendUint16(b, r.Ack)
	b = binary.LittleEndian.AppendUint32(b, r.AckBits)
	b = append(b, uint8(units(r.Held, time.Millisecond, 0xff)))
	b = binary.LittleEndian.AppendUint16(b, r.First)

	var zero [InputFields + MaxFields]int32
	previous := zero[:width]
	for at := 0; at < len(r.Inputs); at += width {
		row, fitted := r.Inputs[at:at+width], len(b)
		var changed uint64
		for i := range row {
			if row[i] != previous[i] {
				changed |= 1 << i
			}
		}
		b = binary.AppendUvarint(b, changed)
		for i := range row {
			if row[i] != previous[i] {
				b = binary.AppendVarint(b, int64(row[i]-previous[i]))
			}
		}
		if len(b)-start > MaxDatagram {
			return b[:fitted], at / width
		}
		previous = row
	}
	return b, len(r.Inputs) / width
}

// Parse reads b into r, reusing r.Inputs.
func (r *InputPacket) Parse(b []byte, width int) error {
	if len(b) < inputHeaderSize || len(b) > MaxDatagram {
		return ErrMalformed
	}
	r.Ack = binary.LittleEndian.Uint16(b)
	r.AckBits = binary.LittleEndian.Uint32(b[2:])
	r.Held = time.Duration(b[6]) * time.Millisecond
	r.First = binary.LittleEndian.Uint16(b[7:])
	r.Inputs = r.Inputs[:0]

	var row [InputFields + MaxFields]int32
	for b = b[inputHeaderSize:]; len(b) > 0; {
		changed, n := binary.Uvarint(b)
		if n <= 0 || changed>>width != 0 || len(r.Inputs) == MaxInputs*width {
			return ErrMalformed
		}
		b = b[n:]
		for i := range width {
			if changed&(1<<i) == 0 {
				continue
			}
			difference, n := binary.Varint(b)
			if n <= 0 || difference != int64(int32(difference)) {
				return ErrMalformed
			}
			row[i] += int32(difference)
			b = b[n:]
		}
		r.Inputs = append(r.Inputs, row[:width]...)
	}
	return nil
}
