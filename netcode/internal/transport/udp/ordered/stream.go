// Package ordered carries messages once and in order over packets that may be lost,
// duplicated or reordered. It is KCP, driven by its caller: it does no I/O.
package ordered

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	kcp "github.com/xtaci/kcp-go/v5"
)

const (
	// flushEvery is the shortest interval that KCP allows between two flushes. A
	// message leaves at once unless another has left within it.
	flushEvery = 10 * time.Millisecond
	// resendEvery is how often a stream with unacknowledged data looks for what is
	// overdue. A dozen of these fit in link.Linger.
	resendEvery = 40 * time.Millisecond
	// resendMargin is the least that a resend waits beyond the RTT.
	resendMargin = 100 * time.Millisecond
	// resendAfterSkips resends a segment as soon as a later one is acknowledged.
	resendAfterSkips = 1

	// sendWindow, in segments, moves the largest message in four round trips.
	sendWindow = 64
	// receiveWindow is larger, so that filling a hole never closes it.
	receiveWindow = 2 * sendWindow

	// conv is the same for all streams: the connection id tells them apart.
	conv = 0
	// unchanged leaves one of kcp.NoDelay's settings as it is.
	unchanged = -1
)

var le = binary.LittleEndian

// Stream is a reliable stream each way, on kcp-go's I/O-free core. It has
// no goroutine, timer or lock.
type Stream struct {
	kcp         *kcp.KCP
	segmentSize int
	backlog     bytes.Buffer // waits for room in the send window
	// Counts of segments, which wrap: those given to KCP, and those that it has sent.
	queued, sent uint32
}

// New returns a stream that gives its packets, of at most mtu bytes, to output, which keeps
// none of them.
func New(mtu int, output func([]byte)) *Stream {
	s := new(Stream)
	s.segmentSize = mtu - kcp.IKCP_OVERHEAD
	s.kcp = kcp.NewKCP(conv, func(b []byte, size int) {
		for seg, rest, ok := cutSegment(b[:size]); ok; seg, rest, ok = cutSegment(rest) {
			if seg.push && after(seg.number+1, s.sent) {
				s.sent = seg.number + 1
			}
		}
		output(b[:size])
	})
	s.kcp.SetMtu(mtu)
	s.kcp.WndSize(sendWindow, receiveWindow)
	s.kcp.NoDelay(1, int(resendMargin.Milliseconds()), resendAfterSkips, 1)
	return s
}

// Send adds a message to what the next Flush sends. It returns false instead if more than
// limit bytes would then be waiting.
func (s *Stream) Send(message []byte, limit int) bool {
	if s.backlog.Len()+prefixSize+len(message) > limit {
		return false
	}
	s.backlog.Write(appendFrame(s.backlog.AvailableBuffer(), message))
	return true
}

// ResendAll makes all that is unacknowledged overdue, whatever KCP's back-off says.
func (s *Stream) ResendAll() { s.kcp.ResetRTO() }

// Input takes a packet and acknowledges it, unless it is malformed. It appends to
// inbox the bytes that have come in order.
func (s *Stream) Input(packet []byte, inbox Inbox) Inbox {
	for rest := packet; len(rest) > 0; {
		seg, next, ok := cutSegment(rest)
		if !ok || after(seg.una, s.sent) { // or it acknowledges what was never sent
			return inbox
		}
		rest = next
	}
	s.fill(2 * sendWindow) // KCP sends these at once, as far as the packet opens the window
	s.kcp.Input(packet, kcp.IKCP_PACKET_REGULAR, true)
	for size := s.kcp.PeekSize(); size > 0; size = s.kcp.PeekSize() {
		inbox = slices.Grow(inbox, size)
		inbox = inbox[:len(inbox)+s.kcp.Recv(inbox[len(inbox):cap(inbox)])]
	}
	return inbox
}

// fill moves the backlog into KCP until that holds the given number of segments.
func (s *Stream) fill(segments int) {
	for s.backlog.Len() > 0 && s.kcp.WaitSnd() < segments {
		s.kcp.Send(s.backlog.Next(s.segmentSize))
		s.queued++
	}
	if s.backlog.Len() == 0 && s.backlog.Cap() > keptBuffer {
		s.backlog = bytes.Buffer{}
	}
}

// Flush sends what is new or overdue. It returns how soon to flush again, or 0 if
// all has been acknowledged.
func (s *Stream) Flush() time.Duration {
	s.fill(sendWindow)
	if s.kcp.WaitSnd() == 0 {
		return 0 // an empty flush would hold back the next message
	}
	// KCP's one interval is both the gap between flushes and the margin of a resend.
	s.kcp.NoDelay(unchanged, int(flushEvery.Milliseconds()), unchanged, unchanged)
	s.kcp.Update()
	s.kcp.NoDelay(unchanged, int(resendMargin.Milliseconds()), unchanged, unchanged)
	if unsent := int(s.queued - s.sent); unsent > 0 && s.kcp.WaitSnd()-unsent < sendWindow {
		return flushEvery
	}
	return resendEvery
}

// segment is the part of a KCP segment's header that a stream reads.
type segment struct {
	push   bool   // it carries data
	number uint32 // of that data
	una    uint32 // its sender has every segment before this one
}

// cutSegment splits off the first segment in b, if it is of a sort that a stream
// sends. A fragment or an empty push would stall KCP's reader.
func cutSegment(b []byte) (seg segment, rest []byte, ok bool) {
	if len(b) < kcp.IKCP_OVERHEAD {
		return segment{}, nil, false
	}
	command, fragment, size, rest := b[4], b[5], le.Uint32(b[20:]), b[kcp.IKCP_OVERHEAD:]
	seg = segment{push: command == kcp.IKCP_CMD_PUSH, number: le.Uint32(b[12:]), una: le.Uint32(b[16:])}
	if le.Uint32(b) != conv || command < kcp.IKCP_CMD_PUSH || command > kcp.IKCP_CMD_WINS ||
		fragment != 0 || seg.push != (size > 0) || size > uint32(len(rest)) {
		return segment{}, nil, false
	}
	return seg, rest[size:], true
}

// after compares counts that wrap.
func after(a, b uint32) bool { return int32(a-b) > 0 }
