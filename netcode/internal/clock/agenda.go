package clock

import (
	"slices"
	"sort"
	"time"
)

// Agenda hands out items in the order of their times, and items of equal time
// in the order in which they were added. The zero value is empty.
type Agenda[T any] struct {
	entries []entry[T] // latest first
}

type entry[T any] struct {
	at   time.Duration
	item T
}

// Add enters item for time t.
func (a *Agenda[T]) Add(t time.Duration, item T) {
	i := sort.Search(len(a.entries), func(i int) bool { return a.entries[i].at <= t })
	a.entries = slices.Insert(a.entries, i, entry[T]{t, item})
}

// Len is the number of items waiting.
func (a *Agenda[T]) Len() int { return len(a.entries) }

// Next is the time of the earliest item, if there is one.
func (a *Agenda[T]) Next() (time.Duration, bool) {
	if len(a.entries) == 0 {
		return 0, false
	}
	return a.entries[len(a.entries)-1].at, true
}

// Take removes and returns the earliest item. The agenda must not be empty.
func (a *Agenda[T]) Take() T {
	last := len(a.entries) - 1
	item := a.entries[last].item
	a.entries = slices.Delete(a.entries, last, last+1)
	return item
}
