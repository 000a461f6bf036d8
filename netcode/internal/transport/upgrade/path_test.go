package upgrade

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// Two ends exchange heartbeats over a link whose directions fail and recover at random.
func TestBothEndsKnowWithinTwoSecondsWhetherTheChannelWorks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ends [2]path
		now := time.Unix(0, 0)
		for _, passes := range rapid.SliceOf(rapid.SliceOfN(rapid.Bool(), 2, 2)).Draw(t, "directions that pass") {
			for until := now.Add(silence + 3*heartbeatAfter); now.Before(until); now = now.Add(checkEvery) {
				for from := range ends {
					if heartbeat := ends[from].heartbeat(now); heartbeat != nil && passes[from] && ends[1-from].received(now, heartbeat) {
						t.Fatal("a heartbeat was taken for a datagram")
					}
				}
			}
			for i := range ends {
				if works := ends[i].works(now); works != (passes[0] && passes[1]) {
					t.Fatalf("end %d says %v of %v", i, works, passes)
				}
			}
		}
	})
}
