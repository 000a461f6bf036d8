package schema

import (
	"math"
	"reflect"
	"unsafe"

	"example.com/hindsight/netcode/internal/wire"
)

// Round is Load for v after a step of the game, which was given the row before.
//
// Rounding to the nearest step would lose a change of under half a step in every tick, and bias
// larger ones. So a float that has changed is rounded up or down by a dither, which is right on
// average. Both ends have the same dither, given the same number for the step.
//
// A field that is set to a constant between two steps would flicker for ever. So memory holds,
// for each column, the exact result that last changed it. If the next step gives that result
// again, it is rounded to the nearest. The caller keeps memory from step to step; zeros will do
// for the first.
func (s *Struct[T]) Round(row, memory, before []int32, v *T, number int64) {
	s.Load(row, v)
	for i, at := range s.places {
		p, field := unsafe.Add(unsafe.Pointer(v), at.offset), &s.Fields[i]
		var value float64
		switch at.kind {
		case reflect.Float64:
			value = *(*float64)(p)
		case reflect.Float32:
			value = float64(*(*float32)(p))
		default:
			continue
		}
		steps := float64(value * field.Scale) // the conversion forbids a fused multiply-add
		if steps == float64(row[i]) || !(math.Abs(steps) < math.MaxInt32) {
			continue
		}
		if given := float64(before[i]) / field.Scale; value == given || at.kind == reflect.Float32 && float32(value) == float32(given) {
			continue
		}
		exact := int32(int64(math.Floor(steps*memorySteps))) | 1
		if memory[i] == exact {
			continue
		}
		row[i], memory[i] = bound(math.Floor(steps+dither(field, steps, before[i], number)), field), 0
		if row[i] != before[i] {
			memory[i] = exact
		}
	}
}

// memorySteps is into how many parts Round's memory divides a step.
const memorySteps = 4096

// dither returns a fraction between 0 and 1 for a field that a step has taken from before to steps.
//
// After a change of a step or more the field has a new value in each tick, and a hash of that
// will do. It is the same at both ends even if they disagree on the number. A smaller change may
// leave the field as it was, so it goes by the number, through the golden ratio, whose multiples
// spread most evenly.
func dither(field *wire.Field, steps float64, before int32, number int64) float64 {
	const golden = 0x9e3779b9
	change := steps - float64(before)
	if field.Blend == wire.Angle {
		change -= wire.AngleSteps * math.Floor(change/wire.AngleSteps+0.5)
	}
	bits := uint32(number) * golden
	if math.Abs(change) >= 1 {
		bits = uint32(before) * golden
		bits = (bits ^ bits>>15) * 0x85ebca6b
		bits ^= bits>>13 ^ 1<<31
	}
	return (float64(bits>>8) + 0.5) / (1 << 24)
}
