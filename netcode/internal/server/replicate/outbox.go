package replicate

import (
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// MaxOutbox bounds the bytes of messages that wait for a client's line.
	MaxOutbox = 4 << 20
	// pieceSize lets a piece, with all its headers, travel in one packet.
	pieceSize = 1080
	// messageOverhead is about what a transport and IP add to a message.
	messageOverhead = 60
	// firstWindow is the bytes of messages that may be under way at first, for each
	// firstWindowPer between snapshots, whose acks stand in for those of messages.
	firstWindow    = 6 << 10
	firstWindowPer = 50 * time.Millisecond
	// maxWindow keeps well within what a transport lets wait.
	maxWindow = 512 << 10
	// The shares of a narrow line that waiting messages get. The client can draw no snapshot
	// of a scene before it has the set-up.
	eventShare, setupShare = 0.5, 0.92
)

// outbox holds reliable messages until the line has room for them. A message counts as
// delivered when a snapshot that was sent after it is acked.
type outbox struct {
	waiting []waiting
	bytes   int // of those
	setups  int // among those
	piece   []byte

	sent, acked int64 // bytes
	window      int64
	credit      float64 // bytes, while the rate is limited
}

type waiting struct {
	rest       []byte
	setup, cut bool // cut says that a piece of it has gone
}

func (o *outbox) share() float64 {
	if o.setups > 0 {
		return setupShare
	}
	return eventShare
}

// Send sends a reliable message, now or when the line has room, and keeps its bytes. setup says
// that it begins a scene. It returns false, and sends nothing, if MaxOutbox bytes would be waiting.
func (s *Stream) Send(message []byte, setup bool) bool {
	o := &s.outbox
	if o.bytes+len(message) > MaxOutbox {
		return false
	}
	o.waiting, o.bytes = append(o.waiting, waiting{rest: message, setup: setup}), o.bytes+len(message)
	if setup {
		o.setups++
	}
	s.sendMessages()
	return true
}

// Pump sends the waiting messages that the line has room for by now. Call it in each tick.
func (s *Stream) Pump(now time.Duration) {
	if s.outbox.bytes > 0 {
		s.earn(now)
		s.sendMessages()
		s.congestion.limitedAt = now
	}
}

// Flush sends the waiting messages to a connection that is about to end. It stops while the
// link still has room for the reason.
func (s *Stream) Flush() {
	const room = link.MaxBacklog - wire.MaxEvent - wire.MaxCommand
	for o := &s.outbox; o.bytes > 0 && o.sent-o.acked < room; {
		s.sendNext(maxWindow)
	}
}

func (s *Stream) sendMessages() {
	o := &s.outbox
	for o.bytes > 0 && o.sent-o.acked < o.window && (s.congestion.phase == unlimited || o.credit > 0) {
		s.sendNext(pieceSize)
	}
}

// sendNext sends the first waiting message, or a piece of it.
// The welcome, which comes first, goes whole.
func (s *Stream) sendNext(most int) {
	o := &s.outbox
	next := &o.waiting[0]
	message, taken := next.rest, len(next.rest)
	if next.cut || taken > most && o.sent > 0 {
		o.piece, taken = wire.AppendPiece(o.piece[:0], next.rest, min(most, wire.MaxEvent/2))
		message, next.cut = o.piece, true
	}
	s.transmit(message)
	o.bytes -= taken
	if next.rest = next.rest[taken:]; len(next.rest) > 0 {
		return
	}
	if next.setup {
		o.setups--
	}
	*next = waiting{}
	o.waiting = o.waiting[1:]
}

// transmit gives a message to the link, and charges it to the line.
func (s *Stream) transmit(message []byte) {
	s.link().SendMessage(message)
	size := len(message) + messageOverhead
	s.sent += int64(size)
	s.outbox.sent += int64(size)
	if s.congestion.phase != unlimited {
		s.outbox.credit -= float64(size)
		s.pacer.credit -= float64(size)
	}
}

// ackMessages notes that the bytes of messages up to that count have arrived. While more
// wait and no queue shows, the window doubles with each round trip.
func (s *Stream) ackMessages(upTo int64, rtt time.Duration) (fresh int64) {
	o, c := &s.outbox, &s.congestion
	fresh, o.acked = upTo-o.acked, upTo
	if o.bytes > 0 && rtt < c.base+2*queueOver+2*c.jitter {
		o.window = min(o.window+fresh, maxWindow)
	}
	return fresh
}
