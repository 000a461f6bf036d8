package lobby

import (
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

func TestTheLastSpectatorOfAPrivateRoomTakesASeatThere(t *testing.T) {
	r := newRig(0, "")
	r.MaxOpenedRooms, r.MaxSpectators = 1, 1
	code, err := r.Open(room.Options{Private: true, MaxPlayers: 1})
	if err != nil {
		t.Fatal(err)
	}
	watching := r.greet("192.0.2.1", wire.Hello{Name: "Eve", Room: code, Spectate: true})
	playing := r.greet("192.0.2.1", wire.Hello{Name: "Eve", Token: watching.welcome.Token})
	r.clock.Advance(time.Second)
	if w := playing.welcome; w == nil || w.Spectator || w.Resumed || w.Room != code || w.Name != "Eve" || playing.closed {
		t.Fatalf("the welcome is %+v, and the goodbye %v", w, playing.bye)
	}
	wantBye(t, watching, wire.CodeReplaced, "taken a seat")
	if stats := r.Stats().Rooms[1]; stats.Players != 1 || stats.Spectators != 0 {
		t.Errorf("%+v", stats)
	}
}

func TestASpectatorWhoFindsNoSeatGoesOnWatching(t *testing.T) {
	r := newRig(0, "")
	r.MaxSpectators, r.rooms["1"].MaxPlayers = 1, 1
	r.join()
	watching := r.greet("192.0.2.1", wire.Hello{Spectate: true})
	play := wire.Hello{Token: watching.welcome.Token}
	wantBye(t, r.greet("192.0.2.1", play), wire.CodeFull, "room 1 is full")
	r.world.room.SetLocked(true)
	wantBye(t, r.greet("192.0.2.1", play), wire.CodeLocked, "locked")
	if r.clock.Advance(time.Second); watching.closed || r.Stats().Rooms[0].Spectators != 1 {
		t.Errorf("the spectator got %v", watching.bye)
	}
}

func TestAPoolsSpectatorReturnsToTheRoomThatItNames(t *testing.T) {
	r := newRig(0, "")
	r.MaxOpenedRooms, r.MaxSpectators = 1, 2
	if _, err := r.Open(room.Options{Name: "final", MaxPlayers: 1}); err != nil {
		t.Fatal(err)
	}
	for named, want := range map[string]string{"final": "final", "2@7K3M-9XPD": "1"} {
		g := &guest{}
		g.Receiver, _ = r.Accept(g, link.Origin{Placement: &link.Placement{Settle: func() {}}})
		g.Message(wire.Message{Hello: &wire.Hello{Version: wire.Version, Room: named, Spectate: true}}.Marshal())
		if r.clock.Advance(2 * wire.TickLength); g.welcome == nil || g.welcome.Room != want {
			t.Errorf("%s: the welcome is %+v, and the goodbye %v", named, g.welcome, g.bye)
		}
	}
}
