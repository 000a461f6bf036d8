package timeline

import (
	"slices"

	"example.com/hindsight/netcode/internal/snapshot"
)

// View is a world at one moment. Values are in their fields' steps, unrounded.
type View struct {
	Slots       []int   // those that hold an entity, ascending
	Generations []int32 // of the entity in each of Slots

	width  int
	values []float64
}

// Row returns the values of the entity in Slots[i].
func (v *View) Row(i int) []float64 { return v.values[i*v.width:][:v.width] }

// ID returns the id of the entity in Slots[i].
func (v *View) ID(i int) int32 { return snapshot.ID(v.Slots[i], v.Generations[i]) }

// Index returns the place of a slot in Slots, and whether the view has it.
func (v *View) Index(slot int) (int, bool) { return slices.BinarySearch(v.Slots, slot) }

// Find returns the values of the entity in a slot, or nil.
func (v *View) Find(slot int) []float64 {
	if i, found := v.Index(slot); found {
		return v.Row(i)
	}
	return nil
}

// IDAt returns the id of the entity in a slot, or 0.
func (v *View) IDAt(slot int) int32 {
	if i, found := v.Index(slot); found {
		return v.ID(i)
	}
	return 0
}

// Put sets the entity in a slot, and adds the slot if need be.
func (v *View) Put(slot int, generation int32, values []float64) {
	i, found := v.Index(slot)
	if !found {
		v.values = slices.Insert(v.values[:len(v.Slots)*v.width], i*v.width, values...)
		v.Slots, v.Generations = slices.Insert(v.Slots, i, slot), slices.Insert(v.Generations, i, 0)
	}
	v.Generations[i] = generation
	copy(v.Row(i), values)
}

// Remove takes a slot out, and reports whether the view had it.
func (v *View) Remove(slot int) bool {
	i, found := v.Index(slot)
	if found {
		v.values = slices.Delete(v.values, i*v.width, (i+1)*v.width)
		v.Slots, v.Generations = slices.Delete(v.Slots, i, i+1), slices.Delete(v.Generations, i, i+1)
	}
	return found
}

// reset empties the view, and makes room for that many entities of that many fields.
func (v *View) reset(width, entities int) {
	v.width, v.Slots, v.Generations = width, v.Slots[:0], v.Generations[:0]
	v.values = slices.Grow(v.values[:0], entities*width)[:entities*width]
}

// next is the row that the next entity appended to Slots will have.
func (v *View) next() []float64 { return v.Row(len(v.Slots)) }
