// Package replicate decides what each client of a room is sent: which entities
// (visibility), against which earlier snapshots (baselines), how many bytes (budget)
// and how often (pacing, at the rate that package congestion allows).
//
// A room has one Replicator, and one Stream for each connection. It gives each input
// packet to Stream.Ack, and each new snapshot to Replicator.Broadcast. Loss needs no
// recovery, because each entity is coded against what the client has acked of it.
// Nothing here is safe for concurrent use.
package replicate

import (
	"time"

	"example.com/hindsight/netcode/internal/server/congestion"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// crowd is the number of clients from which a room spends bytes on baselines that
	// let them share encodings. With fewer there is little to share.
	crowd = 3
)

// Viewer is the game's word on what one client may see, and what matters most to it.
// Its methods run the game's rules, so only Broadcast's own goroutine may call them.
type Viewer interface {
	// Hide removes from slots the entities that the client may not see.
	Hide(slots snapshot.Set)
	Importance(slot int) float64
}

// Recipient is one client of a broadcast.
type Recipient struct {
	Stream *Stream
	Viewer Viewer
	Player uint16 // as in snapshot.Snapshot.Owners
	// Header has the fields that the room knows. The stream fills in the rest.
	Header wire.Part
}

// Replicator codes a room's snapshots, once for all clients that need them coded alike.
type Replicator struct {
	encoder encoder
	// The clients may share the host's uplink with those of other rooms, or a line of their own,
	// as friends in one home do.
	uplink *congestion.Group
	room   congestion.Group

	// Of the current snapshot:
	present    snapshot.Set
	deliveries []delivery

	// For one client at a time.
	visible snapshot.Set
	spans   snapshot.Spans
	plans   []snapshot.Plan
	thinned snapshot.Encoding
}

// delivery is a recipient that takes the current snapshot.
type delivery struct {
	*Recipient
	encoding *snapshot.Encoding
}

// New returns a replicator for the snapshots in history, whose entities have those fields.
// All rooms of a host have the same uplink.
func New(fields []wire.Field, history *snapshot.History, uplink *congestion.Group) *Replicator {
	return &Replicator{encoder: newEncoder(fields, history), uplink: uplink}
}

// Broadcast sends s, the newest snapshot in the history, to each recipient that can take
// one now. present marks the slots that hold an entity. It returns the packets sent.
func (r *Replicator) Broadcast(s *snapshot.Snapshot, present []bool, to []Recipient, now time.Duration) (packets int) {
	r.present.Reset(s.Slots())
	for slot, is := range present {
		if is {
			r.present.Add(slot)
		}
	}

	r.encoder.begin(s)
	r.deliveries = r.deliveries[:0]
	for i := range to {
		stream := to[i].Stream
		if stream.count == 0 && stream.started {
			stream.congestion.Start(now, stream.firstRTT, r.uplink, &r.room)
		}
		if !stream.ready(s.Seq, now) {
			continue
		}
		r.visible = append(r.visible[:0], r.present...)
		to[i].Viewer.Hide(r.visible)
		r.spans = stream.plan(r.spans, s, r.visible, r.present, len(to) >= crowd)
		r.encoder.codecs[0].FindTail(&stream.tail, s, r.spans, stream.hiding.blanks, to[i].Player)
		r.deliveries = append(r.deliveries, delivery{&to[i], r.encoder.request(r.spans, stream.hiding.blanks, &stream.tail)})
	}
	r.encoder.run()

	for i := range r.deliveries {
		// They take turns to be last, since a full queue drops the end of a burst.
		d := r.deliveries[(s.Seq+int64(i))%int64(len(r.deliveries))]
		header, encoding := d.Header, d.encoding
		if header.Thinned = r.thin(s, d); header.Thinned {
			encoding = &r.thinned
		}
		if encoding.Incomplete {
			header.Thinned = true
			r.encoder.codecs[0].FindTail(&d.Stream.tail, s, encoding.Spans, encoding.Blanks, d.Player)
		}
		d.Stream.send(header, r.encoder.codecs[0], encoding, now)
		packets += len(encoding.Parts)
	}
	clear(r.deliveries)
	return packets
}

// thin reports whether the budget leaves entities out of a delivery. If so, the rest are
// in r.thinned.
func (r *Replicator) thin(s *snapshot.Snapshot, d delivery) bool {
	if d.Stream.budget.covers(d.encoding) {
		return false
	}
	blanks := d.encoding.Blanks
	d.Stream.hiding.overBudget(s.Seq)
	d.Stream.layers.overBudget(s.Seq)
	codec, tail := r.encoder.codecs[0], &d.Stream.tail
	r.plans = d.encoding.Spans.Plans(r.plans)
	for slot := range blanks.At(s.Seq).All() {
		r.plans[slot] = snapshot.Absent
	}
	resting := func(slot int) bool { return codec.Unchanged(d.encoding, tail, s, slot, r.plans[slot]) }
	if !d.Stream.budget.thin(r.plans, d.encoding, int(d.Header.Avatar)-1, d.Viewer.Importance, resting) {
		return false
	}
	r.thinned.Spans, r.thinned.Blanks, r.thinned.Tail = r.thinned.Spans.Set(r.plans), blanks, tail
	codec.FindTail(tail, s, r.thinned.Spans, blanks, d.Player)
	r.encoder.encodeNow(&r.thinned)
	return true
}

// plan returns the best way to send the visible slots of next, in the memory of spans. It
// may change visible. crowded says that other clients may share the encoding.
func (s *Stream) plan(spans snapshot.Spans, next *snapshot.Snapshot, visible, present snapshot.Set, crowded bool) snapshot.Spans {
	keyframe := s.config.Keyframes && next.Seq/wire.KeyframeEvery != s.baselines.seq/wire.KeyframeEvery
	if keyframe || next.Epoch != s.epoch || next.Slots() < s.baselines.slots {
		s.baselines.reset()
		s.layers.reset()
	}
	s.hiding.addBlanks(visible, present, next)
	crowded = crowded && !s.hiding.useBlanks // few others will have the same blanks
	// With landmarks, neighbouring slots take longer to fare alike again, which costs time. So they
	// are for a path that is long, or not measured yet.
	s.baselines.landmarks = s.RTT() == 0 || s.RTT() > snapshot.MaxAge/2*s.interval
	s.epoch = next.Epoch
	// On a short path, and with nobody to share with, acked baselines are as young as anchors.
	layered := (crowded || s.RTT() > 2*s.interval) && !s.baselines.landmarks
	s.layer = s.layers.next(next.Seq, s.interval, layered)
	return s.baselines.plan(spans, visible, next, s.layer, crowded && !s.layers.inUse())
}
