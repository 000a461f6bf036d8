package simtest

import (
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// spark is an event that perishes.
type spark struct{ Padding string }

func (spark) Lifetime() time.Duration { return 300 * ms }

func TestOnANarrowLinkChatAndScoresOvertakeWhatIsStale(t *testing.T) {
	busy := game
	busy.Events = []any{news{}, stage{}, spark{}}
	n := nettest.New(t, busy, onTick(func(r *room, n int) { // 40 kB/s
		r.Emit(spark{strings.Repeat("x", 300)})
		r.Publish(stage{strings.Repeat("x", 300)})
		if n%60 == 0 {
			r.Emit(news{n})
		}
	}), nettest.Options{Seed: 1})
	p := n.Join(over(netcode.Link{Lag: 50 * ms, Bandwidth: 32_000}))
	n.Run(20 * time.Second)
	var oldest time.Duration
	p.Events, p.OnFrame = nil, func(f frame) {
		for _, event := range f.Events {
			oldest = max(oldest, n.Now()-event.Time)
		}
	}
	n.Run(20 * time.Second)
	var lines, values int
	for _, event := range p.Events {
		switch event.(type) {
		case news:
			lines++
		case stage:
			values++
		}
	}
	if lines < 19 || values < 20 || oldest > 2*time.Second {
		t.Errorf("%d lines and %d values in 20 s, up to %v old", lines, values, oldest)
	}
}
