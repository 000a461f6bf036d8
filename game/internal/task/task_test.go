package task

import (
	"slices"
	"testing"
)

func TestTasksRunInOrderAndPollNeverWaits(t *testing.T) {
	var q Queue
	var worked, taken []int
	gate := make(chan struct{})
	for n := range 3 {
		q.Add(func() func() {
			if n == 0 {
				<-gate
			}
			worked = append(worked, n)
			return func() { taken = append(taken, n) }
		})
	}
	if q.Poll(); len(taken) != 0 || !q.Busy() {
		t.Fatalf("took %v while the first chore was under way", taken)
	}
	close(gate)
	q.Finish()
	if want := []int{0, 1, 2}; !slices.Equal(worked, want) || !slices.Equal(taken, want) || q.Busy() {
		t.Errorf("worked %v and took %v", worked, taken)
	}
}
