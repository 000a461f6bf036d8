package scene

import (
	"math"

	"example.com/hindsight/netcode"
)

// step is the game's Step. It does nothing, and costs nothing, in a scene without a Pitch.
func step(w *netcode.World[Shape, Input]) {
	manifest, _ := w.Setup().(Manifest)
	if manifest.Pitch == nil {
		return
	}
	var ids []netcode.ID
	var shapes, waiting []*Shape
	for id, shape := range w.All() {
		ids, shapes = append(ids, id), append(shapes, shape)
		if input, ok := w.Input(id); ok {
			shape.Hold(input)
		} else if w.Late(id) && !shape.Stance.Has(Frozen) {
			// Its client has predicted no such tick.
			shape.Stance |= Frozen
			waiting = append(waiting, shape)
		}
	}
	manifest.Advance(shapes, func(about int, effect Effect) { w.Emit(ids[about], effect) })
	for _, shape := range waiting {
		shape.Stance &^= Frozen
	}
}

// touchRange, in px, is how near another player must be to be predicted. Two who run at each
// other cover it in a third of a second, by when the other has glided into the present.
const touchRange = 130

// predict is the game's Predict. The ball is always predicted, since it would seem to slow down
// or leap in mid-flight if that changed. So are those who may soon touch it, or it would bounce off
// thin air. The rest are interpolated, and so never corrected.
func predict(avatar, shape *Shape) bool {
	return avatar.Team() != 0 &&
		(shape.Kind == Ball || shape.Stance.Has(Involved) || math.Hypot(shape.X-avatar.X, shape.Y-avatar.Y) < touchRange)
}
