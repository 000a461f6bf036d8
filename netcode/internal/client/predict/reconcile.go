package predict

import (
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// spawnPatience is for how many inputs a predicted spawn outlives snapshots that lack it, if
// those leave entities out.
const spawnPatience = 30

// Stats is what a predictor has done. See netcode.Prediction.
type Stats struct {
	Rollbacks, Matched, Withdrawn int64
	Depth                         int
	Cost                          time.Duration
	Miss                          Miss // the latest
}

// Miss is the field in which a prediction was furthest from the truth.
type Miss struct {
	Entity uint16
	Field  string
	By     float64 // in the field's own units
}

// Confirmation is the newest snapshot, with what its header says.
type Confirmation struct {
	Snapshot *snapshot.Snapshot
	Whole    bool  // no entity is left out of it
	Applied  int64 // the number of the last input that went into it
	Avatar   uint16
	Setup    any
}

// Reconcile compares the prediction with a snapshot. If they differ, it runs the inputs up to
// made again from there. It returns how many predicted inputs the snapshot has confirmed, and
// the worst miss, which is zero if there was none.
func (p *Predictor) Reconcile(c Confirmation, made int64) (inputs int64, miss Miss) {
	if made-c.Applied >= kept {
		return 0, Miss{}
	}
	if c.Snapshot.Epoch != p.epoch || c.Applied < p.confirmed || c.Applied > p.head {
		p.Stop()
	}
	p.learn(c.Snapshot)
	was, sameAvatar := p.state(c.Applied), p.avatar == c.Avatar
	if p.valid {
		inputs = c.Applied - p.confirmed
	} else {
		was.reset(p.width)
	}
	p.epoch, p.avatar, p.setup, p.confirmed = c.Snapshot.Epoch, c.Avatar, c.Setup, c.Applied
	p.effects.expire(c.Applied)
	p.choose(c, was)
	miss = p.compare(was)
	if miss.Entity != 0 {
		p.Stats.Miss = miss
	}
	if !p.valid || !sameAvatar || !slices.Equal(was.IDs, p.truth.IDs) || !slices.Equal(was.rows, p.truth.rows) {
		p.rollBack(made)
	}
	return inputs, miss
}

// choose fills truth with the entities to predict, as the snapshot has them. For those that it
// leaves out, was, the prediction for the same input, stands in.
func (p *Predictor) choose(c Confirmation, was *State) {
	p.truth.reset(p.width)
	var avatar []int32
	if at := (int(p.avatar) - 1) * p.width; p.avatar != 0 && at < len(p.known) && p.known[at+snapshot.Generation] != 0 {
		avatar = p.known[at:][:p.width]
		if ahead := p.state(p.head).Find(p.avatar); p.valid && ahead != nil {
			avatar = ahead
		}
	}
	for id, row := range p.entities() {
		wanted := id == p.avatar || p.own(row) || avatar != nil && p.game.Predicts(avatar, row)
		t := p.tracks[id]
		if t == nil && p.own(row) {
			t = p.adoptTrack(id, ProvisionalID(row[p.serial]))
		}
		if t == nil && wanted {
			t = p.newTrack(id)
		}
		if t == nil {
			continue
		}
		if t.wanted = wanted; !wanted && t.weight == 0 {
			p.dropTrack(id)
			continue
		}
		if c.Snapshot.Row(int(id)-1) == nil && was.Find(id) != nil {
			row = was.Find(id)
		}
		copy(p.truth.Put(id), row)
	}
	for i, id := range was.IDs {
		if id <= wire.MaxEntities {
			continue
		}
		serial := was.Row(i)[p.serial]
		age := (Serial(c.Applied, SpawnsPerInput-1) - serial) & serialMask / SpawnsPerInput
		switch {
		case p.confirms(serial):
			p.Stats.Matched++
		case !c.Whole && age < spawnPatience:
			copy(p.truth.Put(id), was.Row(i))
		default:
			p.Stats.Withdrawn++
		}
	}
}

// confirms reports whether truth holds the host's entity for a predicted spawn.
func (p *Predictor) confirms(serial int32) bool {
	for i := range p.truth.IDs {
		if row := p.truth.Row(i); p.own(row) && row[p.serial] == serial {
			return true
		}
	}
	return false
}

// counterpart returns the row in s of the entity that has this id and row in another state, or
// nil if there is none or it has teleported between the two.
func (p *Predictor) counterpart(s *State, id uint16, row []int32) []int32 {
	if other := s.Find(id); other != nil {
		if other[snapshot.Generation] != row[snapshot.Generation] {
			return nil
		}
		return other
	}
	if p.own(row) {
		return s.Find(ProvisionalID(row[p.serial]))
	}
	return nil
}

// compare returns the worst miss of was against truth.
func (p *Predictor) compare(was *State) (worst Miss) {
	for i, id := range p.truth.IDs {
		row := p.truth.Row(i)
		predicted := p.counterpart(was, id, row)
		if predicted == nil {
			continue
		}
		for f := 0; f < len(p.schema); f += p.schema[f].Columns() {
			if by := distance(&p.schema[f], predicted[snapshot.Fields+f:], row[snapshot.Fields+f:]); by > worst.By {
				worst = Miss{id, p.schema[f].Name, by}
			}
		}
	}
	return worst
}

// distance is how far apart a field is in two rows that start with it, in its own units. Strings
// that differ are 1 apart.
func distance(field *wire.Field, a, b []int32) float64 {
	switch {
	case slices.Equal(a[:field.Columns()], b[:field.Columns()]):
		return 0
	case field.Bytes > 0:
		return 1
	case field.Blend == wire.Angle:
		return math.Abs(float64(snapshot.Turn(b[0]-a[0]))) / field.Scale
	default:
		return math.Abs(float64(b[0])-float64(a[0])) / field.Scale
	}
}

// rollBack takes truth as the confirmed state, and steps from it up to the input made. What
// that changes in the newest state is left for Draw to fade.
func (p *Predictor) rollBack(made int64) {
	start := time.Now()
	p.before.reset(p.width)
	if p.valid {
		p.before.copyFrom(p.state(p.head))
		p.Stats.Rollbacks++
	}
	p.state(p.confirmed).copyFrom(&p.truth)
	p.effects.rewind()
	for number := p.confirmed + 1; number <= made; number++ {
		p.step(p.state(number), number, p.input(number), again)
	}
	p.valid, p.head = true, made

	head := p.state(made)
	for i, id := range head.IDs {
		t, row := p.tracks[id], head.Row(i)
		if t == nil {
			continue
		}
		old := p.counterpart(&p.before, id, row)
		if old == nil {
			clear(t.offset)
			continue
		}
		for f := range t.offset {
			t.offset[f] += p.buffer.Fields.Gap(f, float64(row[snapshot.Fields+f]), float64(old[snapshot.Fields+f]))
		}
	}
	p.Stats.Depth, p.Stats.Cost = int(made-p.confirmed), time.Since(start)
}
