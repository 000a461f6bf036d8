// Package replicate decides what each client of a room is sent: which entities
// (visibility), against which earlier snapshots (baselines), how many bytes (budget)
// and how often (congestion).
//
// A room has one Replicator, and one Stream for each connection. It gives each input
// packet to Stream.Ack, and each new snapshot to Replicator.Broadcast. Loss needs no
// recovery, because each entity is coded against what the client has acked of it.
// Nothing here is safe for concurrent use.
package replicate

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// crowd is the number of clients from which a room spends bytes on baselines that
	// let them share encodings. With fewer there is little to share.
	crowd = 3
	// maxShared bounds the encodings that are kept for other clients to share.
	maxShared = 16
)

// Viewer is the game's word on what one client may see, and what matters most to it.
// Its methods run the game's rules, so only Broadcast's own goroutine may call them.
type Viewer interface {
	// SeesAll reports whether Visible would be true of every entity.
	SeesAll() bool
	Visible(slot int) bool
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
	codec *snapshot.Codec

	// The encodings of the current snapshot.
	shared [maxShared]snapshot.Encoding
	used   int

	// For one client at a time. The slices go by slot.
	player  uint16 // 0 in a game with no private fields, so that encodings are shared
	plans   []snapshot.Plan
	visible []bool
}

// New returns a replicator for the snapshots in history, whose entities have those fields.
func New(fields []wire.Field, history *snapshot.History) *Replicator {
	return &Replicator{codec: snapshot.NewCodec(fields, history)}
}

// Broadcast sends s, the newest snapshot in the history, to each recipient that can take
// one now. present marks the slots that hold an entity. It returns the packets sent.
func (r *Replicator) Broadcast(s *snapshot.Snapshot, present []bool, to []Recipient, now time.Duration) (packets int) {
	r.used = 0
	r.plans = slices.Grow(r.plans[:0], s.Slots())[:s.Slots()]
	resting := func(slot int) bool { return r.codec.Unchanged(s, slot, r.plans[slot], r.player) }
	for i := range to {
		stream, viewer, header := to[i].Stream, to[i].Viewer, to[i].Header
		if !stream.ready(s.Seq, now) {
			continue
		}
		if r.codec.Private() {
			r.player = to[i].Player
		}
		stream.plan(r.plans, s, r.visibleTo(viewer, present), len(to) >= crowd)
		encoding := r.encode(s)
		header.Thinned = stream.budget.thin(r.plans, encoding, int(header.Avatar)-1, viewer.Importance, resting)
		if header.Thinned {
			encoding = r.encode(s)
		}
		stream.send(header, encoding, now)
		packets += len(encoding.Parts)
	}
	return packets
}

// visibleTo marks the slots that a viewer may see. The slice holds until the next call.
func (r *Replicator) visibleTo(viewer Viewer, present []bool) []bool {
	if viewer.SeesAll() {
		return present
	}
	r.visible = r.visible[:0]
	for slot, is := range present {
		r.visible = append(r.visible, is && viewer.Visible(slot))
	}
	return r.visible
}

// encode returns s coded by r.plans. The encoding holds until the next call.
func (r *Replicator) encode(s *snapshot.Snapshot) *snapshot.Encoding {
	for i := range r.used {
		if r.shared[i].Player == r.player && slices.Equal(r.shared[i].Plans, r.plans) {
			return &r.shared[i]
		}
	}
	r.used = min(r.used+1, maxShared)
	encoding := &r.shared[r.used-1]
	encoding.Plans, encoding.Player = append(encoding.Plans[:0], r.plans...), r.player
	r.codec.Encode(encoding, s)
	return encoding
}
