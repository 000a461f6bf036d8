package session

import (
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// stallOver is how late the host must have sent a snapshot for that to count as a
// stall, which is kept out of the estimate of the link.
const stallOver = 20 * time.Millisecond

// feed is what a view has for one connection, from its welcome on.
type feed struct {
	interval time.Duration // between snapshots
	buffer   *timeline.Buffer
	codec    *snapshot.Codec
	setups   setups
	gap      time.Duration // between snapshots while the host holds some back, or 0

	seq, tick int64     // of the newest snapshot, or the welcome
	latest    wire.Part // the header of the newest snapshot
	dropping  int64     // the snapshot that DropNext took, or -1

	// Bit n of each mask is about packet number newest-n.
	newest           int64
	arrived, decoded uint64
	arrivedAt        time.Duration

	inputs  inputQueue
	mayIdle bool // see wire.Welcome.Idle
	news    news
}

func newFeed(now time.Duration, w *wire.Welcome) *feed {
	inputs := len(w.Input)
	s := &feed{
		interval: time.Second / time.Duration(w.Rate),
		buffer:   timeline.NewBuffer(w.Entity),
		seq:      w.Seq, tick: w.Tick, newest: w.Packet, dropping: -1,
		inputs: newInputQueue(now, inputs, w.Rate, w.TickRate),
	}
	s.buffer.History.Ticks = w.TickRate
	s.mayIdle = w.Idle
	s.codec = snapshot.NewCodec(w.Entity, s.buffer.History)
	return s
}

// Datagram takes one part of a snapshot, and reports whether it was a new one.
func (v *View) Datagram(now time.Duration, datagram []byte) bool {
	s := v.feed
	if s == nil {
		return false
	}
	header, body, err := wire.ParsePart(datagram)
	seq, tick := wire.Widen(header.Seq, s.seq), wire.Widen(header.Tick, s.tick)
	if err != nil || !wire.ValidTick(seq) || !v.welcome.TickRate.Reaches(tick) {
		return false
	}
	if v.DropNext && seq > s.seq {
		v.DropNext, s.dropping = false, seq
	}
	if seq == s.dropping {
		return false
	}
	if v.config.Recording != nil {
		v.config.Recording.Add(now, record.Datagram, datagram)
	}
	bit := s.count(header.Packet, now, &v.Counts)
	if bit == 0 {
		return false
	}

	if header.Period != 0 {
		s.decoded |= bit // nothing builds on it, so the host only needs to know that it came
	}
	if !s.buffer.History.HasAnchors(seq, header.Period) {
		return true
	}

	previous := s.buffer.Newest()
	waitedSince := v.welcome.TickRate.Time(s.tick)
	into, first := s.buffer.Open(seq, tick, header.Epoch)
	if into == nil {
		return false
	}
	s.codec.Meter(v.config.Monitor.ColumnBits())
	if !v.Skim && s.codec.Decode(into, int(header.First), int(header.Count), body) == nil {
		s.decoded |= bit
	}

	arrival := diagnose.Arrival{
		Part: header, Snapshot: seq, Time: into.Time(), Bytes: len(datagram),
		Passed: previous != nil && into.Time() < v.Clock.Render(), Stalled: header.Late > stallOver,
	}
	if first {
		sent := arrival.Time
		if arrival.Stalled {
			sent += header.Late
		}
		arrival.Lateness = v.Clock.Observe(now, sent, s.interval) + sent - arrival.Time
	}
	if into == s.buffer.Newest() {
		if first && previous != nil {
			arrival.Needed = v.Clock.Now(now) - waitedSince
			v.auto.Observe(now, arrival.Needed)
		}
		s.seq, s.tick, s.latest = seq, tick, header
		s.inputs.ack(&header)
		s.news.notePart(seq)
	}
	arrival.Delay, arrival.Transport = v.Delay(), v.Route.Transport
	v.config.Monitor.Arrived(now, arrival)
	return true
}

// count enters a packet and returns its bit in the masks, or 0 for one that came
// before or is too old to tell. Every number that is passed over counts as dropped
// until it turns up.
func (s *feed) count(low uint16, now time.Duration, counts *Counts) uint64 {
	number := wire.Widen(low, s.newest)
	if ahead := number - s.newest; ahead > 0 {
		s.newest, s.arrivedAt = number, now
		s.arrived, s.decoded = s.arrived<<ahead, s.decoded<<ahead
		counts.Dropped += ahead
	}
	bit := uint64(1) << (s.newest - number)
	switch {
	case number < 1 || bit == 0:
		return 0
	case s.arrived&bit != 0:
		counts.Duplicates++
		return 0
	}
	s.arrived |= bit
	counts.Packets++
	counts.Dropped--
	return bit
}

// setups holds the set-ups of the last few epochs: the picture may still be in an
// earlier one than the host.
type setups []scene

type scene struct {
	epoch uint8
	// setup is the frames', and stepSetup the predicted steps'. They differ in their view of the grid.
	setup, stepSetup any
	grid             *tiles.Replica // nil if it has none
}

func (s *setups) add(next scene) {
	const kept = 8
	*s = append((*s)[max(len(*s)-kept+1, 0):], next)
}

func (s setups) find(epoch uint8) (_ scene, known bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i].epoch == epoch {
			return s[i], true
		}
	}
	return scene{}, false
}
