// Package predict runs the player's part of a world ahead of the host, on a client. For a game
// with only a Move, that part is one entity.
//
// A Predictor keeps the predicted entities as they were after each input. Its owner calls
// Advance for each new input. For each frame it calls Reconcile if a snapshot has come, which
// runs the steps again from there if the host disagrees, and then Draw, which puts the result in
// the interpolated picture. Entities are rows of integers, laid out as in a snapshot.
package predict

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// kept bounds the inputs between the confirmed state and the newest predicted one.
	kept = 256
	// maxUndrawn is how many inputs are predicted without a frame. After a longer pause in
	// drawing, the prediction starts anew from a snapshot.
	maxUndrawn = 64
)

// Game is a game's shared rules.
type Game interface {
	// Origin returns the fields that say which entity spawned this one, and with which Serial.
	// ok is false if entities have none.
	Origin() (by, serial int, ok bool)
	// Predicts reports whether the player of an avatar predicts another entity.
	Predicts(avatar, entity []int32) bool
	// Step fills to, which is empty, with the entities of from one tick later.
	Step(to, from *State, tick *Tick)
	// MovesOnly reports whether the last Step did no more than move the avatar.
	MovesOnly() bool
}

// Source is what one connection gives a predictor.
type Source struct {
	Fields []wire.Field
	Buffer *timeline.Buffer
	// Input returns a recent input by its number, as a row of a wire.InputPacket.
	Input func(number int64) []int32
	// Since is the tick of the welcome. A player's steps are numbered on from it, so that
	// no two have the same number, even on different connections.
	Since int64
	// Resumed says that the player has the same seat as on the last connection.
	Resumed bool
}

// Predictor is the prediction of one client.
type Predictor struct {
	Stats Stats

	game    Game
	effects effects // which outlive a connection, as the host's copies of them do
	run
}

// run is what begins anew with each connection.
type run struct {
	Source
	by, serial int // fields, if hasOrigin
	hasOrigin  bool
	private    []int // the columns that only an owner is sent

	running bool
	epoch   uint8
	avatar  int32 // its id, or 0
	setup   any
	grid    *tiles.Replica // or nil
	off     bool           // see Confirmation.Off
	// The state after each input from confirmed to head, in a ring by number.
	states               [kept]State
	confirmed, head      int64
	confirmedTick, drawn int64 // the host's tick of confirmed; head at the last frame
	// stepped marks the fields that a step has changed in this epoch. The others belong to the
	// host's rules: they cannot be mispredicted, and are interpolated like any entity's.
	stepped []bool

	tracks map[int]*track // by slot
	spare  []*track
	cut    bool // the next frame does not follow on from the last

	// Scratch.
	tick               Tick
	truth, before, tip State
	values, others     []float64
	neutral            []int32
}

// New returns a predictor that waits for Connect.
func New(game Game) *Predictor { return &Predictor{game: game} }

// Connect starts on a new connection.
func (p *Predictor) Connect(source Source) {
	if p.stop(); !source.Resumed {
		p.effects.given = nil
	}
	fields := len(source.Fields)
	p.run = run{
		Source: source, tracks: map[int]*track{}, cut: true, stepped: make([]bool, fields),
		values: make([]float64, fields), others: make([]float64, fields),
		neutral: make([]int32, len(source.Input(0))-wire.InputFields),
	}
	p.by, p.serial, p.hasOrigin = p.game.Origin()
	for i, field := range source.Fields {
		if field.Owner {
			p.private = append(p.private, snapshot.Fields+i)
		}
	}
}

func (p *Predictor) state(number int64) *State { return &p.states[number%kept] }

// Avatar is the id of the avatar in the latest snapshot reconciled, or 0.
func (p *Predictor) Avatar() int32 { return p.avatar }

// MovesOnly is that of the Game.
func (p *Predictor) MovesOnly() bool { return p.game.MovesOnly() }

// AtRest reports whether the host may wait for the next inputs, as far as is known: only they
// move the avatar, and the last one left it as it was.
func (p *Predictor) AtRest() bool {
	return p.MovesOnly() && (!p.running || p.head > p.confirmed && p.state(p.head).equal(p.state(p.head-1)))
}

// stop drops the predicted states, until the next Reconcile.
func (p *Predictor) stop() {
	p.running = false
	p.grid.DropFrom(0)
	p.effects.rewind()
}

// Advance extends the prediction up to the input with that number.
func (p *Predictor) Advance(made int64) {
	if p.running && (made-p.drawn > maxUndrawn || made-p.confirmed >= kept) {
		p.stop()
	}
	for ; p.running && p.head < made; p.head++ {
		p.effects.now++
		p.step(p.state(p.head+1), p.head+1, p.Input(p.head+1))
	}
}

// step sets to to the state that an input with that number leads to.
func (p *Predictor) step(to *State, number int64, input []int32) {
	near := p.Buffer.Newest().Time().Milliseconds()
	p.tick = Tick{
		p: p, Step: p.Since + number, Tick: p.confirmedTick + number - p.confirmed,
		Avatar: p.avatar, Input: input[wire.InputFields:], Setup: p.setup, preview: to == &p.tip,
		seen: time.Duration(near+int64(input[wire.InputSeen]-int32(near))) * time.Millisecond,
	}
	if uint8(input[wire.InputEpoch]) != p.epoch {
		p.tick.Input = p.neutral // as the host will have it
	}
	from := p.state(number - 1)
	to.reset(len(p.Fields))
	p.grid.BeginStep(number)
	if p.game.Step(to, from, &p.tick); p.grid.Missed() {
		// Nobody falls through a floor that has not come: the step waits for the host's word.
		p.grid.DropFrom(number)
		to.CopyFrom(from)
		return
	}

	j := 0
	for i, slot := range to.Slots {
		for j < len(from.Slots) && from.Slots[j] < slot {
			j++
		}
		if j < len(from.Slots) && from.Slots[j] == slot {
			p.keepPrivate(slot, to.Row(i), from.Row(j))
			p.noteStepped(to.Row(i)[snapshot.Fields:], from.Row(j)[snapshot.Fields:])
		}
	}
}

// keepPrivate undoes what a step did to private fields that read as zero, in an entity of another
// player. The host will send zero again, and each snapshot would cause a rollback.
func (p *Predictor) keepPrivate(slot int, row, before []int32) {
	told := func(column int) bool { return before[column] != 0 }
	if len(p.private) == 0 || p.own(slot, row) || slices.ContainsFunc(p.private, told) {
		return
	}
	for _, column := range p.private {
		row[column] = 0
	}
}

func (p *Predictor) noteStepped(after, before []int32) {
	for i, known := range p.stepped {
		if !known && after[i] != before[i] {
			p.markStepped(i)
		}
	}
}

// markStepped marks the field that has that column, whole: a string or a rotation has several.
func (p *Predictor) markStepped(column int) {
	first, end := 0, 0
	for end <= column {
		first, end = end, end+p.Fields[end].Span()
	}
	for i := first; i < end; i++ {
		p.stepped[i] = true
	}
}
