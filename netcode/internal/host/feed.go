package host

import (
	"time"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// remembered is how many packets a feed can take confirmations for.
	remembered = 512
	// ackBits is how many packets one report can confirm.
	ackBits = 32
	// unheardEvery spaces out snapshots to a client that has fallen so far behind that
	// they have no baseline. Those are ten times the size, and at the full rate they
	// would keep a choked link, or a choked client, from ever catching up.
	unheardEvery = 150 * time.Millisecond
)

// feed is the stream of snapshots to one connection, and what has come of it.
// Loss needs no recovery: each entity is coded against what is confirmed of it.
type feed struct {
	link      link.Link
	keyframes bool
	interval  time.Duration // between snapshots
	budget    budget
	window    *window // nil unless the link is a stream
	started   bool    // a report has come, so the client has its welcome

	seq    int64 // of the last snapshot planned
	epoch  uint8
	ledger ledger

	packets   [remembered]packet
	count     int64 // of packets sent
	newestAck int64
	heardSeq  int64 // the newest snapshot of which a packet is confirmed
	skipped   int
	roundTrip time.Duration // smoothed
	quickest  time.Duration
	datagram  []byte
}

type packet struct {
	seq          int64
	at           time.Duration
	first, count uint16
	confirmed    bool
}

func newFeed(out link.Link, bytesPerSecond, rate int, stream, keyframes bool) *feed {
	f := &feed{link: out, keyframes: keyframes, interval: time.Second / time.Duration(rate), budget: newBudget(bytesPerSecond, rate)}
	if stream {
		f.window = newWindow(rate)
	}
	return f
}

// ready reports whether snapshot seq should be sent.
func (f *feed) ready(seq int64, now time.Duration) bool {
	if !f.started {
		return false
	}
	if f.count == 0 {
		f.heardSeq = seq
	}
	quiet := now - f.packets[f.count%remembered].at
	behind := seq - f.heardSeq - int64(f.quickest/f.interval) // a long way alone is no choke
	if behind > snapshot.MaxAge && quiet < unheardEvery || f.window != nil && !f.window.admit(quiet) {
		f.skipped++
		return false
	}
	return true
}

// plan sets plans to the best way to send the slots of s that shown marks. crowded
// says that others may share the encoding.
func (f *feed) plan(plans []snapshot.Plan, s *snapshot.Snapshot, shown []bool, crowded bool) {
	keyframe := f.keyframes && s.Seq/wire.KeyframeEvery != f.seq/wire.KeyframeEvery
	if keyframe || s.Epoch != f.epoch || s.Slots() < f.ledger.slots {
		f.ledger.reset()
	}
	f.ledger.plan(plans, shown, s.Seq-f.seq, crowded)
	f.seq, f.epoch = s.Seq, s.Epoch
}

// send sends the snapshot that was last planned, one datagram for each part.
func (f *feed) send(header wire.Part, encoding *snapshot.Encoding, now time.Duration) {
	if header.Thinned {
		f.ledger.thin(encoding.Plans)
	}
	header.Parts, header.RoundTrip = uint8(len(encoding.Parts)), f.roundTrip
	header.Skipped, f.skipped = uint8(min(f.skipped, 0xff)), 0
	for i, part := range encoding.Parts {
		f.count++
		header.Packet, header.Index = uint16(f.count), uint8(i)
		header.First, header.Count = uint16(part.First), uint16(part.Count)
		f.packets[f.count%remembered] = packet{seq: f.seq, at: now, first: header.First, count: header.Count}
		f.datagram = append(header.Append(f.datagram[:0]), encoding.Bytes[part.Start:part.End]...)
		f.link.SendDatagram(f.datagram)
	}
	f.budget.spend(encoding)
	if f.window != nil {
		f.window.sent(f.seq)
	}
}

// packet returns the record of a packet, or nil if it is forgotten or still to be sent.
func (f *feed) packet(number int64) *packet {
	if number < 1 || number > f.count || number <= f.count-remembered {
		return nil
	}
	return &f.packets[number%remembered]
}

// confirm takes a report that arrived at the given time. It says whether that
// confirms a later packet than any before, and how many are now known to be lost.
func (f *feed) confirm(report *wire.InputPacket, at time.Duration) (news bool, lost int64) {
	f.started = true
	ack := wire.Widen(report.Ack, f.count)
	if ack > f.count || report.AckBits&1 == 0 {
		return false, 0
	}
	for i := range int64(ackBits) {
		if p := f.packet(ack - i); report.AckBits>>i&1 == 1 && p != nil && !p.confirmed {
			p.confirmed = true
			f.ledger.confirm(int(p.first), int(p.first)+int(p.count), f.seq-p.seq)
		}
	}
	if ack <= f.newestAck {
		return false, 0
	}
	for number := f.newestAck - ackBits + 1; number <= ack-ackBits; number++ {
		if p := f.packet(number); p != nil && !p.confirmed {
			lost++
		}
	}
	f.newestAck = ack
	if p := f.packet(ack); p != nil {
		f.heardSeq = p.seq
		f.measure(max(at-p.at-report.Held, 0), p.seq)
	}
	return true, lost
}

func (f *feed) measure(roundTrip time.Duration, seq int64) {
	if f.roundTrip == 0 {
		f.roundTrip, f.quickest = roundTrip, roundTrip
	}
	f.quickest = min(f.quickest, roundTrip)
	f.roundTrip += (roundTrip - f.roundTrip) / 8
	if f.window != nil {
		f.window.confirmed(seq, roundTrip, f.quickest)
	}
}
