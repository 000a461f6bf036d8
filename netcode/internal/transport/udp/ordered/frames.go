package ordered

import (
	"fmt"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	prefixSize = 4
	// keptBuffer is the largest buffer that an idle stream holds on to.
	keptBuffer = 4 << 10
)

// Inbox holds the bytes that have come in order, and are not yet delivered. It is apart
// from its Stream so that a receiver can send while it is being called.
type Inbox []byte

// Deliver passes on each whole message. A length above limit is refused without waiting
// for its message.
func (in *Inbox) Deliver(limit int, deliver func([]byte)) *wire.Refusal {
	used, refusal := cutFrames(*in, limit, deliver)
	*in = discard(*in, used)
	return refusal
}

// appendFrame appends a message and its length to a stream. An empty one is
// filler, which is never delivered.
func appendFrame(stream, message []byte) []byte {
	return append(le.AppendUint32(stream, uint32(len(message))), message...)
}

// cutFrames delivers the whole messages at the start of stream and returns how
// many bytes they took.
func cutFrames(stream []byte, limit int, deliver func([]byte)) (used int, refusal *wire.Refusal) {
	for len(stream)-used >= prefixSize {
		size := le.Uint32(stream[used:])
		if size > uint32(limit) {
			return used, &wire.Refusal{
				Code: wire.CodeProtocol,
				Text: fmt.Sprintf("a message of %d bytes is over the limit of %d", size, limit),
			}
		}
		end := used + prefixSize + int(size)
		if end > len(stream) {
			break
		}
		if size > 0 {
			deliver(stream[used+prefixSize : end])
		}
		used = end
	}
	return used, nil
}

// discard drops the first n bytes of a buffer, and a large buffer once empty.
func discard(b []byte, n int) []byte {
	switch {
	case n == 0:
		return b
	case n == len(b) && cap(b) > keptBuffer:
		return nil
	}
	return b[:copy(b, b[n:])]
}
