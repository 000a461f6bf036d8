package main

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func TestAPrivateMatchTakesOnlyThoseWithItsCode(t *testing.T) {
	var network *nettest.Network[Thing, Controls]
	open := func(room netcode.RoomOptions) (string, error) { return network.Server.OpenRoom(room) }
	network = nettest.New(t, arena, rules(2), nettest.Options{Server: hostOptions(open)})
	enter := func(room string) string {
		p := network.Join(netcode.ClientOptions{Room: room})
		if network.Run(time.Second); p.Last.State != netcode.Playing {
			t.Fatalf("asking for %q: %v, %v", room, p.Last.State, p.Err())
		}
		return p.Seat().Room
	}
	code := enter(newRoom)
	if friend, stranger, rival := enter(code), enter(""), enter(newRoom); friend != code || stranger != "1" || rival == code {
		t.Errorf("the match is %s; a friend came to %s, a stranger to %s, and a second opener to %s", code, friend, stranger, rival)
	}
}
