package lobby

import (
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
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
