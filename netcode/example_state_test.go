package netcode_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// This test holds the struct that docs/entities.md shows.
func TestTheManualsRicherState(t *testing.T) {
	type Thing struct {
		Kind  uint8
		X, Y  float64
		Name  string   `net:"bytes=24"` // cut to 24 bytes, between two characters
		Ammo  int      `net:"owner"`    // zero for all other players
		Hand  [5]uint8 `net:"owner"`
		Swing float64  // of a door, and zero in the other kinds
	}
	n := nettest.New(t, netcode.Game[Thing, Keys]{}, func(r *netcode.Room[Thing, Keys]) netcode.Rules[Thing, Keys] {
		r.Spawn(Thing{Name: "Ann", Ammo: 7, Hand: [5]uint8{1, 2}, Swing: 0.5})
		return netcode.Rules[Thing, Keys]{}
	}, nettest.Options{})
	stranger := n.Join(netcode.ClientOptions{})
	n.Run(time.Second)
	if got := fmt.Sprint(*stranger.Last.Get(1)); got != "{0 0 0 Ann 0 [0 0 0 0 0] 0.5}" {
		t.Error(got)
	}
}
