package snapshot

import (
	"iter"
	"math/bits"
	"slices"
)

// Set is a set of slots, with a bit for each. Slots beyond its length are not in it.
type Set []uint64

// Reset empties the set, and makes room for that many slots.
func (s *Set) Reset(slots int) {
	words := (slots + 63) / 64
	*s = slices.Grow((*s)[:0], words)[:words]
	clear(*s)
}

// Has reports whether a slot is in the set.
func (s Set) Has(slot int) bool { return slot>>6 < len(s) && s[slot>>6]>>(slot&63)&1 != 0 }

// Add adds a slot, for which the set must have room.
func (s Set) Add(slot int) { s[slot>>6] |= 1 << (slot & 63) }

// Remove removes a slot, for which the set must have room.
func (s Set) Remove(slot int) { s[slot>>6] &^= 1 << (slot & 63) }

// Intersect removes the slots that are not in other.
func (s Set) Intersect(other Set) {
	both := min(len(s), len(other))
	for i := range both {
		s[i] &= other[i]
	}
	clear(s[both:])
}

// Unite adds the slots of other.
func (s *Set) Unite(other Set) {
	for i, word := range other {
		if i == len(*s) {
			*s = append(*s, 0)
		}
		(*s)[i] |= word
	}
}

// Count returns the number of slots in the set.
func (s Set) Count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the slots in ascending order. The loop may remove the one that it is given.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// RunEnd returns the first slot from the given one on for which Has differs from in, or limit
// if there is none below that.
func (s Set) RunEnd(slot, limit int, in bool) int {
	var flip uint64
	if in {
		flip = 1<<64 - 1
	}
	for ; slot < limit && slot>>6 < len(s); slot = (slot | 63) + 1 {
		if differ := (s[slot>>6] ^ flip) >> (slot & 63); differ != 0 {
			return min(slot+bits.TrailingZeros64(differ), limit)
		}
	}
	if in {
		return min(slot, limit)
	}
	return limit
}
