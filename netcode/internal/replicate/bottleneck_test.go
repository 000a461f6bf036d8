package replicate

import (
	"sync"
	"testing"
	"time"
)

func TestRoomsHearOneCallAndLeaveNoCountBehind(t *testing.T) {
	var uplink Bottleneck
	rooms := make([]*Replicator, 8)
	calls := make([][]*jointDrain, len(rooms))
	for i := range rooms {
		rooms[i] = &Replicator{host: membershipOf(&uplink)}
	}
	for range 2 { // the second round reaches those that polled before the call
		var polling sync.WaitGroup
		for i, r := range rooms {
			polling.Go(func() {
				if call := r.host.poll(tally{clients: 1, queued: 1, suffering: 1, carried: 5000}, time.Minute); call != nil {
					calls[i] = append(calls[i], call)
				}
			})
		}
		polling.Wait()
	}
	for i, heard := range calls {
		if len(heard) != 1 || heard[0] != uplink.latest.Load() {
			t.Errorf("room %d heard %v", i, heard)
		}
	}

	for _, r := range rooms {
		r.Close()
	}
	late := membershipOf(&uplink)
	if call := late.poll(tally{clients: 1}, time.Hour); call != nil {
		t.Errorf("a room with a healthy client heard %v", call)
	}
}

func TestABottleneckNeedsAQueueAndMostOfItsClients(t *testing.T) {
	for counts, want := range map[tally]bool{
		{clients: 4, queued: 1, suffering: 2}: true,
		{clients: 5, queued: 1, suffering: 2}: false,
		{clients: 1, queued: 1, suffering: 1}: false, // a download
		{clients: 4, suffering: 4}:            false, // an outage
	} {
		m := membershipOf(new(Bottleneck))
		if got := m.poll(counts, time.Minute) != nil; got != want {
			t.Errorf("%+v: a drain is called: %v", counts, got)
		}
	}
}
