package replicate

import (
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxMessage lets a message, with all its headers, travel in one packet. On a narrow path
	// messages are as small as minMessage, so that none holds a snapshot up for long.
	minMessage, maxMessage = 240, 1080
	// messageOverhead is about what a transport and IP add to a message.
	messageOverhead = 60
	// Messages may be under way for a round trip, the wait for the next snapshot, and that of an idle client for its next ack.
	ackWait = 70 * time.Millisecond
	// maxWindow keeps well within what a transport lets wait.
	maxWindow = 512 << 10
)

// Messages is the reliable messages that wait for a client. They are pulled only when the path has
// room, so until then their source may reorder, replace or drop them.
type Messages interface {
	// Waiting returns their bytes, and whether a scene's set-up is among them.
	Waiting() (bytes int, setup bool)
	// Pull appends to b one message for the link, of at most most bytes, or nothing if none waits.
	Pull(b []byte, most int) []byte
}

// Carry makes the stream send those messages. Call it once the welcome has gone, and before Pump.
func (s *Stream) Carry(m Messages) { s.messages = m }

// Pump sends the waiting messages that the path has room for by now. Call it in each tick.
// A message counts as delivered when a snapshot that was sent after it is acked.
func (s *Stream) Pump(now time.Duration) {
	if s.welcomedAt == 0 {
		s.welcomedAt = now
	}
	if bytes, _ := s.messages.Waiting(); bytes == 0 {
		return
	}
	s.earn(now)
	most := min(max(int(s.congestion.Rate()*thinFrom.Seconds()), minMessage), maxMessage)
	window := min(max(int64(s.congestion.Window(s.interval+ackWait)), messageBurst), maxWindow)
	for s.allowance.messages > 0 && s.messagesSent-s.messagesAcked < window {
		if !s.pull(most) {
			return
		}
	}
	if bytes, _ := s.messages.Waiting(); bytes > 0 {
		s.allowance.limited = true
	}
}

// Flush sends the waiting messages to a connection that is about to end. It stops while the
// link still has room for the reason.
func (s *Stream) Flush() {
	const room = link.MaxBacklog - wire.MaxEvent - wire.MaxCommand
	for s.messages != nil && s.messagesSent-s.messagesAcked < room {
		if !s.pull(min(maxWindow, wire.MaxEvent/2)) {
			return
		}
	}
}

// pull sends the next message, and reports whether there was one.
func (s *Stream) pull(most int) bool {
	if s.message = s.messages.Pull(s.message[:0], most); len(s.message) == 0 {
		return false
	}
	s.SendNow(s.message)
	return true
}

// SendNow gives the link a message that waits for nothing, and charges it to the allowance.
func (s *Stream) SendNow(message []byte) {
	s.link().SendMessage(message)
	size := int64(len(message) + messageOverhead)
	s.sent, s.messagesSent = s.sent+size, s.messagesSent+size
	s.allowance.messages -= float64(size)
}
