package main

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func TestBotsKeepAMatchGoing(t *testing.T) {
	long(t)
	for _, bots := range []int{1, 2, 4, seats} {
		var goals int
		var lastGoal, longestWait time.Duration
		network := nettest.New(t, arena, func(r *room) netcode.Rules[Thing, Controls] {
			made := rules(bots)(r)
			tick, inGoal := made.Tick, false
			made.Tick = func() {
				tick()
				x := r.Get(1).At.X // of the ball
				out := x < 0 || x > width
				if out && !inGoal {
					goals, lastGoal = goals+1, r.Time()
				}
				inGoal, longestWait = out, max(longestWait, r.Time()-lastGoal)
			}
			return made
		}, nettest.Options{Server: netcode.ServerOptions{AlwaysOn: true, Rate: 1}})
		network.Run(5 * time.Minute)
		t.Logf("%d bots: %d goals in five minutes, and at most %v between two", bots, goals, longestWait.Round(time.Second))
		if goals < 4 || longestWait > 3*time.Minute {
			t.Errorf("with %d bots the match stalls", bots)
		}
	}
}
