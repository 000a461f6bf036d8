package replicate

import (
	"time"

	"example.com/hindsight/netcode/internal/server/congestion"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// sentPackets is how many of the latest packets a stream can take acks for.
	sentPackets = 512
	// ackBits is how many packets one input packet can ack.
	ackBits = 32
	// maxHeld is the most that wire.InputPacket.Held can say.
	maxHeld = 255 * time.Millisecond
	// noBaselineEvery spaces out snapshots to a client that has fallen so far behind that
	// they have no baseline. Those are ten times the size, and at the full rate they
	// would keep a congested link, or a slow client, from ever catching up.
	noBaselineEvery = 150 * time.Millisecond
)

// StreamConfig describes one connection.
type StreamConfig struct {
	Link      link.Link
	Batch     *link.Batch // in which all that is sent may wait, until its owner flushes it
	Rate      int         // snapshots a second
	Budget    int         // bytes a second
	Keyframes bool
}

// Stream is the snapshots sent to one connection, and the acks that have come back.
type Stream struct {
	config     StreamConfig
	interval   time.Duration // between snapshots
	budget     budget
	congestion *congestion.Controller
	allowance  allowance
	flow       flow
	messages   Messages
	started    bool // an input packet has come, so the client has its welcome
	// firstRTT is the time from the welcome to that packet, which has had no queue of ours to wait in.
	welcomedAt, firstRTT time.Duration

	epoch     uint8 // of the last snapshot planned
	baselines baselines
	hiding    hiding
	layers    layers
	layer     layer         // of that snapshot
	tail      snapshot.Tail // likewise

	packets   [sentPackets]packet
	count     int64 // of packets sent
	newestAck int64 // a packet's number
	ackedSeq  int64 // the newest snapshot of which a packet is acked
	skipped   int   // snapshots since the last one sent
	received  int   // packets acked since the last ack that advanced

	datagram, message []byte

	// Bytes with their headers: those that were sent, and those up to the newest acked packet.
	sent, acked                 int64
	messagesSent, messagesAcked int64 // among those
}

// packet is the record of one datagram.
type packet struct {
	seq            int64
	sentAt         time.Duration
	first, count   uint16 // the slots covered
	acked          bool
	anchor         bool  // it can be a baseline
	sent, messages int64 // Stream.sent and messagesSent, once it had gone
}

// NewStream returns a stream that sends nothing before its first Ack.
func NewStream(config StreamConfig) *Stream {
	s := &Stream{config: config, interval: time.Second / time.Duration(config.Rate), budget: newBudget(config.Budget, config.Rate)}
	s.congestion, s.allowance.messages = congestion.New(), messageBurst
	return s
}

// RTT is the smoothed round-trip time, or 0 before the first ack.
func (s *Stream) RTT() time.Duration { return s.congestion.RTT() }

// Narrow reports whether the path has long carried less than there is to send.
func (s *Stream) Narrow() bool { return s.congestion.Bandwidth() > 0 }

func (s *Stream) link() link.Link { return s.config.Batch.Add(s.config.Link) }

// ready reports whether snapshot seq should be sent.
func (s *Stream) ready(seq int64, now time.Duration) bool {
	if !s.started {
		return false
	}
	if s.count == 0 {
		s.ackedSeq = seq
	}
	idle := now - s.packets[s.count%sentPackets].sentAt
	behind := seq - s.ackedSeq - int64(s.RTT()/s.interval) // a long path alone is not congestion
	// A lower rate must not pass over the only baselines that a long path has.
	needed := s.baselines.landmarks && snapshot.IsLandmark(seq) && s.RTT() > snapshot.MaxAge*3/4*s.interval
	if !s.paced(now, idle) && !needed || behind > snapshot.MaxAge && idle < noBaselineEvery {
		s.skipped++
		s.budget.earn(0)
		return false
	}
	return true
}

