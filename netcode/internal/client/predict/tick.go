package predict

import (
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
)

// Tick is what one step has to go by.
type Tick struct {
	// Step is the number that the host gives the player's step by this input. Tick is the host's
	// tick in which that will be, if no input comes late.
	Step, Tick int64
	Avatar     int32   // its id, or 0
	Input      []int32 // the game's fields
	Setup      any

	p       *Predictor
	seen    time.Duration // the render time that went with the input
	preview bool          // the input is not made yet
}

// Past returns the values of an entity at the tick's render time, or nil if it was not there or
// has teleported since. They hold until the next call.
func (t *Tick) Past(id int32) []float64 {
	p, slot := t.p, snapshot.Slot(id)
	generation, latest := p.Buffer.At(p.values, p.epoch, slot, t.seen), p.Buffer.Latest(slot)
	if generation == 0 || snapshot.ID(slot, generation) != id || latest != nil && snapshot.HasTeleported(generation, latest[snapshot.Generation]) {
		return nil
	}
	return p.values
}

// Unpredicted returns the id and the latest row of the first entity, in a slot above that of
// after, that the host has told of and that is not predicted. The id is 0 if there is none.
func (t *Tick) Unpredicted(after int32) (int32, []int32) {
	p := t.p
	for slot, slots := snapshot.Slot(after)+1, p.Buffer.Slots(); slot < slots; slot++ {
		if row := p.Buffer.Latest(slot); row != nil && p.state(p.confirmed).find(slot) == nil {
			return snapshot.ID(slot, row[snapshot.Generation]), row
		}
	}
	return 0, nil
}

// Emit takes an event of this step. It is passed on unless the game has had it already.
func (t *Tick) Emit(subject int32, event any) {
	if !t.preview && !t.p.grid.Missed() {
		t.p.effects.predict(subject, t.Avatar, t.Step, event)
	}
}
