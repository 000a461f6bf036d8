package nettest_test

import (
	"fmt"
	"log"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// Ann walks to a wall on a link that loses a tenth of its packets. Her own
// picture is predicted and Bob's is in the past, but they end in the same place.
func Example() {
	type Walker struct{ X float64 }
	type Keys struct{ Right bool }
	game := netcode.Game[Walker, Keys]{
		Name: "walk",
		Move: func(w *Walker, keys Keys, _ any) {
			if keys.Right {
				w.X = min(w.X+2, 100)
			}
		},
	}
	rules := func(room *netcode.Room[Walker, Keys]) netcode.Rules[Walker, Keys] {
		id, _ := room.Spawn(Walker{})
		return netcode.Rules[Walker, Keys]{
			Join: func(p *netcode.Player[Keys]) {
				if p.Name() == "Ann" {
					p.SetAvatar(id)
				}
			},
		}
	}

	network := nettest.New(t, game, rules, nettest.Options{Seed: 1})
	bad := netcode.Settings{Link: netcode.Link{Lag: 50 * time.Millisecond, Loss: 0.1}}
	ann := network.Join(netcode.ClientOptions{Name: "Ann", Settings: bad})
	bob := network.Join(netcode.ClientOptions{Name: "Bob", Settings: bad})
	network.Run(2 * time.Second)

	ann.Input = Keys{Right: true}
	for _, d := range []time.Duration{100 * time.Millisecond, 2 * time.Second} {
		network.Run(d)
		hers, his := ann.Last.Entities[0].State.X, bob.Last.Entities[0].State.X
		fmt.Printf("Ann has set off: %t, Bob agrees on where she is: %t\n", hers > 0, his == hers)
	}
	// Output:
	// Ann has set off: true, Bob agrees on where she is: false
	// Ann has set off: true, Bob agrees on where she is: true
}

// t stands in for the *testing.T that a test has and an example lacks.
var t exampleT

type exampleT struct{}

func (exampleT) Helper()                           {}
func (exampleT) Cleanup(func())                    {}
func (exampleT) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
