package predict

import (
	"iter"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// kept bounds the inputs between the confirmed state and the newest predicted one.
	kept = 256
	// maxCatchUp is the most inputs that one Advance steps through. After a longer pause in
	// drawing, the prediction starts anew from a snapshot.
	maxCatchUp = 32
)

// Game is a game's shared rules.
type Game interface {
	// Origin returns the columns of a row that say which avatar spawned the entity, and with
	// which Serial. ok is false if entities have none.
	Origin() (by, serial int, ok bool)
	// Predicts reports whether the player of an avatar predicts another entity.
	Predicts(avatar, entity []int32) bool
	// Step fills to, which is empty, with the entities of from one tick later.
	Step(to, from *State, tick *Tick)
}

// Tick is what one step has to go by.
type Tick struct {
	*Predictor
	Number int64 // of the input
	Avatar uint16
	Input  []int32       // the game's fields
	Seen   time.Duration // the render time that went with the input
	Setup  any

	pass pass
}

// pass says why a step is run.
type pass int

const (
	first   pass = iota
	again        // in a rollback
	preview      // for an input that is not made yet
)

// Predictor is the prediction of one connection.
type Predictor struct {
	Stats Stats

	game   Game
	schema []wire.Field
	buffer *timeline.Buffer
	input  func(number int64) []int32 // a row of a wire.InputPacket
	width  int

	by, serial int // columns, if hasOrigin
	hasOrigin  bool
	private    []int // the columns that only an owner is sent

	valid           bool
	epoch           uint8
	avatar          uint16
	setup           any
	states          [kept]State // after each input from confirmed to head: a ring by number
	confirmed, head int64

	known    []int32 // the latest row of each slot, predicted or not
	knownSeq int64

	tracks  map[uint16]*track // by id
	unused  []*track
	effects effects

	tick               Tick
	truth, before, tip State
	view               timeline.View
	values             []float64
	neutral            []int32
}

// New returns a predictor for the snapshots in buffer. input returns a recent input by its number.
func New(game Game, schema []wire.Field, buffer *timeline.Buffer, input func(number int64) []int32) *Predictor {
	p := &Predictor{
		game: game, schema: schema, buffer: buffer, input: input, width: snapshot.Fields + len(schema),
		tracks: map[uint16]*track{}, values: make([]float64, len(schema)),
		neutral: make([]int32, len(input(0))-wire.InputFields),
	}
	p.by, p.serial, p.hasOrigin = game.Origin()
	for i, field := range schema {
		if field.Owner {
			p.private = append(p.private, snapshot.Fields+i)
		}
	}
	return p
}

func (p *Predictor) state(number int64) *State { return &p.states[number%kept] }

// Running reports whether there is a prediction for that epoch.
func (p *Predictor) Running(epoch uint8) bool { return p.valid && p.epoch == epoch }

// Avatar is the id of the avatar in the latest snapshot reconciled, or 0.
func (p *Predictor) Avatar() uint16 { return p.avatar }

// Stop drops the prediction, until the next Reconcile.
func (p *Predictor) Stop() {
	p.valid = false
	for id := range p.tracks {
		p.dropTrack(id)
	}
}

// Advance extends the prediction up to the input with that number.
func (p *Predictor) Advance(made int64) {
	if made-p.head > maxCatchUp || made-p.confirmed >= kept {
		p.Stop()
	}
	for ; p.valid && p.head < made; p.head++ {
		p.step(p.state(p.head+1), p.head+1, p.input(p.head+1), first)
	}
}

// step sets to to the state that an input with that number leads to.
func (p *Predictor) step(to *State, number int64, input []int32, why pass) {
	near := p.buffer.Newest().Time().Milliseconds()
	p.tick = Tick{
		Predictor: p, Number: number, Avatar: p.avatar, Input: input[wire.InputFields:], Setup: p.setup, pass: why,
		Seen: time.Duration(near+int64(input[wire.InputSeen]-int32(near))) * time.Millisecond,
	}
	if uint8(input[wire.InputEpoch]) != p.epoch {
		p.tick.Input = p.neutral // as the host will have it
	}
	to.reset(p.width)
	p.game.Step(to, p.state(number-1), &p.tick)
	if len(p.private) > 0 {
		p.keepPrivate(to, p.state(number-1))
	}
}

// keepPrivate undoes what a step did to private fields that read as zero, in entities of others.
// The host will send zero again, and each snapshot would cause a rollback.
func (p *Predictor) keepPrivate(to, from *State) {
	for i, id := range to.IDs {
		row, before := to.Row(i), from.Find(id)
		told := func(column int) bool { return before[column] != 0 }
		if before == nil || id == p.avatar || p.own(row) || slices.ContainsFunc(p.private, told) {
			continue
		}
		for _, column := range p.private {
			row[column] = 0
		}
	}
}

// Unpredicted returns the id and the latest row of the first entity above an id that the host has
// told of and that is not predicted. The id is 0 if there is none.
func (p *Predictor) Unpredicted(above uint16) (uint16, []int32) {
	for slot := int(above); slot < len(p.known)/p.width; slot++ {
		id, row := uint16(slot+1), p.known[slot*p.width:][:p.width]
		if row[snapshot.Generation] != 0 && p.state(p.confirmed).Find(id) == nil {
			return id, row
		}
	}
	return 0, nil
}

// entities yields the id and the latest row of each entity that the host has told of.
func (p *Predictor) entities() iter.Seq2[uint16, []int32] {
	return func(yield func(uint16, []int32) bool) {
		for slot := range len(p.known) / p.width {
			if row := p.known[slot*p.width:][:p.width]; row[snapshot.Generation] != 0 && !yield(uint16(slot+1), row) {
				return
			}
		}
	}
}

// Past returns the values of an entity at the tick's render time, or nil if it was not there.
// They hold until the next call.
func (t *Tick) Past(id uint16) []float64 {
	if !t.buffer.Fields.At(t.values, t.buffer.History, t.buffer.Newest().Seq, t.epoch, int(id)-1, t.Seen) {
		return nil
	}
	return t.values
}

// learn brings known up to snapshot s, since a snapshot may leave entities out.
func (p *Predictor) learn(s *snapshot.Snapshot) {
	if s.Epoch != p.epoch {
		p.known = p.known[:0]
	}
	for seq := max(p.knownSeq, s.Seq-snapshot.Window+1); seq <= s.Seq; seq++ {
		from := p.buffer.History.At(seq)
		if from == nil || from.Epoch != s.Epoch {
			continue
		}
		if more := from.Slots()*p.width - len(p.known); more > 0 {
			p.known = append(p.known, make([]int32, more)...)
		}
		for slot := range from.Slots() {
			copy(p.known[slot*p.width:], from.Row(slot))
		}
	}
	p.knownSeq = s.Seq
}

// own reports whether this player's avatar spawned an entity.
func (p *Predictor) own(row []int32) bool {
	return p.hasOrigin && p.avatar != 0 && row[p.by] == int32(p.avatar)
}
