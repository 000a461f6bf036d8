package room

import (
	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// snapshotsBy is the number of snapshots that are due from tick 0 up to the given one.
func (r *Room) snapshotsBy(tick int64) int64 {
	return tick * int64(r.game.Rate) / int64(r.game.Ticks.PerSecond())
}

// capture adds the world as it is now to the history.
func (r *Room) capture() *snapshot.Snapshot {
	r.seq++
	s := r.history.Begin(r.seq, r.tick, r.epoch)
	s.Grow(len(r.Slots.used))
	r.present = append(r.present[:0], r.Slots.used...)
	r.world.Withhold(r.present)
	r.addLastSteps(s)
	if r.private {
		s.Owners = append(s.Owners, make([]uint16, s.Slots())...)
		r.world.Owners(s.Owners)
	}
	for slot, present := range r.present {
		if row := s.Put(slot); present {
			r.captureRow(slot, row)
		} else {
			clear(row)
		}
	}
	return s
}

// addLastSteps marks as present the removed entities that no snapshot has shown as they ended.
// One that was withheld stays so.
func (r *Room) addLastSteps(s *snapshot.Snapshot) {
	for _, slot := range r.Slots.lastSteps {
		if r.Slots.used[slot] {
			continue // a full world has needed the slot already
		}
		row, before := s.Put(slot), r.history.At(s.Seq-1).Row(slot)
		r.captureRow(slot, row)
		r.present[slot] = r.Slots.taken[slot] || before != nil && before[snapshot.Generation] != 0 && r.differInPublic(row, before)
	}
	r.Slots.lastSteps = r.Slots.lastSteps[:0]
	clear(r.Slots.taken)
}

// differInPublic compares two rows without their private fields, whose changes must not show to others.
func (r *Room) differInPublic(a, b []int32) bool {
	for i, field := range r.game.Entity {
		if !field.Owner && a[snapshot.Fields+i] != b[snapshot.Fields+i] {
			return true
		}
	}
	return a[snapshot.Generation] != b[snapshot.Generation]
}

func (r *Room) captureRow(slot int, row []int32) {
	row[snapshot.Generation] = r.Slots.generation[slot]
	r.world.Capture(slot, row[snapshot.Fields:])
}

// broadcast sends s to the connected seats.
func (r *Room) broadcast(s *snapshot.Snapshot) {
	now := r.game.Clock.Now()
	clear(r.recipients)
	r.recipients = r.recipients[:0]
	for _, seat := range r.seats {
		if seat.Away() || seat.gone {
			continue
		}
		header := wire.Part{
			Seq: uint16(s.Seq), Tick: uint16(s.Tick), Epoch: s.Epoch,
			Late: now - r.onClock(s.Time()), TickCost: r.cost, Avatar: seat.Avatar,
		}
		seat.inputs.describe(&header)
		r.recipients = append(r.recipients, replicate.Recipient{Stream: seat.stream, Viewer: r.world.Viewer(seat), Player: uint16(seat.ID), Header: header})
	}
	r.counters.PacketsSent.Add(int64(r.replicator.Broadcast(s, r.present, r.recipients, now)))
}
