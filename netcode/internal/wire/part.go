package wire

import (
	"encoding/binary"
	"time"
)

// Part heads each datagram from the host. A snapshot travels as one or more
// parts, each of which covers a range of entity slots and decodes alone.
type Part struct {
	Packet uint16 // counts this connection's datagrams, from 1
	Seq    uint16 // counts the room's snapshots
	Tick   uint16
	Epoch  uint8
	Index  uint8 // of this part
	Parts  uint8 // in the snapshot
	// Skipped is the number of snapshots just before this one that the host did
	// not send to this client, up to 127.
	Skipped uint8
	// Thinned says that the budget left entities out of this snapshot.
	Thinned bool
	// Period, unless 0, says that this snapshot lies between anchors; see Anchors. It is never a
	// baseline, so the client acks the part even if it cannot decode it.
	Period uint8

	Late      time.Duration // from the tick's time until the host sent this
	TickCost  time.Duration // of the room's previous tick
	RoundTrip time.Duration // as the host measures it

	Avatar  uint16 // the client's own entity, or 0
	Applied uint16 // the number of the last input that the world reflects
	Queued  uint8  // inputs received beyond that one
	// Spare is by how many inputs the host's queue has lately been longer than it
	// had to be. Negative means that it ran dry.
	Spare int8

	First, Count uint16 // the slots covered; a slot is an entity's id less 1
}

// MaxPeriod bounds Part.Period.
const MaxPeriod = 3

// Anchors returns the ages of the two snapshots against which snapshot seq is coded, if its Part
// has that period: the last two whose seq is a multiple of it. With no period both are 0.
func Anchors(seq, period int64) (near, far int64) {
	if period == 0 {
		return 0, 0
	}
	return seq % period, seq%period + period
}

// PartSize is the length of a Part on the wire.
const PartSize = 25

// The units of a Part's durations.
const (
	lateUnit = 4 * time.Millisecond
	costUnit = 10 * time.Microsecond
)

// Append appends the header to b.
func (p *Part) Append(b []byte) []byte {
	le := binary.LittleEndian
	flags := min(p.Skipped, 127)
	if p.Thinned {
		flags |= 128
	}
	b = le.AppendUint16(b, p.Packet)
	b = le.AppendUint16(b, p.Seq)
	b = le.AppendUint16(b, p.Tick)
	b = append(b, p.Epoch, p.Index, p.Parts, flags, uint8(units(p.Late, lateUnit, 0xff)))
	b = le.AppendUint16(b, units(p.TickCost, costUnit, 0xffff))
	b = le.AppendUint16(b, units(p.RoundTrip, time.Millisecond, 0xffff))
	b = le.AppendUint16(b, p.Avatar)
	b = le.AppendUint16(b, p.Applied)
	b = append(b, p.Queued, uint8(p.Spare))
	b = le.AppendUint16(b, p.First|uint16(p.Period)<<14)
	return le.AppendUint16(b, p.Count)
}

// ParsePart splits a datagram from the host into its header and coded body.
func ParsePart(b []byte) (Part, []byte, error) {
	if len(b) < PartSize || len(b) > MaxDatagram {
		return Part{}, nil, ErrMalformed
	}
	u16 := func(at int) uint16 { return binary.LittleEndian.Uint16(b[at:]) }
	p := Part{
		Packet: u16(0), Seq: u16(2), Tick: u16(4),
		Epoch: b[6], Index: b[7], Parts: b[8],
		Skipped: b[9] & 127, Thinned: b[9]&128 != 0,
		Late:      time.Duration(b[10]) * lateUnit,
		TickCost:  time.Duration(u16(11)) * costUnit,
		RoundTrip: time.Duration(u16(13)) * time.Millisecond,
		Avatar:    u16(15), Applied: u16(17), Queued: b[19], Spare: int8(b[20]),
		First: u16(21) % MaxEntities, Period: b[22] >> 6, Count: u16(23),
	}
	if p.Index >= p.Parts || int(p.First)+int(p.Count) > MaxEntities {
		return Part{}, nil, ErrMalformed
	}
	return p, b[PartSize:], nil
}

// units is d in whole units, held between 0 and most.
func units(d, unit time.Duration, most uint16) uint16 {
	return uint16(min(max(d/unit, 0), time.Duration(most)))
}