// send sends the snapshot that was last planned, one datagram for each part.
func (s *Stream) send(header wire.Part, codec *snapshot.Codec, encoding *snapshot.Encoding, now time.Duration) {
	if header.Thinned {
		s.baselines.thin(encoding.Spans)
	}
	header.Parts, header.RoundTrip = uint8(len(encoding.Parts)), s.RTT()
	header.Period = uint8(s.layer.period)
	burst, skipped := 0, s.skipped
	header.Skipped, s.skipped = uint8(min(s.skipped, 0xff)), 0
	for i, part := range encoding.Parts {
		s.count++
		header.Packet, header.Index = uint16(s.count), uint8(i)
		header.First, header.Count = uint16(part.First), uint16(part.Count)
		s.datagram = codec.AppendPart(header.Append(s.datagram[:0]), encoding, part, &s.tail)
		size := len(s.datagram) - wire.PartSize + partOverhead
		burst, s.sent = burst+size, s.sent+int64(size)
		s.packets[s.count%sentPackets] = packet{
			seq: s.baselines.seq, sentAt: now, first: header.First, count: header.Count, anchor: header.Period == 0,
			sent: s.sent, messages: s.messagesSent,
		}
		s.link().SendDatagram(s.datagram)
	}
	s.chargeSnapshot(burst, header.Thinned)
	s.tellFlow(now, skipped)
}

// packet returns the record of a packet, or nil if it is forgotten or still to be sent.
func (s *Stream) packet(number int64) *packet {
	if number < 1 || number > s.count || number <= s.count-sentPackets {
		return nil
	}
	return &s.packets[number%sentPackets]
}

// Ack takes the acks of an input packet that arrived at the given time. seen is the render time of
// its newest input, or 0 if it has none. Ack reports whether the acks reach a later packet than any
// before, and how many packets that shows to be lost.
func (s *Stream) Ack(input *wire.InputPacket, seen, at time.Duration) (advanced bool, lost int64) {
	if !s.started {
		s.started, s.firstRTT = true, at-s.welcomedAt
	}
	ack := wire.Widen(input.Ack, s.count)
	if ack > s.count || input.AckBits&1 == 0 {
		return false, 0
	}
	for i := range int64(ackBits) {
		if p := s.packet(ack - i); input.AckBits>>i&1 == 1 && p != nil && !p.acked {
			p.acked = true
			s.received++
			if p.anchor {
				s.baselines.ack(int(p.first), int(p.first)+int(p.count), p.seq)
			}
		}
	}
	if ack <= s.newestAck {
		return false, 0
	}
	lost, _ = s.missing(ack, ackBits)
	late, inRow := s.missing(ack, lateAfter)
	s.layers.observeLoss(max(ack-lateAfter, 0)-max(s.newestAck-lateAfter, 0), late, inRow)
	packets := min(ack-s.newestAck, ackBits) // of any others, nothing is known
	s.newestAck = ack
	if p := s.packet(ack); p != nil {
		s.ackedSeq = p.seq
		if seen != 0 {
			s.layers.observeBuffer(p.sentAt + input.Held - seen)
		}
		s.measure(p, int(packets), input.Held, at)
	}
	return true, lost
}

// measure takes the newest packet that an ack covers, which is that many beyond the one before.
func (s *Stream) measure(p *packet, packets int, held, at time.Duration) {
	s.acked, s.messagesAcked = p.sent, p.messages
	if held < maxHeld { // or else the client has stalled, and does not say for how long
		s.congestion.Acked(congestion.Ack{
			SentAt: p.sentAt, At: at - held, Sent: p.sent, Packets: packets, Received: s.received, Limited: s.allowance.limited,
		})
	}
	s.received, s.allowance.limited = 0, false
}

// missing counts the packets that a new ack leaves that many behind and that have not been acked, and
// those of them that follow another such.
func (s *Stream) missing(ack, behind int64) (n, inRow int64) {
	unacked := func(number int64) bool { p := s.packet(number); return p != nil && !p.acked }
	for number := s.newestAck - behind + 1; number <= ack-behind; number++ {
		if unacked(number) {
			if n++; unacked(number - 1) {
				inRow++
			}
		}
	}
	return n, inRow
}
