package udp

import (
	"net"
	"net/netip"
	"slices"
	"sync/atomic"

	kcp "github.com/xtaci/kcp-go/v5"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// interval, in ms, is how often kcp-go visits each session, busy or not.
	// Writes and acknowledgements leave at once; the interval is only what a
	// resend waits beyond the round trip.
	interval = 100
	// sendWindow, in segments, moves the largest message in four round trips.
	sendWindow = 64
	// receiveWindow is larger, so that filling a hole never closes it.
	receiveWindow = 2 * sendWindow
	// resendAfterSkips resends a segment as soon as a later one is acknowledged.
	resendAfterSkips = 1

	kcpMTU      = wire.MaxPacket - dataHeaderSize - sealOverhead
	segmentSize = kcpMTU - kcp.IKCP_OVERHEAD
	// conv is the same for all sessions: the connection id tells them apart.
	conv = 0
)

// kcp-go offers datagrams only with its error correction on, and so heads each
// packet with a sequence number, a type and a size. None of that travels:
// parity is dropped, stream packets go in as bare KCP, and a datagram's header
// is rebuilt on arrival. No remote byte reaches the error correction's decoder.
const (
	fecHeaderSize = 8
	fecTypeAt     = 4
	fecData       = 0xf1
	fecDatagram   = 0xf3
)

// datagramHeader is the error correction's header and conv.
var datagramHeader = [fecHeaderSize + 4]byte{fecTypeAt: fecDatagram}

// farEnd stands for the peer wherever kcp-go wants an address.
var farEnd net.Addr = &net.UDPAddr{}

// route is how one connection's packets travel.
type route struct {
	socket *socket
	to     netip.AddrPort
	id     uint32
	seal   *seal // or nil
}

// session is a kcp-go session that never blocks and has no goroutine. It is
// also the net.PacketConn underneath that session.
type session struct {
	net.PacketConn // nil: on a kcp.PacketPusher that it does not own, kcp-go calls only WriteTo
	route
	kcp  *kcp.UDPSession
	push func(b []byte, from net.Addr, err error)

	in, out []byte // scratch of input and WriteTo

	// Counts of segments, which wrap: acked <= sent <= written. kcp-go blocks a
	// writer whose window is full and does not say how full it is, so they are
	// kept here, from the headers that pass.
	written     uint32 // owned by the caller of write
	sent, acked atomic.Uint32
}

func newSession(r route, datagram func([]byte)) *session {
	s := &session{route: r}
	s.kcp = must(kcp.NewConn3(conv, farEnd, nil, 1, 1, s))
	s.kcp.SetMtu(kcpMTU + fecHeaderSize)
	s.kcp.SetWindowSize(sendWindow, receiveWindow)
	s.kcp.SetNoDelay(1, interval, resendAfterSkips, 1)
	s.kcp.SetACKNoDelay(true)
	_ = s.kcp.SetOOBHandler(datagram) // fails only without error correction
	return s
}

// SetPacketReceiver implements kcp.PacketPusher. The receiver is kept after
// the session closes, when it ignores its packets.
func (s *session) SetPacketReceiver(push func([]byte, net.Addr, error)) {
	if push != nil {
		s.push = push
	}
}

// WriteTo takes kcp-go's packets, one at a time. It never fails, because one
// error would end the session.
func (s *session) WriteTo(b []byte, _ net.Addr) (int, error) {
	switch b[fecTypeAt] {
	case fecDatagram:
		s.output(channelDatagram, b[len(datagramHeader):])
	case fecData:
		for seg, rest, ok := cutSegment(b[fecHeaderSize:]); ok; seg, rest, ok = cutSegment(rest) {
			if seg.push && after(seg.number+1, s.sent.Load()) {
				s.sent.Store(seg.number + 1)
			}
		}
		s.output(channelStream, b[fecHeaderSize:])
	}
	return len(b), nil
}

func (s *session) output(channel byte, payload []byte) {
	s.out = slices.Grow(s.out[:0], dataHeaderSize+sealOverhead+len(payload))
	s.socket.send(s.seal.wrap(le.AppendUint32(append(s.out, channel), s.id), payload), s.to)
}

// input takes a data packet with the session's id, one at a time. It reports
// whether the stream may have moved, in either direction.
func (s *session) input(packet []byte) (moved bool) {
	payload, ok := s.seal.unwrap(packet)
	if !ok {
		return false
	}
	if packet[0] == channelDatagram {
		if len(payload) <= wire.MaxDatagram {
			s.in = append(append(s.in[:0], datagramHeader[:]...), payload...)
			s.push(s.in, farEnd, nil)
		}
		return false
	}
	acked, sent := s.acked.Load(), s.sent.Load()
	for rest := payload; len(rest) > 0; {
		var seg segment
		if seg, rest, ok = cutSegment(rest); !ok {
			return false
		}
		if after(seg.una, acked) {
			if seg.una-acked > sent-acked {
				return false // it acknowledges what was never sent
			}
			acked = seg.una
		}
	}
	s.push(payload, farEnd, nil)
	s.acked.Store(acked) // only now has kcp-go made the room
	return true
}

// write sends as much of b as the window has room for, and says how much.
func (s *session) write(b []byte) int {
	room := sendWindow - int(s.written-s.acked.Load())
	n := min(len(b), room*segmentSize)
	if n > 0 {
		s.written += uint32((n + segmentSize - 1) / segmentSize)
		_, _ = s.kcp.Write(b[:n]) // fails only once closed
	}
	return n
}

// segment is the part of a KCP segment's header that a session reads.
type segment struct {
	push   bool   // it carries data
	number uint32 // of that data
	una    uint32 // its sender has every segment before this one
}

// cutSegment splits off the first segment in b, if it is of a sort that a
// session sends. A fragment or an empty push would stall kcp-go's reader.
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
