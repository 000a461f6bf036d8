package predict

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/blend"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// spawnPatience is for how many inputs a predicted spawn outlives snapshots that lack it, if
// those leave entities out.
const spawnPatience = 30

// Stats is what a predictor has done. See stats.Prediction.
type Stats struct {
	Rollbacks, Matched, Withdrawn int64
	Depth                         int
	Cost                          time.Duration
	Miss                          Miss // the latest
}

// Miss is the field in which a prediction was furthest from the truth.
type Miss struct {
	Entity int32
	Field  string
	By     float64 // in the field's own units
}

// Confirmation is the newest snapshot, with what its header says. The buffer has been moved to a
// moment of its epoch.
type Confirmation struct {
	Snapshot *snapshot.Snapshot
	Whole    bool  // no entity is left out of it
	Applied  int64 // the number of the last input that went into it
	Avatar   int   // its slot, or -1
	Setup    any
	Grid     *tiles.Replica // that of Setup, or nil
	// Off says that the player wants no prediction. What is predicted is handed back smoothly.
	Off bool
}

// Reconcile compares the prediction with a snapshot. If they differ, it runs the inputs up to
// made again from there. It returns how many predicted inputs the snapshot has confirmed, and
// the worst miss, which is zero if there was none.
func (p *Predictor) Reconcile(c Confirmation, made int64) (inputs int64, miss Miss) {
	if c.Snapshot.Epoch != p.epoch {
		p.stop()
		p.epoch, p.cut = c.Snapshot.Epoch, true
		clear(p.tracks)
		clear(p.stepped)
	}
	if p.off = c.Off; p.off && !p.showsAny() || made-c.Applied >= kept {
		p.stop()
		clear(p.tracks)
		return 0, Miss{}
	}
	if c.Applied < p.confirmed || c.Applied > p.head {
		p.stop()
	}
	was, avatarWas := p.state(c.Applied), p.avatar
	if !p.running {
		was.reset(len(p.Fields))
	} else if len(was.Slots) > 0 {
		inputs = c.Applied - p.confirmed
	}
	p.avatar, p.setup, p.confirmed, p.confirmedTick = 0, c.Setup, c.Applied, c.Snapshot.Tick
	if row := p.Buffer.Latest(c.Avatar); row != nil {
		p.avatar = snapshot.ID(c.Avatar, row[snapshot.Generation])
	}
	p.grid = c.Grid
	gridChanged := p.grid.Confirm(c.Applied, c.Snapshot.Tick)
	p.effects.expire(p.Since+c.Applied, c.Snapshot.Tick)
	p.choose(&c, was)
	p.settleSpawns(&c, was)
	if miss = p.compare(was); miss.Entity != 0 {
		p.Stats.Miss = miss
	}
	if !p.running || gridChanged || p.avatar != avatarWas || !was.equal(&p.truth) {
		p.rollBack(made)
	}
	return inputs, miss
}

// choose fills truth with the entities to predict, as the snapshot has them. For those that it
// leaves out, was, the prediction for the same input, stands in.
func (p *Predictor) choose(c *Confirmation, was *State) {
	p.truth.reset(len(p.Fields))
	avatar := p.Buffer.Latest(c.Avatar)
	if ahead := p.state(p.head).find(c.Avatar); p.running && ahead != nil {
		avatar = ahead
	}
	for slot := range p.Buffer.Slots() {
		row := p.Buffer.Latest(slot)
		if row == nil {
			continue
		}
		wanted := !c.Off && p.avatar != 0 && (p.own(slot, row) || p.game.Predicts(avatar, row))
		t := p.trackOf(slot, p.origin(row))
		// The avatar is stepped even while it is not shown ahead, since its unconfirmed spawns need it.
		if !wanted && slot != c.Avatar && (t == nil || t.weight == 0) {
			p.dropTrack(slot)
			continue
		}
		if t == nil {
			t = p.newTrack(slot)
		}
		t.wanted = wanted
		if standIn := was.find(slot); standIn != nil && c.Snapshot.Row(slot) == nil {
			row = standIn
		}
		p.confirm(slot, row, was)
	}
}

// confirm puts a row in truth. The host does not send what its rounding remembers, so that comes
// from the prediction.
func (p *Predictor) confirm(slot int, row []int32, was *State) {
	i := p.truth.Put(slot)
	copy(p.truth.Row(i), row)
	clear(p.truth.Memory(i))
	if j, ok := p.counterpart(was, slot, row); ok {
		copy(p.truth.Memory(i), was.Memory(j))
	}
}

// settleSpawns decides on the predicted spawns that the host should have made by now.
func (p *Predictor) settleSpawns(c *Confirmation, was *State) {
	first, _ := was.index(wire.MaxEntities)
	for i := first; i < len(was.Slots); i++ {
		o := p.origin(was.Row(i))
		age := (Serial(p.Since+c.Applied, SpawnsPerInput-1) - o.serial) & math.MaxInt32 / SpawnsPerInput
		switch {
		case p.hostHas(o):
			p.Stats.Matched++
		case !c.Whole && age < spawnPatience:
			p.confirm(was.Slots[i], was.Row(i), was)
		default:
			p.Stats.Withdrawn++
		}
	}
}

func (p *Predictor) hostHas(o origin) bool {
	for i := range p.truth.Slots {
		if p.origin(p.truth.Row(i)) == o {
			return true
		}
	}
	return false
}

// compare returns the worst miss of was against truth.
func (p *Predictor) compare(was *State) (worst Miss) {
	for i, slot := range p.truth.Slots {
		j, ok := p.counterpart(was, slot, p.truth.Row(i))
		if !ok {
			continue
		}
		predicted, truth := was.Row(j)[snapshot.Fields:], p.truth.Row(i)[snapshot.Fields:]
		for f := 0; f < len(p.Fields); f += p.Fields[f].Span() {
			if by := blend.Distance(&p.Fields[f], predicted[f:], truth[f:]); p.stepped[f] && by > worst.By {
				worst = Miss{p.truth.ID(i), p.Fields[f].Name, by}
			}
		}
	}
	return worst
}

// rollBack takes truth as the confirmed state, and steps from it up to the input made. What
// that changes in the newest state is left for Draw to fade.
func (p *Predictor) rollBack(made int64) {
	start := time.Now()
	p.before.reset(len(p.Fields))
	if p.running {
		p.before.CopyFrom(p.state(p.head))
		p.Stats.Rollbacks++
	}
	p.state(p.confirmed).CopyFrom(&p.truth)
	p.effects.rewind()
	for number := p.confirmed + 1; number <= made; number++ {
		p.step(p.state(number), number, p.Input(number))
	}
	p.running, p.head, p.drawn = true, made, made

	head := p.state(made)
	for i, slot := range head.Slots {
		t, row := p.tracks[slot], head.Row(i)
		if t == nil {
			continue
		}
		j, ok := p.counterpart(&p.before, slot, row)
		if !ok {
			clear(t.offset)
			continue
		}
		p.Buffer.Fields.Mix(p.values, row, row, 0)
		p.Buffer.Fields.Mix(p.others, p.before.Row(j), p.before.Row(j), 0)
		for f, ahead := range t.ahead {
			if ahead {
				p.Buffer.Fields.AddGap(t.offset, f, p.values, p.others)
			}
		}
	}
	p.Stats.Depth, p.Stats.Cost = int(made-p.confirmed), time.Since(start)
}
