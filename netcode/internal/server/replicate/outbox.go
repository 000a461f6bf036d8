package replicate

import "example.com/hindsight/netcode/internal/wire"

// MaxOutbox bounds the bytes of messages that wait for a client's path.
const MaxOutbox = 4 << 20

// outbox is Messages that go in the order in which they came.
type outbox struct {
	waiting []waiting
	bytes   int // of those
	setups  int // among those
}

type waiting struct {
	rest       []byte
	setup, cut bool // cut says that a piece of it has gone
}

// Send sends a reliable message, now or when the path has room, and keeps its bytes. setup says
// that it begins a scene. It returns false, and sends nothing, if MaxOutbox bytes would be waiting.
func (s *Stream) Send(message []byte, setup bool) bool {
	o := s.messages.(*outbox)
	if s.sent == 0 {
		s.SendNow(message) // the welcome
		return true
	}
	if o.bytes+len(message) > MaxOutbox {
		return false
	}
	o.waiting, o.bytes = append(o.waiting, waiting{rest: message, setup: setup}), o.bytes+len(message)
	if setup {
		o.setups++
	}
	s.Pump(s.allowance.earnedAt)
	return true
}

func (o *outbox) Waiting() (bytes int, setup bool) { return o.bytes, o.setups > 0 }

func (o *outbox) Pull(b []byte, most int) []byte {
	if o.bytes == 0 {
		return b
	}
	next := &o.waiting[0]
	taken := len(next.rest)
	if next.cut = next.cut || taken > most; next.cut {
		b, taken = wire.AppendPiece(b, next.rest, most)
	} else {
		b = append(b, next.rest...)
	}
	o.bytes -= taken
	if next.rest = next.rest[taken:]; len(next.rest) == 0 {
		if next.setup {
			o.setups--
		}
		*next = waiting{}
		o.waiting = o.waiting[1:]
	}
	return b
}
