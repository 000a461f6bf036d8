package session

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// predictor runs the own avatar ahead: from its last confirmed state, through each
// input that the host has not applied yet.
type predictor struct {
	schema []wire.Field
	valid  bool
	avatar uint16
	epoch  uint8
	setup  any

	width     int
	rows      []int32 // the avatar after each input: a ring of inputsKept, by number
	confirmed int64   // the number of the input that the confirmed row follows
	// moved marks the fields that Move has ever changed. The others are the rules'
	// business: they cannot be mispredicted, and are drawn like any entity's.
	moved   []bool
	ahead   []bool    // those of moved that have been drawn from the prediction
	offset  []float64 // what is left to fade of past corrections
	neutral []int32
	scratch []int32

	// The avatar as last drawn, or 0.
	shown      uint16
	shownEpoch uint8
	values     []float64
	// cutAt is the time of the snapshot in which the avatar last teleported, went or
	// changed. The picture gets there later than the prediction.
	cutAt time.Duration
}

func newPredictor(schema []wire.Field, inputs int) predictor {
	width := snapshot.Fields + len(schema)
	return predictor{
		schema: schema, width: width, rows: make([]int32, inputsKept*width),
		moved: make([]bool, len(schema)), ahead: make([]bool, len(schema)),
		offset: make([]float64, len(schema)), values: make([]float64, len(schema)),
		neutral: make([]int32, inputs), scratch: make([]int32, width),
	}
}

func (p *predictor) row(number int64) []int32 {
	return p.rows[int(number%inputsKept)*p.width:][:p.width]
}

// step sets to to the row from, moved by an input row as the host would move it.
func (p *predictor) step(game Game, to, from, input []int32) {
	fields := input[wire.InputFields:]
	if uint8(input[wire.InputEpoch]) != p.epoch {
		fields = p.neutral
	}
	copy(to, from)
	game.Move(to[snapshot.Fields:], fields, p.setup)
	for i := 0; i < len(p.schema); i += p.schema[i].Columns() { // a string is predicted whole or not at all
		end := i + p.schema[i].Columns()
		if !slices.Equal(to[snapshot.Fields:][i:end], from[snapshot.Fields:][i:end]) {
			for column := i; column < end; column++ {
				p.moved[column] = true
			}
		}
	}
}

// predict extends the prediction by the input with that number.
func (v *View) predict(number int64) {
	if p := &v.feed.predictor; p.valid {
		p.step(v.config.Game, p.row(number), p.row(number-1), v.feed.inputs.row(number))
	}
}

// reconcile starts again from the avatar in the newest snapshot, which header heads.
func (v *View) reconcile(s *snapshot.Snapshot, header *wire.Part) {
	p, q := &v.feed.predictor, &v.feed.inputs
	setup, known := v.feed.setups.find(s.Epoch)
	if p.valid && (p.avatar != header.Avatar || p.epoch != s.Epoch) {
		p.cutAt = s.Time()
	}
	if !v.Settings.Predict || !known || header.Avatar == 0 || header.Applied != uint16(q.applied) {
		p.valid = false
		return
	}
	same := p.valid && p.avatar == header.Avatar && p.epoch == s.Epoch
	truth := s.Row(int(header.Avatar) - 1)
	if truth == nil { // it is in another part
		p.valid = same && q.made-p.confirmed < inputsKept
		return
	}
	if same && p.row(q.made)[snapshot.Generation] != truth[snapshot.Generation] {
		same, p.cutAt = false, s.Time() // a teleport is no error to be faded
	}
	if same && q.applied > p.confirmed {
		v.countCorrection(p.row(q.applied), truth, q.applied-p.confirmed)
	}

	was := p.scratch
	copy(was, p.row(q.made))
	p.valid, p.avatar, p.epoch, p.setup, p.confirmed = truth[snapshot.Generation] != 0, header.Avatar, s.Epoch, setup, q.applied
	copy(p.row(q.applied), truth)
	for number := q.applied + 1; number <= q.made; number++ {
		v.predict(number)
	}
	for i := range p.offset {
		if same && p.ahead[i] {
			p.offset[i] += v.feed.predictionError(i, was, p.row(q.made))
		} else {
			p.offset[i] = 0
		}
	}
}

// predictionError is by how many steps field i of a predicted row lies beyond the truth.
func (s *feed) predictionError(i int, predicted, truth []int32) float64 {
	if !s.predictor.moved[i] {
		return 0
	}
	return s.buffer.Fields.Gap(i, float64(truth[snapshot.Fields+i]), float64(predicted[snapshot.Fields+i]))
}

// countCorrection compares the prediction with the truth, after that many more inputs.
func (v *View) countCorrection(predicted, truth []int32, inputs int64) {
	p := &v.feed.predictor
	var blended, held float64 // sums of squares
	for i, field := range p.schema {
		if field.Blend != wire.Hold {
			miss := v.feed.predictionError(i, predicted, truth) / field.Scale
			blended += miss * miss
		} else if p.moved[i] {
			miss := (float64(predicted[snapshot.Fields+i]) - float64(truth[snapshot.Fields+i])) / field.Scale
			held += miss * miss
		}
	}
	v.Counts.Predictions += inputs
	// Held fields, such as counters, have other units than a place, so the two are not summed.
	if squares := cmp.Or(blended, held); squares > 0 {
		v.Counts.Corrections++
		v.config.Monitor.Corrected(math.Sqrt(squares))
	}
}

// bridgeNewFields keeps a field from jumping when Move first changes it, and it goes from
// being drawn in the past, as in interpolated, to being predicted. The gap fades.
func (s *feed) bridgeNewFields(interpolated []float64) {
	p := &s.predictor
	predicted := p.row(max(s.inputs.made-1, p.confirmed))
	for i := range p.offset {
		if p.moved[i] && !p.ahead[i] {
			p.offset[i] = s.buffer.Fields.Gap(i, float64(predicted[snapshot.Fields+i]), interpolated[i])
		}
	}
}

// drawAvatar puts the predicted avatar in the picture, and returns its id, or 0 if it
// could not. The avatar is part of the way through the input that is not made yet, so
// it answers in the very next frame, and moves evenly at any frame rate.
func (v *View) drawAvatar(picture *Picture, now time.Duration) uint16 {
	s := v.feed
	p, q := &s.predictor, &s.inputs
	beforeCut := picture.Moment.Render < p.cutAt
	switch {
	case v.Settings.Predict && p.valid && p.epoch == picture.Epoch && picture.row(p.avatar) != nil:
		along := min(float64(now-q.madeAt)/float64(q.period), 1)
		if q.paused {
			along = 1
		}
		p.step(v.config.Game, p.scratch, p.row(q.made), v.controls.pending)
		s.buffer.Fields.Mix(p.values, p.row(q.made), p.scratch, along)
		if p.shown == p.avatar && !beforeCut {
			s.bridgeNewFields(picture.row(p.avatar))
		}
		copy(p.ahead, p.moved)
		s.buffer.Fields.Fade(p.values, p.offset, picture.Moment.Elapsed)
		p.shown, p.shownEpoch = p.avatar, p.epoch
	case beforeCut && p.shownEpoch == picture.Epoch && picture.row(p.shown) != nil:
		// It is about to go. Until then it stands, rather than fall back into the past.
	default:
		p.shown = 0
		return 0
	}
	drawn := picture.row(p.shown)
	for i, value := range p.values {
		if beforeCut || p.moved[i] { // a teleport is not drawn by halves
			drawn[i] = value
		}
	}
	return p.shown
}
