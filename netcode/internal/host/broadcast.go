package host

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/timeline"
	"example.com/hindsight/netcode/internal/wire"
)

// maxRewind bounds how far back a client may claim to have seen the world.
const maxRewind = 500 * time.Millisecond

// crowd is the number of seats from which a room spends bytes to share encodings.
// With fewer there is little to share.
const crowd = 3

// capture adds the world as it is now to the history.
func (r *Room) capture() *snapshot.Snapshot {
	r.seq++
	s := r.history.Begin(r.seq, r.now, r.epoch)
	s.Grow(len(r.Slots.used))
	r.present = append(r.present[:0], r.Slots.used...)
	for slot, used := range r.Slots.used {
		row := s.Put(slot)
		if !used {
			clear(row)
			continue
		}
		row[snapshot.Generation] = int32(r.Slots.life[slot])
		r.world.Capture(slot, row[snapshot.Fields:])
	}
	for _, seat := range r.seats {
		if slot := int(seat.Avatar) - 1; seat.Away() && slot >= 0 && slot < s.Slots() {
			clear(s.Row(slot))
			r.present[slot] = false
		}
	}
	return s
}

// broadcast sends s to each client, as that client can take it.
func (r *Room) broadcast(s *snapshot.Snapshot) {
	plans := r.encoder.begin(s)
	now, packets := r.lobby.Clock.Now(), 0
	for _, seat := range r.seats {
		if seat.Away() || !seat.feed.ready(s.Seq, now) {
			continue
		}
		header := wire.Part{
			Seq: uint16(s.Seq), Tick: uint16(s.Tick), Epoch: s.Epoch,
			Late: now - s.Time(), TickCost: r.cost, Avatar: seat.Avatar,
		}
		seat.inputs.describe(&header)

		seat.feed.plan(plans, s, r.shownTo(seat), len(r.seats) >= crowd)
		encoding := r.encoder.encode(plans)
		header.Thinned = seat.feed.budget.thin(plans, encoding, int(seat.Avatar)-1, func(slot int) float64 {
			return r.world.Importance(seat, slot)
		})
		if header.Thinned {
			encoding = r.encoder.encode(plans)
		}
		seat.feed.send(header, encoding, now)
		packets += len(encoding.Parts)
	}
	r.lobby.journal.packetsSent.Add(int64(packets))
}

// shownTo marks the slots of the latest snapshot that a seat may see. The slice holds
// until the next call.
func (r *Room) shownTo(seat *Seat) []bool {
	if !r.world.Hides() {
		return r.present
	}
	r.shown = r.shown[:0]
	for slot, present := range r.present {
		r.shown = append(r.shown, present && r.world.Visible(seat, slot))
	}
	return r.shown
}

// Seen shows the world as it was on a seat's screen. The view holds until the next
// call.
func (r *Room) Seen(seat *Seat) *timeline.View {
	t := min(max(seat.seen, r.Time()-maxRewind), r.Time())
	var from, to *snapshot.Snapshot
	for seq := r.seq; from == nil || from.Time() > t; seq-- {
		s := r.history.At(seq)
		if s == nil || s.Epoch != r.epoch {
			break
		}
		from, to = s, from
	}
	if from == nil {
		return &timeline.View{}
	}
	if to == nil {
		to = from
	}
	r.seen.Between(r.fields, from, to, t)
	return &r.seen
}

// maxShared bounds the encodings that are kept for other clients to share.
const maxShared = 16

// encoder codes a snapshot once for all clients that need it coded alike.
type encoder struct {
	codec    *snapshot.Codec
	snapshot *snapshot.Snapshot
	shared   [maxShared]snapshot.Encoding
	used     int
	plans    []snapshot.Plan
}

// begin starts on a snapshot, and returns room for one client's plans at a time.
func (e *encoder) begin(s *snapshot.Snapshot) []snapshot.Plan {
	e.snapshot, e.used = s, 0
	e.plans = slices.Grow(e.plans[:0], s.Slots())[:s.Slots()]
	return e.plans
}

// encode returns the snapshot coded by plans. It holds until the next call.
func (e *encoder) encode(plans []snapshot.Plan) *snapshot.Encoding {
	for i := range e.used {
		if slices.Equal(e.shared[i].Plans, plans) {
			return &e.shared[i]
		}
	}
	e.used = min(e.used+1, maxShared)
	encoding := &e.shared[e.used-1]
	encoding.Plans = append(encoding.Plans[:0], plans...)
	e.codec.Encode(encoding, e.snapshot)
	return encoding
}
