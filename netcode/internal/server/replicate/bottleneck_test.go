package replicate

import (
	"sync"
	"testing"
	"time"
)

func TestRoomsAreCountedTogetherAndHearOneCall(t *testing.T) {
	var uplink Bottleneck
	rooms := make([]membership, 8)
	for i := range rooms {
		rooms[i] = membershipOf(&uplink)
	}
	for period := range time.Duration(3) {
		var reporting sync.WaitGroup
		for i := range rooms {
			reporting.Go(func() {
				rooms[i].report(tally{clients: 1, queued: 1, suffering: 1, carried: int64(2000 * i)}, period*periodLength)
			})
		}
		reporting.Wait()
	}
	for i := range rooms {
		if call := rooms[i].news(); call == nil || *call != (jointDrain{periodLength, minJointWait, 7000}) || rooms[i].news() != nil {
			t.Errorf("room %d heard %v", i, call)
		}
	}
}

func TestARoomThatStopsReportingIsNotCounted(t *testing.T) {
	for _, from := range []time.Duration{0, time.Minute} {
		m := membershipOf(new(Bottleneck))
		m.report(tally{clients: 9, queued: 9, suffering: 9}, 0)
		calls := 0
		for now := from; now < from+time.Minute; now += periodLength {
			if m.report(tally{clients: 1}, now); m.news() != nil && now > periodLength {
				calls++
			}
		}
		if calls > 0 {
			t.Errorf("a healthy room that reports from %v on heard %d calls", from, calls)
		}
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
		m.report(counts, 0)
		m.report(counts, time.Second)
		if got := m.news() != nil; got != want {
			t.Errorf("%+v: a drain is called: %v", counts, got)
		}
	}
}
